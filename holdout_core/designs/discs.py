"""Circles: drawn, picked, typed, or spread evenly over the sites."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator

from holdout_core.basics.arrays import Floats
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.designs.clusters import k_means
from holdout_core.designs.design import Count, Design, Offer, with_names
from holdout_core.designs.held_out import HeldOut, Repeat, check_folds
from holdout_core.settings.section import Coordinate, Length, Name, Section
from holdout_core.sites.checked import Layout, Sites
from holdout_core.sites.ground import EDGE_KM


class Disc(Section):
    name: Name | None = None
    x: Coordinate
    y: Coordinate
    radius_km: Length


class Discs(Design):
    kind: Literal["discs"] = "discs"
    regions: Annotated[tuple[Disc, ...], AfterValidator(with_names)] | None = None
    count: Count | None = None
    radius_km: Length | None = None
    title: ClassVar[str] = "circles"
    one_of: ClassVar = [("regions", "count"), ("regions", "radius_km")]

    @classmethod
    def offers(cls) -> list[Offer]:
        return [Offer("A new district (circles)", "regions", lambda _: cls(regions=()))]

    def fewest_folds(self, sites: Sites) -> int:
        return self.count or len(self.regions or ())

    def discs(self, sites: Sites, seed: int) -> tuple[Disc, ...]:
        if self.count and self.radius_km:
            return spread_evenly(sites, self.count, self.radius_km, seed)
        return self.regions or ()

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        return [_inside(repeat.sites, disc) for disc in self.discs(repeat.sites, repeat.seed)]


@dataclass(frozen=True, eq=False)
class _Circle:
    layout: Layout
    centre: Floats
    radius_km: float

    def beyond_km(self, within_km: float) -> Floats:
        reach_km = self.radius_km + within_km
        return self.layout.ground.distance_within_km(self.layout.places, self.centre, reach_km) - self.radius_km

    def outlines(self, buffer_km: float = 0) -> list[Floats]:
        return [self.layout.ground.ring(self.centre, self.radius_km + buffer_km)]


def centre_of(sites: Sites, disc: Disc) -> Floats:
    centre = sites.ground.points(disc.x, disc.y)
    if not np.isfinite(centre).all():
        raise HoldoutError(
            f'the centre of "{disc.name}" ({disc.x:g}, {disc.y:g}) is nowhere in the data\'s CRS. Check '
            "whether x and y are swapped."
        )
    return centre


@kept(64)
def _inside(sites: Sites, disc: Disc) -> HeldOut:
    circle = _Circle(sites.layout, centre_of(sites, disc), disc.radius_km)
    inside = circle.beyond_km(0) <= EDGE_KM
    return HeldOut(str(disc.name), np.flatnonzero(inside[sites.place] & sites.usable), circle)


@kept(4)
def spread_evenly(sites: Sites, count: int, radius_km: float, seed: int) -> tuple[Disc, ...]:
    """A disc on the most central place of each of `count` clusters, so that none is empty."""
    check_folds(count, len(sites.places), "distinct place")
    centres = k_means(sites.places, count, seed)[1]
    rows = sites.place_row[sites.ground.nearest(centres, sites.places)[1]]
    return with_names(tuple(Disc(x=sites.x[row], y=sites.y[row], radius_km=radius_km) for row in rows))
