"""Several scenes side by side in one pydeck map, since each map costs the browser a WebGL context."""

from collections.abc import Sequence

import pydeck

from holdout_core.views.deck import deck_of
from holdout_core.views.scene import Scene

# A flat view sees 1,000 units deep. Each scene lies at a depth of its own, so only its own view shows it.
_DEPTH_APART = 2000


def deck_row(scenes: Sequence[Scene], height_px: int, aspect: float) -> pydeck.Deck:
    """`aspect` is that of one scene. All get the same share of the map's width."""
    decks = [deck_of(scene, height_px, aspect) for scene in scenes]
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
