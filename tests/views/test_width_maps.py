import json

import numpy as np
import pytest
import shapely

from holdout_core.basics.wording import number
from holdout_core.views import maps, width_maps
from holdout_core.views.deck_row import deck_row
from holdout_core.views.shown_places import flat_places
from holdout_core.views.width_scores import score_lines
from tests.builders import CLUSTERS, ROWS, discs, evaluated, in_degrees, line, planned, survey

DESIGNS = {
    "discs": discs((30, 30, 15), (70, 70, 15)),
    "clusters": {"kind": "clusters"},
    "blocks": {"kind": "blocks", "size_km": 25},
    "groups": {"kind": "groups", "buffers_km": [0, 6]},
    "leave_one_out": {"kind": "leave_one_out", "count": 3, "buffers_km": [0, 12]},
}


def dots_of(scene, label):
    return next(dots.flat for dots in scene.dots if dots.label == label)


def links_of(scene):
    return np.array(next(each.paths for each in scene.lines if each.label == "To the nearest training site"))


def row_of(splits, position=0):
    view = width_maps.row_view(splits, position)
    return [maps.role_map(split, split.folds[position], view, links=width_maps.LINKS) for split in splits]


def test_the_line_to_training_lengthens_with_the_width_and_stays_in_the_frame():
    scenes = row_of(planned(line(0, 6, 19, 500), discs((0, 0, 4)), [0, 5]).splits)
    assert [links_of(scene)[:, :, 0].tolist() for scene in scenes] == [[[0, 6]], [[0, 19]]]
    view = scenes[0].view
    assert -15 < view.u - view.width / 2 < -9 and 19 < view.u + view.width / 2 < 25


@pytest.mark.parametrize("degrees", [False, True])
@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_the_shade_covers_the_buffered_sites_and_no_training_site(design, degrees):
    table, crs = survey(120, 1), "km"
    if degrees:
        table["x"], table["y"] = in_degrees(table.x, table.y, 179.9, 60)
        design, crs = discs((179.9, 60, 15)) if design["kind"] == "discs" else design, "EPSG:4326"
    splits = planned(table, design, [0, 6], crs=crs).splits
    bare, ringed = row_of(splits, width_maps.opening_fold(splits))
    assert not bare.fills[0].polygons
    shade = shapely.MultiPolygon([(rings[0], rings[1:]) for rings in ringed.fills[0].polygons])
    pixel = ringed.view.height / 290
    buffered, training = (shapely.points(dots_of(ringed, role)) for role in ("Buffer", "Train"))
    assert len(buffered) and shapely.dwithin(shade, buffered, pixel).all()
    assert len(training) and not shapely.contains(shade.buffer(-pixel), training).any()


def test_a_thinned_map_draws_both_ends_of_every_line():
    scene = row_of(planned(survey(9000, 1), discs((50, 50, 25)), [5]).splits)[0]
    assert scene.thinned and len(links_of(scene)) == width_maps.LINKS
    for end, role in enumerate(("Test", "Train")):
        assert set(map(tuple, links_of(scene)[:, end])) <= set(map(tuple, dots_of(scene, role)))


@pytest.mark.parametrize("shape", ["square", "hexagon"])
def test_each_site_lies_in_one_drawn_block_and_each_block_in_one_fold(shape):
    split = planned(survey(150, 1), {"kind": "blocks", "size_km": 20, "shape": shape}).headline
    grid = maps.fold_map(split, maps.whole_view(split.sites)).lines[0]
    blocks, places = shapely.polygons(np.array(grid.paths))[:, None], shapely.points(flat_places(split.sites))
    # The grid starts at the outermost sites, which may lie on an edge.
    inside, touching = shapely.contains(shapely.buffer(blocks, -1e-6), places), shapely.dwithin(blocks, places, 1e-6)
    fold_of_place = np.empty(len(split.sites.places), int)
    for position, each in enumerate(split.folds):
        fold_of_place[split.sites.place[each.test]] = position
    assert touching.any(axis=0).all() and touching.any(axis=1).all() and inside.sum(axis=0).max() == 1
    assert all(len(set(fold_of_place[held])) <= 1 for held in inside)


def test_the_overview_names_the_fold_of_each_place():
    split = planned(line(0, 50, 100), discs((100, 0, 1), (0, 0, 1))).headline
    overview = width_maps.overview_of(split, 1, maps.whole_view(split.sites))
    assert {x: fold for (x, _), fold in zip(overview["places"], overview["folds"], strict=True)} == {
        0: 1,
        50: -1,
        100: 0,
    }


def test_the_row_opens_on_a_fold_that_shows_the_buffer_and_says_where_it_is_idle():
    splits = planned(line(0, 50, 53, 100), discs((300, 0, 1), (0, 0, 1), (50, 0, 1)), [0, 5]).splits
    assert width_maps.opening_fold(splits) == 2
    assert [width_maps.idle_caption(splits, splits[1], at) for at in (1, 2, None)] == ["Same rows as 0 km.", "", ""]
    assert width_maps.distance_caption(splits[1], splits[1].folds[0]).endswith("no test rows")


def test_a_row_is_one_deck_whose_views_each_look_at_one_scene():
    scenes = row_of(planned(line(0, 6, 19), discs((0, 0, 4)), [0, 5]).splits)
    deck = json.loads(deck_row(scenes, 290, 1).to_json())
    depths = [view["viewState"]["target"][2] for view in deck["views"]]
    buffered = [layer["modelMatrix"][14] for layer in deck["layers"] if "Buffer" in json.dumps(layer["data"])]
    assert buffered == depths[1:]
    assert len({layer["id"] for layer in deck["layers"]}) == len(deck["layers"])


def test_scores_are_labelled_as_the_folds_or_pooled():
    result = evaluated(designs=ROWS | CLUSTERS)
    split, random = result.plan.cv("c"), result.plan.random
    fold, pooled = result.evaluation.by_fold(split)[1], result.score(split)

    def shown(each, position):
        return [(line.label, line.value) for line in score_lines(result, "c", each, position)]

    assert shown(split, 1) == [("This fold", number(fold.error)), ("All pooled", number(pooled.error))]
    assert shown(random, 1) == [("This fold", number(fold.random.error)), ("All pooled", number(pooled.random.error))]
    assert shown(split, None) == shown(split, 1)[1:]
