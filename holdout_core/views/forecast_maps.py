"""Maps of the planned rows: the prediction, how unsure it is, and where the model does not apply.

Every row counts in them. A few places are dots, and many are averaged into the cells of a picture.
"""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.basics.kept import kept
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.predictor import Planned
from holdout_core.predicting.raster_forecast import on_the_ground
from holdout_core.sites.checked import distinct_points
from holdout_core.views import palette
from holdout_core.views.projection import View, projection_of, view_of
from holdout_core.views.scene import Dots, Scene, Surface
from holdout_core.views.sentences import unit_of
from holdout_core.views.shown_places import SMALL, flat_places, places_in

PREDICTION, WIDTH, DOUBT, APPLICABILITY = "Prediction", "Width of the interval", "Doubt", "Where it applies"
_MOST_DOTS = 1200
_CELLS_ACROSS = 400
_NARROW_TO_WIDE = ("#f2dc9b", "#eeb257", "#dd7f35", "#b84f3a", "#7a2c4d")


@dataclass(frozen=True)
class _Shading:
    """Columns of values for each row, and how their means over a place or a cell are coloured."""

    title: str
    values: Floats
    band_of: Callable[[Floats], Ints]
    labels: Sequence[str]
    colours: Sequence[str]
    written: Callable[[float], str] | None = None  # for the tip, if the label does not say it all


@kept()
def _mapped(forecast: Forecast) -> tuple[Floats, Ints, Planned]:
    """The distinct places on the map's plane, each row's place, and the rows' predictions."""
    points, planned = on_the_ground(forecast)
    place, places = distinct_points(points)
    return projection_of(forecast.sites).flatten(places), place, planned


def map_names(forecast: Forecast) -> list[str]:
    if forecast.sites.classes:
        return [PREDICTION, DOUBT, APPLICABILITY]
    return [PREDICTION, APPLICABILITY] if forecast.out_of_reach else [PREDICTION, WIDTH, APPLICABILITY]


def planned_view(forecast: Forecast) -> View:
    return view_of(_mapped(forecast)[0])


def planned_map(forecast: Forecast, name: str, view: View) -> Scene:
    sites, (flat, place, planned) = forecast.sites, _mapped(forecast)
    shading = _shading(forecast, planned, name)
    known = places_in(sites, view)
    few = len(flat) <= _MOST_DOTS
    dots = [
        Dots(
            "Known site",
            palette.ROLE["buffer"] if few else "#22262e",
            flat_places(sites)[known[:SMALL]],
            [],
            2.5 if few else 1.5,
        )
    ]
    thinned = f"{SMALL:,} of {len(known):,} known sites drawn" if len(known) > SMALL else ""
    scene = Scene(
        projection_of(sites), view, dots, title=shading.title, simulated=sites.data.simulated, thinned=thinned
    )
    if not few:
        return replace(scene, surface=_surface(flat, place, shading))
    means = _means(shading.values, place)
    band = shading.band_of(means)
    planned_dots = []
    for each, (label, colour) in enumerate(zip(shading.labels, shading.colours, strict=False)):
        details = [shading.written(mean) if shading.written else label for mean in means[band == each, -1].tolist()]
        planned_dots.append(
            Dots(label, colour, flat[band == each], [f"Planned site\n{detail}" for detail in details], 5)
        )
    return replace(scene, dots=[*planned_dots, *dots])


def _shading(forecast: Forecast, planned: Planned, name: str) -> _Shading:
    sites = forecast.sites
    if name == APPLICABILITY:
        labels = ("Like the training rows", "Unlike them: do not trust")
        outside = planned.applicability.outside[:, None].astype(float)
        return _Shading(
            "", outside, lambda means: (means[:, 0] >= 0.5) * 1, labels, (palette.ROLE["train"], palette.ALERT)
        )
    if name == WIDTH:
        title = f"Width of the 90% interval ({unit_of(sites)})"
        return _in_bands(title, planned.high - planned.low, _NARROW_TO_WIDE, wording.number)
    if name == DOUBT:
        title, wrong = "The model's own chance of naming the wrong class", 1 - planned.predicted.max(axis=1)
        return _in_bands(title, wrong, _NARROW_TO_WIDE, "{:.0%}".format, np.linspace(0, max(0.5, wrong.max()), 6))
    if len(sites.classes) == 2:
        title = f'Probability that {sites.data.target} is "{sites.classes[1]}"'
        return _in_bands(title, planned.predicted[:, 1], palette.LOW_TO_HIGH, "{:.0%}".format, np.linspace(0, 1, 6))
    if sites.classes:
        colours = palette.CATEGORIES * 5
        return _Shading(
            "Likeliest class", planned.predicted, lambda means: means.argmax(axis=1), sites.classes, colours
        )
    return _in_bands(f"Predicted {sites.data.target}", planned.predicted[:, 0], palette.LOW_TO_HIGH, wording.number)


def _in_bands(
    title: str, values: Floats, colours: Sequence[str], written: Callable[[float], str], edges: Floats | None = None
) -> _Shading:
    """Without `edges`, in fifths of the rows."""
    ends = np.unique(np.quantile(values, np.linspace(0, 1, 6))) if edges is None else edges
    names = [written(end) for end in ends]
    labels = [f"{low} to {high}" for low, high in zip(names, names[1:] or names, strict=False)]
    shades = [colours[round(at)] for at in np.linspace(0, len(colours) - 1, len(labels))]
    return _Shading(
        title,
        values[:, None],
        lambda means: np.searchsorted(ends[1:-1], means[:, 0], side="right"),
        labels,
        shades,
        written,
    )


def _means(values: Floats, group: Ints) -> Floats:
    return np.column_stack([np.bincount(group, column) for column in values.T]) / np.bincount(group)[:, None]


def _surface(flat: Floats, place: Ints, shading: _Shading) -> Surface:
    low, size = flat.min(axis=0), np.ptp(flat, axis=0)
    # Cells are wider than the points are apart, so that a grid at any angle leaves none of them empty.
    apart = np.median(KDTree(flat).query(evenly(flat, 1000), [2])[0])
    side = max(1.42 * apart, size.max() / _CELLS_ACROSS)
    across, up = ((flat - low) // side).astype(int).T
    columns, lines = across.max() + 1, up.max() + 1
    cells, cell = np.unique(((lines - 1 - up) * columns + across)[place], return_inverse=True)
    band = shading.band_of(_means(shading.values, cell))
    pixels = np.zeros((lines * columns, 4), np.uint8)
    pixels[cells] = np.array([palette.rgba(colour) for colour in shading.colours])[band]
    image, png = Image.fromarray(pixels.reshape(lines, columns, 4)), io.BytesIO()
    # Enlarged here, as a browser would blur the cells.
    scale = max(1, 2 * _CELLS_ACROSS // max(lines, columns))
    image.resize((columns * scale, lines * scale), Image.Resampling.NEAREST).save(png, "PNG")
    colours = {shading.labels[each]: shading.colours[each] for each in np.unique(band)}
    bounds = np.array([low, low + side * np.array([columns, lines])])
    return Surface(f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}", bounds, colours)
