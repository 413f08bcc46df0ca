from datetime import date

import numpy as np
import pytest

from holdout_core import HoldoutError, plan_folds
from holdout_core.designs.size_control import size_control
from holdout_core.settings import Holdout
from tests.builders import GRID, discs, held_rows, line, planned, roles, survey


def test_a_study_with_no_designs_gets_the_default_set():
    plan = plan_folds(survey(60, 1), **GRID)
    assert [(d.kind, d.folds) for d in plan.study.designs.values()] == [("random", 5), ("groups", 5), ("clusters", 5)]
    widths_km = plan.study.holdout.buffers_km
    # The clusters lie further apart than 2% and 5% of the extent, so those widths are moved up.
    assert widths_km == (0, 10, 20)
    assert (plan.headline.kind.kind, plan.headline.buffer_km) == ("clusters", widths_km[1])


def test_a_deployment_adds_the_matched_design():
    assert len(plan_folds(survey(), **GRID, deployment={"distance_km": 15}).cv("matched").folds) == 10


def test_the_defaults_shrink_to_a_tiny_table():
    assert {len(split.folds) for split in plan_folds(line(0, 10, 30), **GRID).splits} == {3}


def test_repeats_draw_afresh_and_the_first_stays_as_it_was():
    once, twice = (planned(survey(), {"kind": "groups", "folds": 2, "repeats": n}).headline for n in (1, 2))
    assert [(fold.repeat, fold.name) for fold in twice.folds] == [(0, "1"), (0, "2"), (1, "1"), (1, "2")]
    assert held_rows(once) == held_rows(twice)[:2] != held_rows(twice)[2:]


def test_a_fixed_design_runs_once_however_many_repeats():
    assert len(planned(survey(), {"kind": "clusters", "folds": 2, "repeats": 3}).headline.folds) == 2


def test_a_design_may_have_its_own_widths():
    assert [s.buffer_km for s in planned(line(0, 9), discs((0, 0, 1)) | {"buffers_km": [3, 1]}, [7]).splits] == [1, 3]


def test_test_from_trains_before_the_day_and_tests_from_it_on():
    table = line(0, 0, 3, 9, 9, 9, day=["2024-06-30", "2024-07-01", "2024-06-30", "2024-06-30", "2024-07-01", None])
    plan = planned(table, discs((0, 0, 1)), [2], time="day", test_from=date(2024, 7, 1))
    assert roles(plan.headline.folds[0]) == "unused test buffer train unused unused"
    with pytest.raises(HoldoutError, match="test_from needs dates"):
        planned(table, discs((0, 0, 1)), test_from=date(2024, 7, 1))


def test_an_infeasible_fold_stays_with_its_reason():
    counts = planned(line(0, 9), discs((0, 0, 1), (50, 0, 1), (5, 0, 6))).headline.counts()
    assert counts.reason.tolist() == ["", "no test rows", "no train rows"]
    assert counts.min_gap_km.tolist() == pytest.approx([9, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("headline", "said"), [({"design": "e"}, 'no design "e"'), ({"design": "d", "buffer_km": 3}, "not among them")]
)
def test_a_headline_must_be_in_the_study(headline, said):
    with pytest.raises(HoldoutError, match=said):
        planned(line(0, 9), discs((0, 0, 1)), headline=headline)


@pytest.mark.parametrize(
    "design", [{"kind": "random", "repeats": 1001}, {"kind": "leave_one_out", "count": 9, "repeats": 50}]
)
def test_too_many_fits_are_refused(design):
    with pytest.raises(HoldoutError, match="past the limit of 5,000"):
        planned(survey(), design, range(12))


def test_the_size_control_drops_as_many_whole_sites_but_anywhere():
    table = survey(60)
    whole, buffered = planned(table, discs((50, 50, 15)), [0, 25], site="id").splits
    fold, control = buffered.folds[0], size_control(buffered, Holdout()).folds[0]
    assert control.counts == fold.counts
    assert control.test.tolist() == fold.test.tolist()
    assert set(control.train) < set(whole.folds[0].train)
    assert set(table.id[control.train].value_counts()) == {2}
    assert control.min_gap_km < 25 < fold.min_gap_km


def test_repeats_of_one_random_split_test_every_row_before_any_twice():
    folds = planned(survey(21, 1), {"kind": "random", "test_share": 0.2, "repeats": 6}).headline.folds
    assert sorted(row for fold in folds[:5] for row in fold.test) == list(range(21))
    assert [len(fold.test) for fold in folds] == [5, 4, 4, 4, 4, 5]
    assert set(folds[5].test) != set(folds[0].test)


@pytest.mark.parametrize("settings", [{"buffers_km": [0, 1, 2]}, {"buffers_km": [0, 1], "size_control": True}])
def test_too_many_fits_are_refused_before_any_fold_is_made(settings, monkeypatch):
    monkeypatch.setattr("holdout_core.designs.leave_one_out.LeaveOneOut.choose", None)
    with pytest.raises(HoldoutError, match="6,000 fits"):
        planned(survey(2000, 1), {"kind": "leave_one_out"}, **settings)
