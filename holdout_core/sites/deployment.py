"""Where the model will be used, and how far that is from the sites."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np
import shapely

from holdout_core import wording
from holdout_core.errors import HoldoutError
from holdout_core.ground import Floats, Ground, Ints
from holdout_core.reading import Table
from holdout_core.sites.areas import Area, area_of, shapes_in_file
from holdout_core.sites.checked import Sites, distinct_points, file_state, open_table
from holdout_core.sites.coordinates import check_coordinates
from holdout_core.sites.guess import guess_columns
from holdout_core.study import Deployment
from holdout_core.study.kinds import Shape

_AREA_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Use:
    """A deployment, placed on the ground."""

    kind: Literal["among", "area", "planned", "distance"]
    words: str  # completes "The model will be used ..."
    distances_km: Floats  # from each distinct point to its nearest site
    points: Floats | None = None  # distinct; None when only a distance was stated
    area: Area | None = None
    table: Table | None = None  # the planned rows
    point_of_row: Ints | None = None  # for the table's rows; -1 without usable coordinates
    coordinates: dict[str, Floats] = field(default_factory=dict)  # of its rows, as the sites name and write them

    def has(self, name: str) -> bool:
        """Whether the planned rows give a column of the sites' table."""
        return self.table is not None and (name in self.coordinates or self.table.has(name))


def place_deployment(deployment: Deployment | None, sites: Sites) -> Use | None:
    if deployment is None:
        return None
    return _place(deployment, sites, deployment.path and file_state(deployment.path, "deployment file"))


@lru_cache(maxsize=4)
def _place(deployment: Deployment, sites: Sites, _state: object) -> Use:
    if deployment.among_sites:
        return Use("among", "at new sites among the existing ones", sites.neighbour_km, sites.site_points)
    if deployment.distance_km:
        # "About" a distance: from half of it to one and a half times it.
        spread = deployment.distance_km * np.linspace(0.5, 1.5, 201)
        return Use("distance", f"in a new area about {wording.width(deployment.distance_km)} away", spread)
    if deployment.path is None:
        return _across((Shape(points=deployment.area),), sites)
    if shapes := shapes_in_file(deployment.path, sites.ground, deployment.read):
        return _across(shapes, sites)
    return at_planned_sites(open_table(deployment.path, deployment.read), sites)


def _across(shapes: tuple[Shape, ...], sites: Sites) -> Use:
    area = Area(sites.ground, shapely.union_all([area_of(shape, sites.ground).geometry for shape in shapes]))
    points = area.sample(_AREA_POINTS)
    return Use("area", "across an area", sites.ground.nearest(points, sites.places)[0], points, area)


def at_planned_sites(table: Table, sites: Sites) -> Use:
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
    except HoldoutError as error:
        raise HoldoutError(f"In the deployment file: {error}") from None
    points = ground.points(x, y)
    placed = np.isfinite(points).all(axis=1)
    if not placed.any():
        raise HoldoutError("No row of the deployment file has usable coordinates. Check its x and y columns.")
    coordinates = _as_the_sites_write_them(x, y, ground, sites)
    point_of_row = np.full(len(table), -1)
    point_of_row[placed], points = distinct_points(points[placed])
    words = f"at {wording.count(len(points), 'planned site')}"
    distances = ground.nearest(points, sites.places)[0]
    return Use("planned", words, distances, points, table=table, point_of_row=point_of_row, coordinates=coordinates)


def _as_the_sites_write_them(x: Floats, y: Floats, ground: Ground, sites: Sites) -> dict[str, Floats]:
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
