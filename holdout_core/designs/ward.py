"""Ward's hierarchical clustering of points, with no matrix of distances."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from holdout_core.basics.arrays import Floats, Ints


@dataclass(frozen=True)
class Hierarchy:
    merges: Ints  # pairs of points whose clusters join, cheapest first

    def cut(self, clusters: int) -> Ints:
        """Each point's cluster, when there are this many."""
        count = len(self.merges) + 1
        joined = self.merges[: count - clusters]
        links = coo_array((np.ones(len(joined), np.int8), tuple(joined.T)), shape=(count, count))
        return connected_components(links, directed=False)[1]


def ward(points: Floats, sizes: Ints) -> Hierarchy:
    """Cluster distinct points, each standing for `sizes` sites.

    Under Ward's rule two clusters that are each other's cheapest partner stay so until they merge, so every
    such pair can merge at once. A few dozen passes then finish the tree.
    """
    centre, size, member = points - points.mean(axis=0), sizes.astype(float), np.arange(len(points))
    merges, costs = [np.empty((0, 2), np.int64)], [np.empty(0)]
    while len(member) > 1:
        partner, cost = _cheapest_partners(centre, size)
        each = np.arange(len(member))
        left = each[(partner[partner] == each) & (each < partner)]
        right = partner[left]
        merges.append(np.column_stack([member[left], member[right]]))
        costs.append(cost[left])
        size[left] += size[right]
        centre[left] += (centre[right] - centre[left]) * (size[right] / size[left])[:, None]
        centre, size, member = (np.delete(array, right, axis=0) for array in (centre, size, member))
    return Hierarchy(np.concatenate(merges)[np.argsort(np.concatenate(costs), kind="stable")])


def _cheapest_partners(centre: Floats, size: Floats) -> tuple[Ints, Floats]:
    tree = KDTree(centre)
    partner, cost = np.empty(len(size), np.int64), np.empty(len(size))
    unsure, looked_at = np.arange(len(size)), 6
    while len(unsure):
        distance, near = tree.query(centre[unsure], k=min(looked_at, len(size)))
        own = size[unsure, None]
        costs = np.where(near == unsure[:, None], np.inf, own * size[near] / (own + size[near]) * distance**2)
        # Rounded, so that the ties of a regular grid are ties on every machine.
        costs = costs.astype(np.float32)
        cost[unsure] = costs.min(axis=1)
        # XOR ranks a tie alike from both ends, and lets many pairs of a grid merge in one pass.
        rank = np.where(costs == cost[unsure, None], near ^ unsure[:, None], 2 * len(size))
        partner[unsure] = near[np.arange(len(unsure)), rank.argmin(axis=1)]
        least_unseen = own[:, 0] * size.min() / (own[:, 0] + size.min()) * distance[:, -1] ** 2
        unsure = unsure[(cost[unsure] * 1.000001 >= least_unseen) & (looked_at < len(size))]
        looked_at *= 3
    return partner, cost
