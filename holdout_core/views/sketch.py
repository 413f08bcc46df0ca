"""Small plain SVG maps, and the sketch of the idea. They hold no words, and suit a light or a dark ground."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.views import palette

SKETCH_ROLES = ("test", "buffer", "train")
_WIDTH_PX, _HEIGHT_PX = 280, 130
_REGION_PX, _RING_PX = 27, 60


@dataclass(frozen=True)
class Sketch:
    title: str
    caption: str
    svg: str


def drawing(width_px: int, height_px: int, *shapes: str) -> str:
    frame = f'viewBox="0 0 {width_px} {height_px}" fill="none" stroke-linecap="round"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>\n'


def strokes(paths: Iterable[Floats], colour: str, width_px: float, fill: str = "none") -> str:
    steps = dict.fromkeys("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in path) for path in paths)
    return f'<path d="{"".join(steps)}" stroke="{colour}" stroke-width="{width_px}" fill="{fill}"/>'


def dots(points: Floats, colour: str, across_px: float) -> str:
    """A stroke of no length, with round ends, is a dot."""
    return strokes(np.stack([points, points], axis=1), colour, across_px)


def _circle(radius_px: float) -> Floats:
    angle = np.linspace(0, 2 * np.pi, 60)
    return np.c_[_WIDTH_PX / 2 + radius_px * np.cos(angle), _HEIGHT_PX / 2 + radius_px * np.sin(angle)]


def _fold(points: Floats, role: np.ndarray, *ground: str) -> str:
    """Sites in their roles, with a line from each test site to the nearest training site."""
    test, train = points[role == "test"], points[role == "train"]
    nearest = train[np.linalg.norm(test[:, None] - train, axis=2).argmin(axis=1)]
    links = strokes(np.stack([test, nearest], axis=1), palette.ROLE["test"], 1.3)
    sites = [dots(points[role == name], palette.ROLE[name], 8 if name == "test" else 6) for name in SKETCH_ROLES]
    return drawing(_WIDTH_PX, _HEIGHT_PX, *ground, links, *sites)


@cache
def sketches() -> tuple[Sketch, Sketch]:
    """The same made-up sites, split at random and by a buffered region."""
    random = np.random.RandomState(1)
    grid = np.mgrid[14:270:18, 11:122:18].reshape(2, -1).T
    points = grid + random.uniform(-5, 5, grid.shape)
    from_middle = np.linalg.norm(points - [_WIDTH_PX / 2, _HEIGHT_PX / 2], axis=1)
    by_region = np.select([from_middle < _REGION_PX, from_middle < _RING_PX], ["test", "buffer"], "train")
    at_random = random.permutation(np.where(by_region == "test", "test", "train"))
    ring = strokes([_circle(_RING_PX)], palette.ROLE["buffer"], 1, fill=palette.ROLE["buffer"] + "30")
    region = strokes([_circle(_REGION_PX)], palette.ROLE["test"], 1.3, fill=palette.ROLE["test"] + "22")
    return (
        Sketch("Random rows", "help is next door", _fold(points, at_random)),
        Sketch("Buffered region", "help is far away", _fold(points, by_region, ring, region)),
    )
