"""Plain scikit-learn on folds.csv gives predictions.csv, and nothing held out can move it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from holdout_core import HoldoutError, write_results
from holdout_core.fitting import pools
from holdout_core.fitting.work import prepare
from holdout_core.models.forest import Forest
from holdout_core.models.problem import UNTUNED
from holdout_core.run import check_runnable
from tests.builders import discs, evaluated, line, modelled, survey

FEATURES = ["b", "chain", "a"]
ONE_DISC = {"designs": {"d": discs((30, 50, 25))}, "buffers_km": [10]}


def ragged():
    table = survey(40)
    table["chain"] = np.where(table.x < 15, "Anchor", np.random.RandomState(0).choice(["Zed", "Mid", "Bay"], 80))
    table["grade"] = pd.qcut(table.v, 3, labels=["low", "mid", "high"]).astype(str)
    table["rich"] = np.where(table.v > 25, "yes", "no")
    table.loc[::5, "a"] = np.nan
    table.loc[7, ["v", "grade", "rich"]] = np.nan
    return table


@pytest.mark.parametrize(
    ("target", "trees", "log_target", "workers"),
    [
        ("v", 32, False, False),
        ("v", "auto", False, False),
        ("v", 7, True, False),
        ("grade", 27, False, False),
        ("v", 55, False, True),
    ],
)
def test_plain_scikit_learn_reproduces_the_predictions(
    target, trees, log_target, workers, tmp_path, monkeypatch, no_report
):
    if workers:
        monkeypatch.setattr(pools, "START_SECONDS", 0)
        monkeypatch.setattr(pools, "cpu_count", lambda: 2)
    table = ragged()
    settings = {"designs": {"d": discs((20, 50, 25), (80, 50, 25))}, "buffers_km": [8], "seed": 5}
    write_results(
        evaluated(table, target=target, features=FEATURES, trees=trees, log_target=log_target, **settings), tmp_path
    )
    folds, predictions, scores = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("folds", "predictions", "scores"))
    assert scores.trees[0] in (range(75, 501, 25) if trees == "auto" else [trees])
    assert set(predictions.fold) == {1, 2}

    for name, fold in folds.groupby("fold"):
        train, test = (table.iloc[fold.row[fold.role == role]] for role in ("train", "test"))
        labels = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        steps = make_column_transformer(
            ("passthrough", ["b"]), (labels, ["chain"]), (SimpleImputer(strategy="median"), ["a"])
        )
        ours = predictions[predictions.fold == name]
        assert ours.row.tolist() == test.index.tolist()
        assert ours.observed.tolist() == test[target].tolist()
        if target == "grade":
            model = make_pipeline(steps, RandomForestClassifier(trees, random_state=5)).fit(train, train.grade)
            assert ours[["p_high", "p_low", "p_mid"]].to_numpy() == pytest.approx(model.predict_proba(test))
        else:
            model = make_pipeline(steps, RandomForestRegressor(scores.trees[0], max_features=1 / 3, random_state=5))
            theirs = model.fit(train, np.log(train.v) if log_target else train.v).predict(test)
            assert ours.predicted.to_numpy() == pytest.approx(np.exp(theirs) if log_target else theirs, rel=1e-12)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"regional_average": ["chain"], "log_target": True},
        {"regional_average": ["chain"], "target": "grade"},
        {"regional_average": ["chain"], "target": "rich"},
        {"estimator": LinearRegression()},
        {"neighbour_average": 3, "log_target": True},
        {"neighbour_average": 3, "target": "grade"},
    ],
    ids=str,
)
def test_held_out_rows_cannot_move_a_folds_predictions(settings):
    def predicted(table):
        return evaluated(table, features=FEATURES, **ONE_DISC, **settings).scored[0].predicted

    def retargeted(table, rows):
        table = table.copy()
        rows = rows & table.v.notna()
        table.loc[rows, ["v", "grade", "rich"]] = [50.0, "mid", "no"]
        return table

    table = ragged()
    role = modelled(table, **ONE_DISC).headline.folds[0].roles
    moved = retargeted(table, role > 0)
    moved.loc[role == 1, FEATURES] = [np.nan, "Aardvark", 77.0]
    assert (role == 1).any()
    assert np.array_equal(predicted(moved), predicted(table))
    assert not np.array_equal(predicted(retargeted(table, role == 0)), predicted(table))


@pytest.mark.parametrize("average", [{"regional_average": ["chain"]}, {"neighbour_average": 5}], ids=str)
def test_an_average_never_holds_a_rows_own_site(average):
    def encoded(table):
        plan = modelled(table, features=[], **average)
        return prepare(check_runnable(plan)["forest"].problem, UNTUNED, np.arange(60), np.arange(1)).x_train[:, 0]

    table = survey().assign(chain="Bay")
    moved = encoded(table.assign(v=table.v.mask(table.id == "s000", 60))) != encoded(table)
    assert not moved[:2].any()
    assert moved.any()


@pytest.mark.parametrize(
    "model",
    [
        {},
        {"engine": "fast"},
        {"estimator": LogisticRegression()},
        {"estimator": RidgeClassifier()},
        {"estimator": GradientBoostingClassifier(n_estimators=2)},
    ],
    ids=str,
)
@pytest.mark.parametrize(("labels", "lacking"), [("abbcc", [0]), ("baacc", [1]), ("abbbb", [0])])
def test_a_class_that_training_lacks_keeps_its_column(labels, lacking, model):
    if "engine" in model:
        pytest.importorskip("sklearnex")
    table = line(0, 10, 11, 20, 21, v=list(labels))
    [[shares]] = (
        t.predicted
        for t in evaluated(table, site=None, features=["x"], designs={"d": discs((0, 0, 1))}, **model).scored
    )
    assert (len(shares), shares.sum(), shares[lacking].sum()) == pytest.approx((len(set(labels)), 1, 0))


def test_a_users_estimator_is_fitted_afresh_and_left_untouched():
    table, estimator = survey().assign(v=lambda t: 2 * t.a - t.b), LinearRegression()
    assert evaluated(table).headline["rmse"] > 0.1
    assert evaluated(table, estimator).headline["rmse"] == pytest.approx(0, abs=1e-9)
    assert not hasattr(estimator, "coef_")


def test_the_fast_engine_scores_about_the_same():
    pytest.importorskip("sklearnex")
    usual, fast = (evaluated(survey(100), engine=engine, trees=50).headline["rmse"] for engine in ("sklearn", "fast"))
    assert usual != fast == pytest.approx(usual, rel=0.05)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"engine": "fast"}, "`fast` extra"),
        ({"target": None}, "no target"),
        ({"features": []}, "no features"),
        ({"target": "same"}, "same in every usable row"),
        ({"target": "a", "log_target": True}, "above zero"),
        ({"target": "grade", "log_target": True}, "holds classes"),
        ({"regional_average": ["V"]}, "lists the target"),
        ({"designs": {"d": discs((999, 0, 1))}}, "No fold has both"),
        ({"estimator": LogisticRegression()}, "needs a regressor"),
        ({"estimator": "forest"}, "needs a regressor"),
        ({"estimator": LinearRegression}, "needs a regressor"),
    ],
)
def test_what_cannot_be_fitted_is_refused_before_the_lock(settings, said, home, monkeypatch):
    monkeypatch.setattr("holdout_core.models.forest.find_spec", lambda name: None)
    with pytest.raises(HoldoutError, match=said):
        evaluated(ragged().assign(same=7.5), **settings)
    assert not (home / "locks").exists()


@pytest.mark.parametrize("classes", [False, True])
def test_the_trees_are_those_of_scikit_learns_own_forest(classes):
    table = survey()
    x, y = table[["x", "y", "a", "b"]].to_numpy("f4"), table["v"] // 5 if classes else table["v"]
    ours = Forest(trees=7).estimator(classes, 3, 0).fit(x, y.to_numpy())
    if classes:
        theirs = RandomForestClassifier(7, random_state=3).fit(x, y)
        assert (ours.predict_proba(x + 1) == theirs.predict_proba(x + 1)).all()
    else:
        theirs = RandomForestRegressor(7, max_features=1 / 3, random_state=3).fit(x, y)
        assert (ours.predict(x + 1) == theirs.predict(x + 1)).all()
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
