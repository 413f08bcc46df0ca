"""The expected error and the row intervals. Each row's miss and spread are set by hand, so the answers are plain."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from holdout_core.designs.clusters import Clusters
from holdout_core.designs.random import Random
from holdout_core.designs.splits import splits_of
from holdout_core.fitting.predictions import Predictions
from holdout_core.predicting.calibration import Calibration
from holdout_core.predicting.expected import expected_error
from holdout_core.predicting.intervals import intervals
from holdout_core.reading import table_from_frame
from holdout_core.settings import Data, DeploymentSettings, Holdout
from holdout_core.sites.checked import check_sites
from holdout_core.sites.deployment import at_planned_sites, place_deployment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# Sites a kilometre apart, 20 by 20.
X, Y = np.mgrid[:20, :20].reshape(2, -1).astype(float)
NOISE = np.random.RandomState(0).normal(size=400)
EITHER_WAY = np.where((X + Y) % 2, 1, -1)


def sites_with(value):
    frame = pd.DataFrame({"x": X, "y": Y, "value": value})
    return check_sites(table_from_frame(frame), Data(x="x", y="y", crs="km", target="value"))


SITES = sites_with(100.5 + X)


def planned(x, y):
    return at_planned_sites(table_from_frame(pd.DataFrame({"x": x, "y": y})), SITES)


def stated(**settings):
    return place_deployment(DeploymentSettings(**settings), SITES)


BESIDE = planned(X / 4 + 22, Y / 4)


def calibrated(miss, spread=1.0, deployment=BESIDE, random_miss=None, sites=SITES, folds=10, log_target=False):
    """`miss` is predicted minus true."""

    def tested(design, miss):
        (split,) = splits_of("design", design, sites, None, Holdout())
        rows = np.concatenate([fold.test for fold in split.feasible])
        predicted = sites.observed(rows) + np.broadcast_to(miss, 400)[rows, None] * ([1, -1] if sites.classes else 1)
        return Predictions(split, predicted, spread=np.broadcast_to(spread, 400)[rows])

    random = tested(Random(folds=5), miss if random_miss is None else random_miss)
    return Calibration(random, tested(Clusters(folds=folds), miss), deployment, log_target)


def interval(calibration, predicted, spread=1.0, distance_km=50.0):
    return np.ravel(intervals(calibration, *np.array([[predicted], [spread], [distance_km]], float)))


@pytest.mark.parametrize("deployment", [BESIDE, stated(among_sites=True), stated(distance_km=3)])
def test_the_same_miss_everywhere_is_what_to_expect(deployment):
    found = expected_error(calibrated(2, deployment=deployment), None)
    assert (found.error, found.mae, found.bias) == pytest.approx((2, 2, 2))
    assert found.low < 2 < found.high


def test_planned_rows_where_the_trees_disagree_are_harder_only_if_such_tested_rows_were():
    deviation = np.where(X < 10, 1, 3)
    follows, ignores = (calibrated(miss * EITHER_WAY, deviation**2) for miss in (deviation, 2))
    easy, unknown, hard = (expected_error(follows, spread).error for spread in (np.array([1]), None, np.array([9])))
    assert (easy, unknown, hard) == pytest.approx((1.2, np.sqrt(5), 2.8), abs=0.12)
    assert expected_error(ignores, np.array([9])).error == pytest.approx(expected_error(ignores, None).error)


def test_one_wild_miss_is_partly_put_down_to_chance_and_a_plainly_worse_model_is_not():
    wild = calibrated(np.r_[20, NOISE[1:]])
    assert (wild.matched.error, expected_error(wild, None).error) == pytest.approx((1.4, 1.1), abs=0.1)
    worse = calibrated(3 * NOISE)
    assert expected_error(worse, None).error == pytest.approx(worse.matched.error, rel=0.01)


def test_the_estimate_moves_from_random_rows_to_the_matched_folds_with_distance_and_no_further():
    deployments = [planned(X, Y), *(stated(distance_km=km) for km in (1.4, 5, 50))]
    errors = [expected_error(calibrated(3, deployment=each, random_miss=1), None).error for each in deployments]
    assert [errors[0], *errors[2:]] == pytest.approx([1, 3, 3])
    assert 1.5 < errors[1] < 2.9


def test_the_bias_is_that_of_the_sites_nearest_to_the_deployment_unless_none_is_near():
    miss = np.where(X < 10, -1, 3)
    biases = [expected_error(calibrated(miss, deployment=planned(x, np.arange(20))), None).bias for x in (3.2, 25)]
    assert biases == pytest.approx([-1, 1])


def test_the_range_is_wider_on_new_ground_and_for_a_few_planned_sites():
    many, few, apart = (
        expected_error(calibrated(NOISE, deployment=each), None)
        for each in (planned(X + 0.5, Y + 0.5), planned([3.5, 9.5], 4.5), BESIDE)
    )
    assert 1.3 * many.high / many.low < min(few.high / few.low, apart.high / apart.low)


def test_two_folds_give_a_figure_and_no_range():
    found = expected_error(calibrated(2, folds=2), None)
    assert astuple(found)[:3] == pytest.approx((2, np.nan, np.nan), nan_ok=True)


def test_a_perfect_model_is_expected_to_stay_so():
    perfect = calibrated(0, spread=0.0)
    assert expected_error(perfect, np.zeros(3)).error == 0
    assert interval(perfect, 105, spread=0).tolist() == [105, 105]


def test_classes_give_a_brier_score_and_no_mae_or_bias():
    sites = sites_with(np.where(X < 10, "no", "yes"))
    found = expected_error(calibrated(np.where(X < 10, -0.3, 0.3), 0.21, sites=sites), np.array([0.21]))
    assert (found.error, found.mae, found.bias) == pytest.approx((0.09, np.nan, np.nan), nan_ok=True)


def test_with_log_target_the_figures_are_those_of_the_corrected_predictions():
    # Every prediction is a fifth too low, which the correction undoes.
    too_low = calibrated(-SITES.target / 5, log_target=True)
    found = expected_error(too_low, None)
    assert (too_low.correction, found.error, found.bias) == pytest.approx((1.25, 0, 0), abs=1e-6)


def test_normal_misses_give_the_normal_interval():
    assert interval(calibrated(NOISE), 110) == pytest.approx([110 - 1.645, 110 + 1.645], abs=0.25)


def test_an_interval_leans_as_the_misses_did_under_such_predictions():
    # Low predictions are too low, and high ones too high.
    calibration = calibrated(np.abs(NOISE) * np.where(X < 10, -1, 1))
    (low, high), (other_low, other_high) = (interval(calibration, each) - each for each in (100, 120))
    assert high > 3 * -low >= 0
    assert -other_low > 3 * other_high >= 0


def test_an_interval_is_wider_where_the_trees_disagree_and_further_from_the_sites():
    deviation = np.where(Y < 10, 1, 3)
    calibration = calibrated(deviation * NOISE, deviation**2, random_miss=deviation * NOISE / 2)
    usual, unsure, at_a_site = (np.ptp(interval(calibration, 110, *row)) for row in ((1, 50), (9, 50), (1, 0)))
    assert (unsure / usual, at_a_site / usual) == pytest.approx((2.8 / 1.2, 0.5))


def test_an_interval_stops_at_zero_only_if_no_value_was_negative():
    lows = [interval(calibrated(NOISE, sites=sites_with(X + least)), 0.5)[0] for least in (0.1, -0.1)]
    assert lows[0] == 0 > lows[1]


def test_a_rows_interval_does_not_depend_on_the_rows_beside_it():
    calibration = calibrated(NOISE * (1 + Y), (1 + Y) ** 2, random_miss=NOISE)
    rows = np.array([[101, 1, 0], [110, 50, 2], [130, 400, 9]], float)
    assert np.transpose(intervals(calibration, *rows.T)).tolist() == [
        interval(calibration, *row).tolist() for row in rows
    ]
