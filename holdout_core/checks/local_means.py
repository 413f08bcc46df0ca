"""The usual ways to average over a site's neighbours, worked out at a sample of the sites."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from holdout_core.basics.arrays import Floats, Ints, Mask
from holdout_core.sites.checked import Sites
from holdout_core.sites.ground import Ground, chord_km

_MOST_NEIGHBOURS = 2000
# Past this many, neighbours add little to a mean that is weighted by distance.
_MOST_WEIGHTED = 200
_COUNTS = np.r_[1:51, 60, 64, 70, 75, 80, 90, 100, 120, 150, 200, 250, 300, 400, 500, 1000]
# Each radius or bandwidth is this many times the last: near enough to stand for any between them.
_RADIUS_STEP, _BANDWIDTH_STEP = 1.03, 1.18
# Neighbours whose distances differ by less than this share may have been taken in either order.
_TIE = 1e-4


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The neighbours of each sampled row, nearest first: a line for each sampled row."""

    members: Ints  # rows; or sites, if `by_site`
    distances: Floats  # infinite for a member that is left out
    by_site: bool
    whole: bool  # whether every row or site of the table is a member


@dataclass(frozen=True, eq=False)
class LocalMeans:
    """Means that share their weights, and differ in how many neighbours they take."""

    weights: Floats  # sampled rows by neighbours
    counts: Ints  # sampled rows by means; 0 where a mean has no certain value

    def of(self, values: Floats) -> Floats:
        """Sampled rows by means, given each neighbour's value. Missing values are passed over."""
        values = values[:, : self.weights.shape[-1]]
        known = np.isfinite(values)
        sums = np.cumsum(self.weights * np.where(known, values, 0), axis=1)
        totals = np.cumsum(self.weights * known, axis=1)
        last = np.arange(len(values))[:, None] * values.shape[1] + self.counts - 1
        with np.errstate(invalid="ignore"):
            return np.where(self.counts > 0, (sums / totals).take(last), np.nan)

    def one(self, column: int) -> "LocalMeans":
        counts = self.counts[:, [column]]
        return LocalMeans(self.weights[:, : counts.max()], counts)


@dataclass(frozen=True, eq=False)
class KernelMeans:
    """Means that take every neighbour, and differ in how fast its weight falls with distance."""

    weights: NDArray[np.float32]  # sampled rows by means by neighbours

    def of(self, values: Floats) -> Floats:
        """Sampled rows by means, given each neighbour's value. Missing values are passed over."""
        values = values[:, : self.weights.shape[-1]]
        known = np.isfinite(values)
        sums = self.weights @ np.stack([np.where(known, values, 0), known], axis=-1, dtype=np.float32)
        with np.errstate(invalid="ignore"):
            return (sums[..., 0] / sums[..., 1]).astype(float)

    def one(self, column: int) -> "KernelMeans":
        return KernelMeans(self.weights[:, [column]])


def neighbourhoods(sites: Sites, sampled: Ints) -> Iterator[Neighbourhoods]:
    """Over rows or sites, on the ground or in plain degrees: each with and without the site itself."""
    repeated = len(sites.site_names) < len(sites.rows)
    spaces = [(sites.places[sites.place[sites.rows]], sites.site_points)]
    if sites.ground.is_degrees:
        flat = Ground("km")
        of_sites = flat.points(sites.site_means(sites.x), sites.site_means(sites.y))
        spaces.append((flat.points(sites.x[sites.rows], sites.y[sites.rows]), of_sites))
    own_site = sites.site[sampled]
    for row_points, site_points in spaces:
        nearest, distances = _nearest(sites.ground, row_points, np.searchsorted(sites.rows, sampled))
        rows = Neighbourhoods(sites.rows[nearest], distances, False, len(row_points) <= _MOST_NEIGHBOURS)
        yield rows
        yield _without(rows, rows.members == sampled[:, None])
        if repeated:
            yield _without(rows, sites.site[rows.members] == own_site[:, None])
            nearest, distances = _nearest(sites.ground, site_points, own_site)
            others = Neighbourhoods(nearest, distances, True, len(site_points) <= _MOST_NEIGHBOURS)
            yield others
            yield _without(others, nearest == own_site[:, None])


def _nearest(ground: Ground, points: Floats, centres: Ints) -> tuple[Ints, Floats]:
    nearest = ground.nearest_few(points[centres], points, _MOST_NEIGHBOURS)
    return nearest, chord_km(points[nearest], points[centres, None])


def _without(near: Neighbourhoods, left_out: Mask) -> Neighbourhoods:
    order = np.argsort(left_out, axis=1, kind="stable")
    distances = np.take_along_axis(np.where(left_out, np.inf, near.distances), order, axis=1)
    return Neighbourhoods(np.take_along_axis(near.members, order, axis=1), distances, near.by_site, near.whole)


def local_means(near: Neighbourhoods) -> Iterator[LocalMeans | KernelMeans]:
    """Of the nearest few or of all within a radius, plain or weighted by distance; then under a kernel."""
    present = np.isfinite(near.distances)
    apart = near.distances[present & (near.distances > 0)]
    if not len(apart):
        return
    closest = np.where(near.distances > 0, near.distances, np.inf).min(axis=1)
    shortest = float(np.quantile(closest[np.isfinite(closest)], 0.25))
    radii = _ladder(shortest, apart.max(), _RADIUS_STEP)
    # People choose round numbers, and among evenly spaced sites a radius that is nearly right will not do.
    radii = np.union1d(radii, [float(f"{radius:.2g}") for radius in radii])
    counts = np.hstack([_nearest_counts(near.distances), _counts_within(near, radii)])
    yield LocalMeans(present * 1.0, counts)

    distances = near.distances[:, :_MOST_WEIGHTED]
    everyone = np.isfinite(distances).sum(axis=1, keepdims=True)
    counts = np.where(counts <= _MOST_WEIGHTED, counts, 0)
    counts = np.hstack([counts[:, counts.any(axis=0)], everyone])
    yield LocalMeans(1 / (1 + distances), counts)
    # Where most rows have a neighbour at no distance, it takes all of an inverse distance's weight.
    if np.median(distances[:, 0]) > 0:
        for power in (1, 2):
            yield LocalMeans(np.maximum(distances, 1e-6 * shortest) ** -power, counts)

    bandwidths = _ladder(shortest, max(shortest, np.median(apart)), _BANDWIDTH_STEP)
    scaled = distances.astype(np.float32)[:, None] / bandwidths.astype(np.float32)[:, None]
    # Gaussian and exponential. The cap keeps weights out of the range where arithmetic on them is slow.
    yield KernelMeans(np.exp(-np.minimum(np.hstack([scaled**2, scaled]), 40)))


def _ladder(low: float, high: float, step: float) -> Floats:
    # A stray site must not stretch the ladder without end.
    high = min(high, 1e4 * low)
    return np.exp(np.arange(np.log(low), np.log(high * step), np.log(step)))


def _nearest_counts(distances: Floats) -> Ints:
    """The usual numbers of neighbours, but 0 where the last is tied with the next."""
    counts = _COUNTS[distances.shape[1] > _COUNTS]
    return np.where(distances[:, counts] > distances[:, counts - 1] * (1 + _TIE), counts, 0)


def _counts_within(near: Neighbourhoods, radii: Floats) -> Ints:
    """How many neighbours each radius takes in, but 0 where it may reach beyond those that were found."""
    counts = np.array([np.searchsorted(line, radii, side="right") for line in near.distances])
    found = np.isfinite(near.distances).sum(axis=1, keepdims=True)
    return counts if near.whole else np.where(counts < found, counts, 0)
