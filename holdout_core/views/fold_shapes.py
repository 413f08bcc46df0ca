"""The shapes of folds on a map: regions' outlines, the shaded buffer, and the grid of blocks."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import shapely
from contourpy import contour_generator

from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.basics.kept import kept
from holdout_core.designs.blocks import Blocks
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.held_out import HeldOut
from holdout_core.sites.checked import Sites
from holdout_core.views import palette
from holdout_core.views.projection import View, projection_of
from holdout_core.views.scene import Fills, Lines

MOST_REGIONS = 60
# More blocks than this in view would be a grey smear.
_MOST_BLOCKS = 1500
_MESH_STEPS = 90  # across a view


def outlines(sites: Sites, folds: Sequence[Fold], buffer_km: float = 0) -> list[Floats]:
    """The edges of the folds' regions, grown by a buffer."""
    regions = [fold.held.region for fold in folds[:MOST_REGIONS] if fold.held.region]
    rings = [ring for region in regions for ring in region.outlines(buffer_km)]
    return [projection_of(sites).flatten(evenly(ring, 300)) for ring in rings]


def shaded_ring(split: Split, folds: Sequence[Fold], view: View) -> Fills:
    """The ground that the buffer covers: round regions, or else round the first fold's test places."""
    sites, held = split.sites, folds[0].held
    width_km = split.buffer_km + held.own_gap_km
    if not width_km or not (held.region or len(held.rows)):
        polygons = []
    elif held.region:
        rings = [_area(outlines(sites, [fold], width_km)) - _area(outlines(sites, [fold])) for fold in folds]
        parts = shapely.get_parts(shapely.union_all(rings))
        polygons = [[shapely.get_coordinates(ring) for ring in shapely.get_rings(part)] for part in parts]
    else:
        contours = contour_generator(*_distance_mesh(sites, held, view), fill_type="OuterOffset")
        points, offsets = cast("tuple[list[Floats], list[Ints]]", contours.filled(-1, width_km))
        polygons = [np.split(each, starts[1:-1]) for each, starts in zip(points, offsets, strict=True)]
    return Fills("Buffer zone", palette.ROLE["buffer"] + "44", [rings for rings in polygons if rings])


def _area(rings: Sequence[Floats]) -> shapely.Geometry:
    """What some rings enclose. A ring inside another is a hole."""
    area = shapely.Polygon()
    for ring in rings:
        on_the_map = ring[np.isfinite(ring).all(axis=1)]
        if len(on_the_map) >= 4:
            area ^= shapely.Polygon(on_the_map).buffer(0)
    return area


@kept(2)
def _distance_mesh(sites: Sites, held: HeldOut, view: View) -> tuple[Floats, Floats, Floats]:
    """A mesh over the view, and the kilometres from each of its points to the nearest test place.

    Its contours give every width's ring, in a time that hardly depends on the number of sites.
    """
    step = max(view.width, view.height) / _MESH_STEPS
    across, up = np.meshgrid(
        view.u + step * np.arange(-1.3 * _MESH_STEPS, 1.3 * _MESH_STEPS),
        view.v + step * np.arange(-0.8 * _MESH_STEPS, 0.8 * _MESH_STEPS),
    )
    points = projection_of(sites).plane.lift(np.stack([across, up], axis=-1))
    on_the_ground = np.isfinite(points).all(axis=-1)
    tested = sites.places[np.unique(sites.place[held.rows])]
    distances_km = np.full(across.shape, np.nan)
    distances_km[on_the_ground] = sites.ground.nearest(points[on_the_ground], tested)[0]
    return across, up, distances_km


def block_grid(split: Split, view: View) -> Lines:
    """The edges of the blocks that hold sites. Other designs have none."""
    paths = []
    if isinstance(split.kind, Blocks):
        blocks = _flat_blocks(split.sites, split.kind)
        corners_in_view = view.holds(blocks.reshape(-1, 2)).reshape(len(blocks), -1)
        paths = list(blocks[corners_in_view.any(axis=1)])
    return Lines("Block", palette.NO_SKILL + "77", paths if len(paths) <= _MOST_BLOCKS else [], 1)


@kept(2)
def _flat_blocks(sites: Sites, design: Blocks) -> Floats:
    return projection_of(sites).flatten(design.outlines(sites))
