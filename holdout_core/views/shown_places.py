"""Which places a map draws. Large maps are thinned, and say so."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.kept import kept
from holdout_core.sites.checked import Sites
from holdout_core.views.projection import View, projection_of
from holdout_core.views.scene import Dots, Scene

LARGE, SMALL = 4000, 1500  # the most places on a map


@kept()
def flat_places(sites: Sites) -> Floats:
    """Every place, on the map's plane."""
    return projection_of(sites).flatten(sites.places)


@kept()
def _shuffled_places(sites: Sites) -> Ints:
    return np.random.RandomState(0).permutation(len(sites.places))


def places_in(sites: Sites, view: View) -> Ints:
    """The places in view, in the order in which a thinned map takes them."""
    order = _shuffled_places(sites)
    return order[view.holds(flat_places(sites))[order]]


@dataclass(frozen=True, eq=False)
class Shown:
    """The places that a map draws."""

    sites: Sites
    view: View
    places: Ints
    in_view: int
    most: int

    @cached_property
    def slot(self) -> Ints:
        """For each row, its place's position among those drawn, or -1."""
        slot = np.full(len(self.sites.places) + 1, -1, np.int32)
        slot[self.places] = np.arange(len(self.places))
        return slot[self.sites.place]

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.slot >= 0)

    @cached_property
    def names(self) -> list[str]:
        sites = self.sites
        return [f"Site {name}" for name in sites.site_names[sites.site[sites.place_row[self.places]]].tolist()]

    def mean(self, rows: Ints, values: Floats) -> Floats:
        """The mean of some rows' values at each place drawn, or NaN."""
        return pd.Series(values).groupby(self.slot[rows]).mean().reindex(range(len(self.places))).to_numpy()

    def scene(
        self, group: Ints, labels: Sequence[str], colours: Sequence[str], details: Sequence[str] | None = None
    ) -> Scene:
        """A layer of dots for each label. A place in no group is not drawn."""
        flat = flat_places(self.sites)[self.places]
        radius_px = float(np.clip(5.5 - np.log10(len(flat) + 1), 1.8, 4)) * (0.85 if self.most == SMALL else 1)
        dots = []
        for each, (label, colour) in enumerate(zip(labels, colours, strict=False)):
            members = np.flatnonzero(group == each)
            tips = [f"{self.names[m]}\n{details[m] if details else label}".strip() for m in members.tolist()]
            dots.append(Dots(label, colour, flat[members], tips, radius_px))
        thinned = f"{len(self.places):,} of {self.in_view:,} places drawn" if self.in_view > len(flat) else ""
        return Scene(projection_of(self.sites), self.view, dots, simulated=self.sites.data.simulated, thinned=thinned)


def shown_in(sites: Sites, view: View, most: int, needed: Ints | None = None) -> Shown:
    """The places in view, or a sample of them. The sample begins with those that are `needed`."""
    inside = places_in(sites, view)
    if needed is not None:
        inside = inside[np.argsort(~np.isin(inside, needed), kind="stable")]
    return Shown(sites, view, inside[:most], len(inside), most)
