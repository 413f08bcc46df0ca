"""Polygons on the ground."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely

from holdout_core.basics.arrays import Floats, Mask
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import read_shapes
from holdout_core.settings import Shape
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.ground import Ground

# An outline is cut into about this many pieces, each short enough to be straight on the ground.
_PIECES = 2000


@dataclass(frozen=True, eq=False)
class Area:
    """A polygon in the data's CRS. Its edges are straight in that CRS."""

    ground: Ground
    geometry: shapely.Geometry

    def covers(self, x: Floats, y: Floats) -> Mask:
        """Whether coordinates lie inside or on the edge."""
        shapely.prepare(self.geometry)
        turns = (0, -360, 360) if self.ground.is_degrees else (0,)
        return np.logical_or.reduce([shapely.intersects_xy(self.geometry, x + turn, y) for turn in turns])

    @cached_property
    def outlines(self) -> list[Floats]:
        """The points of each ring, closed."""
        dense = shapely.segmentize(self.geometry, self.geometry.length / _PIECES)
        rings = shapely.get_rings(shapely.get_parts(dense))
        return [self.ground.points(*shapely.get_coordinates(ring).T) for ring in rings]

    def edge_km(self, points: Floats, within_km: float) -> Floats:
        """Each point's distance to the outline, which may be given as infinite past `within_km`."""
        starts = np.concatenate([ring[:-1] for ring in self.outlines])
        steps = np.concatenate([np.diff(ring, axis=0) for ring in self.outlines])
        lengths = np.linalg.norm(steps, axis=1)
        distance = self.ground.nearest(points, starts, within_km + lengths.max())[0]
        near = np.flatnonzero(np.isfinite(distance))
        for piece in self.ground.nearest_few(points[near], starts + steps / 2, 6).T:
            along = np.einsum("ij,ij->i", points[near] - starts[piece], steps[piece])
            share = np.clip(along / np.maximum(lengths[piece] ** 2, 1e-30), 0, 1)
            foot = starts[piece] + share[:, None] * steps[piece]
            distance[near] = np.minimum(distance[near], self.ground.distance_km(points[near], foot))
        return distance

    def sample(self, count: int) -> Floats:
        """Points spread evenly over the area: the same ones every time."""
        plane = self.ground.plane(np.concatenate(self.outlines))
        dense = shapely.segmentize(self.geometry, self.geometry.length / 200)
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(dense))
        corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
        flat = plane.flatten(self.ground.points(corners[..., 0], corners[..., 1]))
        size = np.cumsum(np.abs(np.linalg.det(flat[:, 1:] - flat[:, :1])))
        chosen = np.searchsorted(size, (np.arange(count) + 0.5) / count * size[-1])
        mix = np.random.RandomState(0).dirichlet(np.ones(3), count)
        return self.ground.points(*np.einsum("ij,ijk->ki", mix, corners[chosen]))


def area_of(shape: Shape, ground: Ground) -> Area:
    label = f'The polygon "{shape.name}"' if shape.name else "The polygon"
    geometry = shapely.Polygon(shape.points) if shape.points else shapely.from_wkt(shape.wkt, "ignore")
    if geometry is None or geometry.is_empty or geometry.geom_type not in ("Polygon", "MultiPolygon"):
        raise HoldoutError(f"{label} is not a POLYGON or MULTIPOLYGON in WKT. Check its text.")
    if not np.isfinite(ground.points(*shapely.get_coordinates(geometry).T)).all():
        raise HoldoutError(f"{label} has corners outside the data's CRS. Check whether x and y are swapped.")
    if ground.is_degrees:
        geometry = shapely.MultiPolygon([_across_date_line(part) for part in shapely.get_parts(geometry)])
    geometry = shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    if not geometry.area > 0:
        raise HoldoutError(f"{label} encloses no area. Give three or more corners that are not in a line.")
    return Area(ground, geometry)


def _across_date_line(polygon: shapely.Polygon) -> shapely.Polygon:
    """An edge from 179 to -179 takes the short way. One from -180 to 180 goes round the world."""
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
    for ring in rings:
        step = np.diff(ring[:, 0], prepend=ring[0, 0])
        turns = np.where((np.abs(step) > 180) & (np.abs(step) < 360), np.sign(step), 0).cumsum()
        ring[:, 0] -= 360 * turns * (turns[-1] == 0)
        ring[:, 0] -= 360 * np.round((ring[:, 0].mean() - rings[0][:, 0].mean()) / 360)
    return shapely.Polygon(rings[0], rings[1:])


def shapes_in_file(path: Path, ground: Ground, options: ReadOptions) -> tuple[Shape, ...] | None:
    """A file's polygons, moved into the data's CRS; None if it holds points."""
    shapes = read_shapes(path, options)
    if shapes is None:
        return None
    found = tuple(Shape(name=name, wkt=each.wkt) for name, each in zip(shapes.names, shapes.geometries, strict=True))
    if not shapes.crs or ground.is_local or ground.same_as(source := ground.in_crs(shapes.crs)):
        return found
    return tuple(_moved(shape, source, ground) for shape in found)


def _moved(shape: Shape, source: Ground, ground: Ground) -> Shape:
    """An edge that is straight in one CRS bends in another, so it is cut into pieces first."""
    geometry = area_of(shape, source).geometry
    dense = shapely.segmentize(geometry, geometry.length / 200)
    moved = shapely.transform(dense, lambda xy: np.column_stack(ground.from_lonlat(*source.lonlat(*xy.T))))
    return Shape(name=shape.name, wkt=moved.wkt)
