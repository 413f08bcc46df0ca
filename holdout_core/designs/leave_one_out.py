"""A fold per site. With `match`, NNDM (Mila et al. 2022) sets each site's own gap."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.limits import MAX_FITS
from holdout_core.designs.design import Count, Design, Offer
from holdout_core.designs.held_out import HeldOut, Repeat, check_folds
from holdout_core.settings.controls import Control, Number
from holdout_core.sites.checked import Sites


class LeaveOneOut(Design):
    kind: Literal["leave_one_out"] = "leave_one_out"
    count: Count | None = None
    match: bool = False
    title: ClassVar[str] = "leave one out"

    @classmethod
    def offers(cls) -> list[Offer]:
        question = "One new site at a time (leave one out)"
        return [Offer(question, cls.title, lambda sites: cls(count=50 if len(sites.site_names) > 50 else None))]

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield Number("count", "Sites to test", 1, MAX_FITS, blank="All")
        yield Control("match", "Set each site's buffer to match deployment (NNDM)")

    @property
    def needs_deployment(self) -> bool:
        return self.match

    @property
    def is_random(self) -> bool:
        return self.count is not None

    @property
    def holds_out(self) -> str:
        return "groups" if self.match else "sites"

    def fewest_folds(self, sites: Sites) -> int:
        return self.count or len(sites.site_names)

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites = repeat.sites
        total = len(sites.site_names)
        check_folds(max(2, self.count or 0), total, "site")
        tested = np.sort(repeat.random().permutation(total)[: self.count])
        gaps_km = _matched_gaps_km(sites, tested, repeat.deployment_km) if self.match else np.zeros(len(tested))
        by_site = sites.rows[np.argsort(sites.site[sites.rows], kind="stable")]
        starts = np.r_[0, np.cumsum(sites.rows_per_site)]
        return [
            HeldOut(str(sites.site_names[site]), by_site[starts[site] : starts[site + 1]], own_gap_km=float(gap))
            for site, gap in zip(tested, gaps_km, strict=True)
        ]


def _matched_gaps_km(sites: Sites, tested: Ints, deployment_km: Floats) -> Floats:
    """The distance within which each tested site loses its neighbours.

    The sweep drops a neighbour at r while no larger a share of deployment lies within r than the share of
    sites already settled. So the next site to settle is the one with the first neighbour at or past that
    quantile of deployment, and the sweep can jump there.
    """
    count = len(tested)
    floors_km = np.sort(deployment_km)[np.arange(count) * len(deployment_km) // count]

    def neighbours_km(site: int) -> Floats:
        """Sorted, up to the last one that leaves half the sites to train on."""
        others = sites.ground.distance_km(np.delete(sites.site_points, site, axis=0), sites.site_points[site])
        last = len(others) - (len(others) + 2) // 2
        return np.sort(np.partition(others, last)[: last + 1])

    def kept(neighbours: Floats, floor_km: Floats) -> Floats:
        return neighbours[np.minimum(np.searchsorted(neighbours, floor_km), len(neighbours) - 1)]

    # Its size is bounded by the limit on fits, not by the number of sites.
    next_km = np.empty((count, count), np.float32)
    for column, site in enumerate(tested):
        neighbours = neighbours_km(site)
        # Of two sites that are each other's nearest, one that can lose no more settles first.
        km = kept(neighbours, floors_km)
        next_km[:, column] = np.where(km == neighbours[-1], np.nextafter(km.astype(np.float32), np.float32(0)), km)

    gaps_km = np.zeros(count)
    waiting = np.ones(count, bool)
    for settled, floor_km in enumerate(floors_km):
        column = int(np.where(waiting, next_km[settled], np.inf).argmin())
        waiting[column] = False
        neighbours = neighbours_km(tested[column])
        gaps_km[column] = neighbours[neighbours < kept(neighbours, floor_km) - 1e-6].max(initial=0)
    return gaps_km
