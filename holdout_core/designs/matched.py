"""kNNDM (Linnenbrink et al. 2024): folds whose test-to-training distances match deployment's."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np

from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.basics.errors import HoldoutError
from holdout_core.designs.design import FOLDS_CONTROL, Design, Folds, Offer, Share
from holdout_core.designs.held_out import HeldOut, Repeat, by_fold, check_folds, deal
from holdout_core.designs.ward import Hierarchy, ward
from holdout_core.settings.controls import Control, Number
from holdout_core.sites.checked import Sites, distinct_points

_CANDIDATES = 100
# Every candidate is measured on a sample of the sites, and the most promising on all of them.
_SAMPLE = 1500
_FINALISTS = 6


class Matched(Design):
    kind: Literal["matched"] = "matched"
    folds: Folds = 10
    max_share: Share = 0.5
    title: ClassVar[str] = "like deployment"

    @classmethod
    def offers(cls) -> list[Offer]:
        return [Offer("Just like my deployment (matched)", "matched", lambda _: cls())]

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield FOLDS_CONTROL
        yield Number("max_share", "Largest share of the sites in one fold", 0.01, 0.99, 0.05)

    @property
    def needs_deployment(self) -> bool:
        return True

    @property
    def holds_out(self) -> str:
        return "groups"

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites, deployment_km = repeat.sites, repeat.deployment_km
        point_of_site, points = distinct_points(sites.site_points)
        check_folds(self.folds, len(points), "distinct place")
        if not _sites_are_closer(sites.neighbour_km, deployment_km):
            return by_fold(sites, deal(len(points), self.folds, repeat.random())[point_of_site], self.folds)

        found = candidates(self, ward(points, np.bincount(point_of_site)), points, point_of_site)
        if not found:
            raise HoldoutError(
                f"no {self.folds} folds keep every fold under {self.max_share:.0%} of the sites. Raise "
                "max_share, or ask for more folds."
            )
        everyone = np.arange(len(point_of_site))
        if len(everyone) > _SAMPLE:
            # Evenly through the sites in order of position, which is a steadier sample than a random one.
            sample = evenly(np.argsort(point_of_site, kind="stable"), _SAMPLE)
            rough = [fold_mismatch_km(sites, folds, sample, deployment_km) for folds in found]
            found = [found[each] for each in np.sort(np.argsort(rough, kind="stable")[:_FINALISTS])]
        best = min(found, key=lambda folds: round(fold_mismatch_km(sites, folds, everyone, deployment_km), 9))
        return by_fold(sites, best, self.folds)


def _sites_are_closer(neighbour_km: Floats, deployment_km: Floats) -> bool:
    from scipy.stats import ks_2samp

    exact = len(neighbour_km) * len(deployment_km) < 10_000
    test = ks_2samp(neighbour_km, deployment_km, alternative="greater", method="exact" if exact else "asymp")
    return bool(test.pvalue < 0.05)


def candidates(design: Matched, hierarchy: Hierarchy, points: Floats, point_of_site: Ints) -> list[Ints]:
    """A fold for each site, from each count of clusters that keeps the folds small enough."""
    sizes = np.bincount(point_of_site)
    centred = points - np.average(points, axis=0, weights=sizes)
    axis = np.linalg.eigh((centred.T * sizes) @ centred)[1][:, -1]
    along = centred @ (axis * np.sign(axis[np.abs(axis).argmax()]))
    most = max(design.folds, min(len(points), len(point_of_site) - 2))

    found: list[Ints] = []
    for count in np.unique(np.geomspace(design.folds, most, _CANDIDATES).round().astype(int)):
        cluster = hierarchy.cut(count)
        size = np.bincount(cluster, sizes)
        order = np.argsort(np.round(np.bincount(cluster, along * sizes) / size, 6), kind="stable")
        large = size[order] >= sizes.sum() / design.folds
        fold = np.empty(count, np.int16)
        fold[order[large]] = np.arange(large.sum())
        fold[order[~large]] = large.sum() + np.arange((~large).sum()) % max(1, design.folds - large.sum())
        if np.bincount(fold, size).max() <= design.max_share * sizes.sum():
            found.append(fold[cluster][point_of_site])
    return found


def fold_mismatch_km(sites: Sites, fold_of_site: Ints, measured: Ints, deployment_km: Floats) -> float:
    """W, from some of the sites to the nearest site of another fold."""
    from scipy.stats import wasserstein_distance

    points, fold = sites.site_points, fold_of_site[measured]
    distances_km = [
        sites.ground.nearest(points[measured[fold == each]], points[fold_of_site != each])[0]
        for each in np.unique(fold)
    ]
    return wasserstein_distance(np.concatenate(distances_km), deployment_km)
