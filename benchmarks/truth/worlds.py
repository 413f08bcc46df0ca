"""Simulated worlds, in which the target is known at the deployment points too."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats
from holdout_core.demos.fields import field
from holdout_core.settings import Data

SAMPLINGS = ("uniform", "loose clusters", "tight clusters", "dense core", "repeated wells")
DEPLOYMENTS = ("whole area", "new district")
SCENARIOS = tuple((sampling, deployment) for deployment, sampling in product(DEPLOYMENTS, SAMPLINGS))
SIDE_KM = 100
DISTRICT_KM = 40
DEPLOYMENT_POINTS = 1000
ROWS_PER_WELL = 5


@dataclass(frozen=True, eq=False)
class World:
    """Rows to learn from, and rows to be predicted, with the same columns."""

    source: str  # a real population, or the deployment of a simulated world
    kind: str  # of survey
    data: Data
    known: pd.DataFrame
    planned: pd.DataFrame


def simulate(sampling: str, deployment: str, seed: int) -> World:
    key = [seed, SAMPLINGS.index(sampling), DEPLOYMENTS.index(deployment)]
    layout, random = np.random.RandomState(key), np.random.RandomState([*key, 0])
    repeats = ROWS_PER_WELL if sampling == "repeated wells" else 1
    known = _sites(sampling, layout.randint(100, 200) if repeats > 1 else layout.randint(250, 700), layout)
    points = np.vstack([known, _deployment(deployment, layout)])
    site = np.r_[np.repeat(np.arange(len(known)), repeats), np.arange(len(known), len(points))]

    surfaces = np.column_stack([field(points, km, random) for km in layout.uniform(15, 60, 4)])
    a, b, c, d = surfaces[site].T
    of_site, of_row = random.normal(size=len(points))[site], random.normal(size=len(site))
    hidden = layout.uniform(0.3, 1.0) * field(points, layout.uniform(10, 50), random)[site]
    # Half of the noise's variance is the site's own, which matters only where a site has several rows.
    noise = (random.normal(size=len(points))[site] + random.normal(size=len(site))) / np.sqrt(2)
    target = a + np.sin(1.5 * b) + 0.5 * c * (a > 0) + 0.4 * of_site + 0.4 * of_row
    target += hidden + layout.uniform(0.3, 0.9) * noise

    features = {"a": a, "b": b, "c": c, "d": d, "of_site": of_site, "of_row": of_row}
    rows = pd.DataFrame({"x": points[site, 0], "y": points[site, 1], **features, "target": target})
    names = (*features, *(("x", "y") if layout.rand() < 1 / 3 else ()))
    data = Data(x="x", y="y", crs="km", target="target", task="regression", features=names)
    is_known = site < len(known)
    return World(deployment, sampling, data, rows[is_known], rows[~is_known].reset_index(drop=True))


def _sites(sampling: str, count: int, random: np.random.RandomState) -> Floats:
    points = random.uniform(0, SIDE_KM, (count, 2))
    if sampling.endswith("clusters"):
        clusters, spread_km = (25, 4) if sampling == "loose clusters" else (12, 2)
        centres = random.uniform(5, SIDE_KM - 5, (clusters, 2))
        return centres[random.randint(clusters, size=count)] + random.normal(0, spread_km, (count, 2))
    if sampling == "dense core":
        core = int(0.8 * count)
        points[:core] = random.uniform(30, 70, 2) + random.normal(0, 7, (core, 2))
    return points


def _deployment(deployment: str, random: np.random.RandomState) -> Floats:
    if deployment == "whole area":
        return random.uniform(0, SIDE_KM, (DEPLOYMENT_POINTS, 2))
    corner = np.array([SIDE_KM, random.uniform(0, SIDE_KM - DISTRICT_KM)])
    return corner + random.uniform(0, DISTRICT_KM, (DEPLOYMENT_POINTS, 2))
