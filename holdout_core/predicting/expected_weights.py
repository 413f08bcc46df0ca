"""How deployment differs from the tested rows, in place and in features."""

import numpy as np

from holdout_core.basics.arrays import Floats, evenly, standardised
from holdout_core.basics.errors import HoldoutError
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment
from holdout_core.sites.features import Features

_VOTES = 10
# The rest of the weight is spread evenly, so that a few sites never decide the estimate.
_VOTED_SHARE = 0.7
# As a share of the sites' extent. Much further off, the nearest sites say no more than any others.
_VOTE_REACH = 0.1
_MOST_VOTERS = 20_000

_MOST_FITTED = 10_000
_RIDGE = 0.1
# The variance of the fitted log loss at which the fit is half believed.
_HALF_BELIEVED = 0.2


def row_weights(sites: Sites, deployment: Deployment) -> Floats:
    """For every row, a weight: each deployment point votes for its nearest sites, whose rows share it."""
    count = len(sites.site_names)
    votes = np.zeros(count)
    if deployment.points is not None and deployment.kind != "among" and sites.extent_km:
        voters = evenly(deployment.points, _MOST_VOTERS)
        nearest = sites.ground.nearest_few(voters, sites.site_points, _VOTES)
        distance_km = sites.ground.distance_km(voters[:, None], sites.site_points[nearest])
        strength = np.exp(-((distance_km / (_VOTE_REACH * sites.extent_km)) ** 2))
        votes = _VOTED_SHARE * np.bincount(nearest.ravel(), strength.ravel(), count) / nearest.size
    weight = (votes + (1 - votes.sum()) / count) / sites.rows_per_site
    return np.where(sites.usable, weight[sites.site], 0)


def feature_factor(sites: Sites, features: Features, deployment: Deployment, loss: Floats, row_weight: Floats) -> float:
    """How many times larger the loss should be at the planned rows, going by their numeric features.

    Large houses are missed by more dollars than small ones, wherever they stand. `loss` has an entry for
    every row, NaN where untested. The factor is 1 if the features are not known or say little.
    """
    tested = np.flatnonzero(np.isfinite(loss))
    # A few regions cannot tell what features do to the loss from what place does.
    if deployment.table is None or 2 * len(np.unique(sites.site[tested])) <= len(sites.site_names):
        return 1.0
    tested = evenly(tested, _MOST_FITTED)
    known, planned = _standardised(sites, features, deployment, tested)
    if not known.size or not loss[tested].any():
        return 1.0

    from sklearn.linear_model import PoissonRegressor

    relative = loss[tested] / loss[tested].mean()
    slopes = PoissonRegressor(alpha=_RIDGE, solver="newton-cholesky", tol=1e-8).fit(known, relative).coef_
    # Each slope explains some loss by chance, which matters when features are many and sites few.
    chance = len(slopes) * relative.var() / len(np.unique(sites.site[tested]))
    found = max(0.0, (known @ slopes).var() - chance)
    slopes *= found**2 / (found**2 + _HALF_BELIEVED**2)

    here = known @ slopes
    there = np.clip(planned @ slopes, here.min(), here.max())
    return float(np.exp(there).mean() / np.average(np.exp(here), weights=row_weight[tested]))


def _standardised(sites: Sites, features: Features, deployment: Deployment, rows: np.ndarray) -> tuple[Floats, Floats]:
    """The numeric features that both tables have, at some of the sites' rows and at the planned rows."""
    columns = []
    for column, name in enumerate(features.names):
        try:
            found = deployment.features(features.select([name]))
        except HoldoutError:
            # The planned file need hold only places, so a column that cannot be read is one that it lacks.
            continue
        if found is None or name in features.levels:
            continue
        known, planned = features.values[rows, column], found.values[:, 0]
        if np.isnan(known).all() or np.isnan(planned).all():
            continue
        # Clipped, so that neither an outlier nor a planned value beyond the data runs away with the fit.
        low, high = np.nanquantile(known, [0.01, 0.99])
        if high > low:
            known, planned = known.clip(low, high), evenly(planned, _MOST_FITTED).clip(low, high)
            columns.append(standardised(np.r_[known, planned], known))
    both = np.column_stack(columns) if columns else np.empty((len(rows), 0))
    return both[: len(rows)], both[len(rows) :]
