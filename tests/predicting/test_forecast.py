import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

from holdout_core import HoldoutError, evaluate
from tests.builders import CLUSTERS, ROWS, evaluated, modelled, survey


def with_text(table):
    return table.assign(
        soil=np.resize(["clay", "sand", None], len(table)), day=pd.date_range("2020-01-01", periods=len(table))
    )


@pytest.mark.parametrize(
    "model",
    [
        {"kind": "forest", "trees": 30, "log_target": True, "neighbour_average": 3, "location": True},
        {"kind": "linear", "grid": {"alpha": [0.1, 100]}},
        {"kind": "neighbours"},
        {"kind": "average", "features": ["soil", "day"]},
    ],
    ids=lambda model: model["kind"],
)
def test_the_final_model_gives_the_exported_predictions_from_raw_columns(model):
    planned = with_text(survey(12, 1, seed=1))
    plan = modelled(with_text(survey()), features=["a", "soil", "day"], deployment=planned, designs=ROWS)
    result = evaluate(plan, models={"m": model})
    table = result.deployment_predictions
    assert list(table) == [
        "row",
        "site",
        "x",
        "y",
        "predicted",
        "low",
        "high",
        "distance_km",
        "dissimilarity",
        "applicable",
    ]
    assert pickle.loads(pickle.dumps(result.final_model)).predict(planned) == pytest.approx(table["predicted"])
    assert (table["low"] < table["high"]).all()

    # The model in memory, which rasters use, agrees with the one that the workers fitted.
    predictor = result.forecast.predictor
    again = predictor.at(plan.deployment.features(predictor.forest.problem.features))
    assert again.high == pytest.approx(table["high"])


def test_the_spread_is_the_variance_among_the_trees_of_a_plain_forest():
    table, planned = survey(), survey(5, 1, seed=1)
    forest = RandomForestRegressor(30, max_features=1 / 3, random_state=0).fit(table[["a", "b"]].values, table["v"])
    by_tree = np.array([tree.predict(planned[["a", "b"]].values) for tree in forest.estimators_])
    found = evaluated(table, deployment=planned, trees=30).forecast.planned
    assert (found.predicted[:, 0], found.spread) == (
        pytest.approx(by_tree.mean(axis=0)),
        pytest.approx(by_tree.var(axis=0)),
    )


def test_classes_get_probabilities_and_a_row_with_no_place_keeps_its_line():
    table, planned = survey().assign(v=lambda t: np.where(t["a"] > 0, "yes", "no")), survey(4, 1, seed=1)
    planned.loc[1, "x"] = np.nan
    result = evaluated(table, deployment=planned)
    found = result.deployment_predictions
    assert (found["site"].tolist(), found["predicted"].isna().tolist()) == (
        planned["id"].tolist(),
        [False, True, False, False],
    )
    assert result.final_model.predict_proba(planned)[[0, 2, 3], 1] == pytest.approx(found["p_yes"].dropna())


def test_predictions_on_the_logarithm_do_not_run_low():
    def skewed(sites, seed):
        table = survey(sites, 1, seed)
        return table.assign(v=np.exp(table["a"] / 2 + np.random.RandomState(seed + 9).normal(size=sites)))

    planned = skewed(3000, 1)
    plan = modelled(skewed(1000, 0), deployment=planned, log_target=True, designs=ROWS)
    predicted = evaluate(plan, models={"m": {"kind": "linear"}}).deployment_predictions["predicted"]
    # Uncorrected, it would be exp(-1/2), or 61%.
    assert predicted.mean() / planned["v"].mean() == pytest.approx(1, abs=0.12)


def test_far_from_every_holdout_there_is_a_prediction_and_no_interval():
    result = evaluated(deployment=survey(5, 1, seed=1).assign(x=lambda t: t["x"] + 3000))
    assert result.deployment_predictions["predicted"].notna().all()
    assert (result.deployment_predictions["low"].isna().all(), result.expected) == (True, None)
    assert result.out_of_reach.startswith("No holdout")


def test_the_designs_that_a_user_lists_move_neither_the_expected_error_nor_the_intervals():
    first, second = (evaluated(deployment=survey(9, 1, seed=1), designs=each) for each in (CLUSTERS, ROWS))
    assert first.expected == second.expected
    assert first.deployment_predictions.equals(second.deployment_predictions)


def test_the_final_model_names_a_column_that_it_lacks():
    with pytest.raises(HoldoutError, match="needs the columns b"):
        evaluated().final_model.predict(survey().drop(columns="b"))
