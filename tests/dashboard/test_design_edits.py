import io
from datetime import date
from functools import partial
from zipfile import ZipFile

import pandas as pd
import pytest

from holdout_core import HoldoutError, plan_folds
from holdout_core.dashboard.suggestions import better_designs, with_suggestion
from holdout_core.dashboard.typed import date_in, widths_in
from holdout_core.designs.discs import Discs
from holdout_core.export.design_zip import zip_design
from holdout_core.export.folder import as_bytes
from holdout_core.run import plan_study
from holdout_core.study.plan import make_plan
from tests.builders import GRID, ROWS, held_rows, line, survey
from tests.dashboard.test_regions import after, empty, listed


@pytest.mark.parametrize(
    ("typed", "widths"),
    [("0,5 1,5", [0.5, 1.5]), ("0 2,5 km", [0, 2.5]), ("0,5,10", [0, 5, 10]), ("0, 5", [0, 5]), ("0,2.5", [0, 2.5])],
)
def test_commas_in_widths(typed, widths):
    assert list(map(float, widths_in(typed))) == widths


@pytest.mark.parametrize("typed", ["2,5", "0, 2,5, 10"])
def test_a_comma_that_could_be_either_is_refused(typed):
    with pytest.raises(HoldoutError, match="decimal mark"):
        widths_in(typed)


def test_a_test_date_leaves_rows_on_both_sides():
    sites = plan_folds(line(0, 5, 9, day=["2024-01-15", "2024-02-15", "2024-06-15"]), **GRID, time="day").sites
    assert (date_in(" 2024/6/15", sites), date_in("", sites)) == (date(2024, 6, 15), None)
    for typed, said in {"2024-06-16": "no row to test", "2024-01-15": "no row to train", "1/3/24": "no date"}.items():
        with pytest.raises(HoldoutError, match=said):
            date_in(typed, sites)


def test_a_site_that_is_picked_twice_has_one_circle():
    assert len(listed(after(*empty(Discs), ("pick", "", (9, 1)), ("pick", "", (9.5, 1))))) == 1


def deployed(deployment, designs=ROWS):
    return plan_folds(survey(150, 1), **GRID, site="id", designs=designs, deployment=deployment)


@pytest.mark.parametrize("deployment", [{"among_sites": True}, {"distance_km": 12}, {"distance_km": 30}])
def test_the_suggested_design_becomes_the_headline_and_leaves_nothing_better(deployment):
    plan = deployed(deployment)
    best = better_designs(plan)[0]
    added = make_plan(with_suggestion(plan.study, plan, best), plan.sites, plan.deployment)
    assert (added.headline.design, added.headline.buffer_km) == (best.name, best.buffer_km)
    assert better_designs(added) == []


def test_designs_are_suggested_only_if_they_fit_better():
    whole_sites = {"own": {"kind": "groups"}}
    assert better_designs(deployed(None)) == better_designs(deployed({"among_sites": True}, whole_sites)) == []
    assert better_designs(deployed({"among_sites": True}))[0].title == "whole sites"
    names = {each.name for each in better_designs(deployed({"distance_km": 25}, whole_sites))}
    assert "sites" not in names and names & {"blocks", "clusters"}


def test_the_downloaded_study_makes_the_downloaded_folds(uploaded, tmp_path):
    stored = uploaded()
    plan = plan_study(stored.study, stored.workspace)
    ZipFile(io.BytesIO(as_bytes(partial(zip_design, plan, plan.splits, plan.headline)))).extractall(tmp_path / "got")
    folds = pd.read_csv(tmp_path / "got" / "folds.csv").query("role == 'test'")
    again = plan_folds(tmp_path / "got" / "study.toml")
    assert held_rows(again.headline) == [fold["row"].tolist() for _, fold in folds.groupby("fold", sort=False)]
    assert len(pd.read_csv(tmp_path / "got" / "table.csv")) == 60
