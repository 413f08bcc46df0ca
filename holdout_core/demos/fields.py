"""Random surfaces, for simulations."""

import numpy as np

from holdout_core.basics.arrays import Floats

_WAVES = 300


def field(points_km: Floats, range_km: float, random: np.random.RandomState) -> Floats:
    """One surface at some (x, y) points, with mean 0 and variance 1 over many draws.

    It is a sum of waves with a Matérn 3/2 spectrum. Correlation falls to about 0.05 at `range_km`.
    """
    frequency = random.normal(size=(2, _WAVES)) / np.sqrt(random.chisquare(3, _WAVES)) * 4.75 / range_km
    phase = random.uniform(0, 2 * np.pi, _WAVES)
    return np.cos(points_km @ frequency + phase).sum(axis=1) * np.sqrt(2 / _WAVES)
