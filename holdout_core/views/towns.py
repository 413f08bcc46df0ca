"""Which towns a map names, and where each name goes: the largest first, apart, and clear of the sites."""

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.basics.kept import kept
from holdout_core.views import atlas
from holdout_core.views.projection import Projection, View
from holdout_core.views.scene import Scene

FONT_PX = 11
_LETTER_PX = 0.58 * FONT_PX
_MOST_TRIED = 150
_PIXELS_PER_NAME = 22_000  # of the map's area
_GAP_PX = np.array([26, 20])  # between names
_MARGIN_PX = np.array([6, 30])  # for the buttons above and the scale bar below
# On the town, or else beside it, in half-widths and half-heights of the name.
_SHIFTS = np.array([[0, 0], [0, 1.4], [0, -1.4], [-1, 0], [1, 0], [-1, 1.4], [1, 1.4], [-1, -1.4], [1, -1.4]])


@kept()
def _flat_towns(projection: Projection) -> Floats:
    return projection.flatten_lonlat(atlas.towns()[1])


def town_names(scene: Scene, frame: View, per_pixel: float) -> list[tuple[str, Floats]]:
    """Each name with its middle on the map. They are spaced in pixels, so zooming in brings out smaller towns."""
    if scene.projection.ground.is_local:
        return []

    def pixels(flat: Floats) -> Floats:
        return (flat - [frame.u, frame.v]) / per_pixel

    size = np.array([frame.width, frame.height]) / per_pixel
    towns = pixels(_flat_towns(scene.projection))
    dots = pixels(np.concatenate([np.empty((0, 2)), *(each.flat for each in scene.dots)]))
    # The middles and half-sizes of the names so far, starting with the scene's own.
    middles = [pixels(at) for _, at in scene.names]
    halves = [_half_size(text) for text, _ in scene.names]
    named: dict[str, Floats] = {}
    for town in np.flatnonzero((np.abs(towns) < size / 2).all(axis=1))[:_MOST_TRIED]:
        name = atlas.towns()[0][town]
        half = _half_size(name)
        spots = towns[town] + _SHIFTS * half
        crowded = _within(spots, np.reshape(middles, (-1, 2)), np.reshape(halves, (-1, 2)) + half + _GAP_PX) > 0
        cut_off = (np.abs(spots) + half > size / 2 - _MARGIN_PX).any(axis=1)
        if name in named or crowded[0] or (crowded | cut_off).all():
            continue
        covered = np.where(crowded | cut_off, np.inf, _within(spots, dots, half + 2))
        # The largest town is named even among sites.
        if covered.min() > 1 and named:
            continue
        middles.append(spots[covered.argmin()])
        halves.append(half)
        named[name] = middles[-1] * per_pixel + [frame.u, frame.v]
        if len(named) >= size.prod() / _PIXELS_PER_NAME:
            break
    return list(named.items())


def _half_size(text: str) -> Floats:
    return np.array([len(text) * _LETTER_PX, FONT_PX]) / 2


def _within(spots: Floats, points: Floats, reach: Floats) -> np.ndarray:
    """For each spot, how many points are within `reach` of it both across and up."""
    across, up = (np.abs(spots[:, [axis]] - points[:, axis]) < reach[..., axis] for axis in (0, 1))
    return (across & up).sum(axis=1)
