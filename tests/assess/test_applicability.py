import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from tests.builders import evaluated, levels, survey


def test_dissimilarity_and_threshold_follow_the_definition():
    table, points = survey(), survey(20, 1, seed=1)
    result = evaluated(table, deployment=points)
    tested, known = result.tested[result.plan.headline], table[["a", "b"]]
    ours, theirs = (
        ((t[["a", "b"]] - known.mean()) / known.std() * tested.importances).to_numpy() for t in (table, points)
    )
    within = np.concatenate([cdist(ours[fold.test], ours[fold.train]).min(axis=1) for fold in tested.split.folds])
    low, high = np.quantile(within, [0.25, 0.75])

    found, mean = result.applicability, pdist(ours).mean()
    assert found.dissimilarity == pytest.approx(cdist(theirs, ours).min(axis=1) / mean, rel=0.02)
    assert found.threshold == pytest.approx(min(high + 1.5 * (high - low), within.max()) / mean, rel=0.02)


@pytest.mark.parametrize(("shift", "wanted"), [(0, []), (10, ["warn"])])
def test_planned_sites_unlike_training_are_found(shift, wanted):
    result = evaluated(survey(100), deployment=survey(100, 1, seed=1).assign(a=lambda t: t.a + shift))
    assert levels(result.findings, "outside-applicability") == wanted


def test_there_is_none_when_deployment_lacks_a_feature():
    assert evaluated(deployment=survey(20, 1, seed=1).drop(columns="b")).applicability is None
