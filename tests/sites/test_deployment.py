import json

import numpy as np
import pandas as pd
import pytest
import shapely

from holdout_core import HoldoutError
from tests.builders import discs, line, planned


def use_of(deployment, table=None, **settings):
    table = line(0, 0, 10, 30) if table is None else table
    return planned(table, discs((0, 0, 1)), deployment=deployment, **settings).deployment


def test_among_the_sites_repeated_rows_count_once():
    assert use_of({"among_sites": True}).distances_km.tolist() == [10, 10, 20]


def test_a_stated_distance_is_the_typical_one():
    assert np.median(use_of({"distance_km": 40}).distances_km) == pytest.approx(40)


def test_planned_points_count_once_and_blank_ones_not_at_all(tmp_path):
    points = line(14, 14, np.nan, 37)
    points.to_csv(tmp_path / "planned.csv", index=False)
    for deployment in (use_of(points), use_of(tmp_path / "planned.csv")):
        assert deployment.distances_km.tolist() == [4, 7]
        assert deployment.point_of_row.tolist() == [0, 0, -1, 1]


def test_an_area_is_sampled_evenly_whether_drawn_or_in_a_file(tmp_path):
    shape = shapely.Polygon([(40, 0), (60, 0), (60, 10), (50, 10), (50, 20), (40, 20)])
    (tmp_path / "area.geojson").write_text(json.dumps(shape.__geo_interface__))
    for deployment in (use_of({"area": list(shape.exterior.coords)}), use_of(tmp_path / "area.geojson")):
        x, y, _ = deployment.points.T
        assert shapely.intersects_xy(shape, x, y).all()
        assert (x > 50).mean() == pytest.approx(1 / 3, abs=0.03)
        assert deployment.distances_km == pytest.approx(np.hypot(x - 30, y))


def test_an_area_across_the_date_line_is_the_small_one():
    area = [(179.9, -0.1), (-179.9, -0.1), (-179.9, 0.1), (179.9, 0.1)]
    assert use_of({"area": area}, line(180, 170), crs="EPSG:4326").distances_km.max() < 16


def test_planned_points_in_degrees_serve_sites_in_metres():
    deployment = use_of(pd.DataFrame({"lon": [0.5], "lat": [0.0]}), line(0, -90_000), crs="EPSG:3857")
    assert deployment.distances_km == pytest.approx([55.66], rel=1e-3)


@pytest.mark.parametrize(
    ("deployment", "said"),
    [
        ("absent.csv", "no deployment file"),
        ("long" * 100, "no deployment file"),
        (pd.DataFrame({"p": [1], "q": [2]}), 'no columns "x" and "y"'),
        (pd.DataFrame({"lon": [1.5], "lat": [2.5]}), "local grid"),
        (pd.DataFrame({"x": [1, None], "y": [None, 1]}), "No row"),
        ({"among_sites": True, "distance_km": 3}, "cannot go together"),
    ],
    ids=range(6),
)
def test_a_deployment_that_cannot_be_placed_is_refused(deployment, said):
    with pytest.raises(HoldoutError, match=said):
        use_of(deployment)


@pytest.mark.parametrize(
    ("crs", "site_x", "lon", "wanted"),
    [("EPSG:3857", [0, -90_000], 1.0, 111_319.49), ("EPSG:4326", [350, 351], -9.5, 350.5)],
)
def test_planned_coordinates_are_written_as_the_sites_write_theirs(crs, site_x, lon, wanted):
    deployment = use_of(pd.DataFrame({"lon": [lon], "lat": [0.0]}), line(*site_x), crs=crs)
    assert (deployment.has("x"), deployment.coordinates["x"][0]) == (True, pytest.approx(wanted))
