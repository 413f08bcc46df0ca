"""The world's land, borders and towns in longitude and latitude, as scripts/make_atlas.py packs them."""

from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files

import numpy as np
import shapely

from holdout_core.basics.arrays import Floats, Ints

# Each layer is stored at two levels of detail, so that a wide view reads few points.
STEPS_DEG = {"land": (0.002, 0.06), "countries": (0.004, 0.06), "provinces": (0.004, 0.06)}
TOWN_GRID_DEG = 0.002


def _arrays(name: str) -> dict[str, np.ndarray]:
    with (files(__name__) / f"{name}.npz").open("rb") as file, np.load(file) as stored:
        return dict(stored)


@dataclass(frozen=True)
class _Paths:
    """The lines of a layer, or the rings of its polygons."""

    points: Floats
    lengths: Ints  # each path's number of points
    low: Floats  # each path's bounds
    high: Floats
    polygon: Ints | None  # for rings, the polygon of each; its outer ring comes first


@cache
def _paths(layer: str, step_deg: float) -> _Paths:
    stored = _arrays(f"{layer}-{step_deg}")
    # The moves from point to point are stored a byte at a time: all the lowest bytes, then the next.
    moves = np.column_stack(list(stored["moves"])).view("<i4").reshape(2, -1)
    points = (moves.cumsum(axis=1) * step_deg).T
    starts, lengths = stored["arr_0"].cumsum()[:-1], stored["arr_0"][1:]
    rings = stored["arr_1"][1:] if layer == "land" else None
    polygon = None if rings is None else np.repeat(np.arange(len(rings)), rings)
    return _Paths(points, lengths, np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts), polygon)


def shapes_in(layer: str, window: shapely.Geometry, step_deg: float) -> list[shapely.Geometry]:
    """A layer, true to about `step_deg` within the bounds of a window and rough outside them.

    The window's longitudes may run past 180 either way. There is one shape for each side of the date line.
    """
    steps = STEPS_DEG[layer]
    paths = _paths(layer, max((step for step in steps if step <= 2 * step_deg), default=steps[0]))
    # Specks of land and water are left out. Short borders stay, since they join up.
    across, up = (paths.high - paths.low).T
    large = np.maximum(across * np.cos(np.radians(paths.low[:, 1] + up / 2)), up) > 4 * step_deg * (layer == "land")
    sides = []
    for turn in np.array([[-360, 0], [0, 0], [360, 0]]):
        low, high = np.reshape(window.bounds, (2, 2)) - turn
        near = large & (paths.low < high).all(axis=1) & (paths.high > low).all(axis=1)
        if near.any():
            lines = shapely.transform(_simplified(paths, near, low, high, step_deg), partial(np.add, turn))
            shape = _joined(lines) if paths.polygon is None else _area(lines, paths.polygon[near])
            sides.append(shape)
    return sides


def _simplified(paths: _Paths, chosen: np.ndarray, low: Floats, high: Floats, step_deg: float) -> np.ndarray:
    points = paths.points[np.repeat(chosen, paths.lengths)]
    path = np.repeat(np.arange(chosen.sum()), paths.lengths[chosen])
    # Only the ends of a run through one cell are kept. Beyond the window, cells reach out for ever.
    across, up = (np.clip(points, low - 3 * step_deg, high + 3 * step_deg) / step_deg).round().T
    moved = (np.diff(across) != 0) | (np.diff(up) != 0) | (np.diff(path) != 0)
    ends = np.r_[True, moved] | np.r_[moved, True]
    return shapely.simplify(shapely.linestrings(points[ends], indices=path[ends]), step_deg, preserve_topology=False)


def _joined(lines: np.ndarray) -> shapely.Geometry:
    return shapely.line_merge(shapely.multilinestrings(lines))


def _area(rings: np.ndarray, polygon: Ints) -> shapely.Geometry:
    """Simplified rings may have collapsed, or may cross."""
    whole = shapely.get_num_coordinates(rings) > 3
    outer = np.r_[True, np.diff(polygon) > 0]
    whole &= np.isin(polygon, polygon[outer & whole])
    if not whole.any():
        return shapely.Polygon()
    points, ring = shapely.get_coordinates(rings[whole], return_index=True)
    # Points on a grid often lie all but exactly in line, which GEOS cannot always mend. A nudge of 10 cm parts them.
    points += 1e-6 * np.sin(12345.6 * points + 45678.9 * points[:, ::-1])
    polygons = shapely.polygons(shapely.linearrings(points, indices=ring), indices=outer[whole].cumsum() - 1)
    return shapely.make_valid(shapely.multipolygons(polygons), method="structure", keep_collapsed=False)


@cache
def towns() -> tuple[list[str], Floats]:
    """Names, and longitudes and latitudes, of the towns of 5,000 people or more, largest first."""
    stored = _arrays("towns")
    return stored["names"].tobytes().decode().split("\n"), stored["cells"].T * TOWN_GRID_DEG
