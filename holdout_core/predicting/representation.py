"""How much of the deployment each site stands for."""

import numpy as np

from holdout_core.basics.arrays import Floats, evenly
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment

# As a share of the sites' extent. Further off, the nearest site says no more of a point than any other does.
_REACH = 0.05
_MOST_POINTS = 20_000


def share_beyond_reach(sites: Sites, deployment: Deployment) -> float:
    """The share of the deployment that lies on new ground, with no site near."""
    if deployment.kind == "among":
        return 0.0
    return float(np.mean(deployment.distances_km > _REACH * sites.extent_km))


def site_shares(sites: Sites, deployment: Deployment) -> Floats:
    """For each site, the share of the deployment that is nearest to it. New ground is shared out evenly."""
    count = len(sites.site_names)
    shares = np.zeros(count)
    if deployment.points is not None:
        points = evenly(deployment.points, _MOST_POINTS)
        distances_km, place = sites.ground.nearest(points, sites.places)
        of_place = np.bincount(place[distances_km <= _REACH * sites.extent_km], minlength=len(sites.places))
        # The rows at one place share it, whichever sites they belong to.
        place_of_row = sites.place[sites.rows]
        of_row = (of_place / np.bincount(place_of_row))[place_of_row]
        shares += np.bincount(sites.site[sites.rows], of_row) / len(points)
    return shares + max(0.0, 1 - shares.sum()) / count
