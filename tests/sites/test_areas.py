import json

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Transformer

from holdout_core import HoldoutError
from holdout_core.designs.roles import BUFFER, TEST, TRAIN
from tests.builders import all_distances_km, line, planned, roles

NOTCHED = np.array([(-2, -2), (2, -2), (2, 2), (0, -1), (-2, 2)]) / 10


def polygons(**shape):
    return {"kind": "polygons", "regions": [shape]}


def wrapped(lon):
    return (lon + 180) % 360 - 180


@pytest.mark.parametrize(("lon", "lat"), [(10, 0), (-60, 75), (180, -40)])
@pytest.mark.parametrize(
    ("rows_as", "corners_as"), [(wrapped, wrapped), (lambda x: x % 360, wrapped), (wrapped, float)]
)
def test_buffers_in_degrees_match_brute_force(lon, lat, rows_as, corners_as):
    x, y = (np.random.RandomState(0).uniform(-0.5, 0.5, (150, 2)) + np.array([lon, lat])).T
    shape = shapely.Polygon(NOTCHED + np.array([lon, lat]))
    edge_km = all_distances_km(x, y, *shapely.get_coordinates(shape.segmentize(0.004)).T, degrees=True).min(axis=1)
    wanted = np.where(shapely.intersects_xy(shape, x, y), TEST, np.where(edge_km <= 8, BUFFER, TRAIN))

    design = polygons(points=[(corners_as(a), b) for a, b in shape.exterior.coords])
    fold = planned(pd.DataFrame({"x": rows_as(x), "y": y}), design, [8], crs="EPSG:4326").headline.folds[0]
    assert set(wanted) == {TRAIN, BUFFER, TEST}
    assert (fold.roles == wanted)[np.abs(edge_km - 8) > 0.02].all()


@pytest.mark.parametrize("seed", range(4))
def test_buffers_on_a_grid_match_shapely(seed):
    random = np.random.RandomState(seed)
    angle = np.sort(random.uniform(0, 2 * np.pi, 40))
    corners = np.c_[np.cos(angle), np.sin(angle)] * random.uniform(5, 30, (40, 1))
    points = random.uniform(-40, 40, (2000, 2))
    km = shapely.distance(shapely.Polygon(corners), shapely.points(points))
    fold = planned(pd.DataFrame(points, columns=["x", "y"]), polygons(points=corners.tolist()), [3]).headline.folds[0]
    assert (fold.roles == np.where(km == 0, TEST, np.where(km <= 3, BUFFER, TRAIN))).all()


def test_a_hole_is_outside_and_an_edge_is_inside():
    ring = shapely.box(-9, -9, 9, 9) - shapely.box(-5, -5, 5, 5)
    fold = planned(line(0, 3, 5, 9, 11, 11.1), polygons(wkt=ring.wkt), [2]).headline.folds[0]
    assert roles(fold) == "train buffer test test buffer train"


def test_a_polygon_file_is_read_in_its_own_crs(tmp_path):
    path = tmp_path / "area.geojson"
    feature = {
        "type": "Feature",
        "properties": {"name": "Bay"},
        "geometry": shapely.box(9, 49, 11, 51).__geo_interface__,
    }
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    x, y = Transformer.from_crs(4326, 3857, always_xy=True).transform([10, 11.05, 12], [50, 50, 50])
    plan = planned(pd.DataFrame({"x": x, "y": y}), {"kind": "polygons", "path": path}, [5], crs="EPSG:3857")
    assert [(fold.name, roles(fold)) for fold in plan.headline.folds] == [("Bay", "test buffer train")]
    assert plan.study.designs["d"].path is None


@pytest.mark.parametrize(
    ("shape", "said"),
    [({"wkt": "POINT (0 0)"}, "not a POLYGON"), ({"wkt": "?"}, "not a POLYGON"), ({"points": [(0, 0)] * 3}, "no area")],
)
def test_a_shape_with_no_inside_is_refused(shape, said):
    with pytest.raises(HoldoutError, match=said):
        planned(line(0, 5), polygons(**shape))
