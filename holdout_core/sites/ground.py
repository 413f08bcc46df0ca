"""Any CRS -> kilometres on the ground, and neighbour queries.

A *point* is three numbers in kilometres: geocentric on the WGS 84 ellipsoid, or (x, y, 0) on a local grid.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from pyproj import CRS, Geod, Proj, Transformer, network
from pyproj.exceptions import ProjError
from scipy.spatial import KDTree

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError

LOCAL_UNITS_KM = {"km": 1.0, "m": 0.001, "ft": 0.0003048}
# A micrometre: a row typed exactly on an edge stays inside it, whatever the rounding.
EDGE_KM = 1e-9
EARTH_RADIUS_KM = 6371.0088
# Up to this chord a spherical arc is within 0.03% of the geodesic. Past it, the geodesic is solved.
_FAR_KM = 4000.0
_GEOD = Geod(ellps="WGS84")
_NETWORK_SETTING = threading.RLock()


@contextmanager
def _offline() -> Iterator[None]:
    """Keep PROJ from fetching datum grids, which would tell a host where the sites are.

    The setting belongs to the calling program, so it is put back.
    """
    with _NETWORK_SETTING:
        was_enabled = network.is_network_enabled()
        network.set_network_enabled(False)
        try:
            yield
        finally:
            network.set_network_enabled(was_enabled)


@dataclass(frozen=True)
class Ground:
    """The ground under one CRS.

    An old datum has several shifts to WGS 84, each for its own area, and they disagree by up to hundreds of
    metres. The one that holds at `anchor` is used for every point, in both directions. Without an anchor PROJ
    chooses point by point, which serves only to tell roughly where points are: so measure with `sites.ground`.

    >>> ground = Ground("EPSG:4326")
    >>> a, b = ground.points([179.99, -179.99], [0, 0])
    >>> round(float(ground.distance_km(a, b)), 2)
    2.23
    """

    crs: str
    anchor: tuple[float, float] | None = None  # longitude and latitude

    def __post_init__(self) -> None:
        if not self.is_local:
            _ = self._to_lonlat

    def anchored_among(self, x: Floats, y: Floats) -> "Ground":
        """This ground, anchored at the most central of some coordinates."""
        known = np.isfinite(x) & np.isfinite(y)
        if self.is_local or not known.any():
            return self
        x, y = x[known], y[known]
        from_middle = np.hypot(x - np.median(x), y - np.median(y))
        central = from_middle == from_middle.min()
        # The least of any that tie, so that the order of rows does not count.
        least_x = x[central].min()
        lon, lat = self.lonlat(least_x, y[central & (x == least_x)].min())
        return Ground(self.crs, (float(lon), float(lat)))

    def in_crs(self, crs: str) -> "Ground":
        """The ground for another file about the same sites. On the same datum, it takes the same shift."""
        if crs == self.crs:
            return self
        other = Ground(crs, self.anchor)
        if self.is_local or other.is_local or CRS(crs).datum != CRS(self.crs).datum:
            return other
        # PROJ's choice depends on the projection too, so the same anchor is not enough.
        return other if CRS(crs).datum == CRS("EPSG:4326").datum else _SameDatum(crs, self.anchor, through=self)

    @property
    def is_local(self) -> bool:
        return self.crs in LOCAL_UNITS_KM

    @cached_property
    def is_degrees(self) -> bool:
        return not self.is_local and CRS(self.crs).is_geographic

    @cached_property
    def _to_lonlat(self) -> Transformer:
        with suppress(ProjError, ValueError):
            crs = CRS(self.crs)
            if crs.is_geographic or crs.is_projected:
                with _offline():
                    return _operation_at(Transformer.from_crs(crs, "EPSG:4326", always_xy=True), self.anchor)
        raise HoldoutError(
            f'The CRS "{self.crs}" is not a known map CRS. Give a code such as "EPSG:4326", or "km", "m" or '
            '"ft" for a local grid. `holdout crs WORDS` finds one by name.'
        )

    def same_as(self, other: "Ground") -> bool:
        return CRS(self.crs).equals(other.crs, ignore_axis_order=True)

    def lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        with _offline():
            return self._to_lonlat.transform(np.asarray(x, float), np.asarray(y, float))

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Floats, Floats]:
        with _offline():
            return self._to_lonlat.transform(np.asarray(lon, float), np.asarray(lat, float), direction="INVERSE")

    def points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Coordinates in the CRS -> points. Those that are nowhere on the ground give NaN."""
        if self.is_local:
            return np.stack([x, y, np.zeros_like(x)], axis=-1) * LOCAL_UNITS_KM[self.crs]
        return _geocentric(*self.lonlat(x, y))

    def coordinates(self, points: Floats) -> tuple[Floats, Floats]:
        """Points -> coordinates in the CRS."""
        if self.is_local:
            return points[..., 0] / LOCAL_UNITS_KM[self.crs], points[..., 1] / LOCAL_UNITS_KM[self.crs]
        return self.from_lonlat(*lonlat_of(points))

    def distance_km(self, a: Floats, b: Floats) -> Floats:
        """The distance between points, pair by pair, or from many to one."""
        chord = chord_km(a, b)
        if self.is_local:
            return chord
        arc = np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_KM), 1)))
        if (far := chord > _FAR_KM).any():
            a, b = np.broadcast_arrays(a, b)
            arc[far] = _GEOD.inv(*lonlat_of(a[far]), *lonlat_of(b[far]))[2] / 1000
        return arc

    def distance_within_km(self, points: Floats, centre: Floats, within_km: float) -> Floats:
        """Each point's distance to a centre, which may be given as infinite past `within_km`."""
        # One matrix product rules out most points; the margin covers its rounding.
        size = np.einsum("ij,ij->i", points, points)
        rough = size - 2 * (points @ centre) + centre @ centre
        near = np.flatnonzero(rough <= (within_km + 1e-6) ** 2 + 1e-12 * (size.max() + centre @ centre))
        distance = np.full(len(points), np.inf)
        distance[near] = self.distance_km(points[near], centre)
        return distance

    def nearest(self, points: Floats, among: Floats, within_km: float = np.inf) -> tuple[Floats, Ints]:
        return Neighbours(self, among).nearest(points, within_km)

    def nearest_few(self, points: Floats, among: Floats, count: int) -> Ints:
        """For each point, which of `among` are nearest, in order: `count` of them, or all there are."""
        return _tree(among).query(points, k=np.arange(min(count, len(among))) + 1)[1]

    def nearest_other_km(self, points: Floats) -> Floats:
        """Each point's distance to the nearest of the rest. There must be two or more."""
        return self.distance_km(points, points[self.nearest_few(points, points, 2)[:, 1]])

    def ring(self, centre: Floats, radius_km: float) -> Floats:
        """The points of a circle, closed."""
        bearing = np.linspace(0, 360, 73)
        if self.is_local:
            angle = np.radians(bearing)
            return centre + radius_km * np.column_stack([np.sin(angle), np.cos(angle), 0 * angle])
        lon, lat = lonlat_of(np.tile(centre, (len(bearing), 1)))
        return _geocentric(*_GEOD.fwd(lon, lat, bearing, np.full(len(bearing), radius_km * 1000))[:2])

    def plane(self, around: Floats) -> "Plane":
        """An equal-area plane, in kilometres, centred on some points."""
        if self.is_local:
            return Plane(None)
        lon, lat = map(float, lonlat_of(around.mean(axis=0)))
        return Plane(Proj(proj="laea", lon_0=round(lon, 6), lat_0=round(lat, 6), ellps="WGS84", units="km"))


@dataclass(frozen=True)
class _SameDatum(Ground):
    """A CRS whose coordinates reach WGS 84 through those of another on the same datum."""

    through: Ground = field(kw_only=True)

    @cached_property
    def _reprojection(self) -> Transformer:
        return Transformer.from_crs(self.crs, self.through.crs, always_xy=True)

    def lonlat(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        with _offline():
            return self.through.lonlat(*self._reprojection.transform(np.asarray(x, float), np.asarray(y, float)))

    def from_lonlat(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Floats, Floats]:
        with _offline():
            return self._reprojection.transform(*self.through.from_lonlat(lon, lat), direction="INVERSE")


class Neighbours:
    """Some points, indexed for several searches."""

    def __init__(self, ground: Ground, among: Floats) -> None:
        self._ground, self._among, self._tree = ground, among, _tree(among)

    def nearest(self, points: Floats, within_km: float = np.inf) -> tuple[Floats, Ints]:
        """Each point's distance to the nearest, and which that is. Past `within_km` it may be given as infinite."""
        workers = -1 if len(points) > 10_000 else 1
        chord, index = self._tree.query(points, distance_upper_bound=within_km + 2 * EDGE_KM, workers=workers)
        found = np.isfinite(chord)
        chord[found] = self._ground.distance_km(points[found], self._among[index[found]])
        return chord, index


@dataclass(frozen=True)
class Plane:
    """Points laid flat. A local grid needs no projection."""

    proj: Proj | None

    def flatten(self, points: Floats) -> Floats:
        if self.proj is None:
            return points[..., :2]
        return np.stack(self.proj(*lonlat_of(points)), axis=-1)

    def lift(self, flat: Floats) -> Floats:
        if self.proj is None:
            return Ground("km").points(flat[..., 0], flat[..., 1])
        return _geocentric(*self.proj(flat[..., 0], flat[..., 1], inverse=True))


def _operation_at(to_lonlat: Transformer, anchor: tuple[float, float] | None) -> Transformer:
    """The one operation that PROJ chooses at a longitude and latitude."""
    # A transformer that has only one operation is already a pipeline.
    if anchor is None or to_lonlat.definition.startswith("proj="):
        return to_lonlat
    there_and_back = to_lonlat.transform(*to_lonlat.transform(*anchor, direction="INVERSE"))
    if not np.isfinite(there_and_back).all():
        return to_lonlat
    return Transformer.from_pipeline(to_lonlat.get_last_used_operation().definition)


def _geocentric(lon: Floats, lat: Floats) -> Floats:
    real = np.isfinite(lon) & (np.abs(lat) <= 90)
    lon, lat = (np.radians(np.where(real, angle, np.nan)) for angle in (lon, lat))
    normal_km = _GEOD.a / 1000 / np.sqrt(1 - _GEOD.es * np.sin(lat) ** 2)
    ring_km = normal_km * np.cos(lat)
    height_km = normal_km * (1 - _GEOD.es) * np.sin(lat)
    return np.stack([ring_km * np.cos(lon), ring_km * np.sin(lon), height_km], axis=-1)


def lonlat_of(points: Floats) -> tuple[Floats, Floats]:
    """Longitude and latitude of geocentric points."""
    x, y, z = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, (1 - _GEOD.es) * np.hypot(x, y)))


def chord_km(a: Floats, b: Floats) -> Floats:
    """The straight line between points: never longer than the way over the ground, and in the same order."""
    step = a - b
    return np.sqrt(np.einsum("...i,...i", step, step))


def _tree(points: Floats) -> KDTree:
    # Most trees here are queried once, so a quick build beats a balanced one. Cells that are not shrunk to
    # their points stay square, which makes queries from inside a held-out region three times faster.
    return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)
