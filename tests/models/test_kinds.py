"""What must hold for every kind of model, tuned or not."""

import numpy as np
import pandas as pd
import pytest

from holdout_core import HoldoutError, evaluate
from holdout_core.designs.roles import BUFFER, TEST
from holdout_core.models import MODELS
from holdout_core.models.given import GivenPredictions
from tests.builders import ROWS, discs, modelled, survey

KINDS = {kind.model_fields["kind"].default: kind for kind in MODELS if kind is not GivenPredictions}
REGIONS = {"d": discs((25, 30, 22), (75, 70, 22), (30, 80, 15))}


def held_out(table, model, monkeypatch):
    """The model's evaluation on three regions alone: the gap steps and importances are not wanted here."""
    monkeypatch.setattr("holdout_core.study.plan.gap_splits", lambda *_: {})
    return evaluate(modelled(table, designs=REGIONS, buffers_km=[8]), models={"m": model})


@pytest.mark.parametrize("tuned", [False, True], ids=["plain", "tuned"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_folds_test_and_buffer_rows_cannot_change_its_model(kind, tuned, monkeypatch):
    model = {"kind": kind}
    if tuned:
        grid = {name: values[:2] for name, values in KINDS[kind].usual_grid.items()}
        model |= {"grid": grid, "select_features": KINDS[kind]().takes != "places"}
    if kind == "boosting":
        model["grid"] = model.get("grid", {}) | {"max_iter": [5], "min_samples_leaf": [3]}
    table = survey(50)
    first = held_out(table, model, monkeypatch)
    fold = first.plan.headline.folds[0]
    assert fold.counts["buffer"]

    # One test row stays as it is, to ask both models the same question.
    changed = np.setdiff1d(np.flatnonzero(np.isin(fold.roles, (TEST, BUFFER))), fold.test[:1])
    table.loc[changed, ["a", "b", "v"]] = np.random.RandomState(1).normal(50, 30, (len(changed), 3))
    second = held_out(table, model, monkeypatch)
    before, after = (result.tested[result.plan.headline].predicted for result in (first, second))
    assert after[0] == pytest.approx(before[0], rel=1e-12)
    assert first.tunings[:1].equals(second.tunings[:1])
    assert after[-1] != pytest.approx(before[-1]), "the other folds train on the changed rows"


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_learns_classes(kind):
    table = survey(90, visits=1)
    table["v"] = np.where(table["x"] > 50, "east", "west")
    result = evaluate(modelled(table, features=["x"], designs=ROWS), models={"m": {"kind": kind}})
    assert result.headline["accuracy"] > 0.8
    assert result.tested[result.plan.headline].predicted.sum(axis=1) == pytest.approx(1)


def test_features_selected_from_pure_noise_show_no_skill(monkeypatch):
    monkeypatch.setattr("holdout_core.study.plan.gap_splits", lambda *_: {})
    noise = pd.DataFrame(np.random.RandomState(0).normal(size=(60, 51))).add_prefix("f")
    table = survey(60, visits=1).assign(**noise, v=noise["f50"])
    plan = modelled(table, features=list(noise)[:50], designs={"c": {"kind": "clusters", "folds": 2}})
    result = evaluate(plan, models={"m": {"kind": "linear", "select_features": True}})
    assert result.headline["rmse"] > result.headline["baseline_rmse"]
    assert result.tunings["features"].nunique() == 2


def test_tuning_finds_the_setting_and_the_feature_that_matter(monkeypatch):
    model = {"kind": "linear", "grid": {"alpha": [1e6, 0.1]}, "select_features": True}
    tunings = held_out(survey(60), model, monkeypatch).tunings
    assert set(tunings["settings"]) == {"alpha = 0.1"}
    assert all(features.startswith("a") for features in tunings["features"])


def test_a_single_region_is_tuned_on_clusters_of_its_training_rows():
    plan = modelled(designs={"d": discs((50, 50, 25))})
    assert len(evaluate(plan, models={"m": {"kind": "neighbours", "grid": {"n_neighbors": [1, 5]}}}).tunings) == 1


def test_kriging_reproduces_a_smooth_surface_better_than_neighbours():
    table = survey(120, visits=1)
    table["v"] = np.sin(table["x"] / 15) + np.cos(table["y"] / 20)
    scores = evaluate(modelled(table, designs=ROWS), models={k: {"kind": k} for k in ("neighbours", "kriging")})
    neighbours, kriging = scores.model_scores["rmse"]
    assert kriging < 0.7 * neighbours < 0.3


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"kind": "boost"}, 'no kind of model. Did you mean "boosting"'),
        ({"kind": "forest", "grid": {"min_sample_leaf": [1]}}, 'Did you mean "min_samples_leaf"'),
        ({"kind": "forest", "grid": {"min_samples_leaf": [-1]}}, "cannot take"),
        ({"kind": "linear", "features": ["aa"]}, '"aa"'),
        ({"kind": "linear", "grid": {"alpha": list(range(1, 600))}}, "inside the training folds, are past the limit"),
        ({"kind": "kriging", "select_features": True}, "needs features"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused_with_the_cause(model, words):
    with pytest.raises(HoldoutError, match=words):
        evaluate(modelled(), models={"m": model})
