"""One datum shift for a table. NAD27 has one shift for Canada and another for the United States."""

import json

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Transformer

from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.areas import shapes_in_file
from holdout_core.sites.ground import Ground
from tests.builders import planned

NAD27, NAD27_UTM = "EPSG:4267", "EPSG:26712"
LAT = np.linspace(46, 56, 5001)
LON = np.full(len(LAT), -111.0)


def sites_of(x, y, crs):
    return planned(pd.DataFrame({"x": x, "y": y}), {"kind": "random"}, crs=crs).sites


def test_evenly_spaced_sites_stay_evenly_spaced():
    def unevenness_m(ground):
        points = ground.points(LON, LAT)
        return np.abs(np.diff(ground.distance_km(points[:-1], points[1:]))).max() * 1000

    assert unevenness_m(Ground(NAD27)) > 1
    assert unevenness_m(sites_of(LON, LAT, NAD27).ground) < 0.01


def test_the_way_back_takes_the_same_shift():
    ground = sites_of(LON, LAT, NAD27).ground
    assert np.array(ground.coordinates(ground.points(LON, LAT))) == pytest.approx(np.array([LON, LAT]), abs=1e-7)


def test_the_order_of_rows_does_not_choose_the_shift():
    x, y = np.array([-111.0, -111.0]), np.array([40.0, 56.0])
    assert Ground(NAD27).anchored_among(x, y) == Ground(NAD27).anchored_among(x[::-1], y[::-1])


def test_another_file_on_the_same_datum_takes_the_same_shift(tmp_path):
    ground = sites_of(LON, LAT, NAD27).ground
    to_utm = Transformer.from_crs(NAD27, NAD27_UTM, always_xy=True).transform
    assert ground.in_crs(NAD27_UTM).points(*to_utm(LON, LAT)) == pytest.approx(ground.points(LON, LAT), abs=1e-6)

    corners = [(-111.0, 46.5), (-110.0, 46.5), (-110.0, 47.0)]
    drawn = shapely.Polygon([to_utm(*corner) for corner in corners])
    path = tmp_path / "region.geojson"
    path.write_text(json.dumps({**drawn.__geo_interface__, "crs": NAD27_UTM}))
    [shape] = shapes_in_file(path, ground, ReadOptions())
    assert shapely.from_wkt(shape.wkt).boundary.distance(shapely.points(corners)).max() < 1e-7


@pytest.mark.parametrize(
    ("crs", "lon", "lat"),
    [
        ("EPSG:4326", 10, 50),
        ("EPSG:32717", -80, -4),
        ("EPSG:27700", -1, 52),
        ("EPSG:2263", -74, 40.7),
        (NAD27, -99, 31),
    ],
)
def test_sites_under_one_shift_are_where_proj_puts_them(crs, lon, lat):
    offsets = np.linspace(0, 0.1, 12)
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(lon + offsets, lat + offsets)
    assert sites_of(x, y, crs).ground.points(x, y) == pytest.approx(Ground(crs).points(x, y), rel=0, abs=1e-10)
