"""The projection that a map is drawn in, and the part of it in view."""

from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter, ValidationError
from pyproj import Proj

from holdout_core.basics.arrays import Floats, evenly
from holdout_core.basics.kept import kept
from holdout_core.sites.checked import Sites
from holdout_core.sites.ground import Ground, Plane, lonlat_of

MERCATOR_RADIUS_KM = 6378.137


@dataclass(frozen=True)
class View:
    """A box on the projected plane. A map shows all of it, and more where its shape differs."""

    u: float
    v: float
    width: float
    height: float

    def units_per_pixel(self, height_px: int, aspect: float) -> float:
        return max(self.height, self.width / aspect) / height_px

    def framed(self, width_px: float, height_px: float, per_pixel: float) -> "View":
        """The box that a map of this size shows, about the same middle."""
        return View(self.u, self.v, width_px * per_pixel, height_px * per_pixel)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top."""
        return self.u - self.width / 2, self.v - self.height / 2, self.u + self.width / 2, self.v + self.height / 2

    def holds(self, flat: Floats) -> np.ndarray:
        """Which points a map of any usual shape could show."""
        reach = max(self.width, self.height)
        return (np.abs(flat[:, 0] - self.u) < 1.6 * reach) & (np.abs(flat[:, 1] - self.v) < 0.8 * reach)


def checked_view(given: object) -> View | None:
    """A view as a browser reports it, or None if it makes no sense."""
    try:
        view = TypeAdapter(View).validate_python(given)
    except ValidationError:
        return None
    sane = all(1e-4 < size < 1e6 for size in (view.width, view.height)) and abs(view.u) + abs(view.v) < 1e9
    return view if sane else None


def view_of(*flats: Floats) -> View:
    flat = np.concatenate([each[np.isfinite(each).all(axis=1)] for each in flats])
    low, high = flat.min(axis=0), flat.max(axis=0)
    size = np.maximum(high - low, max((high - low).max() / 10, 0.01)) * 1.16
    return View(*map(float, (*(low + high) / 2, *size)))


@dataclass(frozen=True, eq=False)
class Projection:
    """Web Mercator centred on the sites, so that tiles fit and the date line is no edge.

    Near a pole it is an equal-area plane instead, and a local grid is drawn as it is.
    """

    ground: Ground
    plane: Plane
    middle_lon: float | None = None  # set for Mercator only

    def flatten(self, points: Floats) -> Floats:
        return self.plane.flatten(points)

    def flatten_lonlat(self, lonlat: Floats) -> Floats:
        assert self.plane.proj
        return np.column_stack(self.plane.proj(*lonlat.T))

    def km_per_unit(self, view: View) -> float:
        step = min(view.width / 100, 1.0)
        km = float(self.ground.distance_km(*self.plane.lift(np.array([[view.u, view.v], [view.u + step, view.v]]))))
        return km / step if np.isfinite(km) else 1.0

    def lonlat(self, flat: Floats) -> Floats:
        """For tiles. Longitudes run on past 180, so that nothing tears at the date line."""
        assert self.middle_lon is not None
        angles = np.column_stack([flat[:, 0] / MERCATOR_RADIUS_KM, np.arctan(np.sinh(flat[:, 1] / MERCATOR_RADIUS_KM))])
        return np.degrees(angles) + np.array([self.middle_lon, 0])


@kept()
def projection_of(sites: Sites) -> Projection:
    some = evenly(sites.places, 5000)
    if sites.ground.is_local or np.abs(lonlat_of(some)[1]).max() > 83:
        return Projection(sites.ground, sites.ground.plane(some))
    middle = round(float(lonlat_of(some.mean(axis=0))[0]), 3)
    mercator = Proj(proj="merc", R=MERCATOR_RADIUS_KM * 1000, lon_0=middle, units="km")
    return Projection(sites.ground, Plane(mercator), middle)
