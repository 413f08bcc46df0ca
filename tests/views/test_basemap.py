import json

import numpy as np
import pandas as pd
import pytest
import shapely

from holdout_core import plan_folds
from holdout_core.views import maps
from holdout_core.views.basemap import CREDIT, Basemap, basemap_of
from holdout_core.views.deck import deck_of, overlay_of, street_style
from holdout_core.views.picture import picture_of
from holdout_core.views.projection import View
from holdout_core.views.towns import town_names

SEATTLE = [(-122.5, 47.3), (-121.9, 47.8), (-122.0, 47.4)]


def scene_at(places, crs="EPSG:4326"):
    sites = plan_folds(pd.DataFrame(places, columns=["x", "y"]), x="x", y="y", crs=crs).sites
    return maps.plain_map(sites, maps.whole_view(sites))


def framing(view):
    per_pixel = view.units_per_pixel(400, 1.5)
    return view.framed(600, 400, per_pixel), per_pixel


@pytest.mark.parametrize(
    ("wet", "dry"),
    [
        ([(-122.45, 47.65), (-122.255, 47.65)], [(-122.31, 47.62), (-122.225, 47.565), (-122.0, 47.4)]),
        ([(179.9, -17.8), (-179.9, -17.8)], [(178.0, -17.8), (179.3, -16.6), (-179.95, -16.83)]),
        ([(0, -62), (180, -70)], [(0, -89), (100, -75), (180, -87), (-100, -80)]),
        ([(0, 89), (180, 80), (0, 72)], [(-40, 75), (100, 70)]),
        ([(-30, 30), (170, 0), (0, 88)], [(20, 10), (-100, 40), (135, -25), (60, -80)]),
        ([(-3, 45.5), (0, 50.2)], [(0, 47), (0, 52), (-4, 40)]),
    ],
    ids=["Seattle", "date line", "south pole", "north pole", "world", "Greenwich"],
)
def test_water_lies_where_it_should(wet, dry):
    scene = scene_at(wet + dry)
    _, water = basemap_of(scene.projection, *framing(scene.view)).fills
    shape = shapely.MultiPolygon([(outer, holes) for outer, *holes in water.polygons])
    found = shapely.contains_xy(shape, scene.projection.flatten_lonlat(np.array(wet + dry, float)))
    assert found.tolist() == [True] * len(wet) + [False] * len(dry)


def test_states_meet_at_the_four_corners():
    scene = scene_at([(-110, 36), (-108, 38), (-110, 38)])
    provinces, countries = basemap_of(scene.projection, *framing(scene.view)).lines
    corner = shapely.Point(scene.projection.flatten_lonlat(np.array([[-109.045, 37.0]]))[0])
    assert shapely.MultiLineString(provinces.paths).distance(corner) < 2
    assert countries.paths == []


def test_zooming_in_brings_out_smaller_towns():
    scene = scene_at(SEATTLE)
    near, far = (
        {name for name, _ in town_names(scene, *framing(view))} for view in (scene.view, View(0, 6000, 900, 900))
    )
    assert {"Seattle", "Bremerton"} <= near
    assert {"Seattle", "Portland"} <= far
    assert "Bremerton" not in far


@pytest.mark.parametrize("places", [SEATTLE, [(0, 89), (100, 70), (-40, 75)]], ids=["Mercator", "polar"])
@pytest.mark.parametrize("view", [View(0, 0, 9e5, 9e5), View(1e8, 1e8, 10, 10), View(0, 0, 2e-4, 2e-4)])
def test_any_view_gives_a_small_map_of_finite_numbers(places, view):
    sent = deck_of(scene_at(places).seen_from(view), 400, 1.5).to_json()
    assert len(sent) < 300_000
    assert "NaN" not in sent and "Infinity" not in sent


def test_a_local_grid_has_no_basemap():
    scene = scene_at(SEATTLE, "km")
    assert basemap_of(scene.projection, *framing(scene.view)) == Basemap()
    assert town_names(scene, *framing(scene.view)) == []
    assert CREDIT not in json.dumps(picture_of(scene, 600, 400))


def test_the_basemap_is_on_screen_and_in_pictures_but_not_under_a_street_map():
    scene = scene_at(SEATTLE)
    assert "SolidPolygonLayer" in deck_of(scene, 400, 1.5).to_json()
    assert ["Seattle" in str(overlay_of([scene], 400, 1.5, on_streets)) for on_streets in (False, True)] == [
        True,
        False,
    ]
    assert all(part in json.dumps(picture_of(scene, 600, 400)) for part in ("Seattle", "geoshape", CREDIT))
    tiled = json.loads(deck_of(scene, 400, 1.5, street_style("light")).to_json())
    assert [layer["@@type"] for layer in tiled["layers"]] == ["ScatterplotLayer"]
