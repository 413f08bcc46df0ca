import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from holdout_core.export.summary import summary
from holdout_core.side_step import regional_average_both_ways
from holdout_core.workspace.home import shared_workspace
from tests.builders import evaluated, survey


def test_a_deployment_like_the_holdout_gets_an_expected_error():
    expected = summary(evaluated(deployment={"distance_km": 25}))["expected"]
    assert expected["low"] < expected["rmse"] < expected["high"]


@pytest.mark.parametrize("deployment", [None, {"distance_km": 3000}])
def test_no_deployment_or_one_that_no_holdout_resembles_gets_none(deployment):
    found = summary(evaluated(deployment=deployment))
    assert found["expected"] is None
    assert any("No holdout that is matched" in finding["message"] for finding in found["findings"]) == bool(deployment)


def test_the_true_error_is_that_of_a_forest_on_all_rows(tmp_path):
    table, points = survey(), survey(9, 1, seed=1)
    points.to_csv(tmp_path / "planned.csv", index=False)
    forest = RandomForestRegressor(3, max_features=1 / 3, random_state=0).fit(table[["a", "b"]], table.v)
    result = evaluated(table, deployment={"path": tmp_path / "planned.csv", "truth": "v"})
    assert result.true_error == pytest.approx(np.sqrt(((forest.predict(points[["a", "b"]]) - points.v) ** 2).mean()))


def test_an_average_over_all_rows_flatters():
    result = evaluated(survey(60, 1), features=["b"], trees=20)
    leaky, honest = regional_average_both_ways(result, "id", shared_workspace())
    assert leaky < 0.6 * honest
