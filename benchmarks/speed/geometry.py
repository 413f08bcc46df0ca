"""Roles and matched folds on large tables."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.stats import wasserstein_distance

from benchmarks.speed.measure import Line, discs, peak_gb, seconds, simulated_table
from holdout_core import plan_folds
from holdout_core.designs import matched as knndm
from holdout_core.designs.discs import Discs
from holdout_core.designs.held_out import Repeat
from holdout_core.designs.matched import Matched
from holdout_core.designs.splits import splits_of
from holdout_core.designs.ward import Hierarchy
from holdout_core.reading import table_from_frame
from holdout_core.settings import Data, DeploymentSettings, Holdout
from holdout_core.sites.checked import Sites, check_sites, distinct_points
from holdout_core.sites.deployment import Deployment, place_deployment

WIDTHS_KM = (0.0, 2.0, 5.0, 10.0)
SQUARE = DeploymentSettings(area=((10, 50), (11, 50), (11, 51), (10, 51)))


def sites_of(table: pd.DataFrame) -> Sites:
    return check_sites(table_from_frame(table), Data(x="lon", y="lat", crs="EPSG:4326"))


def _plain_loop(places: list[list[float]], design: Discs) -> list[list[str]]:
    """The haversine distance once for each row and disc, then a role at each width."""
    roles = []
    for disc in design.regions or ():
        lon0, lat0, radius_km = math.radians(disc.x), math.radians(disc.y), disc.radius_km
        distances_km = []
        for lon, lat in places:
            lon, lat = math.radians(lon), math.radians(lat)
            share = math.sin((lat - lat0) / 2) ** 2 + math.cos(lat) * math.cos(lat0) * math.sin((lon - lon0) / 2) ** 2
            distances_km.append(12742 * math.asin(math.sqrt(share)))
        for width_km in WIDTHS_KM:
            edge_km = radius_km + width_km
            roles.append(["test" if km <= radius_km else "buffer" if km <= edge_km else "train" for km in distances_km])
    return roles


def roles(scratch: Path) -> Iterator[Line]:
    table, design = simulated_table(1_000_000, 2), Discs(**discs())
    places = table[["lon", "lat"]].to_numpy().tolist()
    plain = seconds(lambda: _plain_loop(places, design))
    checking = seconds(lambda: sites_of(table))
    sites = sites_of(table)
    own = seconds(lambda: splits_of("areas", design, sites, None, Holdout(buffers_km=WIDTHS_KM)))
    yield {
        "Simulated rows": f"{len(table):,}",
        "Plain loop": f"{plain:.2f} s",
        "Roles": f"{own:.2f} s, {plain / own:.1f}x",
        "Checking the sites, once a table": f"{checking:.2f} s",
    }


def matched_folds(count: int) -> float:
    """W of the matched folds of some clustered sites."""
    plan = plan_folds(
        simulated_table(count, 2, clustered=True),
        x="lon",
        y="lat",
        crs="EPSG:4326",
        deployment=SQUARE.model_dump(),
        buffers_km=[0],
        designs={"matched": {"kind": "matched"}},
    )
    assert plan.deployment
    return wasserstein_distance(plan.headline.site_distances_km, plan.deployment.distances_km)


def _full_search(sites: Sites, deployment: Deployment) -> float:
    """The best W over every candidate, each measured on every site, from SciPy's Ward clustering."""
    point_of_site, points = distinct_points(sites.site_points)
    member = list(range(len(points)))
    for left, *_ in (merges := linkage(points, "ward").astype(int)):
        member.append(member[left])
    found = knndm.candidates(Matched(), Hierarchy(np.array(member)[merges[:, :2]]), points, point_of_site)
    return min(knndm.fold_mismatch_km(sites, folds, np.arange(len(folds)), deployment.distances_km) for folds in found)


def matched(scratch: Path) -> Iterator[Line]:
    for count in (8_000, 100_000):
        sites = sites_of(simulated_table(count, 2, clustered=True))
        deployment = place_deployment(SQUARE, sites)
        assert deployment
        took = seconds(lambda: Matched().choose(Repeat(sites, 0, 0, deployment.distances_km)))  # noqa: B023
        peak = peak_gb([sys.executable, "-c", f"from {__name__} import matched_folds; matched_folds({count})"])
        full = f"{matched_folds(count) / _full_search(sites, deployment):.3f}" if count < 10_000 else "not run"
        yield {
            "Simulated sites": f"{count:,}",
            "Folds": f"{took:.1f} s",
            "Peak": f"{peak:.2f} GB",
            "W over the full search's": full,
        }
