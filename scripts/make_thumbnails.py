"""Remake each demo's thumbnail from its own data: python -m scripts.make_thumbnails"""

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.demos import DEMOS, Demo
from holdout_core.designs.fold import Fold
from holdout_core.designs.roles import ROLES
from holdout_core.sites.checked import open_sites
from holdout_core.sites.deployment import place_deployment
from holdout_core.study import read_study
from holdout_core.study.plan import make_plan
from holdout_core.views import palette
from holdout_core.views.projection import projection_of
from holdout_core.views.sketch import dots, drawing, strokes

SIZE_PX = np.array([340, 110])
DOT_PX = 3
# The share of the sites at each side that may fall outside, so that a few far ones do not shrink the rest.
TRIMMED = 0.01


def thumbnail(demo: Demo) -> str:
    """The headline's most central fold, the outlines of the other regions, and any planned sites."""
    study = read_study(demo.study)
    sites = open_sites(study.data)
    deployment = place_deployment(study.deployment, sites)
    split = make_plan(study, sites, deployment).headline
    offsets = sites.places[sites.place] - sites.places.mean(axis=0)
    shown = min(split.folds, key=lambda fold: np.linalg.norm(offsets[fold.test].mean(axis=0)))
    flatten = projection_of(sites).flatten
    planned = sites.places[:0] if deployment is None or deployment.points is None else deployment.points

    def outlines(fold: Fold, buffer_km: float = 0) -> list[Floats]:
        assert fold.held.region
        return fold.held.region.outlines(buffer_km)

    # As close as shows the whole ring, and no closer than shows the sites from west to east.
    west, east = np.quantile(flatten(np.vstack([sites.places, planned]))[:, 0], [TRIMMED, 1 - TRIMMED])
    ring = flatten(np.vstack(outlines(shown, split.buffer_km)))[:, 1]
    middle = np.array([west + east, ring.min() + ring.max()]) / 2
    scale = 0.92 * (SIZE_PX / [east - west, np.ptp(ring)]).min()

    def pixels(points: Floats) -> Floats:
        return (flatten(points) - middle) * [scale, -scale] + SIZE_PX / 2

    def framed(points: Floats, role: str) -> str:
        at = pixels(points)
        return dots(at[((at > 0) & (at < SIZE_PX)).all(axis=1)], palette.ROLE[role], DOT_PX)

    others = [line for fold in split.folds if fold is not shown for line in outlines(fold)]
    shapes = [
        strokes(map(pixels, outlines(shown, split.buffer_km)), "none", 0, fill=palette.ROLE["buffer"] + "40"),
        strokes(map(pixels, others), palette.OUTLINE, 0.7),
    ]
    for role in ("train", "buffer", "test"):
        places = np.unique(sites.place[shown.roles == ROLES.index(role)])
        shapes.append(framed(sites.places[places], role))
    shapes.append(framed(planned, "deployment"))
    shapes.append(strokes(map(pixels, outlines(shown)), palette.ROLE["test"], 1))
    return drawing(*SIZE_PX, *shapes)


if __name__ == "__main__":
    for each in DEMOS.values():
        each.thumbnail.write_text(thumbnail(each), newline="\n")
