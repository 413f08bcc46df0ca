"""Map files as other programs leave them: split at the date line, or still open."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import shapely
from pyogrio import raw

from holdout_core.reading import file_bytes, read_table, sheet_names
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import open_table

SPLIT = shapely.MultiPolygon([shapely.box(177, -18, 180, -16), shapely.box(-180, -18, -179, -16)])


def geopackage(path, geometries, crs="EPSG:4326"):
    values = [np.arange(len(geometries), dtype=float)]
    kind = geometries[0].geom_type
    raw.write(path, shapely.to_wkb(geometries), values, ["v"], layer="wells", crs=crs, geometry_type=kind)
    return path


def centre(table):
    return table.coordinates("x")[0], table.coordinates("y")[0]


@pytest.mark.parametrize(
    ("shape", "lon"),
    [
        (SPLIT, 179),
        (shapely.transform(SPLIT, lambda xy: xy * [-1, 1]), -179),
        (shapely.Polygon([(177, -18), (-179, -18), (-179, -16), (177, -16)]), 179),
        (shapely.MultiLineString([[(177, -17), (180, -17)], [(-180, -17), (-179, -17)]]), 179),
        (shapely.box(-3, -18, 5, -16), 1),
        (shapely.box(-180, -18, 180, -16), 0),
    ],
)
def test_a_shape_at_the_date_line_is_placed_there(read, tmp_path, shape, lon):
    assert centre(read(json.dumps(shape.__geo_interface__), "a.geojson")) == pytest.approx((lon, -17))
    assert centre(read_table(geopackage(tmp_path / "a.gpkg", [shape]))) == pytest.approx((lon, -17))


def test_well_known_text_split_at_the_date_line(read):
    assert centre(read(f"v;shape\n1;{SPLIT.wkt}\n2;{SPLIT.wkt}\n", separator=";")) == pytest.approx((179, -17))


def test_metres_have_no_date_line(tmp_path):
    assert centre(read_table(geopackage(tmp_path / "a.gpkg", [SPLIT], "EPSG:3857"))) == pytest.approx((89, -17))


def test_edits_that_are_still_in_a_geopackages_log_are_read(tmp_path):
    path = geopackage(tmp_path / "my wells #1.gpkg", shapely.points([(1, 1), (2, 2), (3, 3)]))
    with closing(sqlite3.connect(path, isolation_level=None)) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        saved = path.read_bytes()
        assert open_table(path, ReadOptions()).numbers("v").tolist() == [0, 1, 2]
        editor.execute("DELETE FROM wells WHERE v = 0")
        assert open_table(path, ReadOptions()).numbers("v").tolist() == [1, 2]
        editor.execute("DELETE FROM wells WHERE v = 1")
        editor.execute("BEGIN")
        editor.execute("DELETE FROM wells")
        assert open_table(path, ReadOptions()).numbers("v").tolist() == [2]
        assert sheet_names(path) == ["wells"]
        (tmp_path / "copy.gpkg").write_bytes(file_bytes(path))
        assert path.read_bytes() == saved
    assert read_table(tmp_path / "copy.gpkg").numbers("v").tolist() == [2]
