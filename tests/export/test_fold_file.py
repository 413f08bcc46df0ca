import re

import pandas as pd
import pytest

from holdout_core import HoldoutError, write_results
from holdout_core.basics import limits
from holdout_core.export import fold_file
from tests.builders import contents, evaluated, saved_study, survey

pytestmark = pytest.mark.usefixtures("no_report")
# 60 rows in 3 folds at 2 widths are 360 lines, of which the headline has 180.
WIDTHS = {"buffers_km": [0, 5]}


@pytest.mark.parametrize("command", ["folds", "run"])
@pytest.mark.parametrize(("limit", "way_on"), [(359, "headline"), (179, "none")])
def test_past_the_limit_nothing_is_done_and_the_way_on_works(
    command, limit, way_on, holdout, tmp_path, monkeypatch, home, grown
):
    monkeypatch.setattr(limits, "MAX_FOLD_LINES", limit)
    study, out = saved_study(tmp_path, holdout=WIDTHS), tmp_path / "out"
    done = holdout(command, study, "--out", out)
    assert (done.code, grown, contents(home), out.exists()) == (2, [], {}, False)
    assert "360 lines" in done.said and f"--fold-file {way_on}" in done.said

    assert holdout(command, study, "--out", out, "--fold-file", way_on).code == 0
    assert len(pd.read_csv(out / "fold_counts.csv")) == 6
    assert [len(pd.read_csv(path)) for path in out.glob("folds.csv")] == {"headline": [180], "none": []}[way_on]


def test_the_api_has_the_same_limit(tmp_path, monkeypatch):
    result = evaluated(**WIDTHS)
    monkeypatch.setattr(limits, "MAX_FOLD_LINES", 360)
    write_results(result, tmp_path)
    monkeypatch.setattr(limits, "MAX_FOLD_LINES", 359)
    with pytest.raises(HoldoutError, match='fold_file="headline"'):
        write_results(result, tmp_path)
    with pytest.raises(HoldoutError, match='Did you mean "headline"'):
        write_results(result, tmp_path, fold_file="headlines")
    write_results(result, tmp_path, fold_file="none")
    assert not (tmp_path / "folds.csv").exists()


def test_a_large_file_is_announced_with_its_size(holdout, tmp_path, monkeypatch):
    study = saved_study(tmp_path, survey(500), holdout=WIDTHS)
    assert "will have" not in holdout("folds", study, "--out", tmp_path / "out").said
    monkeypatch.setattr(fold_file, "_ANNOUNCED_LINES", 6000)
    said = holdout("folds", study, "--out", tmp_path / "out").said
    megabytes = float(re.search(r"folds.csv will have 6,000 lines, about (.+) MB", said)[1])
    assert megabytes * 1e6 == pytest.approx((tmp_path / "out" / "folds.csv").stat().st_size, rel=0.1)
