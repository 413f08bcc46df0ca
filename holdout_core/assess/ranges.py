"""90% ranges that rest on whole regions or sites, and hold when there are few of them."""

import numpy as np
from scipy.special import stdtrit

from holdout_core.ground import Floats, Ints

FEWEST_UNITS = 3
_NO_RANGE = (np.nan, np.nan)


def error_range(loss: Floats, weight: Floats, unit: Ints) -> tuple[float, float]:
    """The range of the weighted mean loss."""
    return gap_range(loss, np.ones(len(loss)), weight, unit)


def gap_range(loss: Floats, other_loss: Floats, weight: Floats, unit: Ints) -> tuple[float, float]:
    """The range of the ratio of two mean losses on the same rows: a jackknife t-interval on its logarithm."""
    unit = np.unique(unit, return_inverse=True)[1]
    sums = np.array([np.bincount(unit, weight * each) for each in (loss, other_loss)])
    count = sums.shape[1]
    total = sums.sum(axis=1, keepdims=True)
    if count < FEWEST_UNITS or (total - sums <= 0).any():
        return _NO_RANGE
    without_each = np.subtract(*np.log(total - sums))
    half = stdtrit(count - 1, 0.95) * np.sqrt((count - 1) * without_each.var())
    ratio = total[0, 0] / total[1, 0]
    return float(ratio * np.exp(-half)), float(ratio * np.exp(half))
