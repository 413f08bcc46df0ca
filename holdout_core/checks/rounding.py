"""How finely a column of numbers was written."""

import numpy as np

from holdout_core.basics.arrays import Floats, Mask

# The smallest gap between two values is tried in up to this many equal parts.
_MOST_PARTS = 5000
# A float holds a little more than this many digits.
_DIGITS = 14


def is_multiple(values: Floats, step: float) -> Mask:
    steps = values / step
    return np.abs(steps - np.round(steps)) <= 1e-15 * np.abs(steps) + 1e-9


def rounding_step(values: Floats) -> float:
    """The largest power of ten that divides every value: 0 if none does, and infinite if all are 0.

    >>> rounding_step(np.array([1.25, 3.5])), rounding_step(np.array([1200.0, 300.0]))
    (0.01, 100.0)
    >>> rounding_step(np.array([1.25e-12, 3.5e-12]))
    1e-14
    """
    if not values.any():
        return np.inf
    first_digit = int(np.floor(np.log10(np.abs(values).max()) + 1e-12))
    steps = (float(f"1e{first_digit - digit}") for digit in range(_DIGITS))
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
    gap = np.diff(rungs).min()
    # Far from zero a float is coarse, and the gap's error grows with each rung that it is carried over.
    grain = np.spacing(np.abs(rungs).max())
    steps = gap / np.arange(1, _MOST_PARTS)
    for some in (above[:3], above[:20], above[:: 1 + len(above) // 200]):
        counts = some / steps[:, None]
        slack = np.minimum(1e-5 + 2 * grain * (1 + some / gap) / steps[:, None], 0.05)
        # Every part of a step that fits also fits, and only the coarsest matter.
        steps = steps[(np.abs(counts - counts.round()) < slack).all(axis=1)][:250]
    return float(steps.max(initial=0))


def written_step(values: Floats) -> float:
    """The step that values were rounded to, whether or not they were rescaled afterwards."""
    return max(rounding_step(values), even_step(values))
