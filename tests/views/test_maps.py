import json

import numpy as np
import pandas as pd
import pytest

from holdout_core import plan_folds
from holdout_core.views import maps
from holdout_core.views.deck import deck_of, street_style
from holdout_core.views.projection import View, checked_view, projection_of

DISC = {"kind": "discs", "regions": [{"name": "A", "x": 0, "y": 0, "radius_km": 4}]}


def plan_at(x, y, crs="km", **settings):
    return plan_folds(pd.DataFrame({"x": x, "y": y}), x="x", y="y", crs=crs, buffers_km=[5], **settings)


def test_each_place_takes_the_colour_of_its_role():
    plan = plan_at([0, 6, 19], [0, 0, 0], designs={"hill": DISC})
    scene = maps.role_map(plan.headline, None, maps.whole_view(plan.sites))
    assert {dots.label: dots.flat[:, 0].tolist() for dots in scene.dots if len(dots.flat)} == {
        "Test": [0],
        "Buffer": [6],
        "Train": [19],
    }
    assert [np.abs(line.paths[0]).max() for line in scene.lines] == pytest.approx([9, 4])


def test_a_large_map_is_thinned_and_says_so_until_it_is_zoomed():
    sites = plan_at(*np.random.RandomState(0).uniform(-50, 50, (2, 6000)), designs={"hill": DISC}).sites
    whole = maps.plain_map(sites, maps.whole_view(sites))
    assert (len(whole.dots[0].flat), whole.thinned) == (maps.LARGE, f"{maps.LARGE:,} of 6,000 places drawn")
    assert maps.plain_map(sites, View(0, 0, 10, 10)).thinned == ""


def test_the_date_line_is_no_edge():
    sites = plan_at([178.4, -179.9, 179.3], [-18.1, -16.8, -16.4], "EPSG:4326").sites
    view = maps.whole_view(sites)
    assert view.width * projection_of(sites).km_per_unit(view) < 250


def test_a_map_names_no_host_unless_tiles_are_asked_for():
    sites = plan_at([10, 10.1, 10.2], [50, 50.1, 50], "EPSG:4326").sites
    scene = maps.plain_map(sites, maps.whole_view(sites))
    assert "http" not in deck_of(scene, 400, 1).to_json()
    tiled = json.loads(deck_of(scene, 400, 1, street_style("light")).to_json())
    assert tiled["mapStyle"] == "https://tiles.openfreemap.org/styles/positron"
    assert sorted(dot["p"] for dot in tiled["layers"][0]["data"]) == [[10, 50], [10.1, 50.1], [10.2, 50]]


@pytest.mark.parametrize(
    "given", [None, {"u": 0}, {"u": "nan", "v": 0, "width": 1, "height": 1}, {"u": 0, "v": 0, "width": 0, "height": 1}]
)
def test_a_senseless_view_is_dropped(given):
    assert checked_view(given) is None
