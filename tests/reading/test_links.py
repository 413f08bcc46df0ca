"""GDAL is given nothing to follow, and changes no cell."""

import json
import sqlite3
import struct
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pyogrio
import pytest
import shapely

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import read_table
from holdout_core.settings.read_options import ReadOptions


@pytest.fixture
def host():
    """A local server's address, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/crs", asked
        server.shutdown()


def geopackage(folder, script):
    path, points = folder / "a.gpkg", shapely.to_wkb(shapely.points([(1, 2), (3, 4)]))
    options = {"layer": "wells", "crs": "EPSG:4326", "geometry_type": "Point", "SPATIAL_INDEX": "NO", "FID": "id"}
    pyogrio.raw.write(path, points, [np.array([1.5, 2.5])], ["v"], **options)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def test_no_geojson_link_is_fetched(read, host):
    address, asked = host
    link = {"type": "link", "properties": {"href": address}}
    point = {"type": "Point", "coordinates": [1, 2], "crs": link}
    for geometry in point, {"type": "GeometryCollection", "geometries": [point], "CRS": link}:
        document = {"type": "FeatureCollection", "crs": link, "features": [{"type": "Feature", "geometry": geometry}]}
        assert read(json.dumps(document), "a.geojson").coordinates("y") == [2]
    assert not asked


def test_gdal_sees_one_layer_and_no_crs(tmp_path, monkeypatch):
    seen, read_arrow = [], pyogrio.read_arrow

    def spy(source, **options):
        with closing(sqlite3.connect(source.removeprefix("GPKG:"))) as database:
            seen.extend(name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE sql NOT NULL"))
            seen.extend(database.execute("SELECT * FROM gpkg_spatial_ref_sys"))
        return read_arrow(source, **options)

    monkeypatch.setattr(pyogrio, "read_arrow", spy)
    path = geopackage(tmp_path, "CREATE VIEW v AS SELECT 1; CREATE VIRTUAL TABLE r USING rtree(id, x, y)")
    assert read_table(path).crs == "EPSG:4326"
    assert sorted(seen) == ["gpkg_contents", "gpkg_geometry_columns", "gpkg_spatial_ref_sys", "wells"]


def test_geopackage_cells_are_read_as_stored(tmp_path):
    script = """UPDATE wells SET v = '<0.5' WHERE id = 1;
        ALTER TABLE wells ADD day DATETIME DEFAULT '2024-03-04T23:00:00-05:00';
        ALTER TABLE wells ADD name TEXT; UPDATE wells SET name = CAST(x'53fc64' AS TEXT);
        ALTER TABLE wells ADD dry BOOLEAN DEFAULT 1"""
    table = read_table(geopackage(tmp_path, script))
    assert table.numbers("v").tolist() == [0.25, 2.5]
    assert str(table.dates("day")[0]) == "2024-03-04T23:00:00"
    assert table.ids("name")[0] == "S\ufffdd"
    assert (table.ids("id").tolist(), table.labels("dry")[0]) == (["1", "2"], "True")


def test_a_broken_geometry_is_not_dropped(read, tmp_path):
    with pytest.raises(HoldoutError, match="damaged"):
        read('{"type": "Point", "coordinates": ["east", 2]}', "a.geojson")
    with pytest.raises(HoldoutError, match="damaged"):
        read_table(geopackage(tmp_path, "UPDATE wells SET geom = substr(geom, 1, 15) WHERE id = 1"))


def test_curves_are_refused(tmp_path):
    arc = b"GP\0\1" + struct.pack("<iBII6d", 4326, 1, 8, 3, 0, 0, 1, 1, 2, 0)
    with pytest.raises(HoldoutError, match="holds curves"):
        read_table(geopackage(tmp_path, f"UPDATE wells SET geom = x'{arc.hex()}'"))


def test_a_geopackage_table_without_geometry(tmp_path):
    path = geopackage(tmp_path, "")
    pyogrio.raw.write(path, None, [np.array([7, 8])], ["n"], layer="notes")
    assert read_table(path, ReadOptions(sheet="notes")).numbers("n").tolist() == [7, 8]
