"""Which format a file is in, and the way from each to a table or to shapes."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import listed
from holdout_core.reading import archives, delimited, frames, kml, map_files, sqlite_check, workbook
from holdout_core.reading.cells import Records
from holdout_core.reading.contents import file_bytes
from holdout_core.reading.encodings import readings_of
from holdout_core.reading.layer import Layer, Shapes, layer_in_cells, point_records, shapes_of
from holdout_core.reading.layout import find_records
from holdout_core.reading.refusals import candidates, check_bytes, open_zip, readable
from holdout_core.reading.table import Table
from holdout_core.settings.read_options import ReadOptions

# Each format is named as a message would name it.
_TEXT, _WORKBOOK, _PARQUET = "a text table", "a workbook", "Parquet"
_GEOJSON, _GEOPACKAGE, _SHAPEFILE = "GeoJSON", "a GeoPackage", "a zipped shapefile"
_KML = "KML"
_FORMATS = {
    **dict.fromkeys(("csv", "tsv", "txt", "tab", "dat", "gslib"), _TEXT),
    **dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), _WORKBOOK),
    **dict.fromkeys(("parquet", "geoparquet"), _PARQUET),
    **dict.fromkeys(("geojson", "json"), _GEOJSON),
    "gpkg": _GEOPACKAGE,
    "kml": _KML,
}
SUFFIXES = (*_FORMATS, "kmz", "zip", "gz")
_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_DEFAULTS = ReadOptions()


def read_table(path: Path, options: ReadOptions = _DEFAULTS) -> Table:
    """The table in a file. Of several layers, it is the first that holds points, unless one is named."""
    data, form = _load(path)
    with readable(form):
        first = None
        for content in _contents(data, form, options):
            if isinstance(content, Records):
                return Table(_with_points_from_cells(content), options)
            if content.dimensions == {0}:
                return Table(point_records(content), options)
            first = first or content
        assert first is not None
        return Table(point_records(first), options)


def table_from_frame(frame: pd.DataFrame, options: ReadOptions = _DEFAULTS) -> Table:
    """A data frame as a table. Rows are counted by position, and the index is not used."""
    return Table(_with_points_from_cells(frames.frame_records(frame)), options)


def read_shapes(path: Path, options: ReadOptions = _DEFAULTS) -> Shapes | None:
    """The polygons in a file, or None if it holds points or is a plain table."""
    data, form = _load(path)
    # This spares a large table of points from being parsed twice.
    if form == _TEXT and b"POLYGON" not in data.replace(b"\0", b"").upper():
        return None
    with readable(form):
        others = []
        for content in _contents(data, form, options):
            layer = layer_in_cells(content) if isinstance(content, Records) else content
            if layer and 2 in layer.dimensions:
                return shapes_of(layer)
            if layer:
                others.append(layer)
        return shapes_of(min(others, key=lambda layer: 1 in layer.dimensions)) if others else None


def sheet_names(path: Path) -> list[str]:
    """A workbook's sheets or a map file's layers. Other formats have none."""
    data, form = _load(path)
    with readable(form):
        return workbook.sheet_names(data) if form == _WORKBOOK else _layer_names(data, form)


def encoding_choices(path: Path) -> dict[str, tuple[str, ...]]:
    """For a file whose text is not Unicode, the same few words as each encoding spells them.

    The keys are values for the reading option `encoding`, and `CODE_PAGES` says whose each is. It works on a file
    that `read_table` refuses for its encoding, and is empty where there is nothing to choose.
    """
    data, form = _load(path)
    with readable(form):
        if form == _SHAPEFILE:
            return readings_of(map_files.shapefile_text_bytes(data, map_files.shapefile_layers(data)[0]))
        return readings_of(data) if form in (_TEXT, _GEOJSON) else {}


def _load(path: Path) -> tuple[bytes, str]:
    """A file's bytes and its format. Readers get only the bytes, so none can reach the files beside it."""
    path = Path(path)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix == "shp":
        raise HoldoutError("A shapefile is several files. Zip the .shp, .shx, .dbf and .prj files together.")
    if suffix not in SUFFIXES:
        endings = listed((f".{ending}" for ending in SUFFIXES), most=len(SUFFIXES))
        raise HoldoutError(f'"{path.name}" is not a kind of file that is read. The kinds are {endings}.')
    try:
        if not path.is_file():
            raise HoldoutError(f'There is no file "{path}". Check its name and its folder.')
        check_bytes(path.stat().st_size)
        data = file_bytes(path)
    except OSError as error:
        raise HoldoutError(f'"{path.name}" cannot be opened: {error.strerror}. Check the file.') from None
    if data and suffix not in _FORMATS:
        with readable(f"a .{suffix} archive"):
            if suffix == "zip" and map_files.shapefile_layers(data):
                return data, _SHAPEFILE
            data, suffix = _unpacked(data, path)
    if not data:
        raise HoldoutError("The file is empty: it has no rows. Check that it was saved in full.")
    form = _FORMATS[suffix]
    # Workbooks get renamed to .csv, and many programs export text under the name .xls.
    if form == _TEXT or suffix == "xls":
        form = _WORKBOOK if data.startswith(_WORKBOOK_STARTS) else _TEXT
    if form == _TEXT and data[:200].lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<table")):
        raise HoldoutError("The file is a web page or XML, not a table. Open it, and save it as CSV or xlsx.")
    return data, form


def _unpacked(data: bytes, path: Path) -> tuple[bytes, str]:
    """The one file inside an archive, and its ending."""
    suffix = archives.ending_of(path.name)
    if suffix == "kmz":
        return archives.main_kml(open_zip(data)), "kml"
    if suffix == "zip":
        content, name = archives.only_table(open_zip(data), _FORMATS)
        return content, archives.ending_of(name)
    inner = archives.ending_of(path.stem)
    if inner in ("tar", "shp", "kmz", "zip", "gz"):
        raise HoldoutError(f'"{path.name}" does not hold a single table. Unpack it, and give the table inside.')
    return archives.gunzip(data), inner if inner in _FORMATS else "csv"


def _layer_names(data: bytes, form: str) -> list[str]:
    if form == _GEOPACKAGE:
        return sqlite_check.layer_names(data)
    if form == _KML:
        return list(kml.read_layers(data))
    return map_files.shapefile_layers(data) if form == _SHAPEFILE else []


def _contents(data: bytes, form: str, options: ReadOptions) -> Iterator[Records | Layer]:
    """What the file holds: one table, or the layers to choose from."""
    if form == _TEXT:
        yield delimited.read_text(data, options)
    elif form == _WORKBOOK:
        yield find_records(workbook.read_grid(data, options.sheet), options.header_line)
    elif form == _PARQUET:
        yield frames.read_parquet(data)
    elif form == _GEOJSON:
        yield map_files.read_geojson(data, options.encoding)
    elif form == _KML:
        layers = kml.read_layers(data)
        yield from (layers[name] for name in candidates(list(layers), options.sheet, "layer"))
    else:
        for name in candidates(_layer_names(data, form), options.sheet, "layer"):
            if form == _GEOPACKAGE:
                yield map_files.read_geopackage(data, name)
            else:
                yield map_files.read_shapefile(data, name, options.encoding)


def _with_points_from_cells(records: Records) -> Records:
    """A table with no x and y of its own gets them from a column of well-known text or GeoJSON."""
    if {"x", "y"} <= {name.lower() for name in records.names}:
        return records
    layer = layer_in_cells(records)
    return point_records(layer) if layer else records
