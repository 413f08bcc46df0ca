import pickle

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate

import holdout_core
from holdout_core import HoldoutError, Plan, Result, Split, buffered_region_split, evaluate, plan_folds
from tests.builders import (
    GRID,
    all_distances_km,
    discs,
    evaluated,
    held_rows,
    line,
    modelled,
    planned,
    saved_study,
    survey,
)

BRANCHES = [("Hill", 0, 0), ("Edge", 0, 4), ("Market", 9, 0), ("Coast", 9.001, 0)]


def test_a_split_serves_as_cv_in_scikit_learn():
    table = survey()
    result = evaluated(table, LinearRegression(), buffers_km=[0, 15])
    cv = result.plan.cv("c", 15)
    scores = cross_val_score(LinearRegression(), table[["a", "b"]], table.v, cv=cv, scoring="neg_mean_absolute_error")
    assert -scores == pytest.approx(result.region_scores.query("buffer_km == 15").mae.to_numpy())
    assert cv.get_n_splits() == 3
    with pytest.raises(HoldoutError, match="X has 59"):
        next(cv.split(table[1:].to_numpy()))


def test_a_width_that_loses_a_region_is_no_cv():
    with pytest.raises(HoldoutError, match="narrower width"):
        next(planned(line(0, 10, 20), discs((0, 0, 1), (10, 0, 1)), [0, 12]).cv("d", 12).split())


def test_a_frame_a_table_file_and_a_study_file_agree(tmp_path):
    study = saved_study(tmp_path)
    from_frame = evaluated(survey().set_axis(range(60, 0, -1))).scores
    assert evaluated(str(tmp_path / "sites.csv")).scores.equals(from_frame)
    assert evaluate(study).scores.equals(from_frame)


def test_planning_locks_nothing(home):
    assert modelled().splits
    assert list(home.iterdir()) == []


def test_settings_in_the_wrong_place_are_refused():
    with pytest.raises(HoldoutError, match='Did you mean "buffers_km"'):
        plan_folds(survey(), **GRID, buffer_km=[1])
    with pytest.raises(HoldoutError, match="its own settings"):
        plan_folds("study.toml", seed=1)
    with pytest.raises(HoldoutError, match="its own settings"):
        evaluate(modelled(), seed=1)


def test_one_region_keeps_both_edges_inside():
    assert buffered_region_split(iter(BRANCHES), (0, 0), 4, 5) == (["Coast"], ["Market"], ["Hill", "Edge"])


def test_one_region_keeps_ids_as_given_and_a_branch_on_one_side():
    rows = [(7, 0, 0), (7, 50, 0), ("007", 60, 0), ("NA", 70, 0), (0, 80, 0)]
    assert buffered_region_split(rows, np.zeros(2), 1, 0) == (["007", "NA", 0], [7], [7])


@pytest.mark.parametrize(
    ("rows", "centre", "radius_km", "buffer_km", "said"),
    [
        (BRANCHES, (0, 0), 0, 1, "radius_km"),
        (BRANCHES, (0, 0), np.nan, 1, "radius_km"),
        (BRANCHES, (0, 0), 1, -1, "buffers_km"),
        (BRANCHES, (99, 0), 1, 1, "no test rows"),
        (BRANCHES, (0, 0), 1, 99, "no train rows"),
        (BRANCHES, (0,), 1, 1, "a centre"),
        ([], (0, 0), 1, 1, "one or more rows"),
        *(([*BRANCHES, row], (0, 0), 1, 1, "blank") for row in [(" ", 1, 1), (None, 1, 1), ("A", np.nan, 1)]),
    ],
)
def test_one_region_refuses(rows, centre, radius_km, buffer_km, said):
    with pytest.raises(ValueError, match=said):
        buffered_region_split(rows, centre, radius_km, buffer_km)


def test_what_users_call_is_listed_documented_and_short_to_print():
    public = [getattr(holdout_core, name) for name in dir(holdout_core) if not name.startswith("_")]
    assert {Plan, Result, Split, evaluate} < set(public)
    assert [each for each in public if "Examples\n" not in each.__doc__] == [HoldoutError]
    result = evaluated()
    assert max(len(repr(each)) for each in (result, result.plan, result.plan.cv())) < 80


def test_a_split_serves_inside_a_nested_search_and_keeps_its_buffer():
    table = survey().set_axis(range(500, 440, -1))
    cv = modelled(table, buffers_km=[10]).cv()
    outer_train = next(cv.split())[0]
    inner = list(cv.split(table.iloc[outer_train]))
    assert len(inner) == cv.get_n_splits(table.iloc[outer_train]) == 2
    for train, test in inner:
        train, test = (table.iloc[outer_train[rows]] for rows in (train, test))
        assert all_distances_km(test.x, test.y, train.x, train.y).min() > 10
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 1e6]}, cv=cv, scoring="neg_mean_squared_error")
    fitted = cross_validate(search, table[["a", "b"]], table["v"], cv=cv, return_estimator=True)["estimator"]
    assert [each.best_params_["alpha"] for each in fitted] == [0.1] * 3


@pytest.mark.parametrize("subset", [lambda rows: rows.to_numpy(), lambda rows: rows.reset_index(drop=True)])
def test_a_subset_whose_rows_cannot_be_told_is_refused(subset):
    with pytest.raises(HoldoutError, match="keeps the table's own index"):
        list(modelled().cv().split(subset(survey()[10:])))


def test_a_pickled_split_gives_the_same_folds_and_holds_no_cell():
    table = survey().assign(note="a secret")
    cv = modelled(table).cv()
    pickled = pickle.dumps(cv)
    assert b"secret" not in pickled and table["v"][0].tobytes() not in pickled and len(pickled) < 1500
    assert [test.tolist() for _, test in pickle.loads(pickled).split()] == held_rows(cv)
