"""W: how unlike two sets of distances are."""

import numpy as np

from holdout_core.ground import Floats


def mismatch_km(a_km: Floats, b_km: Floats) -> float:
    """The 1-Wasserstein distance: the area between the two cumulative curves.

    >>> mismatch_km(np.array([0.0, 2.0]), np.array([3.0]))
    2.0
    """
    a_km, b_km = np.sort(a_km), np.sort(b_km)
    steps = np.sort(np.concatenate([a_km, b_km]), kind="stable")
    a_share, b_share = (np.searchsorted(km, steps[:-1], side="right") / len(km) for km in (a_km, b_km))
    return float(np.abs(a_share - b_share) @ np.diff(steps))
