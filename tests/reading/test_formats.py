"""Ordinary files in less usual forms."""

import gzip
import io
import json
import sqlite3
import struct
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pytest
import shapely
from pyarrow import parquet
from pyogrio import raw

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import encoding_choices, read_shapes, read_table, sheet_names
from holdout_core.settings.read_options import ReadOptions

CSV = "x,y,v\n1.5,2,7\n3,4.25,8\n"
POINTS = [(1.5, 2), (3, 4.25)]
SQUARE = shapely.box(0, 0, 2, 2)


def zipped(members):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def kml(*placemarks):
    body = "".join(f"<Placemark>{placemark}</Placemark>" for placemark in placemarks)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>{body}</Folder></Document></kml>'


def ring(side, corners):
    return f"<{side}BoundaryIs><LinearRing><coordinates>{corners}</coordinates></LinearRing></{side}BoundaryIs>"


def geoparquet(geometries, encoding):
    geo = {"primary_column": "geometry", "columns": {"geometry": {"encoding": encoding}}}
    buffer = io.BytesIO()
    parquet.write_table(pa.table({"v": [7, 8], "geometry": geometries}, metadata={"geo": json.dumps(geo)}), buffer)
    return buffer.getvalue()


def in_cells(write, separator):
    return f"v{separator}shape\n" + "".join(f"{v}{separator}{write(xy)}\n" for v, xy in enumerate(POINTS, 7))


def geojson(xy):
    return json.dumps({"type": "Point", "coordinates": xy})


PINS = (
    '<ExtendedData><Data name="v"><value>7</value></Data></ExtendedData>'
    "<Point><coordinates>1.5,2,0</coordinates></Point>",
    '<ExtendedData><SchemaData><SimpleData name="v">8</SimpleData></SchemaData></ExtendedData>'
    "<MultiGeometry><Point><coordinates>\n 3, 4.25 </coordinates></Point></MultiGeometry>",
)
WITH_Z = shapely.points([(*xy, 9) for xy in POINTS])
FORMS = {
    "aligned.txt": "    x     y  v  \n  1.5     2  7\n    3  4.25  8 \n",
    "ruled.txt": "x    y     v\n---  ----  -\n1.5  2     7\n3    4.25  8\n",
    "pasted.txt": "x\xa0\xa0y\xa0v\n1.5 2 7\n3 4.25 8\n",
    "no-units.csv": CSV.replace("v\n", "v\n,-,-\n"),
    "commas.txt": "Survey, 2024\n\nx y v\n1,5 2 7\n3 4,25 8\n",
    "gslib.dat": "Grades, 2024\n3 1 1 1\nx\ny\nv\n 1.5\t2 7\n 3 4.25 8\n",
    "plain.dat": CSV,
    "one.zip": zipped({"d/sites.csv": CSV, "README.txt": "Hello", "__MACOSX/d/._sites.csv": "\0"}),
    "one.csv.gz": gzip.compress(CSV.encode()),
    "one.kml.gz": gzip.compress(kml(*PINS).encode()),
    "pins.kml": kml(*PINS),
    "pins.kmz": zipped({"files/other.kml": kml(), "doc.kml": kml(*PINS)}),
    "native.parquet": geoparquet([{"x": float(x), "y": float(y), "z": 9.0} for x, y in POINTS], "point"),
    "extended.parquet": geoparquet(shapely.to_wkb(shapely.set_srid(WITH_Z, 4326), include_srid=True), "WKB"),
    "iso.parquet": geoparquet(shapely.to_wkb(WITH_Z, flavor="iso"), "WKB"),
    "geojson.csv": in_cells(lambda xy: '"' + geojson(xy).replace('"', '""') + '"', ","),
    "geojson.tsv": in_cells(geojson, "\t"),
    "multipoint.csv": in_cells(lambda xy: shapely.MultiPoint([xy]).wkt, ","),
    "polygons.tsv": in_cells(lambda xy: shapely.Point(xy).buffer(1).wkt, "\t"),
    "polygons.csv": in_cells(lambda xy: shapely.Point(xy).buffer(1, quad_segs=1).wkt, ";"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_sites(read, name):
    table = read(FORMS[name], name)
    assert np.column_stack([table.coordinates("x"), table.coordinates("y")]) == pytest.approx(np.array(POINTS))
    assert table.numbers("v").tolist() == [7, 8]


def test_columns_that_line_up_may_hold_spaces_and_blanks(read):
    lines = [
        "Survey of the moor",
        "site         x     y  Gold ppm",
        "Old Mill   1.5     2         7",
        "Bog          3               8",
        "Fen          5  6.25         9",
        "Heath        7     8        10",
        "Tor          9    10        11",
    ]
    table = read("\n".join(lines), "a.txt")
    assert (table.names, table.ids("site")[0], table.line(0)) == (("site", "x", "y", "Gold ppm"), "Old Mill", "line 3")
    assert table.numbers("y") == pytest.approx([2, np.nan, 6.25, 8, 10], nan_ok=True)
    assert table.numbers("Gold ppm").tolist() == [7, 8, 9, 10, 11]


def test_gslib_rows_keep_their_lines(read):
    assert read(FORMS["gslib.dat"], "a.dat").line(1) == "line 7"


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("x;y\n1,5;2,5\n3,5;4,5\n", "x y"),
        ("Survey, 2024\nx;y\n1,5;2,5\n3,5;4,5\n", "x y"),
        ("x,y,tags\n1,2,a;b;c;d\n3,4,e;f;g;h\n", "x y tags"),
        ("x;y;months\n1;2;1,2,3,4,5\n3;4;6,7,8,9,10\n", "x y months"),
        ("x,y,note\n1,2,from 3 to 5 m\n3,4,from 1 to 2 m\n", "x y note"),
        ("x,y\nW 114 30.0,N 50 1.0\nW 114 31.0,N 50 2.0\n", "x y"),
        ("address\n5 Main St\n7 Elm St\n", "address"),
    ],
)
def test_separators_inside_cells_do_not_mislead(read, content, names):
    assert read(content).names == tuple(names.split())


@pytest.mark.parametrize("above", [0, 300])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (['"Old Mill', "Heath", 'stake 12"'], None),
        (['"Old Mill', '"Heath', "Bog"], None),
        (['"Big" pond', "Heath", '"Bog'], None),
        (['"two\nlines"', '"a\tb"', '"the ""Bog"""'], ["two\nlines", "a\tb", 'the "Bog"']),
    ],
)
def test_quotes_between_tabs_lose_no_row(read, above, written, meant):
    rows = "".join(f"1\t{place}\t2\n" for place in ["Ridge"] * above + written)
    assert read(f"x\tplace\ty\n{rows}").ids("place").tolist()[above:] == (meant or written)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'id,x,y\n"Old Mill,1,2\nHeath,3,4\nstake 12",5,6\n', "quotation mark .* line 2"),
        ("a.txt", "x y v\n1 2 3\n4.5 6\n7 8 9\n", "line 3 has 2 cells"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), 'several tables: "a.csv" and "b.csv"'),
        ("a.zip", zipped({"a.zip": zipped({"a.csv": CSV})}), "no table"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "cut short"),
        ("a.tar.gz", gzip.compress(CSV.encode()), "Unpack it"),
        ("a.kml", "<kml><NetworkLink><Link><href>b.kml</href></Link></NetworkLink></kml>", "not followed"),
        ("a.kml", '<!DOCTYPE kml [<!ENTITY e SYSTEM "b.kml">]>' + kml("<name>&e;</name>" + PINS[0]), "entities"),
        ("a.kml", kml("<Point><coordinates>11,7,46,1</coordinates></Point>"), "decimal points"),
        ("a.kml", kml(*PINS)[:-5], "fails on line 2"),
    ],
    ids=lambda value: "" if len(value) > 12 else None,
)
def test_faults_are_named(read, saved, name, content, message):
    saved(kml(*PINS), "b.kml")
    with pytest.raises(HoldoutError, match=message):
        read(content, name)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.kmz"])
def test_an_archive_is_held_to_the_limit_once_unpacked(read, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    large = CSV.encode() * 1_000
    with pytest.raises(HoldoutError, match="unpacks to"):
        read(gzip.compress(large) if name.endswith("gz") else zipped({"a.csv": large, "doc.kml": ""}), name)


def test_kml_has_a_layer_for_each_kind_of_shape(saved):
    rings = ring("outer", "0,0 4,0 4,4 0,4 0,0") + ring("inner", "1,1 2,1 2,2 1,2 1,1")
    label = "<Point><coordinates>3,3</coordinates></Point>"
    path = saved(
        kml(f"<name>Lease</name><MultiGeometry>{label}<Polygon>{rings}</Polygon></MultiGeometry>", *PINS), "a.kml"
    )
    assert sheet_names(path) == ["points", "polygons"]
    table, shapes = read_table(path), read_shapes(path)
    assert (len(table), table.crs, table.line(0)) == (2, "EPSG:4326", "placemark 2")
    assert (shapes.names, shapes.geometries[0].area) == (("Lease",), 15)


def test_native_geoparquet_polygons(saved):
    outline = [[{"x": x, "y": y} for x, y in SQUARE.exterior.coords]]
    assert read_shapes(saved(geoparquet([outline, None], "polygon"), "a.parquet")).geometries == (SQUARE,)


@pytest.mark.parametrize(
    ("cell", "start"),
    [
        ("2020-04-10/2020-04-12", "2020-04-10"),
        ("2020-04-10/12", "2020-04-10"),
        ("2020-04/2020-06", "2020-04-01"),
        ("2020-04-10T08:30:00Z/2020-04-10T11:00:00Z", "2020-04-10T08:30"),
        ("2019/2020", "2019-01-01"),
    ],
)
def test_a_date_range_is_read_as_its_start(column, cell, start):
    assert column("2021-01-01", cell).dates("v")[1] == np.datetime64(start)


def shapefile(folder, text, cpg, code_page=0):
    """Two points, the first of which has these bytes for a name."""
    names = np.array(["#" * len(text), "b"], object)
    raw.write(folder / "a.shp", shapely.to_wkb(WITH_Z), [names], ["name"], crs="EPSG:4326", geometry_type="Point Z")
    parts = {part.name: part.read_bytes() for part in folder.glob("a.*") if part.suffix != ".cpg"}
    dbf = parts["a.dbf"].replace(b"#" * len(text), text)
    parts["a.dbf"] = dbf[:29] + bytes([code_page]) + dbf[30:]
    path = folder / "layer.zip"
    path.write_bytes(zipped(parts if cpg is None else parts | {"a.cpg": cpg}))
    return path


@pytest.mark.parametrize(
    ("text", "cpg", "code_page", "name"),
    [
        ("Cœur café".encode("cp1252"), "ANSI 1252", 0, "Cœur café"),
        ("Омск".encode("cp1251"), "ANSI 1251\r\n", 0, "Омск"),
        ("Омск".encode("cp1251"), "", 0xC9, "Омск"),
        ("café".encode("cp1252"), "", 0, "café"),
        ("Омск".encode(), "", 0x57, "Омск"),
        ("Омск".encode()[:-1], "UTF-8", 0, "Омс"),
        ("Омск".encode()[:-1], None, 0, "Омс"),
        ("東京都".encode("cp932")[:-1], "SJIS", 0, "東京"),
    ],
)
def test_a_shapefiles_text(tmp_path, text, cpg, code_page, name):
    assert read_table(shapefile(tmp_path, text, cpg, code_page)).ids("name").tolist() == [name, "b"]


def test_a_shapefile_that_names_no_encoding_offers_the_others(tmp_path):
    path = shapefile(tmp_path, "Омск".encode("cp1251"), None)
    assert [finding.code for finding in read_table(path).findings([])] == ["encoding"]
    assert encoding_choices(path)["cp1251"] == ("Омск",)
    assert read_table(path, ReadOptions(encoding="cp1251")).ids("name")[0] == "Омск"


def test_a_shapefile_that_names_the_wrong_encoding_is_refused(tmp_path):
    with pytest.raises(HoldoutError, match=r'encoding "utf-8".*cp1251 \("Омск"\)'):
        read_table(shapefile(tmp_path, "Омск".encode("cp1251"), "UTF-8"))


def geopackage(folder, script):
    path, options = folder / "a.gpkg", {"crs": "EPSG:4326", "geometry_type": "Polygon", "SPATIAL_INDEX": "NO"}
    raw.write(path, shapely.to_wkb([SQUARE]), [np.array([7])], ["v"], layer="plots", **options)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


@pytest.mark.parametrize(("system", "unknown"), [(-1, True), (0, False), (4326, False)])
def test_a_geopackage_on_an_undefined_grid_says_so(tmp_path, system, unknown):
    assert (
        read_table(geopackage(tmp_path, f"UPDATE gpkg_geometry_columns SET srs_id = {system}")).unknown_grid == unknown
    )


def test_a_multisurface_is_read_unless_it_holds_curves(tmp_path):
    def multisurface(part):
        blob = b"GP\0\1" + struct.pack("<iBII", 4326, 1, 12, 1) + part
        script = f"UPDATE plots SET geom = x'{blob.hex()}'; "
        return geopackage(tmp_path, script + "UPDATE gpkg_geometry_columns SET geometry_type_name = 'MULTISURFACE'")

    assert read_shapes(multisurface(SQUARE.wkb)).geometries[0].equals(SQUARE)
    (tmp_path / "a.gpkg").unlink()
    circle = struct.pack("<BIIBII6d", 1, 10, 1, 1, 8, 3, 0, 0, 2, 0, 0, 0)
    with pytest.raises(HoldoutError, match="holds curves"):
        read_shapes(multisurface(circle))
