"""The real case: house sales, with each district in turn held back as the deployment."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.truth.worlds import World
from holdout_core.demos import DEMOS
from holdout_core.designs.clusters import k_means
from holdout_core.sites.ground import Ground
from holdout_core.study import read_study

DISTRICTS = 12


def districts(path: Path | None = None, count: int = DISTRICTS) -> Iterator[World]:
    """From the demo's sample, or from another table with its columns. Districts are k-means clusters."""
    data = read_study(DEMOS["houses"].study).data
    assert data.path and data.crs
    sales = pd.read_csv(path or data.path)
    district = k_means(Ground(data.crs).points(sales[data.x], sales[data.y]), count, 0)[0]
    for held in range(count):
        known, planned = (sales[rows].reset_index(drop=True) for rows in (district != held, district == held))
        yield World(data, known, planned, disc_radius_km=4)
