"""Whatever a file holds, the reader gives a result or the product's own error."""

import io
import json
from contextlib import suppress
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyogrio import raw

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import read_shapes, read_table, sheet_names
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.guess import guess_columns

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)
CELLS = st.sampled_from(
    [
        *["", " ", "1", "-2.5", "1,234", "1.234,5", "1e999", "1e308", "-9999", "<0.5", "$5", "5 m", "NA", "nd"],
        *["x", "y", "lon", "lat", "id", "date", "Total", "Note: a", "True", '"', '"a\nb"', "\0", "é", "٣"],
        *["2024-01-31", "03/04/2024", "0000-00-00", "45000", "51°15'N", "POINT (1 2)", "POLYGON ((0 0))"],
    ]
) | st.text(max_size=4)
OPTIONS = st.builds(
    ReadOptions,
    header_line=st.sampled_from([None, None, None, 1, 3]),
    decimal=st.sampled_from([None, ","]),
    missing=st.sampled_from([(), ("1", "x")]),
)
JSON = st.recursive(
    st.none() | st.floats() | st.sampled_from([0, 1, "Point", "Polygon", "\ud800"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["type", "name"]), inner),
    max_leaves=8,
)


def use(path, options):
    for read in sheet_names, lambda path: read_shapes(path, options):
        with suppress(HoldoutError):
            read(path)
    try:
        table = read_table(path, options)
    except HoldoutError as error:
        # Text has no library to blame: there, "damaged" would hide a fault in the reader.
        assert path.suffix != ".csv" or error.__cause__ is None
        return
    assert all(isinstance(line, str) for line in table.how)
    table.findings(table.names)
    guess_columns(table)
    for name in table.names:
        assert table.kind(name) in ("number", "date", "text")
        assert len(table.ids(name)) == len(table.labels(name)) == len(table)
        for read in table.numbers, table.coordinates, table.dates:
            with suppress(HoldoutError):
                values = read(name)
                assert len(values) == len(table) and not np.isinf(values).any()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mangled")
    frame = pd.DataFrame({"id": ["a", "b", "c"], "x": [1.5, 2, 3], "y": [4, 5, 6]})
    frame.to_csv(folder / "sound.csv")
    frame.to_excel(folder / "sound.xlsx")
    frame.to_parquet(folder / "sound.parquet")
    squares = shapely.to_wkb([shapely.box(0, 0, 1, 1)])
    for name in "sound.geojson", "sound.gpkg", "part.shp":
        raw.write(folder / name, squares, [np.array(["a"], object)], ["name"], crs="EPSG:4326", geometry_type="Polygon")
    with ZipFile(folder / "sound.zip", "w") as archive:
        for part in sorted(folder.glob("part.*")):
            archive.write(part, part.name)
    return folder


@settings(SEEDED, max_examples=150)
@given(
    st.lists(st.lists(CELLS, min_size=3, max_size=3) | st.lists(CELLS, max_size=4), max_size=7),
    st.sampled_from(",;\t"),
    st.booleans(),
    OPTIONS,
)
def test_mangled_text(folder, rows, separator, with_header, options):
    rows = [["lon", "lat", "id"]] * with_header + rows
    path = folder / "mangled.csv"
    path.write_bytes("\n".join(separator.join(row) for row in rows).encode())
    use(path, options)


@SEEDED
@given(st.sampled_from(["Point", "Polygon", "MultiPolygon"]), JSON, JSON, JSON)
def test_mangled_geojson(folder, kind, coordinates, value, crs):
    feature = {"geometry": {"type": kind, "coordinates": coordinates}, "properties": {"name": value}}
    path = folder / "mangled.geojson"
    path.write_text(json.dumps({"features": [feature], "crs": crs}))
    use(path, ReadOptions())


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "geojson", "gpkg", "zip"])
@settings(SEEDED, max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), min_size=1, max_size=3), st.booleans())
def test_mangled_bytes(folder, suffix, edits, cut_short):
    def mangled(data):
        for share, new in edits:
            at = int(share * len(data))
            data = data[:at] + new + data[at + len(new) :]
        return data[:at] if cut_short else data

    data = (folder / f"sound.{suffix}").read_bytes()
    if data.startswith(b"PK"):
        # The damage goes inside the archive, where its checksums do not catch it.
        buffer = io.BytesIO()
        with ZipFile(io.BytesIO(data)) as sound, ZipFile(buffer, "w") as archive:
            for name in sound.namelist():
                content = sound.read(name)
                archive.writestr(name, mangled(content) if name.endswith(("sheet1.xml", "shp", "dbf")) else content)
    path = folder / f"mangled.{suffix}"
    path.write_bytes(buffer.getvalue() if data.startswith(b"PK") else mangled(data))
    use(path, ReadOptions())
