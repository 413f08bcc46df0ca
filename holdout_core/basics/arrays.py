"""The kinds of array that are passed around, and two things that many layers do to them."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]
Array = TypeVar("Array", bound=NDArray[Any])


def evenly(values: Array, most: int) -> Array:
    """At most so many of the values, evenly through them, with the first and the last.

    >>> evenly(np.arange(9), 3)
    array([0, 4, 8])
    """
    if len(values) <= most:
        return values
    sample: Any = values[np.linspace(0, len(values) - 1, most).astype(int)]
    return sample


def standardised(values: Floats) -> Floats:
    """Columns in standard deviations from their means.

    A gap is taken as the median, and a column that does not vary as zero.

    >>> standardised(np.array([[1, 7], [2, 7], [np.nan, 7], [3, 7]])).T
    array([[-1.,  0.,  0.,  1.],
           [ 0.,  0.,  0.,  0.]])
    """
    table = pd.DataFrame(values)
    scaled = (table.fillna(table.median()) - table.mean()) / table.std().replace(0, np.nan)
    return scaled.fillna(0).to_numpy()
