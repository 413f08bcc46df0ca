"""The error to expect at deployment, with a 90% range."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from holdout_core.assess.ranges import error_range
from holdout_core.assess.scores import error_of, units_of
from holdout_core.fitting.tally import Predictions
from holdout_core.sites.deployment import Use


@dataclass(frozen=True)
class Expected:
    """An RMSE, or for classes a Brier score. `low` and `high` are NaN with too few regions."""

    error: float
    low: float
    high: float


def expected_error(headline: Predictions, every: Sequence[Predictions], use: Use) -> Expected:
    """The headline's errors, weighted toward where deployment is."""
    sites, weight = headline.split.sites, headline.weight
    if use.points is not None:
        tested, site = np.unique(sites.site[headline.rows], return_inverse=True)
        votes = np.bincount(
            sites.ground.nearest_few(use.points, sites.site_points[tested], 10).ravel(), minlength=len(tested)
        )
        weight = weight / np.bincount(site, weight)[site] * (votes / votes.mean() + 1)[site]
    losses = [
        np.average(headline.loss, weights=weight),
        *error_range(headline.loss, weight, units_of(headline)),
    ]
    return Expected(*map(float, error_of(np.array(losses), headline.split)))
