"""The product's maps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.basics.finding import Finding
from holdout_core.basics.kept import kept
from holdout_core.designs.blocks import Blocks
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.roles import BUFFER, ROLES, TEST, TRAIN
from holdout_core.fitting.predictions import Predictions
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment
from holdout_core.views import palette
from holdout_core.views.fold_shapes import MOST_REGIONS, block_grid, outlines, shaded_ring
from holdout_core.views.projection import View, projection_of, view_of
from holdout_core.views.scene import Dots, Lines, Scene
from holdout_core.views.sentences import fold_noun
from holdout_core.views.shown_places import LARGE, SMALL, flat_places, places_in, shown_in

_MOST_LINKS = 300


@kept(2)
def whole_view(sites: Sites, deployment: Deployment | None = None) -> View:
    planned = (
        [] if deployment is None or deployment.points is None else [projection_of(sites).flatten(deployment.points)]
    )
    view = view_of(flat_places(sites), *planned)
    # Room at the top for the map's buttons.
    return replace(view, v=view.v + 0.04 * view.height, height=1.1 * view.height)


def view_of_fold(split: Split, fold: Fold, buffer_km: float) -> View:
    """A fold's test sites, with their ring at this width and the training sites nearest to them."""
    sites, flat = split.sites, flat_places(split.sites)
    ringed = outlines(sites, [fold], buffer_km)
    if not ringed and not len(fold.test):
        return whole_view(sites)
    if not ringed:
        tested = view_of(flat[sites.place[fold.test]])
        reach = buffer_km / projection_of(sites).km_per_unit(tested)
        ringed = [flat[sites.place[fold.test]] + side * reach for side in (-1, 1)]
    nearest = [flat[fold.nearest_training[1]]] if fold.feasible else []
    return view_of(*ringed, *nearest)


def close_up(split: Split, fold: Fold, wide: View) -> View:
    """Round a typical test site: a few blocks, or near enough for its line to show. Never wider than `wide`."""
    sites, distances_km = split.sites, fold.distances_km
    typical_km = float(np.median(distances_km))
    size_km = 24 * typical_km
    if isinstance(split.kind, Blocks):
        size_km = 2.5 * max(split.kind.size_km, typical_km) + 2 * split.buffer_km
    size = size_km / projection_of(sites).km_per_unit(wide)
    if not 0 < size < max(wide.width, wide.height):
        return wide
    middle = flat_places(sites)[sites.place[fold.test[np.abs(distances_km - typical_km).argmin()]]]
    return View(float(middle[0]), float(middle[1]), size, size)


def target_map(sites: Sites, view: View, findings: Sequence[Finding] = ()) -> Scene:
    """The sites coloured by target, with any rows that the findings name ringed."""
    shown, target = shown_in(sites, view, LARGE), sites.data.target
    if not target:
        scene = plain_map(sites, view)
    elif sites.classes:
        cells = pd.crosstab(shown.slot[shown.rows], sites.target[shown.rows].astype(int))
        commonest = cells.columns.to_numpy()[cells.to_numpy().argmax(axis=1)] if len(cells) else np.empty(0, int)
        scene = shown.scene(commonest, sites.classes, palette.CATEGORIES * 5)
    else:
        means = shown.mean(shown.rows, sites.target[shown.rows])
        group, labels = _target_bands(sites, means)
        colours = [palette.LOW_TO_HIGH[round(at)] for at in np.linspace(0, 4, len(labels))]
        scene = shown.scene(group, labels, colours, [wording.number(mean, 4) for mean in means.tolist()])
    several = len(sites.rows) > len(sites.places) * 1.2
    scene = replace(scene, title=f"{target}{', by place' if several else ''}" if target else "")
    marked = []
    for finding in findings:
        places = np.unique(sites.place[list(finding.rows)])
        flat = flat_places(sites)[places[places >= 0][:SMALL]]
        label = finding.code.replace("-", " ").capitalize()
        colour = palette.FLAGS.get(finding.code, palette.ALERT)
        marked.append(Dots(label, colour, flat, [f"{label}\n{finding.message[:70]}…"] * len(flat), 7, hollow=True))
    return replace(scene, dots=[*marked, *scene.dots])


def _target_bands(sites: Sites, means: Floats) -> tuple[Ints, list[str]]:
    edges = _target_edges(sites)
    names = [wording.number(edge) for edge in edges]
    labels = [f"{low} to {high}" for low, high in zip(names, names[1:] or names, strict=False)]
    return np.searchsorted(edges[1:-1], means, side="right"), labels


@kept()
def _target_edges(sites: Sites) -> Floats:
    place = sites.place[sites.rows]
    means = np.bincount(place, sites.target[sites.rows]) / np.bincount(place)
    return np.unique(np.quantile(means, np.linspace(0, 1, 6)))


def role_map(split: Split, fold: Fold | None, view: View, most: int = SMALL, links: int = 0) -> Scene:
    """One fold's roles; or, for regions, every fold's test and buffer rows at once.

    Up to `links` of one fold's test places are joined to their nearest training place.
    """
    sites, folds = split.sites, [fold] if fold else split.folds
    pairs = _linked_places(sites, fold, view, links)
    shown = shown_in(sites, view, most, pairs)
    has = np.zeros((len(ROLES), len(shown.places)), bool)
    for each in folds:
        has[each.roles[shown.rows], shown.slot[shown.rows]] = True
    both = has[TEST] & has[TRAIN] & (fold is not None)
    group = np.select([both, has[TEST], has[BUFFER], has[TRAIN]], [4, 3, 2, 1], 0)
    roles = ("unused", "train", "buffer", "test", "both")
    labels = ("Unused", "Train", "Buffer", "Test", "Train and test")
    if len(folds) > 1:
        labels = ("Unused", "Always trains", "In some region's buffer", "Tested in its turn", "")
    scene = shown.scene(group, labels, [palette.ROLE[role] for role in roles])
    apart = pairs[pairs[:, 0] != pairs[:, 1]]
    lines = [
        block_grid(split, view),
        Lines("", palette.ROLE["buffer"], outlines(sites, folds, split.buffer_km) if split.buffer_km else [], 1),
        Lines("", palette.ROLE["test"], outlines(sites, folds)),
        Lines("To the nearest training site", palette.ROLE["test"] + "bb", list(flat_places(sites)[apart]), 1.2),
    ]
    return replace(scene, lines=[each for each in lines if each.paths], fills=[shaded_ring(split, folds, view)])


def _linked_places(sites: Sites, fold: Fold | None, view: View, most: int) -> Ints:
    """Pairs of a test place in view and its nearest training place. Every width takes the same test places."""
    if not (most and fold and fold.feasible):
        return np.empty((0, 2), np.int64)
    nearest = np.full(len(sites.places), -1)
    nearest[sites.place[fold.test]] = fold.nearest_training[1]
    inside = places_in(sites, view)
    tested = inside[nearest[inside] >= 0][:most]
    return np.column_stack([tested, nearest[tested]])


def plain_map(sites: Sites, view: View) -> Scene:
    shown = shown_in(sites, view, LARGE)
    return shown.scene(np.zeros(len(shown.places), np.int64), ["Site"], [palette.ROLE["train"]], [""] * LARGE)


def fold_map(split: Split, view: View) -> Scene:
    """Which fold tests each place, in the first repeat."""
    folds = [fold for fold in split.folds if not fold.repeat]
    if len(folds) == 1:
        return role_map(split, folds[0], view, LARGE)
    shown = shown_in(split.sites, view, LARGE)
    few = len(folds) <= len(palette.CATEGORIES)
    group = np.zeros(len(shown.places) + 1, np.int64)
    for number, fold in enumerate(folds, start=1):
        group[shown.slot[fold.held.rows]] = number if few else 1
    labels = [f"{fold_noun(split).title()} {fold.name}" for fold in folds] if few else ["Tested in one fold"]
    colours = palette.CATEGORIES if few else [palette.ROLE["test"]]
    scene = shown.scene(group[:-1], ["Never tested", *labels], [palette.ROLE["buffer"], *colours])
    regions = Lines("", palette.ROLE["test"], outlines(split.sites, folds))
    return replace(scene, lines=[block_grid(split, view), regions])


def with_names(scene: Scene, split: Split, folds: Sequence[Fold]) -> Scene:
    """Each region's name at the top of its outline."""
    names = [
        (fold.name, ring[np.nanargmax(ring[:, 1])])
        for fold in folds[:MOST_REGIONS]
        for ring in outlines(split.sites, [fold])[:1]
    ]
    return replace(scene, names=names)


def with_deployment(scene: Scene, deployment: Deployment | None) -> Scene:
    colour = palette.ROLE["deployment"]
    if deployment is not None and deployment.area:
        rings = [scene.projection.flatten(evenly(ring, 400)) for ring in deployment.area.outlines]
        return replace(scene, lines=[*scene.lines, Lines("Area of use", colour, rings, 2)])
    if deployment is None or deployment.points is None or deployment.kind != "planned":
        return scene
    if len(deployment.points) > SMALL:
        # So many rings would hide the sites.
        flat = scene.projection.flatten(deployment.points)
        outline = shapely.get_coordinates(shapely.convex_hull(shapely.linestrings(flat)))
        label = "Round the raster" if deployment.raster else "Round the planned sites"
        return replace(scene, lines=[*scene.lines, Lines(label, colour, [outline], 2)])
    tips = [f"Planned site\n{wording.distance(km)} from the nearest site" for km in deployment.distances_km.tolist()]
    planned = Dots("Planned site", colour, scene.projection.flatten(deployment.points), tips, 3.5, hollow=True)
    return replace(scene, dots=[*scene.dots, planned])


def neighbour_map(split: Split) -> Scene:
    """Test sites joined to their nearest training sites, close enough up for the lines to show."""
    fold = split.feasible[0]
    scene = role_map(split, fold, close_up(split, fold, whole_view(split.sites)), LARGE, _MOST_LINKS)
    return replace(scene, dots=[replace(dots, radius_px=4) for dots in scene.dots])


def deployment_map(sites: Sites, deployment: Deployment) -> Scene:
    """Where the model will work, joined to the nearest sites."""
    scene = with_deployment(plain_map(sites, whole_view(sites, deployment)), deployment)
    if deployment.points is None or deployment.kind == "among":
        return scene
    some = evenly(deployment.points, 80)
    ends = sites.places[sites.ground.nearest(some, sites.places)[1]]
    paths = list(scene.projection.flatten(np.stack([some, ends], axis=1)))
    return replace(scene, lines=[*scene.lines, Lines("To the nearest site", palette.ROLE["deployment"] + "66", paths)])


def error_map(tested: Predictions, fold: Fold | None, view: View) -> Scene:
    """The mean miss at each tested place."""
    split, shown = tested.split, shown_in(tested.split.sites, view, LARGE)
    part = tested.fold == split.feasible.index(fold) if fold else np.ones(len(tested.rows), bool)
    colours: Sequence[str]
    if split.sites.classes:
        wrong = tested.predicted.argmax(axis=1) != tested.observed.argmax(axis=1)
        means = shown.mean(tested.rows[part], wrong[part])
        band, labels, title = (means > 0.5) * 1, ["Mostly right", "Mostly wrong"], "Predicted class"
        colours, details = palette.UNDER_TO_OVER[::4], [f"{mean:.0%} wrong" for mean in means.tolist()]
    else:
        means = shown.mean(tested.rows[part], (tested.predicted - tested.observed)[part, 0])
        small, large = (float(f"{share * tested.error:.2g}") for share in (0.33, 1))
        band = np.searchsorted([-large, -small, small, large], means)
        low, high = wording.number(small, 2), wording.number(large, 2)
        labels = [f"below −{high}", f"−{high} to −{low}", f"within {low}", f"{low} to {high}", f"above {high}"]
        colours, title = palette.UNDER_TO_OVER, "Predicted minus measured"
        details = [f"Off by {wording.number(mean)}" for mean in means.tolist()]
    details = ["Not tested" if np.isnan(mean) else text for mean, text in zip(means, details, strict=True)]
    group = np.where(np.isnan(means), 0, band + 1)
    scene = shown.scene(group, ["Not tested", *labels], ["#a3a7ad33", *colours], details)
    folds = [fold] if fold else split.folds
    regions = Lines("", palette.ROLE["test"], outlines(split.sites, folds), 1)
    return with_names(replace(scene, title=title, lines=[block_grid(split, view), regions]), split, folds)
