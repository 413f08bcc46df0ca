"""Predictions made elsewhere, on the exported folds."""

import numpy as np
import pandas as pd
import pytest

from holdout_core import HoldoutError, evaluate
from holdout_core.export.tables import fold_rows
from holdout_core.views.gap_steps import finding_sentences
from holdout_core.views.models import model_table, sureness_sentence
from holdout_core.views.report import report_html
from tests.builders import CLUSTERS, ROWS, modelled, survey


@pytest.fixture
def plan():
    return modelled(designs=ROWS | CLUSTERS, buffers_km=[0, 10])


def lines_for(splits):
    """Each test row, missed by exactly 0.5."""
    folds = pd.concat(fold_rows(splits), ignore_index=True)
    return folds.assign(predicted=splits[0].sites.target[folds["row"]] + 0.5)


def scored(plan, lines, tmp_path, **more):
    lines.to_csv(tmp_path / "mine.csv", index=False)
    return evaluate(plan, models=more | {"mine": {"kind": "given", "path": tmp_path / "mine.csv"}})


def test_predictions_on_all_the_folds_get_every_score_in_any_order(plan, tmp_path):
    result = scored(plan, lines_for(plan.splits).query("role == 'test'").sample(frac=1, random_state=0), tmp_path)
    assert result.scores[["rmse", "bias", "random_rmse"]].to_numpy() == pytest.approx(0.5)
    assert result.gap_steps["step"].tolist() == ["rows", "regions", "buffer"]
    assert "predictions in mine.csv" in report_html(result)


def test_predictions_on_the_headline_alone_are_ranked(plan, tmp_path):
    result = scored(plan, lines_for([plan.headline]).query("role == 'test'"), tmp_path, forest={"kind": "forest"})
    assert model_table(result)["Model"].tolist() == ["mine", "forest (chosen)"]
    assert "only with predictions for every design and width" in sureness_sentence(result)
    assert "is 0.500" in finding_sentences(result.of_model("mine"))[0]
    assert [attempt.score for attempt in result.attempts if "mine.csv" in attempt.model] == [pytest.approx(0.5)]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda test, _: test[1:], "Fold 1 of c at 10 km lacks 1 test row: row {row}"),
        (lambda test, _: pd.concat([test, test[:1]]), "second time in one fold: line 62"),
        (lambda _, every: every, r"Row \d+ is a (train|buffer) row in fold 1"),
        (lambda test, _: test.assign(row=test["row"] + 100), "is no row of the table"),
        (lambda test, _: test.assign(buffer_km=7), "no width of 7 km"),
        (lambda test, _: test.assign(fold="x" + test["fold"].astype(str)), 'no fold "x1"'),
        (lambda test, _: test.drop(columns="fold"), "no column fold"),
        (
            lambda test, _: test.assign(predicted=[np.nan, *test["predicted"][1:]]),
            "blank, or is no usable number: line 2",
        ),
    ],
)
def test_a_faulty_file_is_refused_by_name(spoil, words, plan, tmp_path):
    every = lines_for([plan.headline])
    test = every.query("role == 'test'")
    with pytest.raises(HoldoutError, match='"mine.csv" is refused.*' + words.format(row=test["row"].iloc[0])):
        scored(plan, spoil(test, every), tmp_path, forest={"kind": "forest"})


@pytest.mark.parametrize(("column", "value", "brier"), [("p_yes", 0.8, (0.04 + 0.64) / 2), ("predicted", "yes", 0.5)])
def test_classes_come_as_probabilities_or_as_names(column, value, brier, tmp_path):
    plan = modelled(survey().assign(v=["no", "yes"] * 30))
    lines = lines_for(plan.splits).query("role == 'test'").drop(columns="predicted").assign(**{column: value})
    assert scored(plan, lines, tmp_path).headline["brier"] == pytest.approx(brier)
