"""Tables that already have names and types: pandas, Arrow and Parquet."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from holdout_core.reading.cells import Column, Records, mixed_column, text_column
from holdout_core.reading.layer import Geometries, Layer, safe_crs
from holdout_core.reading.refusals import check_bytes, check_shape
from holdout_core.reading.wkb import geometries_of


def frame_records(frame: pd.DataFrame) -> Records:
    check_shape(*frame.shape)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [_series_column(frame.iloc[:, place]) for place in range(len(names))]
    return Records(names, columns, np.arange(len(frame)), "row")


def _series_column(series: pd.Series) -> Column:
    if series.dtype != object:
        with suppress(pa.ArrowException, TypeError):
            # A copy, so that later changes to the frame do not reach the table.
            return arrow_column(pa.array(series.copy(), from_pandas=True))
    return mixed_column(series.tolist())


def arrow_column(cells: pa.Array | pa.ChunkedArray) -> Column:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind = cells.type
    if pa.types.is_integer(kind):
        return Column(cells)
    if pa.types.is_floating(kind):
        cells = cells.cast(pa.float64())
        return Column(pc.if_else(pc.is_nan(cells), None, cells))
    if pa.types.is_timestamp(kind):
        clock = pc.local_timestamp(cells) if kind.tz else cells
        text = clock.cast(pa.timestamp("s"), safe=False).cast(pa.string())
        return text_column(pc.replace_substring(text, " 00:00:00", ""))
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_date32(kind):
        cells.validate(full=True)
        return text_column(cells.cast(pa.large_string()))
    if pa.types.is_boolean(kind):
        return text_column(pc.if_else(cells, "True", "False"))
    if pa.types.is_decimal(kind):
        return text_column(cells.cast(pa.large_string()), stored=np.ones(len(cells), bool))
    return mixed_column(cells.to_pylist())


def read_parquet(data: bytes) -> Records | Layer:
    from pyarrow import parquet

    about = parquet.read_metadata(pa.BufferReader(data))
    check_shape(about.num_rows, about.num_columns)
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups), "The file unpacks to")
    values = sum(group.column(i).num_values for group in groups for i in range(group.num_columns))
    check_bytes(values, "The file unpacks to at least")
    # Text is read as a dictionary at first, since one long text can stand for a million.
    leaves = [about.schema.column(i).path for i in range(about.num_columns)]
    table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=leaves).read()
    check_bytes(sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks), "The file unpacks to")

    geo = json.loads((about.metadata or {}).get(b"geo", b"{}"))
    geometry = geo.get("primary_column")
    kept = [i for i, name in enumerate(table.column_names) if name not in (geometry, "__index_level_0__")]
    names, columns = [table.column_names[i] for i in kept], [arrow_column(table.column(i)) for i in kept]
    records = Records(names, columns, np.arange(len(table)) + 1, "row", ("The file is a Parquet table.",))
    if geometry is None:
        return records
    described = geo["columns"][geometry]
    crs = described.get("crs", "EPSG:4326")
    if isinstance(crs, dict):
        crs = "{authority}:{code}".format(**crs["id"]) if "id" in crs else json.dumps(crs, ensure_ascii=False)
    cells, encoding = table.column(geometry).to_pylist(), described.get("encoding", "WKB")
    geometries = geometries_of(cells) if encoding.upper() == "WKB" else _native_geometries(cells, encoding)
    return Layer(records, geometries, safe_crs(crs))


def _native_geometries(cells: list[Any], kind: str) -> Geometries:
    """GeoParquet's other encodings nest x and y in lists, as GeoJSON does."""

    def coordinates(nested: Any) -> Any:
        return (nested["x"], nested["y"]) if isinstance(nested, dict) else [coordinates(part) for part in nested]

    shapes = [shapely.geometry.shape({"type": kind, "coordinates": coordinates(c)}) if c else None for c in cells]
    return np.array(shapes, object)


def _text_bytes(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type) and not pa.types.is_primitive(cells.type.value_type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if pa.types.is_struct(cells.type):
        return sum(map(_text_bytes, cells.flatten()))
    return _text_bytes(cells.values) if pa.types.is_nested(cells.type) else 0
