import numpy as np
import pandas as pd
import pytest

from holdout_core import HoldoutError, plan_folds
from holdout_core.dashboard import regions
from holdout_core.dashboard.editing import with_design
from holdout_core.designs.discs import Discs
from holdout_core.designs.polygons import Polygons
from holdout_core.views.projection import projection_of


def empty(kind, x=(0, 10_000, 20_000), y=(0, 0, 5_000), crs="m"):
    table = pd.DataFrame({"id": list("abc"), "x": x, "y": y})
    plan = plan_folds(table, x="x", y="y", crs=crs, site="id")
    return with_design(plan.study, "own", kind(regions=())), plan.sites


def after(study, sites, *gestures):
    for kind, name, *points in gestures:
        study = regions.after_gesture(study, "own", sites, {"kind": kind, "name": name, "points": points})
    return study


def listed(study):
    return [(disc.name, disc.x, disc.y, disc.radius_km) for disc in study.designs["own"].regions]


def test_gestures_on_a_sheet_in_km_give_centres_in_the_grids_metres():
    study, sites = empty(Discs)
    study = after(study, sites, ("circle", "", (1, 1), (4, 5)), ("pick", "", (9, 1)))
    assert listed(study) == [("A", 1000, 1000, 5), ("B", 10_000, 0, 5)]
    study = after(study, sites, ("move", "A", (0, 0), (2, -1)), ("resize", "B", (10, 0), (10, 2)))
    assert listed(study) == [("A", 3000, 0, 5), ("B", 10_000, 0, 2)]
    assert listed(after(study, sites, ("remove", "A", (0, 0)))) == [("B", 10_000, 0, 2)]


@pytest.mark.parametrize("lat", [60, 88])
def test_a_drawn_radius_is_kilometres_on_the_ground_across_the_date_line(lat):
    study, sites = empty(Discs, (179.9, -179.9, 179.8), (lat, lat, lat + 0.1), "EPSG:4326")
    ends = sites.ground.points([179.9, -179.9], [lat, lat])
    [(_, x, y, radius_km)] = listed(after(study, sites, ("circle", "", *projection_of(sites).flatten(ends).tolist())))
    assert (x, y) == pytest.approx((179.9, lat))
    assert radius_km == pytest.approx(0.2 * 111.6 * np.cos(np.radians(lat)), rel=0.005)


def test_an_outline_keeps_its_corners_and_moves_whole():
    study, sites = empty(Polygons)
    study = after(study, sites, ("outline", "", (0, 0), (1, 0), (2, 0), (2, 2), (0, 2)), ("move", "A", (0, 0), (1, 0)))
    [outline] = regions.handles(study.designs["own"].regions, sites)
    assert sorted(map(tuple, np.round(outline["ring"][:-1], 6).tolist())) == [(1, 0), (1, 2), (3, 0), (3, 2)]


@pytest.mark.parametrize(
    "gesture",
    [
        ("circle", "", (1, 1), (1, 1)),
        ("circle", "", (float("nan"), 0), (1, 1)),
        ("circle", ""),
        ("explode", "", (0, 0)),
        ("area", "", (0, 0), (1, 1), (2, 2)),
        ("area", "", (0, 0)),
    ],
)
def test_a_senseless_gesture_is_refused(gesture):
    with pytest.raises(HoldoutError):
        after(*empty(Discs), gesture)


def test_a_typed_table_waits_for_whole_lines_and_names_blank_ones():
    _, sites = empty(Discs)
    table = pd.DataFrame({"name": [None, "A"], "x": [1.0, 2.0], "y": [1.0, np.nan], "radius_km": 3.0})
    assert regions.regions_in_table(table, sites) is None
    assert [disc.name for disc in regions.regions_in_table(table.fillna({"y": 0}), sites)] == ["B", "A"]


def test_typed_corners_come_back_as_typed():
    study, sites = empty(Discs)
    assert (
        regions.corners_text(regions.with_typed_area(study, sites, "0 0,10 0, 10 7.5").deployment)
        == "0 0, 10 0, 10 7.5"
    )
    with pytest.raises(HoldoutError, match="area"):
        regions.with_typed_area(study, sites, "0 0, 1 1")
