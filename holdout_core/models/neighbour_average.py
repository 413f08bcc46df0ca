"""The feature `neighbour_average`: the mean target of the nearest other training sites."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from holdout_core.basics.arrays import Floats, Ints


class NeighbourAverage:
    """Learnt from training rows alone. No row's average holds its own site, so training is as hard as use.

    >>> points, site = np.array([[0.0], [1.0], [3.0], [9.0]]), np.arange(4)
    >>> NeighbourAverage(2, points, site, np.array([[10.0], [20.0], [40.0], [80.0]])).at(points, site).ravel()
    array([30., 25., 15., 30.])
    """

    def __init__(self, count: int, points: Floats, site: Ints, target: Floats) -> None:
        means = pd.DataFrame(target).groupby(site).mean()
        self._count, self._sites, self._means = count, means.index.to_numpy(), means.to_numpy()
        self._tree = KDTree(pd.DataFrame(points).groupby(site).mean())

    def at(self, points: Floats, site: Ints) -> Floats:
        """A column for each of the target's. `site` is -1 for a row at no known site."""
        if len(self._sites) < 2:
            return np.zeros((len(points), self._means.shape[1]))
        nearest = self._tree.query(points, k=min(self._count + 1, len(self._sites)))[1]
        others = self._sites[nearest] != site[:, None]
        others &= others.cumsum(axis=1) <= self._count
        total = sum(self._means[sites] * counted[:, None] for sites, counted in zip(nearest.T, others.T, strict=True))
        return total / others.sum(axis=1, keepdims=True)
