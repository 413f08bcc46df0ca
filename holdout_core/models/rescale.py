"""Shifting and scaling the columns whose units would blind a tree.

scikit-learn's trees work in single precision, and take values within 1e-7 of each other as equal. So they
cannot see a permeability in square metres, or the seconds of a timestamp. Other columns are left as they are.
"""

from dataclasses import dataclass

import numpy as np

from holdout_core.basics.arrays import Floats

_SAME_TO_A_TREE = 1e-7
_SINGLE = np.finfo(np.float32)
# A tree must see this many levels across a column, and tell apart each of this many slices of its values.
_FEWEST_LEVELS = 1000
_SLICES = 20


@dataclass(frozen=True)
class Rescaling:
    origin: float = 0.0
    unit: float = 1.0

    def apply(self, values: Floats) -> Floats:
        return ((values - self.origin) / self.unit).clip(_SINGLE.min, _SINGLE.max)

    def undo(self, values: Floats) -> Floats:
        return values * self.unit + self.origin


def rescaling_for(values: Floats) -> Rescaling | None:
    """What lets a tree see these values, or None if it can already.

    >>> rescaling_for(np.array([1.0, 2.0, 4.0])), rescaling_for(1e9 + np.array([1.0, 2.0, 4.0]))
    (None, Rescaling(origin=1000000001.0, unit=1.0))
    """
    distinct = np.unique(values[np.isfinite(values)])
    # 0.1 + 0.2 and 0.3 are one value.
    distinct = distinct[np.diff(distinct, prepend=-np.inf) > 1e-15 * np.abs(distinct)]
    if len(distinct) < 2:
        return None
    edges = np.unique(np.quantile(distinct, np.linspace(0, 1, _SLICES + 1), method="nearest"))
    slices = np.diff(edges)
    blur = np.maximum(_SAME_TO_A_TREE, _SINGLE.eps * np.abs(edges[:-1]))
    if (slices > blur).all() and np.median(slices) * len(slices) > _FEWEST_LEVELS * np.median(blur):
        return None
    # Single precision is finest near zero, so zero goes where the values are most crowded.
    crowded = slices.argmin()
    return Rescaling(float(edges[crowded]), float(max(slices[crowded], slices.sum() * 1e-15)))
