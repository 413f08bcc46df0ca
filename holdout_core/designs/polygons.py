"""Regions of any shape, drawn or uploaded."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from holdout_core.designs.held_out import Draw, HeldOut
from holdout_core.errors import HoldoutError
from holdout_core.ground import Floats, Mask
from holdout_core.read_options import ReadOptions
from holdout_core.sites.areas import Area, area_of, shapes_in_file
from holdout_core.sites.checked import Sites
from holdout_core.study import changed
from holdout_core.study.kinds import Polygons, Shape


@dataclass(frozen=True, eq=False)
class _Polygon:
    sites: Sites
    area: Area
    inside: Mask  # for each place

    def beyond_km(self, within_km: float) -> Floats:
        beyond = np.zeros(len(self.inside))
        beyond[~self.inside] = self.area.edge_km(self.sites.places[~self.inside], within_km)
        return beyond

    def outlines(self, buffer_km: float = 0) -> list[Floats]:
        if not buffer_km:
            return self.area.outlines
        plane = self.sites.ground.plane(np.concatenate(self.area.outlines))
        flat = shapely.union_all(
            [shapely.Polygon(plane.flatten(ring)).buffer(0).simplify(buffer_km / 50) for ring in self.area.outlines]
        )
        rings = shapely.get_rings(shapely.get_parts(flat.buffer(buffer_km)))
        return [plane.lift(shapely.get_coordinates(ring)) for ring in rings]


def inline(design: Polygons, sites: Sites) -> Polygons:
    """The design with its file's shapes written into it, so that a lock records them."""
    if design.path is None:
        return design
    shapes = shapes_in_file(design.path, sites.ground, ReadOptions(sheet=design.sheet))
    if not shapes:
        raise HoldoutError(f'"{design.path.name}" holds no polygons. Use GeoJSON, GeoPackage or a shapefile.')
    return changed(design, path=None, sheet=None, regions=shapes)


def choose(design: Polygons, draw: Draw) -> list[HeldOut]:
    return [_inside(draw.sites, shape) for shape in inline(design, draw.sites).regions or ()]


@lru_cache(maxsize=64)
def _inside(sites: Sites, shape: Shape) -> HeldOut:
    area = area_of(shape, sites.ground)
    inside = area.covers(sites.x[sites.place_row], sites.y[sites.place_row])
    rows = np.flatnonzero(inside[sites.place] & sites.usable)
    return HeldOut(str(shape.name), rows, _Polygon(sites, area, inside))
