"""Where the model will be used, and how far that is from the sites."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import shapely

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import Table
from holdout_core.reading.raster import Raster, open_raster
from holdout_core.reading.raster_table import band_table
from holdout_core.settings import DeploymentSettings, Shape
from holdout_core.sites.areas import Area, area_of, shapes_in_file
from holdout_core.sites.checked import Sites, categories, check_exists, distinct_points, open_table
from holdout_core.sites.coordinates import check_coordinates
from holdout_core.sites.features import Features, read_like
from holdout_core.sites.ground import Ground
from holdout_core.sites.guess import guess_columns
from holdout_core.sites.raster_cells import even_sample, ground_of
from holdout_core.sites.zones import check_zones

_AREA_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Deployment:
    """A deployment, placed on the ground."""

    kind: Literal["among", "area", "planned", "distance"]
    words: str  # completes "The model will be used ..."
    distances_km: Floats  # from each distinct point to its nearest site
    points: Floats | None = None  # distinct; None when only a distance was stated
    area: Area | None = None
    table: Table | None = None  # the planned rows
    point_of_row: Ints = field(default_factory=lambda: np.empty(0, int))  # -1 without usable coordinates
    coordinates: dict[str, Floats] = field(default_factory=dict)  # of its rows, as the sites name and write them
    raster: Raster | None = None  # the whole, when the planned rows are an even sample of its cells
    cells: int = 0  # of the raster, with data in every band
    paths: tuple[Path, ...] = ()  # the files that it was read from

    def has(self, name: str) -> bool:
        """Whether the planned rows give a column of the sites' table."""
        return self.table is not None and (name in self.coordinates or self.table.has(name))

    @property
    def rows(self) -> Ints:
        """The planned rows that have usable coordinates."""
        return np.flatnonzero(self.point_of_row >= 0)

    def features(self, known: Features) -> Features | None:
        """The same features as the sites have, at `rows`. None if any is lacking."""
        if self.table is None or self.points is None or not all(map(self.has, known.names)):
            return None
        planned = read_like(known, self.table, self.coordinates)
        if self.raster:
            _check_codes(known, planned)
        return replace(planned, points=self.points[self.point_of_row], site=np.full(len(planned), -1)).take(self.rows)


def place_deployment(settings: DeploymentSettings | None, sites: Sites) -> Deployment | None:
    if settings is None:
        return None
    if settings.among_sites:
        return Deployment("among", "at new sites among the existing ones", sites.neighbour_km, sites.site_points)
    if settings.distance_km:
        # "About" a distance: from half of it to one and a half times it.
        spread = settings.distance_km * np.linspace(0.5, 1.5, 201)
        return Deployment("distance", f"in a new area about {wording.width(settings.distance_km)} away", spread)
    if settings.path is None:
        return _across((Shape(points=settings.area),), sites)
    return from_files(settings, sites)


def raster_in(settings: DeploymentSettings | None) -> Raster | None:
    if settings is None or not settings.is_raster:
        return None
    for path in settings.paths:
        check_exists(path, "deployment file")
    return open_raster(settings.paths, settings.read)


def from_files(settings: DeploymentSettings, sites: Sites) -> Deployment:
    return replace(_read(settings, sites), paths=settings.paths)


def _read(settings: DeploymentSettings, sites: Sites) -> Deployment:
    if raster := raster_in(settings):
        return _across_raster(raster, sites)
    (path,) = settings.paths
    check_exists(path, "deployment file")
    if shapes := shapes_in_file(path, sites.ground, settings.read):
        return _across(shapes, sites)
    return at_planned_sites(open_table(path, settings.read), sites)


def _across_raster(raster: Raster, sites: Sites) -> Deployment:
    ground = ground_of(raster, sites.ground)
    sample, cells = even_sample(raster)
    x, y = raster.centres(sample.rows, sample.columns)
    if not np.isfinite(ground.points(x, y)).any():
        raise HoldoutError("No cell of the raster is on the map. Set its CRS in your GIS, and export it again.")
    planned = _at_rows(band_table(raster.names, sample.values), x, y, ground, sites)
    return replace(planned, words=f"across a raster of {wording.count(cells, 'cell')}", raster=raster, cells=cells)


def _check_codes(known: Features, planned: Features) -> None:
    """A band holds numbers, and the sites' table may have the same categories as words."""
    for name, labels in known.levels.items():
        if not (planned.values[:, known.names.index(name)] < len(labels)).any():
            raise HoldoutError(
                f'"{name}" is {wording.listed(labels)} at the sites, and the raster\'s band has none of those. Write '
                "the column in the band's codes, or remove it so that it is read from the band."
            )


def _across(shapes: tuple[Shape, ...], sites: Sites) -> Deployment:
    area = Area(sites.ground, shapely.union_all([area_of(shape, sites.ground).geometry for shape in shapes]))
    points = area.sample(_AREA_POINTS)
    return Deployment("area", "across an area", sites.ground.nearest(points, sites.places)[0], points, area)


def at_planned_sites(table: Table, sites: Sites) -> Deployment:
    x_name, y_name, ground = sites.data.x, sites.data.y, sites.ground
    if table.crs or not (table.has(x_name) and table.has(y_name)):
        guess = guess_columns(table)
        # Other names are taken only where the CRS is beyond doubt: the file's own, or degrees.
        if not (guess.x and guess.y and guess.crs and (table.crs or guess.crs == "EPSG:4326")):
            raise HoldoutError(
                f'The deployment file has no columns "{x_name}" and "{y_name}". Name its coordinates as in '
                "the sites' table."
            )
        if ground.is_local and not table.crs:
            raise HoldoutError("The deployment is in degrees and the sites are on a local grid. Use the grid.")
        x_name, y_name = guess.x, guess.y
        ground = ground if ground.is_local else ground.in_crs(guess.crs)
    x, y = table.coordinates(x_name), table.coordinates(y_name)
    try:
        check_coordinates(x, y, x_name, y_name, ground.crs)
        check_zones(table, x_name)
    except HoldoutError as error:
        raise HoldoutError(f"In the deployment file: {error}") from None
    points = ground.points(x, y)
    placed = np.isfinite(points).all(axis=1)
    if not placed.any():
        raise HoldoutError("No row of the deployment file has usable coordinates. Check its x and y columns.")
    if _look_swapped(points[placed], ground.points(y[placed], x[placed]), sites):
        raise HoldoutError(
            f'In the deployment file, "{x_name}" and "{y_name}" look swapped: the planned sites lie far from your '
            "sites, and the other way round they lie among them. Swap the two columns in the file that has them "
            "wrong. If both files are right, state the deployment as an area or a distance."
        )
    return _at_rows(table.spelt_as(partial(_known_labels, sites.table, sites.classes)), x, y, ground, sites)


def _at_rows(table: Table, x: Floats, y: Floats, ground: Ground, sites: Sites) -> Deployment:
    points = ground.points(x, y)
    placed = np.isfinite(points).all(axis=1)
    coordinates = as_the_sites_write_them(x, y, ground, sites)
    point_of_row = np.full(len(table), -1)
    point_of_row[placed], points = distinct_points(points[placed])
    words = f"at {wording.count(len(points), 'planned site')}"
    distances = ground.nearest(points, sites.places)[0]
    return Deployment(
        "planned", words, distances, points, table=table, point_of_row=point_of_row, coordinates=coordinates
    )


def _look_swapped(points: Floats, swapped: Floats, sites: Sites) -> bool:
    if not np.isfinite(swapped).all():
        return False
    given_km, swapped_km = (
        np.median(sites.ground.nearest(evenly(each, 1000), sites.places)[0]) for each in (points, swapped)
    )
    # The axes of a local grid often have like ranges, so there a swap fits by chance more easily.
    far_km = sites.extent_km * (5 if sites.ground.is_local else 0.5)
    return bool(swapped_km <= sites.extent_km and given_km > max(far_km, 20 * swapped_km))


def _known_labels(table: Table, classes: tuple[str, ...], name: str) -> list[str]:
    """A column that the sites lack may hold the true classes."""
    return list(categories(table, name).dropna().unique() if table.has(name) else classes)


def as_the_sites_write_them(x: Floats, y: Floats, ground: Ground, sites: Sites) -> dict[str, Floats]:
    """Coordinates in the sites' CRS, so that a model which uses location reads them rightly."""
    if not ground.is_local and not ground.same_as(sites.ground):
        x, y = sites.ground.from_lonlat(*ground.lonlat(x, y))
    if sites.ground.is_degrees:
        # Longitude may run from -180 or from 0. Each takes the form that its nearest site has.
        points = sites.ground.points(x, y)
        placed = np.isfinite(points).all(axis=1)
        nearest = sites.place_row[sites.ground.nearest(points[placed], sites.places)[1]]
        x = x.copy()
        x[placed] += 360 * np.round((sites.x[nearest] - x[placed]) / 360)
    placed = np.isfinite(x) & np.isfinite(y)
    return {sites.data.x: np.where(placed, x, np.nan), sites.data.y: np.where(placed, y, np.nan)}
