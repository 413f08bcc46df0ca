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


def patches(points_km: Floats, across_km: float, random: np.random.RandomState) -> Floats:
    """A surface of highs and lows that are each about `across_km` wide, with mean 0 and variance 1 at the points.

    Its waves share one length. So, unlike `field`, no draw of it is nearly flat or one broad slope.
    """
    heading, phase = random.uniform(0, 2 * np.pi, (2, _WAVES))
    frequency = np.pi / across_km * np.array([np.cos(heading), np.sin(heading)])
    surface = np.cos(points_km @ frequency + phase).sum(axis=1)
    return (surface - surface.mean()) / surface.std()
