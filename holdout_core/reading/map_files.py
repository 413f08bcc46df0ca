"""GeoPackage, GeoJSON and zipped shapefiles -> layers, through GDAL.

GDAL picks its driver by content, and follows links to other files and hosts. So it never sees the user's file:
only a checked copy, alone in a new folder, that fits one driver and has no CRS.
"""

import json
import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import archives, shapefile_text, sqlite_check
from holdout_core.reading.cells import Column, Records, mixed_column
from holdout_core.reading.encodings import Decoded, decode
from holdout_core.reading.frames import arrow_column
from holdout_core.reading.layer import Geometries, Layer, degrees_unless_too_large, safe_crs
from holdout_core.reading.refusals import check_shape, open_zip, unpack
from holdout_core.reading.wkb import as_plain_type

_SHAPEFILE_START = (9994).to_bytes(4, "big")


def _read_copy(parts: dict[str, bytes], source: str, **options: Any) -> pa.Table:
    """`parts` are the files' contents by their endings. In `source`, {} stands for their path without an ending."""
    import pyogrio

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        stem = Path(folder) / "layer"
        for ending, content in parts.items():
            stem.with_suffix(f".{ending}").write_bytes(content)
        return pyogrio.read_arrow(source.format(stem), **options)[1]


def _geometries(table: pa.Table) -> Geometries:
    blobs = [blob and as_plain_type(blob) for blob in table.columns[-1].to_pylist()]
    try:
        # GDAL has already refused endless nesting.
        return shapely.from_wkb(np.array(blobs, object), on_invalid="fix")
    except (NotImplementedError, shapely.errors.GEOSException):
        raise HoldoutError("The file holds curves. Convert them to plain points or polygons.") from None


def _records(names: list[str], columns: list[Column], rows: int, how: str) -> Records:
    return Records(names, columns, np.arange(rows) + 1, "feature", (how,))


def shapefile_layers(data: bytes) -> list[str]:
    return [name[:-4] for name in archives.members(open_zip(data)) if archives.ending_of(name) == "shp"]


def read_shapefile(data: bytes, name: str, encoding: str | None) -> Layer:
    parts = _shapefile_parts(data, name)
    prj = parts.pop("prj", b"").decode("utf-8-sig", errors="replace").strip()
    crs = safe_crs(prj)
    encoding = encoding or shapefile_text.named_encoding(parts.get("cpg", b""))
    parts.pop("cpg", None)
    if encoding is None and shapefile_text.names_its_code_page(parts.get("dbf", b"")):
        table, decoded = _read_copy(parts, "{}.shp"), Decoded("", "UTF-8")
    else:
        table = _read_copy(parts, "{}.shp", encoding=shapefile_text.AS_BYTES)
        table, decoded = shapefile_text.decoded_table(table, encoding)
    columns = [arrow_column(column) for column in table.columns[:-1]]
    records = _records(table.column_names[:-1], columns, len(table), f'The shapefile "{name}" is read.')
    records = replace(decoded.noted_on(records), unknown_grid=bool(prj) and not crs)
    return Layer(records, _geometries(table), crs)


def shapefile_text_bytes(data: bytes, name: str) -> bytes:
    parts = {ending: part for ending, part in _shapefile_parts(data, name).items() if ending not in ("prj", "cpg")}
    return shapefile_text.text_bytes(_read_copy(parts, "{}.shp", encoding=shapefile_text.AS_BYTES))


def _shapefile_parts(data: bytes, name: str) -> dict[str, bytes]:
    archive = open_zip(data)
    parts = {
        member[-3:].lower(): unpack(archive, member)
        for member in archive.namelist()
        if member[:-4].lower() == name.lower() and member[-4:].lower() in (".shp", ".shx", ".dbf", ".cpg", ".prj")
    }
    if "shx" not in parts:
        raise HoldoutError(f'The zip file lacks "{name}.shx". Zip the .shp, .shx, .dbf and .prj files together.')
    # GDAL picks its driver by content, and some drivers follow links. With this start it can only pick one.
    if not parts["shp"].startswith(_SHAPEFILE_START):
        raise HoldoutError(f'"{name}.shp" is not a shapefile. Export the layer again.')
    check_shape((len(parts["shx"]) - 100) // 8, 1)
    return parts


def read_geopackage(data: bytes, name: str) -> Layer:
    with sqlite_check.opened(data) as database:
        geometry, crs, unknown_grid = sqlite_check.geometry_column(database, name)
        types = sqlite_check.column_types(database, name)
        names = [column for column in types if column != geometry and column.lower() != "fid"]
        rows = sqlite_check.count_rows(database, name)
        as_stored = sqlite_check.columns_gdal_would_change(database, name, names)
        shapes = sqlite_check.count_filled(database, name, geometry) if geometry else 0
        copy = sqlite_check.layer_alone(database, name)
    plain = [column for column in names if column not in as_stored]
    table = _read_copy({"gpkg": copy}, "GPKG:{}.gpkg", layer=name, columns=plain, return_fids=True)
    columns = [as_stored[column] if column in as_stored else _geopackage_column(table[column]) for column in names]
    geometries = _geometries(table) if geometry else np.full(rows, None)
    if len(table) != rows or shapely.is_geometry(geometries).sum() != shapes:
        raise ValueError("GDAL skipped a row or a geometry")
    records = _records(names, columns, rows, f'The GeoPackage layer "{name}" is read.')
    return Layer(replace(records, unknown_grid=unknown_grid), geometries, crs)


def _geopackage_column(cells: pa.ChunkedArray) -> Column:
    try:
        return arrow_column(cells)
    except pa.ArrowInvalid:
        # Text that is not UTF-8 loses its odd letters, and no more.
        return mixed_column(cells.cast(pa.binary()).to_pylist())


def read_geojson(data: bytes, encoding: str | None) -> Layer:
    """GDAL gets the geometries alone: it would force each property into one type, and follow a link to a CRS."""
    decoded = decode(data, encoding)
    try:
        document = json.loads(decoded.text, strict=False)
    except json.JSONDecodeError as error:
        raise HoldoutError(
            f"The file is not valid GeoJSON: it fails on line {error.lineno}, character {error.colno}. "
            "Correct it there, or export it again."
        ) from None
    features = _features(document)
    properties = [feature.get("properties") or {} for feature in features]
    names = list(dict.fromkeys(name for row in properties for name in row))
    check_shape(len(features), len(names))
    columns = [mixed_column([row.get(name) for row in properties]) for name in names]
    if "id" not in map(str.lower, names) and any("id" in feature for feature in features):
        names.append("id")
        columns.append(mixed_column([feature.get("id") for feature in features]))
    names = [name.encode(errors="replace").decode() for name in names]
    records = decoded.noted_on(_records(names, columns, len(features), "The file is GeoJSON."))
    bare = [{"type": "Feature", "geometry": _bare(feature.get("geometry"))} for feature in features]
    copy = json.dumps({"type": "FeatureCollection", "features": bare}).encode()
    geometries = _geometries(_read_copy({"geojson": copy}, "GeoJSON:{}.geojson"))
    for feature, geometry in zip(bare, geometries, strict=True):
        if feature["geometry"] and geometry is None:
            raise ValueError("GDAL skipped a geometry")
    return Layer(records, geometries, _geojson_crs(document, geometries))


def _bare(geometry: dict[str, Any] | None) -> dict[str, Any] | None:
    """A geometry without its other members, among which may be a CRS of its own."""
    if not geometry or geometry.get("coordinates") == []:
        return None
    if "geometries" in geometry:
        return {"type": "GeometryCollection", "geometries": [_bare(part) for part in geometry["geometries"]]}
    return {"type": geometry["type"], "coordinates": geometry["coordinates"]}


def _features(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, dict):
        if "features" in document:
            return document["features"]
        if "geometry" in document:
            return [document]
        if "coordinates" in document or "geometries" in document:
            return [{"geometry": document}]
    raise HoldoutError("The file is JSON, but not GeoJSON: it has no features. Export it as GeoJSON or CSV.")


def _geojson_crs(document: dict[str, Any], geometries: Geometries) -> str | None:
    if declared := document.get("crs"):
        name = declared.get("properties", {}).get("name") if isinstance(declared, dict) else declared
        return safe_crs(name)
    return degrees_unless_too_large(geometries)
