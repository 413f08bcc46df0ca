"""90% ranges that rest on whole regions or sites, and hold when there are few of them."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from holdout_core.basics.arrays import Floats, Ints

FEWEST_UNITS = 3
# Each end of a 90% range leaves 5% beyond it.
UPPER_SHARE = 0.95
# However much one unit outweighs the rest. Below this, t grows too fast for a range to say anything.
_FEWEST_DEGREES = 1.5


class Range(NamedTuple):
    """NaN where there are too few units to give one."""

    low: float = np.nan
    high: float = np.nan


NO_RANGE = Range()


def error_range(loss: Floats, weight: Floats, unit: Ints) -> Range:
    """The range of the weighted mean loss."""
    return gap_range(loss, np.ones(len(loss)), weight, unit)


def gap_range(loss: Floats, other_loss: Floats, weight: Floats, unit: Ints) -> Range:
    """The range of the ratio of two mean losses on the same rows: a jackknife t-interval on its logarithm."""
    unit = np.unique(unit, return_inverse=True)[1]
    sums = np.array([np.bincount(unit, weight * each) for each in (loss, other_loss)])
    count = sums.shape[1]
    total = sums.sum(axis=1, keepdims=True)
    if count < FEWEST_UNITS or (total - sums <= 0).any():
        return NO_RANGE
    spread = np.sqrt((count - 1) * np.subtract(*np.log(total - sums)).var())

    # Units that are unequal in size or in loss are worth fewer equal ones (Kish's effective count).
    shares = sums / total
    degrees = max(_FEWEST_DEGREES, 1 / (shares.mean(axis=0) ** 2).sum() - 1)
    half = stdtrit(degrees, UPPER_SHARE) * spread

    # A sample that missed the rare large losses looks both low and steady, so the end on the side of the
    # long tail moves out by the Cornish-Fisher term. Moving the other end in as well lost coverage.
    pull = shares[0] - shares[1]
    skew = (pull**3).sum() / max((pull**2).sum() ** 1.5, np.finfo(float).tiny)
    shift = spread * skew * (2 * ndtri(UPPER_SHARE) ** 2 + 1) / 6
    ratio = total[0, 0] / total[1, 0]
    return Range(float(ratio * np.exp(min(shift, 0) - half)), float(ratio * np.exp(max(shift, 0) + half)))
