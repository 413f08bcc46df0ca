"""The product's maps. Large ones are thinned, and say so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.basics.finding import Finding
from holdout_core.basics.kept import kept
from holdout_core.designs.fold import BUFFER, ROLES, TEST, TRAIN, Fold, Split
from holdout_core.fitting.predictions import Predictions
from holdout_core.predicting.applicability import Applicability
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment
from holdout_core.views import palette
from holdout_core.views.projection import View, projection_of, view_of
from holdout_core.views.scene import Dots, Lines, Scene
from holdout_core.views.sentences import fold_noun

LARGE, SMALL = 4000, 1500  # the most places on a map
_MOST_LINKS = 300
_MOST_REGIONS = 60


@kept()
def _flat_places(sites: Sites) -> tuple[Floats, Ints]:
    """The places on the map, and the order in which a thinned map takes them."""
    return projection_of(sites).flatten(sites.places), np.random.RandomState(0).permutation(len(sites.places))


def _outlines(sites: Sites, folds: Sequence[Fold], buffer_km: float = 0) -> list[Floats]:
    regions = [fold.held.region for fold in folds[:_MOST_REGIONS] if fold.held.region]
    rings = [ring for region in regions for ring in region.outlines(buffer_km)]
    return [projection_of(sites).flatten(evenly(ring, 300)) for ring in rings]


@kept(2)
def whole_view(sites: Sites, deployment: Deployment | None = None) -> View:
    planned = (
        [] if deployment is None or deployment.points is None else [projection_of(sites).flatten(deployment.points)]
    )
    view = view_of(_flat_places(sites)[0], *planned)
    # Room at the top for the map's buttons.
    return replace(view, v=view.v + 0.04 * view.height, height=1.1 * view.height)


def view_of_fold(split: Split, fold: Fold, buffer_km: float) -> View:
    """A region with its ring and the nearest training sites."""
    if not fold.held.region:
        return whole_view(split.sites)
    rings = _outlines(split.sites, [fold], buffer_km)
    view = view_of(*rings)
    return replace(view, width=view.width * 1.35, height=view.height * 1.35)


@dataclass(frozen=True, eq=False)
class _Shown:
    """The places that a map draws."""

    sites: Sites
    view: View
    places: Ints
    in_view: int
    most: int

    @cached_property
    def slot(self) -> Ints:
        """For each row, its place's position among those drawn, or -1."""
        slot = np.full(len(self.sites.places) + 1, -1, np.int32)
        slot[self.places] = np.arange(len(self.places))
        return slot[self.sites.place]

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.slot >= 0)

    @cached_property
    def names(self) -> list[str]:
        sites = self.sites
        return [f"Site {name}" for name in sites.site_names[sites.site[sites.place_row[self.places]]].tolist()]

    def mean(self, rows: Ints, values: Floats) -> Floats:
        """The mean of some rows' values at each place drawn, or NaN."""
        return pd.Series(values).groupby(self.slot[rows]).mean().reindex(range(len(self.places))).to_numpy()

    def scene(
        self, group: Ints, labels: Sequence[str], colours: Sequence[str], details: Sequence[str] | None = None
    ) -> Scene:
        """A layer of dots for each label. A place in no group is not drawn."""
        flat = _flat_places(self.sites)[0][self.places]
        radius_px = float(np.clip(5.5 - np.log10(len(flat) + 1), 1.8, 4)) * (0.75 if self.most == SMALL else 1)
        dots = []
        for each, (label, colour) in enumerate(zip(labels, colours, strict=False)):
            members = np.flatnonzero(group == each)
            tips = [f"{self.names[m]}\n{details[m] if details else label}".strip() for m in members.tolist()]
            dots.append(Dots(label, colour, flat[members], tips, radius_px))
        thinned = f"{len(self.places):,} of {self.in_view:,} places drawn" if self.in_view > len(flat) else ""
        return Scene(projection_of(self.sites), self.view, dots, simulated=self.sites.data.simulated, thinned=thinned)


def _shown(sites: Sites, view: View, most: int) -> _Shown:
    flat, order = _flat_places(sites)
    inside = order[view.holds(flat)[order]]
    return _Shown(sites, view, inside[:most], len(inside), most)


def target_map(sites: Sites, view: View, findings: Sequence[Finding] = ()) -> Scene:
    """The sites coloured by target, with any rows that the findings name ringed."""
    shown, target = _shown(sites, view, LARGE), sites.data.target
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
        flat = _flat_places(sites)[0][places[places >= 0][:SMALL]]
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


def role_map(split: Split, fold: Fold | None, view: View, most: int = SMALL) -> Scene:
    """One fold's roles; or, for regions, every fold's test and buffer rows at once."""
    shown, folds = _shown(split.sites, view, most), [fold] if fold else split.folds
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
    lines = [Lines("", palette.ROLE["test"], _outlines(split.sites, folds))]
    if split.buffer_km:
        lines.insert(0, Lines("", palette.ROLE["buffer"], _outlines(split.sites, folds, split.buffer_km), 1))
    return replace(scene, lines=lines)


def plain_map(sites: Sites, view: View) -> Scene:
    shown = _shown(sites, view, LARGE)
    return shown.scene(np.zeros(len(shown.places), np.int64), ["Site"], [palette.ROLE["train"]], [""] * LARGE)


def fold_map(split: Split, view: View) -> Scene:
    """Which fold tests each place, in the first repeat."""
    folds = [fold for fold in split.folds if not fold.repeat]
    if len(folds) == 1:
        return role_map(split, folds[0], view, LARGE)
    shown = _shown(split.sites, view, LARGE)
    few = len(folds) <= len(palette.CATEGORIES)
    group = np.zeros(len(shown.places) + 1, np.int64)
    for number, fold in enumerate(folds, start=1):
        group[shown.slot[fold.held.rows]] = number if few else 1
    labels = [f"{fold_noun(split).title()} {fold.name}" for fold in folds] if few else ["Tested in one fold"]
    colours = palette.CATEGORIES if few else [palette.ROLE["test"]]
    scene = shown.scene(group[:-1], ["Never tested", *labels], [palette.ROLE["buffer"], *colours])
    return replace(scene, lines=[Lines("", palette.ROLE["test"], _outlines(split.sites, folds))])


def with_names(scene: Scene, split: Split, folds: Sequence[Fold]) -> Scene:
    """Each region's name at the top of its outline."""
    names = [
        (fold.name, ring[np.nanargmax(ring[:, 1])])
        for fold in folds[:_MOST_REGIONS]
        for ring in _outlines(split.sites, [fold])[:1]
    ]
    return replace(scene, names=names)


def with_deployment(scene: Scene, deployment: Deployment | None) -> Scene:
    colour = palette.ROLE["deployment"]
    if deployment is not None and deployment.area:
        rings = [scene.projection.flatten(evenly(ring, 400)) for ring in deployment.area.outlines]
        return replace(scene, lines=[*scene.lines, Lines("Area of use", colour, rings, 2)])
    if deployment is None or deployment.points is None or deployment.kind != "planned":
        return scene
    some = evenly(np.arange(len(deployment.points)), SMALL)
    tips = [
        f"Planned site\n{wording.distance(km)} from the nearest site" for km in deployment.distances_km[some].tolist()
    ]
    planned = Dots("Planned site", colour, scene.projection.flatten(deployment.points[some]), tips, 3.5, hollow=True)
    return replace(scene, dots=[*scene.dots, planned])


def _links(scene: Scene, starts: Floats, ends: Floats, label: str, colour: str) -> Scene:
    starts, ends = scene.projection.flatten(starts), scene.projection.flatten(ends)
    drawn = np.flatnonzero(scene.view.holds(starts) & (starts != ends).any(axis=1))
    drawn = evenly(drawn, _MOST_LINKS)
    paths = list(np.stack([starts[drawn], ends[drawn]], axis=1))
    return replace(scene, lines=[*scene.lines, Lines(label, colour, paths, 1.5)])


def neighbour_map(split: Split) -> Scene:
    """Test sites joined to their nearest training sites, close enough up for the lines to show."""
    sites, fold = split.sites, split.feasible[0]
    distances_km, nearest = fold.nearest_training
    view = whole_view(sites)
    if (typical_km := float(np.median(distances_km))) > 0:
        middle = _flat_places(sites)[0][sites.place[fold.test[np.abs(distances_km - typical_km).argmin()]]]
        size = 24 * typical_km / projection_of(sites).km_per_unit(view)
        view = View(float(middle[0]), float(middle[1]), size, size) if size < view.height else view
    scene = role_map(split, fold, view, LARGE)
    scene = replace(scene, dots=[replace(dots, radius_px=4) for dots in scene.dots])
    starts = sites.places[sites.place[fold.test]]
    return _links(scene, starts, sites.places[nearest], "To the nearest training site", palette.ROLE["test"])


def deployment_map(sites: Sites, deployment: Deployment) -> Scene:
    """Where the model will work, joined to the nearest sites."""
    scene = with_deployment(plain_map(sites, whole_view(sites, deployment)), deployment)
    if deployment.points is None or deployment.kind == "among":
        return scene
    some = evenly(deployment.points, 80)
    ends = sites.places[sites.ground.nearest(some, sites.places)[1]]
    return _links(scene, some, ends, "To the nearest site", palette.ROLE["deployment"] + "66")


def error_map(tested: Predictions, fold: Fold | None, view: View) -> Scene:
    """The mean miss at each tested place."""
    split, shown = tested.split, _shown(tested.split.sites, view, LARGE)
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
    outlines = Lines("", palette.ROLE["test"], _outlines(split.sites, folds), 1)
    return with_names(replace(scene, title=title, lines=[outlines]), split, folds)


def applicability_map(sites: Sites, deployment: Deployment, found: Applicability, view: View) -> Scene:
    assert deployment.points is not None
    scene = plain_map(sites, view)
    some = evenly(np.arange(len(found.rows)), LARGE)
    flat, outside = (
        scene.projection.flatten(deployment.points[deployment.point_of_row[deployment.rows[found.rows[some]]]]),
        found.outside[some],
    )
    inside = Dots("Planned, like training", palette.ROLE["deployment"], flat[~outside])
    return replace(
        scene, dots=[*scene.dots, inside, Dots("Planned, unlike training", palette.ALERT, flat[outside], hollow=True)]
    )
