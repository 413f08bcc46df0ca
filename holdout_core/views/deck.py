"""A scene as a pydeck map, and as data for the script that lies over it."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pydeck
from pydeck.bindings.json_tools import default_serialize

from holdout_core.basics.arrays import Floats
from holdout_core.views import palette
from holdout_core.views.basemap import Basemap, basemap_of
from holdout_core.views.projection import MERCATOR_RADIUS_KM, View
from holdout_core.views.scene import Fills, Lines, Scene
from holdout_core.views.towns import FONT_PX, town_names

_OPEN_STYLES = {
    "light": "https://tiles.openfreemap.org/styles/positron",
    "dark": "https://tiles.openfreemap.org/styles/dark",
}
# The server never learns a map's width, so the basemap reaches this many times the least that is likely.
_SPARE_WIDTH = 2.5


def street_style(theme: str) -> str:
    """The address of the street map's style, for the "light" or "dark" theme."""
    return os.environ.get("HOLDOUT_MAP_STYLE") or _OPEN_STYLES[theme]


class _CompactDeck(pydeck.Deck):
    def to_json(self) -> str:
        # pydeck indents its JSON, which makes a map several times larger and slower.
        return json.dumps(self, default=default_serialize, separators=(",", ":"))


def _finite(flat: Floats) -> Floats:
    return np.nan_to_num(flat, posinf=0, neginf=0)


def _pixels(flat: Floats, view: View, per_pixel: float) -> list[list[float]]:
    """From the middle of the map, with y upward: short to send, and exact at any zoom."""
    return ((_finite(flat) - [view.u, view.v]) / per_pixel).round(1).tolist()


def _basemap(scene: Scene, height_px: int, aspect: float) -> Basemap:
    per_pixel = scene.view.units_per_pixel(height_px, aspect)
    wide = scene.view.framed(_SPARE_WIDTH * aspect * height_px, height_px + 2, per_pixel)
    return basemap_of(scene.projection, wide, per_pixel)


def deck_of(scene: Scene, height_px: int, aspect: float, tiles: str | None = None) -> pydeck.Deck:
    """`tiles` is the address of a street map's style. Without it, the map calls no host."""
    projection, view = scene.projection, scene.view
    per_pixel = view.units_per_pixel(height_px, aspect)
    tiles = tiles if projection.middle_lon is not None else None

    def placed(flat: Floats) -> list[list[float]]:
        return projection.lonlat(_finite(flat)).round(6).tolist() if tiles else _pixels(flat, view, per_pixel)

    def layer(kind: str, number: int, data: list[Any], **style: Any) -> pydeck.Layer:
        return pydeck.Layer(kind, data, id=f"{kind}-{number}", **style)

    def shaded(number: int, fills: Fills) -> pydeck.Layer:
        data = [[placed(ring) for ring in rings] for rings in fills.polygons]
        return layer("SolidPolygonLayer", number, data, get_polygon="-", get_fill_color=palette.rgba(fills.colour))

    base = Basemap() if tiles else _basemap(scene, height_px, aspect)
    layers = [shaded(number, fills) for number, fills in enumerate([*base.fills, *scene.fills]) if fills.polygons]
    if scene.surface:
        corners = [at for corner in placed(scene.surface.bounds) for at in corner]
        layers.append(
            layer("BitmapLayer", 0, [], image=f"'{scene.surface.png}'", bounds=corners, opacity=0.7 if tiles else 1)
        )
    for number, dots in enumerate(scene.dots):
        # A tip never starts with a user's text, which deck.gl would run if it began "@@=".
        data = [
            {"p": p, "t": tip}
            for p, tip in zip(placed(dots.flat), dots.tips or [dots.label] * len(dots.flat), strict=True)
        ]
        colour = palette.rgba(dots.colour)
        style = {"get_fill_color": colour, "get_line_color": colour, "stroked": dots.hollow, "filled": not dots.hollow}
        pixels = {"radius_units": "'pixels'", "line_width_units": "'pixels'", "get_line_width": 1.5}
        layers.append(
            layer(
                "ScatterplotLayer",
                number,
                data,
                get_position="p",
                get_radius=dots.radius_px,
                pickable=True,
                **style,
                **pixels,
            )
        )

    if tiles:
        lon, lat = projection.lonlat(np.array([[view.u, view.v]]))[0].tolist()
        zoom = math.log2(2 * math.pi * MERCATOR_RADIUS_KM / 512 / per_pixel)
        camera = pydeck.View("MapView", controller=False, repeat=True)
        where = {"initial_view_state": pydeck.ViewState(lon, lat, zoom, max_zoom=30), "map_style": tiles}
    else:
        camera = pydeck.View("OrthographicView", controller=False, flip_y=False)
        where = {"initial_view_state": pydeck.ViewState(target=[0, 0, 0], zoom=0)}
    return _CompactDeck(layers, [camera], tooltip={"text": "{t}"}, map_provider=None, **where)


def overlay_of(scenes: Sequence[Scene], height_px: int, aspect: float, on_streets: bool) -> dict[str, Any]:
    """What the script over a row of scenes needs, to draw their lines, names and scale bar and to follow the pointer.

    Lines and words are drawn there since their shaders take longer to compile than all the rest of a map.
    """
    scene = scenes[-1]
    per_pixel = scene.view.units_per_pixel(height_px, aspect)

    def strokes(every: Sequence[Lines]) -> list[dict[str, Any]]:
        return [
            {
                "colour": lines.colour,
                "width": lines.width_px,
                "paths": [_pixels(path, scene.view, per_pixel) for path in lines.paths],
            }
            for lines in every
        ]

    frame = scene.view.framed(aspect * height_px, height_px, per_pixel)
    towns = [] if on_streets else town_names(scene, frame, per_pixel)
    return {
        "borders": [] if on_streets else strokes(_basemap(scene, height_px, aspect).lines),
        "lines": [strokes(each.lines) for each in scenes],
        "towns": {
            "colour": palette.TOWN,
            "size": FONT_PX,
            "names": [{"text": text, "at": at.tolist()} for text, at in towns],
        },
        "view": asdict(scene.view),
        "perPixel": per_pixel,
        "kmPerUnit": scene.projection.km_per_unit(scene.view),
        "names": [{"text": text, "at": at.tolist()} for text, at in scene.names if np.isfinite(at).all()],
        "note": " · ".join(filter(None, ["Simulated" if scene.simulated else "", scene.thinned])),
    }
