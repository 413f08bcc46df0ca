"""A zipped shapefile -> layers."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.cells import Records
from holdout_core.reading.delimited import decode
from holdout_core.reading.frames import arrow_column
from holdout_core.reading.layer import Layer, safe_crs
from holdout_core.reading.refusals import check_shape, open_zip, unpack

_MAGIC = (9994).to_bytes(4, "big")


def layer_names(data: bytes) -> list[str]:
    # macOS adds a hidden twin of every file to a zip.
    members = [name for name in open_zip(data).namelist() if not name.rpartition("/")[2].startswith("._")]
    names = [name[:-4] for name in members if name.lower().endswith(".shp")]
    if not names:
        raise HoldoutError("The zip file holds no shapefile (.shp). Unzip it, and give the table inside.")
    return names


def read_layer(data: bytes, name: str, encoding: str | None) -> Layer:
    import pyogrio

    archive = open_zip(data)
    parts = {
        member[-3:].lower(): unpack(archive, member)
        for member in archive.namelist()
        if member[:-4].lower() == name.lower() and member[-4:].lower() in (".shp", ".shx", ".dbf", ".cpg", ".prj")
    }
    if "shx" not in parts:
        raise HoldoutError(f'The zip file lacks "{name}.shx". Zip the .shp, .shx, .dbf and .prj files together.')
    # GDAL picks its driver by content, and some drivers follow links. With this start it can only pick one.
    if not parts["shp"].startswith(_MAGIC):
        raise HoldoutError(f'"{name}.shp" is not a shapefile. Export the layer again.')
    check_shape((len(parts["shx"]) - 100) // 8, 1)
    crs = safe_crs(parts.pop("prj", b"").decode("utf-8-sig", errors="replace"))

    # An old shapefile names its encoding neither in a .cpg file nor in byte 29 of its table.
    if encoding is None and "cpg" not in parts and (dbf := parts.get("dbf")) and not dbf[29]:
        encoding = decode(dbf[int.from_bytes(dbf[8:10], "little") :], None)[1]

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        # No name from the archive reaches the disk.
        for ending, content in parts.items():
            (Path(folder) / f"layer.{ending}").write_bytes(content)
        _, table = pyogrio.read_arrow(f"{folder}/layer.shp", encoding=encoding)
    *attributes, geometry = table.columns
    records = Records(
        table.column_names[:-1],
        [arrow_column(column) for column in attributes],
        np.arange(len(table)) + 1,
        "feature",
        (f'The shapefile "{name}" is read.',),
    )
    return Layer(records, shapely.from_wkb(np.array(geometry.to_pylist(), object), on_invalid="fix"), crs)
