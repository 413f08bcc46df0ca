"""A scene as a Vega-Lite chart, for the report and the docs."""

import math

import numpy as np
import pandas as pd
import shapely

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats, evenly
from holdout_core.views import palette
from holdout_core.views.basemap import CREDIT, basemap_of
from holdout_core.views.scene import Fills, Lines, Scene
from holdout_core.views.towns import FONT_PX, town_names
from holdout_core.views.vega import Spec, amount, category, chart, layer

_MOST_DOTS = 1200


def picture_of(scene: Scene, width_px: int, height_px: int) -> Spec:
    per_pixel = scene.view.units_per_pixel(height_px, width_px / height_px)
    axes = {
        name: amount(name, axis=None, scale={"domain": [0, size], "nice": False})
        for name, size in (("x", width_px), ("y", height_px))
    }

    def pixels(flat: Floats) -> pd.DataFrame:
        placed = (flat - [scene.view.u, scene.view.v]) / per_pixel + [width_px / 2, height_px / 2]
        return pd.DataFrame(placed.round(1), columns=["x", "y"])

    def paths(lines: Lines) -> Spec:
        # One line, broken by gaps, draws much faster than a line for each path.
        joined = np.concatenate([np.vstack([path, [np.nan, np.nan]]) for path in lines.paths])
        mark = {"type": "line", "color": lines.colour, "strokeWidth": lines.width_px, "clip": True, "order": False}
        return layer(mark | {"invalid": "break-paths-filter-domains"}, pixels(joined), **axes)

    def shaded(fills: Fills) -> Spec:
        shapes = [[pixels(ring).dropna().to_numpy() for ring in rings] for rings in fills.polygons]
        polygons = shapely.MultiPolygon([(outer, holes) for outer, *holes in shapes])
        # SVG leaves a hole open only if it winds against its outer ring.
        shape = shapely.geometry.mapping(shapely.orient_polygons(polygons))
        return {
            "mark": {"type": "geoshape", "fill": fills.colour, "stroke": None, "clip": True, "aria": False},
            "data": {"values": [{"type": "Feature", "geometry": shape}]},
            "projection": {"type": "identity", "reflectY": True, "scale": 1, "translate": [0, height_px]},
        }

    def words(texts: list[str], at: pd.DataFrame, align: str, **style: object) -> Spec:
        mark = {"type": "text", "align": align, "dy": -8, "clip": True, "limit": 220} | style
        return layer(mark, at.assign(text=texts), text=category("text"), **axes)

    def named(names: list[tuple[str, Floats]], **style: object) -> Spec:
        return words([text for text, _ in names], pixels(np.array([at for _, at in names])), "center", **style)

    frame = scene.view.framed(width_px, height_px, per_pixel)
    base = basemap_of(scene.projection, frame, per_pixel)
    layers = [shaded(fills) for fills in base.fills if fills.polygons]
    layers += [paths(lines) for lines in base.lines if lines.paths]
    layers += [shaded(fills) for fills in scene.fills if fills.polygons]
    if scene.surface:
        (left, bottom), (right, top) = pixels(scene.surface.bounds).to_numpy().tolist()
        box = {"x": left, "y": height_px - top, "width": right - left, "height": top - bottom}
        image = {
            "type": "image",
            "url": scene.surface.png,
            "aspect": False,
            "clip": True,
            "align": "left",
            "baseline": "top",
        }
        layers.append(layer(image | box, [{"one": 1}], []))
    framed = [
        at[at["x"].between(0, width_px) & at["y"].between(0, height_px)] for at in (pixels(d.flat) for d in scene.dots)
    ]
    share = min(1, _MOST_DOTS / max(1, sum(map(len, framed))))
    for dots, at in zip(scene.dots, framed, strict=True):
        mark = {"type": "point", "filled": not dots.hollow, "color": dots.colour, "opacity": 1}
        if len(at):
            at = at.iloc[evenly(np.arange(len(at)), math.ceil(share * len(at)))]
            layers.append(layer(mark | {"size": 3.2 * dots.radius_px**2, "strokeWidth": 1.2}, at, **axes))
    layers += [paths(lines) for lines in scene.lines if lines.paths]
    if towns := town_names(scene, frame, per_pixel):
        layers.append(named(towns, dy=0, fontSize=FONT_PX, color=palette.TOWN))
    if scene.names:
        layers.append(named(scene.names))
    if base.fills:
        corner = pd.DataFrame({"x": [width_px - 4], "y": height_px})
        layers.append(words([CREDIT], corner, "right", dy=8, fontSize=8, color=palette.TOWN))

    km_per_pixel = per_pixel * scene.projection.km_per_unit(scene.view)
    bar_km = wording.round_number(70 * km_per_pixel)
    bar = pd.DataFrame({"x": [10, 10 + bar_km / km_per_pixel], "y": 10})
    layers += [
        layer({"type": "line", "color": "#333", "strokeWidth": 2}, bar, **axes),
        words([wording.width(bar_km)], bar[:1], "left"),
    ]
    notes = {"Simulated": scene.simulated, "A sample of the places": share < 1 or scene.thinned}
    note = " · ".join(text for text, applies in notes.items() if applies)
    if note:
        layers.append(words([note], pd.DataFrame({"x": [width_px - 6], "y": 2}), "right"))
    return chart(*layers, height=height_px, width=width_px, view={"stroke": "#d5d8dc"})
