import numpy as np
import pandas as pd
import pytest

from benchmarks.truth import tables
from benchmarks.truth.populations import SURVEYS, read_population, survey
from benchmarks.truth.trial import measured
from benchmarks.truth.worlds import simulate
from holdout_core.demos import DEMOS
from holdout_core.fitting.fitter import Fitter


@pytest.fixture(scope="module")
def houses():
    return read_population(str(DEMOS["houses"].study))


@pytest.mark.parametrize("kind", SURVEYS)
def test_a_survey_shares_no_site_with_its_planned_rows(houses, kind):
    world = survey(houses, kind, 0)
    assert len(world.known) == pytest.approx(400, abs=20)
    assert len(world.planned) > 500
    assert world.known.merge(world.planned, on=world.data.site).empty


def test_on_repeated_wells_the_expected_error_is_near_the_truth_and_random_rows_are_not(monkeypatch):
    monkeypatch.setattr("benchmarks.truth.trial.TREES", 10)
    with Fitter() as fitter:
        line = measured(simulate("repeated wells", "whole area", 0), fitter)
    assert line["random"] / line["truth"] < 0.8
    assert line["expected"] == pytest.approx(line["truth"], rel=0.15)
    assert line["rows_hold"] == pytest.approx(0.9, abs=0.05)
    table = tables.by_group(pd.DataFrame([line]), tables.error_cells, "kind")
    assert table.loc["Random rows: miss", "All"] == f"{np.abs(line['random'] / line['truth'] - 1):.1%}"
