import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression

from holdout_core.scoring.scores import scores_of
from holdout_core.sites.metric import metric_for
from tests.builders import CLUSTERS, ROWS, discs, evaluated, line

ZERO = DummyRegressor(strategy="constant", constant=0)


def predicting_zero(table, design, **settings):
    """A result whose errors are the target values themselves."""
    settings = {"site": None, "features": ["x"], "task": "regression", "designs": {"d": design}} | settings
    return evaluated(table, ZERO, **settings)


def test_number_scores_match_scikit_learn():
    predicted, observed, weight = np.random.RandomState(0).uniform(size=(3, 40))
    given = {"y_true": observed, "y_pred": predicted, "sample_weight": weight}
    assert scores_of(predicted[:, None], observed[:, None], weight, np.zeros(40, int)).columns(
        metric_for(0)
    ) == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(**given),
            "rmse": metrics.root_mean_squared_error(**given),
            "bias": np.average(predicted - observed, weights=weight),
            "r2": metrics.r2_score(**given),
        }
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_class_scores_match_scikit_learn(classes):
    random = np.random.RandomState(0)
    shares = random.multinomial(7, np.ones(classes) / classes, 60) / 7
    label, weight, fold = random.randint(classes, size=60), random.uniform(size=60), np.arange(60) % 2
    given = shares if classes > 2 else shares[:, 1]
    aucs = [metrics.roc_auc_score(label[fold == f], given[fold == f], multi_class="ovr") for f in (0, 1)]
    assert scores_of(shares, np.eye(classes)[label], weight, fold).columns(metric_for(classes)) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(label, shares.argmax(axis=1), sample_weight=weight),
            "balanced_accuracy": metrics.balanced_accuracy_score(label, shares.argmax(axis=1), sample_weight=weight),
            "auc": np.mean(aucs),
            "brier": metrics.brier_score_loss(label, given, sample_weight=weight),
        }
    )


def test_errors_are_pooled_before_the_root_and_an_overlap_counts_once():
    result = predicting_zero(line(0, 10, 20, 90, v=[1, 5, 7, 9]), discs((5, 0, 6), (15, 0, 6)))
    wanted = {"n": 3, "rmse": 5, "mae": 13 / 3, "bias": -13 / 3, "worst_region": "2", "worst_rmse": 37**0.5}
    assert {key: result.headline[key] for key in wanted} == pytest.approx(wanted)
    assert result.headline["region_mean_rmse"] == pytest.approx((13**0.5 + 37**0.5) / 2)
    assert result.region_scores.baseline_mae.tolist() == [5, 1]
    assert np.isnan(result.headline["rmse_low"])


def test_sites_weighted_equally():
    scores = predicting_zero(line(0, 0, 0, 1, 90, v=[1, 1, 1, 9, 4]), discs((0, 0, 2))).headline
    assert (scores["mae"], scores["site_mae"]) == pytest.approx((3, 5))


def test_r2_on_one_row_or_a_constant_target_is_undefined():
    result = predicting_zero(line(0, 10, 11, 90, v=[1, 5, 5, 9]), discs((0, 0, 2), (10, 0, 2)))
    assert result.region_scores.r2.isna().all()
    assert result.headline["r2"] == pytest.approx(1 - 51 / (96 / 9))


def test_a_width_that_loses_a_region_has_no_pooled_score():
    design = discs((0, 0, 1), (10, 0, 1), (99, 0, 1))
    result = predicting_zero(line(0, 10, 20, v=[3, 4, 5]), design, buffers_km=[0, 12])
    assert result.scores.mae.tolist() == pytest.approx([3.5, np.nan], nan_ok=True)
    assert result.scores.reason.tolist() == ["", "loses 2"]
    assert result.region_scores.mae.tolist() == pytest.approx([3, 4, np.nan, 3, np.nan, np.nan], nan_ok=True)


def test_auc_is_averaged_within_folds():
    table = line(0, 0, 0, 0, 10, 10, 10, 10, 20, 20, v=list("aaababbbaa"))
    design = discs((0, 0, 1), (10, 0, 1), (20, 0, 1))
    result = evaluated(table, DummyClassifier(), site=None, features=["x"], designs={"d": design})
    tested = result.tested[result.plan.headline]
    assert metrics.roc_auc_score(tested.observed[:, 1], tested.predicted[:, 1]) < 0.4
    assert (result.headline["auc"], result.headline["auc_undefined_folds"]) == (0.5, 1)


@pytest.mark.parametrize("keys", [{"folds": 3}, {"folds": 2, "repeats": 2}, {"test_share": 0.5}])
def test_random_rows_are_compared_on_the_same_rows(keys):
    result = evaluated(designs={"rows": {"kind": "random", **keys}, "d": discs((25, 50, 30), (75, 50, 20))})
    ours, theirs = result.tested[result.plan.cv("d")], result.tested[result.plan.cv("rows")]

    def rmse(tested, rows):
        return np.sqrt(((tested.predicted - tested.observed)[np.isin(tested.rows, rows)] ** 2).mean())

    assert result.headline["random_rmse"] == pytest.approx(rmse(theirs, ours.rows))
    assert result.headline["random_rmse"] != pytest.approx(result.scores.rmse[0])
    assert result.headline["gap"] == pytest.approx(rmse(ours, theirs.rows) / rmse(theirs, ours.rows) - 1)
    by_region = [rmse(theirs, fold.test) for fold in ours.split.folds]
    assert result.region_scores.query("design == 'd'").random_rmse.tolist() == pytest.approx(by_region)


def test_repeats_give_a_spread():
    result = evaluated(designs={"d": {"kind": "groups", "folds": 2, "repeats": 3}})
    by_repeat = np.sqrt(result.tested[result.plan.headline].loss.reshape(3, 60).mean(axis=1))
    assert (result.headline["n"], result.headline["repeats"]) == (60, 3)
    assert result.headline["repeat_sd_rmse"] == pytest.approx(by_repeat.std(ddof=1))


def test_the_size_control_stands_beside_each_buffered_width():
    scores = evaluated(designs=ROWS | CLUSTERS, buffers_km=[0, 15], size_control=True).scores
    assert scores.control_rmse.notna().tolist() == [False, False, True]
    assert scores.control_rmse[2] not in scores.rmse.tolist()


def test_class_scores_stay_within_what_they_can_be():
    table = line(0, 0.1, 0.2, 10, 11, 12, 13, v=list("aaaabab"), hint=[0, 0.01, 9, 0, 9, 0, 9])
    result = evaluated(table, LogisticRegression(), site=None, features=["hint"], designs={"d": discs((0, 0, 1))})
    [region] = result.region_scores.to_dict("records")
    assert region["brier_low"] < region["brier"] < region["brier_high"] == 1
    assert np.isnan(region["balanced_accuracy"])
