"""Drawing, picking, moving and typing regions. Gestures come from a browser, so each is checked."""

import itertools
import string
from typing import Any, Literal

import numpy as np
import pandas as pd
import shapely
from pydantic import Field

from holdout_core.basics.arrays import Floats
from holdout_core.basics.errors import HoldoutError
from holdout_core.dashboard.editing import with_design_settings
from holdout_core.designs.discs import Disc, Discs, centre_of, spread_evenly
from holdout_core.designs.polygons import Polygons
from holdout_core.settings import DeploymentSettings, Section, Shape, changed, validated
from holdout_core.settings.section import Coordinate
from holdout_core.sites.areas import area_of
from holdout_core.sites.checked import Sites
from holdout_core.study import Study
from holdout_core.views.projection import projection_of

_MOST_CORNERS = 60


class Gesture(Section):
    """Points are on the map's projection: a centre and an edge, a start and an end, or an outline."""

    kind: Literal["circle", "pick", "resize", "move", "remove", "outline", "area"]
    name: str = ""
    points: tuple[tuple[Coordinate, Coordinate], ...] = Field(min_length=1, max_length=5000)


def regions_of(study: Study, name: str, sites: Sites) -> tuple[Any, ...]:
    design = study.designs[name]
    if isinstance(design, Discs):
        return design.discs(sites, study.holdout.seed)
    if isinstance(design, Polygons):
        return design.filled_in(sites).regions or ()
    return ()


def with_regions(study: Study, name: str, regions: Any) -> Study:
    other_forms = ("count", "radius_km") if isinstance(study.designs[name], Discs) else ("path",)
    return with_design_settings(study, name, regions=tuple(regions), **dict.fromkeys(other_forms))


def handles(regions: tuple[Any, ...], sites: Sites) -> list[dict[str, Any]]:
    """Each region's outline on the map, and a circle's centre, for the pointer to take hold of."""
    projection, found = projection_of(sites), []
    for region in regions[:200]:
        if isinstance(region, Disc):
            centre = sites.ground.points(region.x, region.y)
            ring, flat_centre = sites.ground.ring(centre, region.radius_km), projection.flatten(centre).tolist()
        else:
            ring, flat_centre = max(area_of(region, sites.ground).outlines, key=len), None
        ring = projection.flatten(ring)
        # A region that was drawn under another CRS may be nowhere now. It stays in the table, to be mended.
        if not np.isfinite(ring).all():
            continue
        ring = shapely.get_coordinates(shapely.LineString(ring).simplify(np.ptp(ring, axis=0).max() / 1000))
        found.append({"name": region.name, "ring": ring.tolist(), "centre": flat_centre})
    return found


def default_radius_km(sites: Sites, regions: tuple[Any, ...]) -> float:
    return regions[-1].radius_km if regions else sites.round_km(1 / 14)


def _new_name(regions: tuple[Any, ...]) -> str:
    letters = itertools.chain(string.ascii_uppercase, map(str, itertools.count(27)))
    return next(name for name in letters if name not in {region.name for region in regions})


def _coordinates(sites: Sites, points: Floats) -> list[list[float]]:
    """In the data's CRS, to about a ten-thousandth of the sites' extent, so that the table reads well."""
    xy = np.column_stack(sites.ground.coordinates(points))
    if not np.isfinite(xy).all():
        raise HoldoutError("That is outside the area of the data's CRS. Draw nearer to the sites.")
    spread = max(np.ptp(sites.y[sites.place_row]), np.ptp(sites.x[sites.place_row]) / 100) or 1
    return xy.round(4 - int(np.floor(np.log10(spread)))).tolist()


def after_gesture(study: Study, name: str, sites: Sites, given: dict[str, Any]) -> Study:
    gesture, ground, projection = validated(Gesture, given), sites.ground, projection_of(sites)
    flat = np.array(gesture.points)
    points = projection.plane.lift(flat)
    if not np.isfinite(points).all():
        raise HoldoutError("That is off the map. Draw nearer to the sites.")
    if gesture.kind == "area":
        return changed(study, deployment=DeploymentSettings(area=_outline(sites, flat).points))

    regions, circles = regions_of(study, name, sites), isinstance(study.designs[name], Discs)
    radius_km = float(f"{ground.distance_km(points[0], points[-1]):.3g}")

    def edited(region: Any) -> Any:
        if gesture.kind == "resize":
            return changed(region, radius_km=radius_km) if circles else region

        def moved(xy: Floats) -> Floats:
            shifted = projection.flatten(ground.points(*xy.T)) + flat[-1] - flat[0]
            return np.array(_coordinates(sites, projection.plane.lift(shifted)))

        if circles:
            x, y = moved(np.array([[region.x, region.y]]))[0]
            return changed(region, x=x, y=y)
        return Shape(name=region.name, wkt=shapely.transform(area_of(region, ground).geometry, moved).wkt)

    match gesture.kind:
        case "circle" if circles:
            x, y = _coordinates(sites, points[:1])[0]
            regions += (validated(Disc, {"name": _new_name(regions), "x": x, "y": y, "radius_km": radius_km}),)
        case "pick" if circles:
            regions = _with_one_on(sites, regions, sites.place_row[ground.nearest(points[:1], sites.places)[1][0]])
        case "outline" if isinstance(study.designs[name], Polygons):
            regions += (changed(_outline(sites, flat), name=_new_name(regions)),)
        case "remove":
            regions = tuple(region for region in regions if region.name != gesture.name)
        case "move" | "resize":
            regions = tuple(edited(region) if region.name == gesture.name else region for region in regions)
        case _:
            return study
    return with_regions(study, name, regions)


def _outline(sites: Sites, flat: Floats) -> Shape:
    line = shapely.LineString([*flat, flat[0]]).simplify(np.ptp(flat, axis=0).max() / _MOST_CORNERS / 2)
    corners = _coordinates(sites, projection_of(sites).plane.lift(shapely.get_coordinates(line)))
    if len(corners) < 4:
        raise HoldoutError("That outline encloses no area. Press and drag right round the region.")
    shape = validated(Shape, {"points": corners[:-1]})
    area_of(shape, sites.ground)
    return shape


def _with_one_on(sites: Sites, regions: tuple[Any, ...], row: int) -> tuple[Any, ...]:
    """A place that has a circle gets no second one, which would test the same rows twice."""
    x, y = sites.x[row], sites.y[row]
    if any((disc.x, disc.y) == (x, y) for disc in regions):
        return regions
    return (*regions, Disc(name=_new_name(regions), x=x, y=y, radius_km=default_radius_km(sites, regions)))


def with_disc_on_site(study: Study, name: str, sites: Sites, site: str) -> Study:
    rows = sites.rows_of_sites(np.asarray(sites.site_names.astype(str) == site.strip()))
    if not len(rows):
        raise HoldoutError(f'There is no site "{site}". Type its ID as it is in the table.')
    regions = regions_of(study, name, sites)
    return with_regions(study, name, _with_one_on(sites, regions, rows[0]))


def with_discs_spread(study: Study, name: str, sites: Sites, count: int, radius_km: float) -> Study:
    regions: tuple[Disc, ...] = ()
    for disc in spread_evenly(sites, count, radius_km, study.holdout.seed):
        regions += (changed(disc, name=_new_name(regions)),)
    return with_regions(study, name, regions)


def region_table(regions: tuple[Any, ...], circles: bool) -> pd.DataFrame:
    """The regions as a table that can be typed in."""
    if circles:
        columns = {"name": "str", "x": "float", "y": "float", "radius_km": "float"}
        return pd.DataFrame([region.model_dump() for region in regions], columns=list(columns)).astype(columns)
    lines = [(region.name, region.wkt or shapely.Polygon(region.points).wkt) for region in regions]
    return pd.DataFrame(lines, columns=["name", "wkt"], dtype="str")


def is_unfinished(table: pd.DataFrame) -> bool:
    """Whether a line has been begun, and lacks more than its name."""
    return bool(table.dropna(how="all").drop(columns="name").isna().any(axis=None))


def regions_in_table(table: pd.DataFrame, sites: Sites) -> tuple[Any, ...] | None:
    """The regions that were typed, or None while a line is unfinished."""
    if is_unfinished(table):
        return None
    table = table.dropna(how="all")
    regions: tuple[Any, ...] = ()
    named = tuple(Shape(name=name, wkt="") for name in table["name"].dropna() if name.strip())
    for line in table.to_dict("records"):
        unnamed = pd.isna(line["name"]) or not line["name"].strip()
        line["name"] = _new_name(named + regions) if unnamed else line["name"]
        if "wkt" in line:
            regions += (validated(Shape, line),)
            area_of(regions[-1], sites.ground)
        elif line["radius_km"] <= 0:
            raise HoldoutError(f'The radius of "{line["name"]}" must be more than 0 km. The table is as it was.')
        else:
            regions += (validated(Disc, line),)
            centre_of(sites, regions[-1])
    return regions


def corners_text(deployment: DeploymentSettings | None) -> str:
    return ", ".join(f"{x:.10g} {y:.10g}" for x, y in deployment.area) if deployment and deployment.area else ""


def with_typed_area(study: Study, sites: Sites, text: str) -> Study:
    deployment = validated(DeploymentSettings, {"area": [corner.split() for corner in text.split(",")]})
    area_of(Shape(points=deployment.area), sites.ground)
    return changed(study, deployment=deployment)
