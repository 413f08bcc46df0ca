"""The error to expect at deployment, with a 90% range. docs/methods.md gives the method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.fitting.predictions import Predictions
from holdout_core.predicting.calibration import Calibration, spread_of
from holdout_core.predicting.representation import share_beyond_reach, site_shares
from holdout_core.scoring.ranges import FEWEST_UNITS, UPPER_SHARE

# A loss within about this many standard errors of the trees' own variance is drawn toward it.
_STANDARD_ERRORS = 2
# Variances of the logarithm of the loss that no test can measure, chosen on the development seeds of
# `benchmarks/truth`: no fold's model is the final one, and new ground has luck of its own.
_FINAL_MODEL_VARIANCE = 0.01
_NEW_GROUND_VARIANCE = 0.12


@dataclass(frozen=True)
class Expected:
    """The error of the model fitted on all the rows, where it will be used.

    Attributes
    ----------
    error : float
        An RMSE, or for classes a Brier score.
    low, high : float
        Its 90% range. NaN with fewer than three matched folds, or if one holds all the error.
    mae : float
        The mean absolute error. NaN for classes.
    bias : float
        The mean of predicted minus true. NaN for classes.
    """

    error: float
    low: float
    high: float
    mae: float
    bias: float


def expected_error(calibration: Calibration, spread: Floats | None) -> Expected:
    """`spread` is the variance among the trees at the planned rows, or None if their features are unknown."""
    sites = calibration.matched.split.sites

    def harder(tested: Predictions, power: int) -> float:
        """How many times larger the planned rows' misses should be than these, each raised to a power."""
        if spread is None:
            return 1.0
        there, here = (calibration.scale(each) ** power for each in (spread, spread_of(tested)))
        return float(there.mean() / np.average(here, weights=tested.weight))

    loss = calibration.shares @ [_steadied_loss(each) * harder(each, 2) for each in calibration.corrected]
    half = _log_half_width(calibration, spread is not None)
    error, low, high = map(float, sites.metric.of(loss * np.exp([0, -half, half])))
    if sites.classes:
        return Expected(error, low, high, np.nan, np.nan)

    mae = calibration.shares @ [
        np.average(np.sqrt(each.loss), weights=each.weight) * harder(each, 1) for each in calibration.corrected
    ]
    stands_for = site_shares(sites, calibration.deployment)
    bias = calibration.shares @ [_weighted_bias(each, stands_for) for each in calibration.corrected]
    # Each is estimated in its own way, but no errors can have a bias above their MAE, or an MAE above their RMSE.
    mae = min(mae, error)
    return Expected(error, low, high, float(mae), float(np.clip(bias, -mae, mae)))


def _steadied_loss(tested: Predictions) -> float:
    """The mean loss, drawn toward the trees' mean variance as far as chance could explain their difference.

    A few large misses can decide a mean loss. The variance is far steadier, and for a forest is about as large.
    A model whose loss is clearly another keeps it: the move is never more than one standard error.
    """
    loss, variance = tested.mean_loss, float(np.average(spread_of(tested), weights=tested.weight))
    doubt = _STANDARD_ERRORS**2 * _jackknife(tested, spread_of(tested), _site_of(tested))
    if not doubt > 0:
        return loss
    difference = np.log(loss / variance)
    return float(loss * np.exp(-difference * doubt / (doubt + difference**2)))


def _weighted_bias(tested: Predictions, stands_for: Floats) -> float:
    site = _site_of(tested)
    weight = tested.weight * stands_for[site] / np.bincount(site, tested.weight)[site]
    # With `test_from`, the deployment may lie wholly beside sites that are never tested.
    weight = weight if weight.any() else tested.weight
    return float(np.average((tested.predicted - tested.observed)[:, 0], weights=weight))


def _log_half_width(calibration: Calibration, knows_features: bool) -> float:
    """Half the 90% range of the logarithm of the mean loss."""
    tested, deployment = calibration.corrected[1], calibration.deployment
    site, folds = _site_of(tested), len(tested.split.feasible)
    if folds < FEWEST_UNITS:
        return np.nan
    # Differences that the spread foresees are no cause for doubt, if it is known at the planned rows.
    foreseen = calibration.scale(spread_of(tested)) ** 2 if knows_features else np.ones(len(site))
    by_site, by_fold = (_jackknife(tested, foreseen, unit) for unit in (site, tested.fold))
    variance = np.maximum(by_site, by_fold) + _FINAL_MODEL_VARIANCE
    variance += _NEW_GROUND_VARIANCE * share_beyond_reach(tested.split.sites, deployment)
    if deployment.kind == "planned":
        # A few planned sites are a small sample too.
        variance += by_site * len(np.unique(site)) / len(deployment.distances_km)
    return float(stdtrit(folds - 1, UPPER_SHARE) * np.sqrt(variance))


def _jackknife(tested: Predictions, other: Floats, unit: Ints) -> float:
    """The variance of the logarithm of the total loss over another total, from leaving out each unit in turn.

    NaN if one unit holds all of either.
    """
    unit = np.unique(unit, return_inverse=True)[1]
    sums = np.array([np.bincount(unit, tested.weight * each) for each in (tested.loss, other)])
    without = sums.sum(axis=1, keepdims=True) - sums
    if (without <= 0).any():
        return np.nan
    return float(unit.max() * np.log(without[0] / without[1]).var())


def _site_of(tested: Predictions) -> Ints:
    return tested.split.sites.site[tested.rows]
