"""Several scenes side by side in one pydeck map, since each map costs the browser a WebGL context."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pydeck

from holdout_core.views.deck import deck_of
from holdout_core.views.scene import Scene

# A flat view sees 1,000 units deep. Each scene lies at a depth of its own, so only its own view shows it.
_DEPTH_APART = 2000


def deck_row(scenes: Sequence[Scene], height_px: int, aspect: float) -> pydeck.Deck:
    """`aspect` is that of one scene. All get the same share of the map's width."""
    decks = [deck_of(_within_its_panel(scene, height_px, aspect), height_px, aspect) for scene in scenes]
    share, layers, views = 100 / len(scenes), [], []
    for number, deck in enumerate(decks):
        depth = number * _DEPTH_APART
        for layer in deck.layers:
            layer.id = f"{layer.id}-of-{number}"
            layer.model_matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, depth, 1]
            layers.append(layer)
        place = {"x": f"{number * share:.4f}%", "width": f"{share:.4f}%"}
        looking = {"view_state": {"target": [0, 0, depth], "zoom": 0}, "flip_y": False}
        views.append(pydeck.View("OrthographicView", controller=False, id=f"view-{number}", **place, **looking))
    row = decks[0]
    row.layers, row.views = layers, views
    return row


def _within_its_panel(scene: Scene, height_px: int, aspect: float) -> Scene:
    """Each view works through the dots of them all, so those that no panel could show are left out."""
    view = scene.view
    reach = view.units_per_pixel(height_px, aspect) * height_px * np.array([aspect, 0.55])
    kept = []
    for dots in scene.dots:
        inside = (np.abs(dots.flat - [view.u, view.v]) < reach).all(axis=1)
        kept.append(replace(dots, flat=dots.flat[inside], tips=list(compress(dots.tips, inside))))
    return replace(scene, dots=kept)
