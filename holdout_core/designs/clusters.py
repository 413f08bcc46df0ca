"""k-means on the sites: a fold per cluster, or one split with the smallest clusters in training."""

from functools import lru_cache

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from holdout_core.designs.held_out import Draw, HeldOut, by_fold, check_folds
from holdout_core.errors import HoldoutError
from holdout_core.ground import Floats, Ints
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import features_of
from holdout_core.study.kinds import Clusters

_MOST_FOR_ELBOW = 10
# Centres are found from this many sites at most; every site then joins its nearest.
_MOST_FITTED = 20_000


def choose(design: Clusters, draw: Draw) -> list[HeldOut]:
    sites = draw.sites
    points, distinct = _space(sites, design)
    check_folds(2 if design.folds == "elbow" else design.folds, distinct, "distinct place")
    folds = elbow(spread_by_count(sites, design, draw.seed)) if design.folds == "elbow" else design.folds
    cluster = k_means(points, folds, draw.seed)[0]
    if design.test_share is None:
        return by_fold(sites, cluster, folds)

    rows = np.bincount(cluster, sites.rows_per_site, minlength=folds)
    smallest_first = np.argsort(rows, kind="stable")
    reached = np.cumsum(rows[smallest_first]) / rows.sum()
    training = min(int(np.searchsorted(reached, 1 - design.test_share - 1e-12)) + 1, folds - 1)
    return [HeldOut("1", sites.rows_of_sites(np.isin(cluster, smallest_first[training:])))]


def k_means(points: Floats, count: int, seed: int) -> tuple[Ints, Floats]:
    """Each point's cluster, numbered by first appearance, and the clusters' centres."""
    from sklearn.cluster import KMeans

    fitted = points
    if len(points) > _MOST_FITTED:
        distinct = pd.DataFrame(points).drop_duplicates()
        fitted = distinct.sample(min(len(distinct), max(count, _MOST_FITTED)), random_state=seed).to_numpy()
    # One thread, since the order of a parallel sum, and so a close call, would depend on the machine.
    with threadpool_limits(1, "openmp"):
        model = KMeans(count, n_init=10 if count <= 50 else 1, random_state=seed).fit(fitted)
        cluster, order = pd.factorize(model.predict(points))
    return cluster, model.cluster_centers_[order]


@lru_cache(maxsize=8)
def spread_by_count(sites: Sites, design: Clusters, seed: int) -> Floats:
    """The share of the spread left within clusters, for 1, 2, ... clusters."""
    points, distinct = _space(sites, design)
    fits = (k_means(points, count, seed) for count in range(1, min(_MOST_FOR_ELBOW, distinct) + 1))
    spread = np.array([((points - centres[cluster]) ** 2).sum() for cluster, centres in fits])
    return spread / spread[0]


def elbow(spread: Floats) -> int:
    """The count whose spread lies furthest below the straight line from the first count to the last.

    >>> elbow(np.array([1, 0.5, 0.1, 0.08, 0.07]))
    3
    """
    below = np.linspace(spread[0], spread[-1], len(spread)) - spread
    return 2 + int(np.argmax(below[1:]))


def _space(sites: Sites, design: Clusters) -> tuple[Floats, int]:
    """A position for each site, and how many are distinct."""
    points = sites.site_points
    if design.space == "features":
        features = features_of(sites, design.features or sites.data.features)
        numeric = [n for n, name in enumerate(features.names) if name not in features.levels]
        means = pd.DataFrame({n: sites.site_means(features.values[:, n]) for n in numeric})
        scaled = ((means - means.mean()) / means.std()).dropna(axis="columns", how="all")
        if scaled.empty:
            raise HoldoutError("clusters in feature space need a feature of numbers that varies. List one.")
        points = scaled.fillna(scaled.median()).to_numpy().round(9)
    return points, len(pd.DataFrame(points).drop_duplicates())
