"""A scene as a Vega-Lite chart, for the report and the docs."""

import numpy as np
import pandas as pd

from holdout_core import wording
from holdout_core.ground import Floats
from holdout_core.views import palette
from holdout_core.views.scene import Scene
from holdout_core.views.sheet import coasts
from holdout_core.views.vega import Spec, amount, category, chart, layer

_MOST_DOTS = 600


def picture_of(scene: Scene, width_px: int, height_px: int) -> Spec:
    per_pixel = scene.view.units_per_pixel(height_px, width_px / height_px)
    axes = {
        name: amount(name, axis=None, scale={"domain": [0, size], "nice": False})
        for name, size in (("x", width_px), ("y", height_px))
    }

    def pixels(flat: Floats) -> pd.DataFrame:
        placed = (flat - [scene.view.u, scene.view.v]) / per_pixel + [width_px / 2, height_px / 2]
        return pd.DataFrame(placed.round(1), columns=["x", "y"])

    def paths(lines: list[Floats], colour: str, width: float) -> Spec:
        # One line, broken by gaps, draws much faster than a line for each path.
        joined = np.concatenate([np.vstack([path, [np.nan, np.nan]]) for path in lines])
        mark = {"type": "line", "color": colour, "strokeWidth": width, "clip": True, "order": False}
        return layer(mark | {"invalid": "break-paths-filter-domains"}, pixels(joined), **axes)

    def words(texts: list[str], at: pd.DataFrame, align: str) -> Spec:
        mark = {"type": "text", "align": align, "dy": -8, "clip": True, "limit": 220}
        return layer(mark, at.assign(text=texts), text=category("text"), **axes)

    outlines = coasts(scene.sheet, scene.view, height_px // 3)
    layers = [paths(outlines, palette.OUTLINE, 0.7)] if outlines else []
    framed = [
        at[at["x"].between(0, width_px) & at["y"].between(0, height_px)] for at in (pixels(d.flat) for d in scene.dots)
    ]
    every = -(-sum(map(len, framed)) // (2 * _MOST_DOTS)) or 1
    for dots, at in zip(scene.dots, framed, strict=True):
        mark = {"type": "point", "filled": not dots.hollow, "color": dots.colour, "opacity": 1}
        if len(at):
            layers.append(layer(mark | {"size": 3.2 * dots.radius_px**2, "strokeWidth": 1.2}, at[::every], **axes))
    layers += [paths(line.paths, line.colour, line.width_px) for line in scene.lines if line.paths]
    if scene.names:
        layers.append(
            words([text for text, _ in scene.names], pixels(np.array([at for _, at in scene.names])), "center")
        )

    km_per_pixel = per_pixel * scene.sheet.km_per_unit(scene.view)
    bar_km = wording.round_number(70 * km_per_pixel)
    bar = pd.DataFrame({"x": [10, 10 + bar_km / km_per_pixel], "y": 10})
    layers += [
        layer({"type": "line", "color": "#333", "strokeWidth": 2}, bar, **axes),
        words([wording.width(bar_km)], bar[:1], "left"),
    ]
    thinned = every > 1 or "drawn" in scene.note
    if note := " · ".join(["Simulated"] * ("Simulated" in scene.note) + ["A sample of the places"] * thinned):
        layers.append(words([note], pd.DataFrame({"x": [width_px - 6], "y": 2}), "right"))
    return chart(*layers, height=height_px, width=width_px, view={"stroke": "#d5d8dc"})
