"""How far apart two sites must be before their targets stop resembling each other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, standardised
from holdout_core.basics.kept import kept
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import site_numbers

_FEWEST_SITES = 30
_PAIRS = 200_000
_BINS = 16
# On pure noise, a curve seldom beats a flat line by more than this weighted sum of squares.
_BY_CHANCE = 30


@dataclass(frozen=True)
class Variogram:
    of: str
    distance_km: Floats
    semivariance: Floats  # as a share of the variance between sites
    range_km: float | None
    why_none: str = ""


@kept()
def variograms(sites: Sites, features: tuple[str, ...]) -> tuple[Variogram, ...]:
    """Of the target, and of what a linear trend in place and features leaves. None with too few sites."""
    if not sites.data.target or len(sites.site_names) < _FEWEST_SITES or not sites.extent_km:
        return ()
    target = sites.target
    if sites.classes:
        target = (target == np.bincount(target[sites.rows].astype(int)).argmax()).astype(float)
    values = sites.site_means(target)
    if not np.ptp(values):
        return ()
    first, second = _pairs(sites)
    distance_km = sites.ground.distance_km(sites.site_points[first], sites.site_points[second])
    return tuple(
        _fitted(of, distance_km, (each[first] - each[second]) ** 2 / (2 * each.var()), sites.extent_km / 2)
        for of, each in (("the target", values), ("what a simple trend leaves", _detrended(sites, features, values)))
        if each.var() > 1e-12 * values.var()
    )


def _pairs(sites: Sites) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of sites at random, and near neighbours, of which chance would give too few."""
    count, random = len(sites.site_names), np.random.RandomState(0)
    some = random.permutation(count)[:2000]
    near = sites.ground.nearest_few(sites.site_points[some], sites.site_points, 16)
    pairs = np.c_[[np.repeat(some, near.shape[1]), near.ravel()], random.randint(count, size=(2, _PAIRS))]
    pairs = np.sort(pairs[:, pairs[0] != pairs[1]], axis=0)
    return np.divmod(np.unique(pairs[0] * count + pairs[1]), count)


def _detrended(sites: Sites, features: tuple[str, ...], values: Floats) -> Floats:
    flat = sites.ground.plane(sites.site_points).flatten(sites.site_points)
    scaled = standardised(np.c_[flat, site_numbers(sites, features)[:, : len(values) // 10]])
    centred = values - values.mean()
    return centred - scaled @ np.linalg.lstsq(scaled.T @ scaled, scaled.T @ centred)[0]


def _fitted(of: str, distance_km: Floats, halves: Floats, furthest_km: float) -> Variogram:
    """Bin the pairs, and fit an exponential curve with a nugget by trying ranges."""
    edges = np.geomspace(furthest_km / 200, furthest_km, _BINS)
    pairs = pd.DataFrame({"km": distance_km, "half": halves})[distance_km <= furthest_km]
    bins = pairs.groupby(np.searchsorted(edges, pairs["km"])).agg(
        km=("km", "mean"), half=("half", "mean"), pairs=("half", "size")
    )
    bins = bins[bins["pairs"] >= 30]
    km, half = bins["km"].to_numpy(), bins["half"].to_numpy()
    if len(bins) < 5:
        return Variogram(of, km, half, None, "there are too few pairs of sites")

    weight = np.sqrt(np.minimum(bins["pairs"].to_numpy(), 500))
    fits = []
    for range_km in np.geomspace(max(km[1], edges[0]), 2 * furthest_km, 60):
        terms = np.column_stack([np.ones(len(km)), 1 - np.exp(-3 * km / range_km)])
        nugget, rise = np.linalg.lstsq(terms * weight[:, None], half * weight)[0]
        curve = terms @ [nugget, rise]
        fits.append((float((((curve - half) * weight) ** 2).sum()), float(range_km), curve[0] / curve[-1]))
    misfit, range_km, start = min(fits)
    flat = (((half - np.average(half, weights=weight**2)) * weight) ** 2).sum()
    if start > 0.7 or misfit > flat / 2 or flat - misfit < _BY_CHANCE:
        return Variogram(of, km, half, None, "near sites are hardly more alike than far ones")
    if range_km > furthest_km:
        return Variogram(of, km, half, None, "sites keep growing less alike across the whole area")
    return Variogram(of, km, half, range_km)
