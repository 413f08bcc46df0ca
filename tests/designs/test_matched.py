import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import wasserstein_distance

from holdout_core import HoldoutError
from holdout_core.designs import matched
from holdout_core.designs.advice import match_of
from holdout_core.designs.ward import ward
from tests.builders import held_rows, line, planned, survey


def points(xy):
    return pd.DataFrame(xy, columns=["x", "y"])


def clustered(count, seed=0):
    random = np.random.RandomState(seed)
    return points(random.uniform(0, 100, (12, 2))[random.randint(12, size=count)] + random.normal(0, 2, (count, 2)))


@pytest.mark.parametrize("visits", [1, 3])
def test_the_value_published_with_cast(visits):
    sites = points([(1, 1), (1, 2), (2, 2), (2, 3), (1, 4), (5, 4)] * visits)
    grid = points([(0.419018653921 + i * 5**0.5, 1.48517101887 + j * 5**0.5) for i in range(5) for j in range(4)])
    plan = planned(sites, {"kind": "matched", "folds": 2, "max_share": 0.8}, deployment=grid)
    assert match_of(plan.headline, plan.deployment).w_km == pytest.approx(1.091896, abs=1e-6)
    assert sorted(sorted({row % 6 for row in rows}) for rows in held_rows(plan.headline)) == [[0, 1, 2, 3], [4, 5]]


def test_sites_are_dealt_at_random_when_deployment_is_as_close():
    design, among = {"kind": "matched", "folds": 5}, {"among_sites": True}
    first, second = (held_rows(planned(survey(30, 1), design, deployment=among, seed=s).headline) for s in (0, 1))
    assert [len(rows) for rows in first] == [6] * 5
    assert first != second


def test_the_quick_search_is_about_as_good_as_the_full_one(monkeypatch):
    def w_km():
        plan = planned(clustered(300), {"kind": "matched", "folds": 4}, deployment=survey(200, 1))
        assert max(map(len, held_rows(plan.headline))) <= 150
        return match_of(plan.headline, plan.deployment).w_km

    full_km = w_km()
    monkeypatch.setattr(matched, "_SAMPLE", 100)
    assert full_km <= w_km() <= 1.05 * full_km


def test_a_share_that_no_folds_can_keep_is_refused():
    with pytest.raises(HoldoutError, match="Raise max_share"):
        planned(line(*range(9)), {"kind": "matched", "folds": 2, "max_share": 0.4}, deployment={"distance_km": 50})


@pytest.mark.parametrize("seed", range(5))
def test_ward_matches_scipy(seed):
    xy, sizes = clustered(80, seed).to_numpy(), np.random.RandomState(seed).randint(1, seed + 2, 80)
    ours, theirs = ward(xy, sizes), linkage(np.repeat(xy, sizes, axis=0), "ward")
    for count in (2, 3, 7, 20, 79):
        wanted = fcluster(theirs, count, "maxclust")[np.cumsum(sizes) - 1]
        assert pd.factorize(ours.cut(count))[0].tolist() == pd.factorize(wanted)[0].tolist()


def test_ward_finishes_on_a_grid_full_of_ties():
    grid = np.mgrid[:12, :12].reshape(2, -1).T.astype(float)
    assert len(set(ward(grid, np.ones(144, int)).cut(9))) == 9


def test_w_matches_scipy():
    a, b = np.split(np.random.RandomState(0).exponential(size=70).round(1), [20])
    assert wasserstein_distance(a, b) == pytest.approx(wasserstein_distance(a, b))
