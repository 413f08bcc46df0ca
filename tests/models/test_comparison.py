import json
import tomllib

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from holdout_core import HoldoutError, evaluate
from holdout_core.checks import plan_findings
from holdout_core.fitting.predictions import Predictions
from holdout_core.scoring.comparison import compare
from holdout_core.views import models
from holdout_core.views.story import story
from tests.builders import CLUSTERS, ROWS, levels, modelled, saved_study, survey

FOREST, LINEAR = {"kind": "forest"}, {"kind": "linear", "location": True}


def test_the_better_model_is_chosen_and_everything_describes_it(holdout, tmp_path):
    study = saved_study(tmp_path, designs=ROWS | CLUSTERS, models={"forest": FOREST, "trend": LINEAR})
    done = holdout("run", study, "--out", tmp_path / "out")
    assert 'Use "trend": it has the lowest error in held-out regions.' in done.said
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    scores = pd.read_csv(tmp_path / "out" / "model_scores.csv").query("design == 'c'").set_index("model")
    assert (summary["chosen"], summary["headline"]["rmse"]) == ("trend", pytest.approx(scores["rmse"]["trend"]))
    assert scores["difference"].tolist() == pytest.approx([0, scores["rmse"]["trend"] - scores["rmse"]["forest"]])
    assert scores["difference_low"]["trend"] < scores["difference"]["trend"] < scores["difference_high"]["trend"]
    assert sorted(each["score"] for each in summary["attempts"]) == pytest.approx(sorted(scores["rmse"]))
    assert "Which model holds up" in (tmp_path / "out" / "report.html").read_text()
    assert tomllib.loads((tmp_path / "out" / "study.toml").read_text())["models"] == {"forest": FOREST, "trend": LINEAR}
    helps = pd.read_csv(tmp_path / "out" / "importances.csv").set_index("feature")["held_out"]
    assert min(helps["a"], helps["location (x, y)"]) > 1 > 0.1 > abs(helps["b"])


def test_the_user_may_overrule_the_choice():
    result = evaluate(modelled(models={"forest": FOREST, "trend": LINEAR}, use="forest"))
    assert models.choice_sentence(result) == 'You chose "forest". The evidence recommends "trend".'
    assert result.headline["rmse"] == evaluate(modelled()).headline["rmse"]
    with pytest.raises(HoldoutError, match='Did you mean "trend"'):
        evaluate(modelled(models={"trend": LINEAR}, use="trnd"))


def test_adding_a_model_fits_only_that_model(grown):
    evaluate(modelled(models={"forest": FOREST}))
    grown.clear()
    result = evaluate(modelled(models={"forest": FOREST, "mean": {"kind": "average", "features": []}}))
    assert [model.kind for _, model, *_ in grown] == ["average"] * 3
    assert len(result.locks) == 1


def test_one_model_adds_no_step_to_the_story():
    assert "The models" not in story(evaluate(modelled()))


def test_with_a_deployment_the_choice_does_not_depend_on_the_designs():
    settings = {"models": {"forest": FOREST, "trend": LINEAR}, "deployment": {"distance_km": 20}}
    first, second = (evaluate(modelled(designs=designs, **settings)) for designs in (CLUSTERS, ROWS))
    errors = [result.tested[result.comparison.split].error for result in (first, second)]
    assert (errors[0], first.comparison.flattery) == (errors[1], second.comparison.flattery)


def test_folds_that_are_unlike_the_deployment_are_not_called_matched():
    settings = {"models": {"forest": FOREST, "trend": LINEAR}, "designs": CLUSTERS}
    near, far = (evaluate(modelled(deployment={"distance_km": km}, **settings)) for km in (20, 3000))
    assert "matched to the deployment" in models.choice_sentence(near) and "As in use" in models.model_table(near)
    assert "fall far short" in models.choice_sentence(far) and "As in use" not in models.model_table(far)


def test_a_lead_that_the_headline_does_not_show_is_not_called_clear_there():
    settings = {"models": {"forest": FOREST, "trend": LINEAR}, "deployment": {"distance_km": 20}}
    result = evaluate(modelled(designs=ROWS, **settings))
    assert '"trend" is clearly ahead of every other.' in models.sureness_sentence(result)
    headline = result.plan.headline
    result.models["forest"].tested[headline] = result.models["trend"].tested[headline]
    assert 'on the headline it has no clear lead over "forest"' in models.sureness_sentence(result)


def noisy(split, seed, spread):
    observed = split.sites.observed(np.concatenate([fold.test for fold in split.feasible]))
    return Predictions(split, observed + np.random.RandomState(seed).normal(0, spread, observed.shape))


def test_equal_models_tie_and_their_winner_is_flattered():
    split = modelled(designs={"d": {"kind": "groups"}}).headline
    equal = compare({str(seed): noisy(split, seed, 1) for seed in range(20)}, "0")
    assert len(equal.tied) > 5
    assert equal.flattery > 0.05
    clear = compare({"usual": noisy(split, 0, 1), "better": noisy(split, 1, 0.3)}, "usual")
    assert (clear.recommended, clear.tied, clear.flattery) == ("better", (), 0)


def test_a_lead_within_chance_leaves_the_default_in_place():
    split = modelled(designs={"d": {"kind": "groups"}}).headline
    usual = noisy(split, 0, 1)
    other = Predictions(split, usual.observed + 0.99 * (usual.predicted - usual.observed)[::-1])
    found = compare({"usual": usual, "other": other}, "usual")
    assert (found.best, found.recommended, found.tied) == ("other", "usual", ("other",))


def test_a_pipeline_that_picks_columns_gets_them_raw():
    table = survey().assign(zip=["01234", "98765", None] * 20)
    table["v"] = 3 * table["a"] + 10 * (table["zip"] == "98765")
    table.loc[0, "b"] = np.nan
    columns = ColumnTransformer([("zip", OneHotEncoder(), ["zip"]), ("numbers", SimpleImputer(), ["a", "b"])])
    own = {"mean": DummyRegressor(), "mine": make_pipeline(columns, LinearRegression())}
    result = evaluate(modelled(table, features=["a", "b", "zip"]), models=own)
    assert (result.chosen, result.headline["rmse"]) == ("mine", pytest.approx(0, abs=1e-6))


def test_a_leak_in_one_models_own_features_holds_the_result():
    table = survey().assign(twice=lambda table: 2 * table["v"])
    leaky = {"forest": FOREST, "leaky": {"kind": "linear", "features": ["twice"]}}
    assert levels(plan_findings(modelled(table, models=leaky)), "leaked-feature") == ["hold"]
    assert levels(evaluate(modelled(table), models=leaky).findings, "leaked-feature") == ["hold"]
