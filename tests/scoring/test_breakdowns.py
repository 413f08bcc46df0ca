import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor

from holdout_core.scoring.breakdowns import by_distance, confusion, groups_of, target_by
from tests.builders import discs, evaluated, line, planned, survey

BY_EYE = {"site": None, "features": ["x"], "designs": {"d": discs((0, 0, 5))}}


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["B", "A", None, "B"], ["B", "A", "(blank)", "B"]),
        ([10, 2, 2, None], ["10", "2", "2", "(blank)"]),
        (range(11), ["0 to 2"] * 2 + ["2 to 4"] * 2 + ["4 to 6"] * 2 + ["6 to 8"] * 2 + ["8 to 10"] * 3),
        ([f"2024-01-{day:02}" for day in range(1, 14)] + ["2024-02-01"], ["2024-01"] * 13 + ["2024-02"]),
        (list("abcdefghijklmm"), [*"abcdefghijk", "(all others)", "m", "m"]),
    ],
)
def test_groups(cells, groups):
    group, names = groups_of(planned(line(*range(len(cells)), k=cells), discs((0, 0, 1))).sites, "k")
    assert [names[each] for each in group] == groups


def test_scores_and_the_target_by_a_column():
    table = line(0, 1, 2, 90, v=[1.5, 2.5, 7, 9], lab=list("AABC"))
    result = evaluated(table, DummyRegressor(strategy="constant", constant=0), **BY_EYE, task="regression")
    assert result.breakdown("Lab")[["group", "n", "mae"]].to_numpy().tolist() == [["A", 2, 2], ["B", 1, 7]]
    assert target_by(result.plan.sites, "lab")["median"].tolist() == [2, 7, 9]


def test_confusion_counts_a_row_once():
    twice = BY_EYE | {"designs": {"d": discs((0, 0, 5), (1, 0, 5))}}
    result = evaluated(line(0, 1, 2, 90, v=list("aabb")), DummyClassifier(), **twice)
    cells = confusion(result.scored[0]).set_index(["observed", "predicted"]).rows
    assert cells.to_dict() == {("a", "a"): 0, ("a", "b"): 2, ("b", "a"): 0, ("b", "b"): 1}


def test_error_by_distance_shares_out_every_prediction():
    result = evaluated(survey(60), DummyRegressor())
    table = by_distance(result.scored)
    assert len(table) == 3
    assert table.distance_km.is_monotonic_increasing
    assert np.sqrt(np.average(table.error**2, weights=table.n)) == pytest.approx(result.headline["rmse"])
