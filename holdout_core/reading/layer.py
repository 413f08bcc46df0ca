"""Geometries with their attributes -> a table of points, or named polygons."""

import json
import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.typing import NDArray
from pyproj import CRS
from pyproj.exceptions import ProjError

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import Column, Records, mask_of, unique_names

Geometries = NDArray[np.object_]
_CODE = re.compile(r"(epsg|esri|ogc)(?::[0-9.]*:|:|/[0-9.]+/)(\w+)$", re.I)
# The ways in which a CRS definition can make PROJ open a file.
_NAMES_A_FILE = re.compile(r"grids|init\s*=|file|extension|\bproj[ =-]|proj4|\\", re.I)
_WKT = r"^(?i)(SRID=[0-9]+;)?(MULTI)?(POINT|POLYGON) ?Z?M? ?\([-+0-9.,eE() \n]*$"
_GEOJSON = r'^\{[^{}]*"type" ?: ?"(Multi)?(Point|Polygon)"[^{}]*\}$'
_NAME_WORDS = ("name", "nom", "nome", "nombre", "naam", "label", "title", "region", "district", "zone", "id")


@dataclass(frozen=True)
class Shapes:
    """Polygons, flat and in the file's own coordinates, each with a name of its own."""

    names: tuple[str, ...]
    geometries: tuple[shapely.Polygon | shapely.MultiPolygon, ...]
    crs: str | None


@dataclass(frozen=True, eq=False)
class Layer:
    attributes: Records
    geometries: Geometries
    crs: str | None

    @property
    def dimensions(self) -> set[int]:
        """0 if there are points, 1 if lines, 2 if polygons."""
        present = self.geometries[~shapely.is_empty(self.geometries)]
        return set(np.unique(shapely.get_dimensions(present)).tolist()) - {-1}


def safe_crs(definition: str | None) -> str | None:
    """A file's CRS, as a code if it has one. None if it is unknown, or depends on another file."""
    text = (definition or "").strip()
    try:
        if code := _CODE.search(text):
            crs = CRS.from_authority(code[1].upper(), code[2].upper())
        elif _NAMES_A_FILE.search(text):
            return None
        else:
            crs = CRS.from_json(text) if text.startswith("{") else CRS.from_wkt(text)
        crs = crs.to_2d()
        if not (crs.is_geographic or crs.is_projected):
            return None
        # Coordinates are always taken as x, then y, so the order of the axes makes no difference.
        if crs.equals("EPSG:4326", ignore_axis_order=True):
            return "EPSG:4326"
        authority = crs.to_authority("EPSG") or _epsg_twin(crs) or crs.to_authority()
    except ProjError:
        return None
    return ":".join(authority) if authority else crs.to_wkt()


def _epsg_twin(crs: CRS) -> tuple[str, str] | None:
    """A .prj file gives no order of axes, so PROJ does not match it to a code that has northing first."""
    for match in crs.list_authority("EPSG", min_confidence=25)[:5]:
        if CRS.from_epsg(match.code).to_wkt("WKT1_ESRI") == crs.to_wkt("WKT1_ESRI"):
            return "EPSG", match.code
    return None


def point_records(layer: Layer) -> Records:
    """The attributes, after columns x and y. A line or a polygon is placed at its centre."""
    records = layer.attributes
    if not layer.dimensions:
        return records
    how = "The columns x and y come from the geometry"
    points = layer.geometries
    if (shapely.get_type_id(points) > 0).any():
        points, how = _centres(points, layer.crs), f"{how}: each shape is placed at its centre"
    xy = np.full((len(points), 2), np.nan)
    found, rows = shapely.get_coordinates(points, return_index=True)
    xy[rows] = found
    names = [f"{name} (attribute)" if name.strip().lower() in ("x", "y") else name for name in records.names]
    no_crs = "The file gives no CRS that can be used."
    if records.unknown_grid:
        no_crs = "The file's coordinates are on a grid that it does not define, so give their CRS or their unit."
    return replace(
        records,
        names=["x", "y", *names],
        columns=[*(Column(pa.array(values, from_pandas=True)) for values in xy.T), *records.columns],
        how=(*records.how, f"{how}.", *([] if layer.crs else [no_crs])),
        crs=layer.crs,
        other_names=["", "", *records.other_names],
    )


def _centres(geometries: Geometries, crs: str | None) -> Geometries:
    """A shape that crosses the date line, or is split at it, is centred there rather than at longitude 0."""
    centres = shapely.centroid(geometries)
    west, south, east, north = shapely.bounds(geometries).T
    if crs:
        suspects = (east - west > 180) & CRS(crs).is_geographic
    else:
        suspects = (west == -180) & (east == 180) & (south >= -90) & (north <= 90)
    for row in np.flatnonzero(suspects):
        # Count longitudes from the far side of the globe: -180 to 180 becomes 0 to 360, and the reverse.
        start = 0 if west[row] < 0 else -180
        lon, lat = shapely.get_coordinates(geometries[row]).T
        lon = (lon - start) % 360 + start
        # An edge of 360 degrees goes round the world, and does not cross the date line.
        edges = np.abs(np.diff(shapely.get_coordinates(shapely.get_geometry(geometries[row], 0))[:, 0]))
        if np.ptp(lon) < 180 and not (edges == 360).any():
            centre = shapely.set_coordinates(geometries[row], np.column_stack([lon, lat])).centroid
            centres[row] = shapely.Point((centre.x + 180) % 360 - 180, centre.y)
    return centres


def shapes_of(layer: Layer) -> Shapes | None:
    if layer.dimensions <= {0}:
        return None
    if layer.dimensions != {2}:
        held = "polygons mixed with points or lines" if 2 in layer.dimensions else "lines"
        raise HoldoutError(f"The file holds {held}. Save a file of polygons alone, or of points alone.")
    rows = np.flatnonzero(~shapely.is_missing(layer.geometries) & ~shapely.is_empty(layer.geometries))
    names = _feature_names(layer.attributes)
    polygons = tuple(_polygon(layer.geometries[row], names[row]) for row in rows)
    return Shapes(tuple(names[row] for row in rows), polygons, layer.crs)


def degrees_unless_too_large(geometries: Geometries) -> str | None:
    """GeoJSON's standard says degrees, but many programs write projected numbers and say nothing."""
    beyond_degrees = (np.abs(shapely.get_coordinates(geometries)) > 360).any(axis=1)
    return None if beyond_degrees.sum() > len(beyond_degrees) / 2 else "EPSG:4326"


def layer_in_cells(records: Records) -> Layer | None:
    """A table in which one column holds points or polygons, as well-known text or else as GeoJSON."""
    texts = [column.cells for column in records.columns if not column.is_numeric]
    for pattern, read in (_WKT, _from_wkt), (_GEOJSON, _from_geojson):
        for cells in texts:
            if pc.match_substring_regex(cells.slice(0, 20), pattern).true_count and (found := read(cells)):
                return Layer(records, *found)
    return None


def _from_wkt(cells: pa.Array) -> tuple[Geometries, str | None] | None:
    text = pc.if_else(pc.ends_with(cells, "EMPTY"), None, cells)
    bare = pc.replace_substring_regex(text, "^(?i)SRID=[0-9]+;", "")
    checked = pc.if_else(pc.match_substring_regex(text, _WKT), bare, None).to_numpy(zero_copy_only=False)
    geometries = shapely.from_wkt(checked, on_invalid="ignore")
    if (shapely.is_missing(geometries) & mask_of(text.is_valid())).any():
        return None
    srid = re.match("SRID=([0-9]+);", text.drop_null()[0].as_py(), re.I)
    return geometries, safe_crs(f"EPSG:{srid[1]}") if srid else None


def _from_geojson(cells: pa.Array) -> tuple[Geometries, str | None] | None:
    if pc.match_substring_regex(cells, _GEOJSON).false_count:
        return None
    try:
        shapes = [cell and shapely.geometry.shape(json.loads(cell)) for cell in cells.to_pylist()]
    except (ValueError, TypeError, LookupError, RecursionError, shapely.errors.ShapelyError):
        return None
    geometries = np.array(shapes, object)
    return geometries, degrees_unless_too_large(geometries)


def _polygon(geometry: shapely.Geometry, name: str) -> shapely.Polygon | shapely.MultiPolygon:
    flat = shapely.force_2d(geometry)
    if not (np.abs(shapely.get_coordinates(flat)) < 1e12).all():
        raise HoldoutError(f'The polygon "{name}" has a corner that is no place. Correct it, or remove it.')
    if isinstance(flat, shapely.Polygon | shapely.MultiPolygon) and flat.is_valid:
        return flat
    # Outlines drawn by hand often cross themselves.
    mended = shapely.make_valid(flat, method="structure", keep_collapsed=False)
    parts = [part for part in shapely.get_parts(shapely.get_parts(mended)) if part.area > 0]
    if not parts:
        raise HoldoutError(f'The polygon "{name}" encloses no area. Correct it, or remove it.')
    return shapely.union_all(parts)


def _feature_names(attributes: Records) -> tuple[str, ...]:
    """From the attribute that is most like a name; a feature without one has its number."""
    ranked = []
    for place, (name, column) in enumerate(zip(attributes.names, attributes.columns, strict=True)):
        words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
        ranks = [rank for rank, word in enumerate(_NAME_WORDS) if word in words]
        if ranks and (different := pc.count_distinct(column.cells).as_py()):
            # Among a county's STATE_NAME and COUNTY_NAME, it is the one that tells the features apart.
            ranked.append((ranks[0], -different, len(words), place))
    if not ranked:
        return unique_names([""] * len(attributes.lines), blank="{}")
    text = attributes.columns[min(ranked)[-1]].text.to_pylist()
    return unique_names((cell or "" for cell in text), blank="{}")
