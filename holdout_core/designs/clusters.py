"""k-means on the sites: a fold per cluster, or one split with the smallest clusters in training."""

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from holdout_core.basics.arrays import Floats, Ints, standardised
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.designs.design import FOLDS_CONTROL, SHARE_CONTROL, Design, Folds, Offer, Share
from holdout_core.designs.held_out import HeldOut, Repeat, by_fold, check_folds
from holdout_core.settings import changed
from holdout_core.settings.controls import Choice, Control, Switch
from holdout_core.settings.section import Names
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import site_numbers

_MOST_FOR_ELBOW = 10
# Centres are found from this many sites at most; every site then joins its nearest.
_MOST_FITTED = 20_000


class Clusters(Design):
    kind: Literal["clusters"] = "clusters"
    folds: Folds | Literal["elbow"] = 5
    test_share: Share | None = None
    space: Literal["ground", "features"] = "ground"
    features: Names | None = None  # those that make up the space. Left out: the data's, when the test is locked.
    title: ClassVar[str] = "k-means"

    @classmethod
    def offers(cls) -> list[Offer]:
        return [Offer("An area outside the coverage (clusters)", "clusters", lambda _: cls())]

    def controls(self, sites: Sites) -> Iterator[Control]:
        if self.folds != "elbow":
            yield FOLDS_CONTROL
        if self.test_share:
            yield SHARE_CONTROL
        yield Choice("space", "Cluster by", {"ground": "Place", "features": "Features"})
        if self.space == "features":
            yield Choice("features", "Features to cluster by", sites.table.names, blank="All the model's", several=True)
        one_split = "One split: the smallest clusters train"
        yield Switch("test_share", one_split, bool(self.test_share), {"test_share": 0.2}, {"test_share": None})
        yield Switch("folds", "Choose the number at the elbow", self.folds == "elbow", {"folds": "elbow"}, {"folds": 5})

    def filled_in(self, sites: Sites, features: tuple[str, ...]) -> Self:
        return self.with_features(features)

    def with_features(self, features: tuple[str, ...] | None) -> Self:
        """Tied to these features if it lists none, so that later ones cannot move the clusters."""
        return changed(self, features=self.features or features) if self.space == "features" else self

    def fewest_folds(self, sites: Sites) -> int:
        return 1 if self.test_share or self.folds == "elbow" else self.folds

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites = repeat.sites
        points, distinct = _space(sites, self)
        check_folds(2 if self.folds == "elbow" else self.folds, distinct, "distinct place")
        folds = elbow(spread_by_count(sites, self, repeat.seed)) if self.folds == "elbow" else self.folds
        cluster = k_means(points, folds, repeat.seed)[0]
        if self.test_share is None:
            return by_fold(sites, cluster, folds)

        rows = np.bincount(cluster, sites.rows_per_site, minlength=folds)
        smallest_first = np.argsort(rows, kind="stable")
        reached = np.cumsum(rows[smallest_first]) / rows.sum()
        training = min(int(np.searchsorted(reached, 1 - self.test_share - 1e-12)) + 1, folds - 1)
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


@kept(2)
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
        points = standardised(site_numbers(sites, design.features or ())).round(9)
        if not points.any():
            raise HoldoutError("clusters in feature space need a feature of numbers that varies. List one.")
    return points, len(pd.DataFrame(points).drop_duplicates())
