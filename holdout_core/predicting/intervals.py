"""A 90% interval for each planned row, from the misses of the evidence folds."""

from dataclasses import dataclass

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.basics.kept import kept
from holdout_core.predicting.calibration import Calibration, spread_of
from holdout_core.scoring.ranges import UPPER_SHARE

# Misses lean one way under low predictions and the other under high ones. So the ends are found at these
# quantiles of the held-out predictions, each from the rows near it in rank, by a bell curve of this width.
_LEVELS = np.linspace(0.05, 0.95, 5)
_BANDWIDTH = 0.25


@dataclass(frozen=True)
class _Ends:
    predicted: Floats  # at each level
    low: Floats  # there, as true minus predicted, in units of the mean miss
    high: Floats
    mean_misses: list[float]  # for a scale of 1, under random rows and in the matched folds
    least: float  # that the target can be


def intervals(
    calibration: Calibration, predicted: Floats, spread: Floats, distances_km: Floats
) -> tuple[Floats, Floats]:
    """The low and high ends round corrected predictions of a number. Each row's depend on that row alone."""
    ends = _ends(calibration)
    mean_miss = calibration.scale(spread) * np.interp(
        calibration.share_of_matched(distances_km), [0, 1], ends.mean_misses
    )
    low, high = (predicted + mean_miss * np.interp(predicted, ends.predicted, each) for each in (ends.low, ends.high))
    low, high = np.maximum(low, ends.least), np.maximum(high, ends.least)
    return np.minimum(low, predicted), np.maximum(high, predicted)


@kept()
def _ends(calibration: Calibration) -> _Ends:
    from scipy.stats import rankdata

    both = calibration.corrected
    scaled = [(each.observed - each.predicted)[:, 0] / calibration.scale(spread_of(each)) for each in both]
    # The two sets of folds miss by different amounts, but both show the shape of the misses.
    sizes = [float(np.abs(each).mean()) for each in scaled]
    misses = np.concatenate([each / size if size else each for each, size in zip(scaled, sizes, strict=True)])

    predicted = np.concatenate([each.predicted[:, 0] for each in both])
    rank = rankdata(predicted) / len(predicted)
    nearness = np.exp(-0.5 * ((rank - _LEVELS[:, None]) / _BANDWIDTH) ** 2)
    tails = [1 - UPPER_SHARE, UPPER_SHARE]
    low, high = np.transpose([np.quantile(misses, tails, weights=each, method="inverted_cdf") for each in nearness])
    sites = calibration.matched.split.sites
    least = 0.0 if sites.target[sites.rows].min() >= 0 else -np.inf
    return _Ends(np.quantile(predicted, _LEVELS), low, high, sizes, least)
