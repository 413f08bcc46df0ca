"""How far the true loss at deployment may lie from the estimate.

More tests do not close this range: a new district has luck of its own, as each tested region had. So the
relative loss is treated as a random surface, and the range grows with how differently the tests and the
deployment cover the ground. The constants were chosen on the development seeds of `benchmarks/truth`.
"""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import stdtrit

from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.scoring.ranges import UPPER_SHARE
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment

# The surface's correlation falls by a factor of e over this share of the sites' extent.
_REACH = 0.05
# Its variance is a usual amount plus a share of that measured, since a few regions measure it poorly.
_USUAL_VARIANCE = 0.6
_MEASURED_SHARE = 0.35
# The mean correlation within a district about a fifth of the extent across, for one that is not on the map.
_DISTRICT_CORRELATION = 0.2
# What is left when tests and deployment cover the same ground: no fold's model is the deployed one.
_LEAST_VARIANCE = 0.004
# The share of the features' correction, squared, that counts as doubt.
_FACTOR_DOUBT = 0.5
# Sites are gathered at this many of them, which bounds every matrix here.
_MOST_POINTS = 700


def log_half_width(
    sites: Sites, deployment: Deployment, rows: Ints, loss: Floats, weight: Floats, factor: float
) -> float:
    """Half the 90% range of the logarithm of the mean loss. `weight` sums to one."""
    count, site = len(sites.site_names), sites.site[rows]
    share = np.bincount(site, weight, count).astype(float)
    excess = np.bincount(site, weight * (loss / (weight @ loss) - 1), count).astype(float)
    effective_sites = 1 / (share @ share)

    chance = excess @ excess
    if deployment.kind == "planned":
        # A few planned sites are a small sample too.
        chance *= 1 + effective_sites / len(deployment.distances_km)
    variance = _LEAST_VARIANCE + chance + _FACTOR_DOUBT * np.log(factor) ** 2
    variance += _of_place(sites, deployment, share, excess)
    return float(stdtrit(max(2, effective_sites - 1), UPPER_SHARE) * np.sqrt(variance))


def _of_place(sites: Sites, deployment: Deployment, share: Floats, excess: Floats) -> float:
    """The variance of the surface's mean over the tests, less its mean over deployment."""
    tested = np.flatnonzero(share)
    # In order of position, so that the same points are taken whatever the sites are called.
    points = sites.site_points[tested]
    anchors = evenly(points[np.lexsort(points.T)], _MOST_POINTS)
    anchor = sites.ground.nearest(points, anchors)[1]
    share, excess = (np.bincount(anchor, each[tested], len(anchors)).astype(float) for each in (share, excess))

    def correlation(a: Floats, b: Floats) -> Floats:
        return np.exp(-cdist(a, b) / max(_REACH * sites.extent_km, 1e-6))

    among_tests = correlation(anchors, anchors)
    unlike = share @ among_tests @ share
    if deployment.points is None:
        unlike += _DISTRICT_CORRELATION
    else:
        used = evenly(deployment.points, _MOST_POINTS)
        unlike += correlation(used, used).mean() - 2 * share @ correlation(anchors, used).mean(axis=1)
    measured = _surface_variance(among_tests, share, excess)
    return float(max(0.0, float(unlike)) * (_USUAL_VARIANCE + _MEASURED_SHARE * measured))


def _surface_variance(correlation: Floats, share: Floats, excess: Floats) -> float:
    """From how far neighbours' losses agree, over how far they would on a surface of variance one."""
    with_mean = correlation @ share
    centred = correlation - with_mean - with_mean[:, None] + share @ with_mean
    # A site's agreement with itself is mostly noise.
    pairs = correlation - np.eye(len(share))
    would = share @ (pairs * centred) @ share
    return max(0.0, float(excess @ pairs @ excess / would)) if would > 1e-9 else 0.0
