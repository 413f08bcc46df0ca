import io
import json
import sqlite3
import struct
from contextlib import closing
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pytest
import shapely
from pyarrow import parquet
from pyogrio import raw
from pyproj import CRS

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import read_shapes, read_table, sheet_names
from holdout_core.reading.frames import geometries_of
from holdout_core.reading.layer import safe_crs
from holdout_core.settings.read_options import ReadOptions

POINTS = [shapely.Point(500_000, 9_000_000), None, shapely.Point(500_010.5, 9_000_020)]
SQUARES = [shapely.box(0, 0, 1, 1), shapely.box(2, 0, 4, 1), shapely.box(5, 0, 8, 1)]
VRT = """<OGRVRTDataSource>
<OGRVRTLayer name="private"><SrcDataSource>{}</SrcDataSource></OGRVRTLayer>
</OGRVRTDataSource>"""


def zipped(members):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(path, geometries, layer=None):
    """Save three geometries as GDAL does, with the attributes Name and X."""
    target = path.with_suffix(".shp") if path.suffix == ".zip" else path
    fields = [np.array(["Süd", "Süd", None], object), np.array([1.5, 2, 3])]
    kind = geometries[0].geom_type
    raw.write(
        target, shapely.to_wkb(geometries), fields, ["Name", "X"], layer=layer, crs="EPSG:32717", geometry_type=kind
    )
    if path.suffix == ".zip":
        parts = {f"../up/{part.name}": part.read_bytes() for part in path.parent.glob(f"{path.stem}.*")}
        path.write_bytes(zipped({"__MACOSX/._a.shp": b"", **parts}))
    return path


def geojson(*geometries, **members):
    features = [{"properties": None, "geometry": geometry.__geo_interface__} for geometry in geometries]
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.zip"])
def test_points(tmp_path, name):
    path = write(tmp_path / name, POINTS)
    table = read_table(path)
    assert (table.names, table.crs) == (("x", "y", "Name", "X (attribute)"), "EPSG:32717")
    np.testing.assert_array_equal(table.coordinates("x"), [500_000, np.nan, 500_010.5])
    assert (table.labels("name")[0], table.line(2)) == ("Süd", "feature 3")
    assert read_shapes(path) is None
    assert not (tmp_path.parent / "up").exists()


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.zip"])
def test_polygons(tmp_path, name):
    path = write(tmp_path / name, SQUARES)
    shapes = read_shapes(path)
    assert (shapes.names, shapes.crs) == (("Süd", "Süd (2)", "3"), "EPSG:32717")
    assert [polygon.area for polygon in shapes.geometries] == [1, 2, 3]
    assert read_table(path).coordinates("x").tolist() == [0.5, 3, 6.5]


def test_an_old_shapefile_has_its_encoding_and_its_code_found(tmp_path, read):
    points, names = shapely.to_wkb(POINTS[:1]), [np.array(["Süd"], object)]
    raw.write(tmp_path / "a.shp", points, names, ["n"], crs="EPSG:3035", geometry_type="Point", encoding="cp1252")
    (tmp_path / "a.cpg").unlink()
    table = read(zipped({part.name: part.read_bytes() for part in tmp_path.iterdir()}), "a.zip")
    assert (table.ids("n")[0], table.crs) == ("Süd", "EPSG:3035")


def test_layers(tmp_path):
    path = write(write(tmp_path / "a.gpkg", SQUARES, "leases"), POINTS, "wells")
    assert sheet_names(path) == ["leases", "wells"]
    assert read_table(path).coordinates("x")[0] == 500_000
    assert len(read_shapes(path).names) == 3
    assert read_shapes(path, ReadOptions(sheet="wells")) is None


def test_geojson_is_in_degrees_unless_it_cannot_be(read):
    assert read(geojson(shapely.Point(8, 47, 400)), "a.geojson").crs == "EPSG:4326"
    assert read(geojson(POINTS[0]), "a.geojson").crs is None
    crs84 = {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}
    assert read(geojson(shapely.Point(8, 47), crs=crs84), "a.geojson").crs == "EPSG:4326"


def test_geoparquet(tmp_path):
    geo = {"primary_column": "g", "columns": {"g": {"crs": CRS(32717).to_json_dict()}}}
    points = pa.table({"g": shapely.to_wkb(POINTS), "v": [1, 2, 3]}, metadata={"geo": json.dumps(geo)})
    parquet.write_table(points, tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert (table.names, table.crs, table.coordinates("y")[0]) == (("x", "y", "v"), "EPSG:32717", 9_000_000)


def test_well_known_text(read, saved):
    shapes = read_shapes(saved('name,wkt\nLease,"POLYGON ((0 0, 2 0, 2 1, 0 0))"\n'))
    assert (shapes.names, shapes.geometries[0].area, shapes.crs) == (("Lease",), 1, None)
    assert read("v,geom\n1,POINT (3 4)\n").coordinates("y") == [4]
    assert read_shapes(saved("x,y\n1,2\n")) is None


def test_a_crossed_outline_is_mended_and_flattened(saved):
    bow_tie = shapely.Polygon([(0, 0, 9), (2, 2, 9), (2, 0, 9), (0, 2, 9)])
    (polygon,) = read_shapes(saved(geojson(bow_tie), "a.geojson")).geometries
    assert (polygon.is_valid, polygon.has_z, polygon.area) == (True, False, 2)


@pytest.mark.parametrize(
    ("geometries", "message"),
    [
        ([shapely.LineString([(0, 0), (1, 1)])], "holds lines"),
        ([SQUARES[0], shapely.Point(0, 0)], "mixed"),
        ([shapely.Polygon([(0, 0), (1, 1), (2, 2)])], "no area"),
    ],
)
def test_shapes_that_are_no_regions(saved, geometries, message):
    with pytest.raises(HoldoutError, match=message):
        read_shapes(saved(geojson(*geometries), "a.geojson"))


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.zip"])
def test_a_disguised_vrt_is_not_followed(read, saved, name):
    vrt = VRT.format(saved("x,y\n1,2\n", "private.csv"))
    with pytest.raises(HoldoutError):
        read(zipped({"a.shp": vrt, "a.shx": ""}) if name == "a.zip" else vrt, name)


def test_a_crs_that_points_elsewhere_is_not_followed(read, saved):
    other = saved(CRS(32717).to_wkt(), "other.wkt")
    link = {"type": "link", "properties": {"href": str(other), "type": "ogcwkt"}}
    assert read(geojson(POINTS[0], crs=link), "a.geojson").crs is None
    assert safe_crs(f"+init={other}:a") is None
    assert safe_crs(CRS("+proj=utm +zone=17 +ellps=intl +nadgrids=other.gsb").to_wkt()) is None
    assert safe_crs(CRS("+proj=tmerc +lon_0=12.3 +ellps=GRS80").to_wkt("WKT1_ESRI")).startswith("PROJCRS")


@pytest.mark.parametrize(
    "definition", ["VIEW wells AS SELECT * FROM kept", "VIRTUAL TABLE wells USING rtree(id, x, y)"]
)
def test_only_ordinary_geopackage_tables_are_read(tmp_path, definition):
    path = write(tmp_path / "a.gpkg", POINTS, "wells")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"ALTER TABLE wells RENAME TO kept; CREATE {definition}")
    with pytest.raises(HoldoutError, match="a view or a link"):
        read_table(path)


def test_endlessly_nested_geometry_is_refused():
    with pytest.raises(HoldoutError, match="nested"):
        geometries_of([struct.pack("<BII", 1, 6, 1) * 200_000])
