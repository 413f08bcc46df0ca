"""A 90% interval for each planned row, from the errors of the matched folds."""

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.predicting.calibration import Calibration
from holdout_core.scoring.ranges import UPPER_SHARE


def intervals(
    calibration: Calibration, predicted: Floats, spread: Floats, distances_km: Floats
) -> tuple[Floats, Floats]:
    """The low and high ends round corrected predictions of a number. Each row's depend on that row alone."""
    tested = calibration.matched
    assert tested.spread is not None
    floor = np.median(np.sqrt(tested.spread)) / 2 or 1.0
    misses = (tested.observed - calibration.correction * tested.predicted)[:, 0] / (np.sqrt(tested.spread) + floor)
    site = tested.split.sites.site[tested.rows]
    ends = np.quantile(
        misses, [1 - UPPER_SHARE, UPPER_SHARE], weights=1 / np.bincount(site)[site], method="inverted_cdf"
    )
    low, high = predicted + ends[:, None] * (np.sqrt(spread) + floor)
    return low, high
