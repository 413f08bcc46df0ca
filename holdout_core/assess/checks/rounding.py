"""How finely a column of numbers was written."""

import numpy as np

from holdout_core.ground import Floats, Mask

# The smallest gap between two values is tried in up to this many equal parts.
_MOST_PARTS = 5000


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


def even_step(values: Floats) -> float:
    """The spacing of the coarsest even ladder that holds every value, or 0. Rescaling does not hide it.

    >>> even_step(np.array([0.1, 5.1, 12.6, 20.1]))
    2.5
    """
    rungs = np.unique(values)
    if len(rungs) < 3:
        return 0.0
    above = rungs[1:] - rungs[0]
    steps = np.diff(rungs).min() / np.arange(1, _MOST_PARTS)
    for some in (above[:3], above[:20], above[:: -(-len(above) // 200)]):
        counts = some / steps[:, None]
        steps = steps[(np.abs(counts - counts.round()) < 1e-5).all(axis=1)]
    return float(steps.max(initial=0))
