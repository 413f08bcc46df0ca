import numpy as np
import pandas as pd
import pytest

from tests.builders import all_distances_km, planned


def swept(km, deployment_km):
    """NNDM as published, a neighbour at a time: for each site, the sites left to train on."""
    km, count = km + np.diag(np.full(len(km), np.inf)), len(km)
    waiting = set(range(count))
    while waiting:
        nearest = km.min(axis=1)
        # Two sites that are each other's nearest tie, and the method leaves open which goes first.
        site = min(waiting, key=lambda each: (nearest[each], -each))
        r = nearest[site]
        too_near = ((nearest <= r).sum() - 1) * len(deployment_km) >= (deployment_km <= r).sum() * count
        if too_near and np.isfinite(km[site]).sum() - 1 >= count / 2:
            km[site, km[site].argmin()] = np.inf
        else:
            waiting.remove(site)
    return [np.flatnonzero(np.isfinite(row)).tolist() for row in km]


@pytest.mark.parametrize("seed", range(12))
def test_nndm_matches_a_literal_sweep(seed):
    random = np.random.RandomState(seed)
    count = 20 + seed
    sites = random.uniform(0, 100, (5, 2))[random.randint(5, size=count)] + random.normal(0, 4, (count, 2))
    sites = sites[sites[:, 0].argsort()]
    points = random.uniform(0, 100 + 100 * (seed % 3), (47, 2))
    table, deployment = (pd.DataFrame(xy, columns=["x", "y"]) for xy in (sites, points))
    split = planned(table, {"kind": "leave_one_out", "match": True}, [0, 5], deployment=deployment).cv("d")

    wanted = swept(all_distances_km(*sites.T, *sites.T), all_distances_km(*points.T, *sites.T).min(axis=1))
    assert min(map(len, wanted)) < count - 1
    assert {fold.test[0]: fold.train.tolist() for fold in split.folds} == dict(enumerate(wanted))
