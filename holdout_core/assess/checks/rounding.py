"""How finely a column of numbers was written."""

import numpy as np

from holdout_core.ground import Floats, Mask


def is_multiple(values: Floats, step: float) -> Mask:
    steps = values / step
    return np.abs(steps - np.round(steps)) <= 1e-14 * np.abs(steps) + 1e-9


def rounding_step(values: Floats) -> float:
    """The largest power of ten that divides every value, or 0 if none down to 1e-8 does.

    >>> rounding_step(np.array([1.25, 3.5])), rounding_step(np.array([1200.0, 300.0]))
    (0.01, 100.0)
    """
    steps = (float(f"1e{power}") for power in range(6, -9, -1))
    return next((s for s in steps if is_multiple(values[:50], s).all() and is_multiple(values, s).all()), 0.0)
