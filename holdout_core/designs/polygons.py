"""Regions of any shape, drawn or uploaded."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import shapely
from pydantic import AfterValidator

from holdout_core.basics.arrays import Floats, Mask
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.designs.design import Design, Offer, with_names
from holdout_core.designs.held_out import HeldOut, Repeat
from holdout_core.settings import Shape, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.settings.section import File, Name
from holdout_core.sites.areas import Area, area_of, shapes_in_file
from holdout_core.sites.checked import Layout, Sites


class Polygons(Design):
    kind: Literal["polygons"] = "polygons"
    path: File | None = None
    sheet: Name | None = None  # the file's layer or sheet
    regions: Annotated[tuple[Shape, ...], AfterValidator(with_names)] | None = None
    title: ClassVar[str] = "shapes"
    one_of: ClassVar = [("path", "regions")]

    @classmethod
    def offers(cls) -> list[Offer]:
        return [Offer("A new district (any shape)", "areas", lambda _: cls(regions=()))]

    def filled_in(self, sites: Sites, features: tuple[str, ...] = ()) -> Self:
        if self.path is None:
            return self
        shapes = shapes_in_file(self.path, sites.ground, ReadOptions(sheet=self.sheet))
        if not shapes:
            raise HoldoutError(f'"{self.path.name}" holds no polygons. Use GeoJSON, GeoPackage or a shapefile.')
        return changed(self, path=None, sheet=None, regions=shapes)

    def fewest_folds(self, sites: Sites) -> int:
        return len(self.regions or ())

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        return [_inside(repeat.sites, shape) for shape in self.regions or ()]


@dataclass(frozen=True, eq=False)
class _Polygon:
    layout: Layout
    area: Area
    inside: Mask  # for each place

    def beyond_km(self, within_km: float) -> Floats:
        beyond = np.zeros(len(self.inside))
        beyond[~self.inside] = self.area.edge_km(self.layout.places[~self.inside], within_km)
        return beyond

    def outlines(self, buffer_km: float = 0) -> list[Floats]:
        if not buffer_km:
            return self.area.outlines
        plane = self.layout.ground.plane(np.concatenate(self.area.outlines))
        flat = shapely.union_all(
            [shapely.Polygon(plane.flatten(ring)).buffer(0).simplify(buffer_km / 50) for ring in self.area.outlines]
        )
        rings = shapely.get_rings(shapely.get_parts(flat.buffer(buffer_km)))
        return [plane.lift(shapely.get_coordinates(ring)) for ring in rings]


@kept(64)
def _inside(sites: Sites, shape: Shape) -> HeldOut:
    area = area_of(shape, sites.ground)
    inside = area.covers(sites.x[sites.place_row], sites.y[sites.place_row])
    rows = np.flatnonzero(inside[sites.place] & sites.usable)
    return HeldOut(str(shape.name), rows, _Polygon(sites.layout, area, inside))
