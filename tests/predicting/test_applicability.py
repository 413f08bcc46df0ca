import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from holdout_core.predicting.applicability import AreaOfApplicability
from tests.builders import evaluated, levels, survey


def test_dissimilarity_and_threshold_follow_the_definition():
    table, points = survey(), survey(20, 1, seed=1)
    result = evaluated(table, deployment=points)
    tested, known = result.tested[result.plan.evidence.matched], table[["a", "b"]]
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


@pytest.mark.parametrize("labels", [3, 40])
def test_a_label_never_seen_is_far_however_many_there_are(labels):
    table = survey(120, 1).assign(soil=lambda t: [f"soil {each % labels}" for each in t.index])
    points = survey(3, 1, seed=1).assign(soil=["soil 0", f"soil {labels - 1}", "peat"])
    found = evaluated(table, features=["soil"], deployment=points).applicability
    assert found.dissimilarity == pytest.approx([0, 0, labels / (labels - 1)], abs=0.02)


def test_many_features_take_little_memory():
    def wide(table):
        return table.join(pd.DataFrame(np.random.RandomState(0).normal(size=(len(table), 300))).add_prefix("f"))

    result = evaluated(wide(survey()), features=[f"f{n}" for n in range(300)], deployment=wide(survey(9, 1, 1)))
    tracemalloc.start()
    predictor = result.forecast.predictor
    features = predictor.forest.problem.features
    assert len(AreaOfApplicability(features, predictor.calibration.matched).dissimilarity(features)) == 60
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * 2**20
