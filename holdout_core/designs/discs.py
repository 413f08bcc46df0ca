"""Circles: drawn, picked, typed, or spread evenly over the sites."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from holdout_core.designs.clusters import k_means
from holdout_core.designs.held_out import Draw, HeldOut, check_folds
from holdout_core.errors import HoldoutError
from holdout_core.ground import EDGE_KM, Floats
from holdout_core.sites.checked import Sites
from holdout_core.study.kinds import Disc, Discs


@dataclass(frozen=True, eq=False)
class _Circle:
    sites: Sites
    centre: Floats
    radius_km: float

    def beyond_km(self, within_km: float) -> Floats:
        reach_km = self.radius_km + within_km
        return self.sites.ground.distance_within_km(self.sites.places, self.centre, reach_km) - self.radius_km

    def outlines(self, buffer_km: float = 0) -> list[Floats]:
        return [self.sites.ground.ring(self.centre, self.radius_km + buffer_km)]


def choose(design: Discs, draw: Draw) -> list[HeldOut]:
    return [_inside(draw.sites, disc) for disc in discs_of(design, draw.sites, draw.seed)]


def discs_of(design: Discs, sites: Sites, seed: int) -> tuple[Disc, ...]:
    if design.count and design.radius_km:
        return spread_evenly(sites, design.count, design.radius_km, seed)
    return design.regions or ()


def centre_of(sites: Sites, disc: Disc) -> Floats:
    centre = sites.ground.points(disc.x, disc.y)
    if not np.isfinite(centre).all():
        raise HoldoutError(
            f'the centre of "{disc.name}" ({disc.x:g}, {disc.y:g}) is nowhere in the data\'s CRS. Check '
            "whether x and y are swapped."
        )
    return centre


@lru_cache(maxsize=64)
def _inside(sites: Sites, disc: Disc) -> HeldOut:
    circle = _Circle(sites, centre_of(sites, disc), disc.radius_km)
    inside = circle.beyond_km(0) <= EDGE_KM
    return HeldOut(str(disc.name), np.flatnonzero(inside[sites.place] & sites.usable), circle)


@lru_cache(maxsize=4)
def spread_evenly(sites: Sites, count: int, radius_km: float, seed: int) -> tuple[Disc, ...]:
    """A disc on the most central place of each of `count` clusters, so that none is empty."""
    check_folds(count, len(sites.places), "distinct place")
    centres = k_means(sites.places, count, seed)[1]
    rows = sites.place_row[sites.ground.nearest(centres, sites.places)[1]]
    return tuple(
        Disc(name=str(number), x=sites.x[row], y=sites.y[row], radius_km=radius_km)
        for number, row in enumerate(rows, start=1)
    )
