"""The closer looks at a result, one on show at a time."""

import streamlit as st

from holdout_core.designs.fold import Fold, Split
from holdout_core.export.tables import class_counts
from holdout_core.result import Result
from holdout_core.scoring.shift import feature_shift
from holdout_core.views import palette, plan_charts, score_charts, tables
from holdout_core.views.story import example_fold
from pages.parts.figures import grid_cells, show_chart, show_table
from pages.parts.text import legend, say

_MOST_FEATURES = 8


def all_designs(result: Result, split: Split, fold: Fold | None) -> None:
    show_table(tables.score_table(result))
    show_chart(score_charts.designs_chart(result))


def side_by_side(result: Result, split: Split, fold: Fold | None) -> None:
    """Each design at the width on show, or else at its narrowest."""
    plan, classes = result.plan, result.plan.sites.classes
    shown = {each.design: each for each in reversed(plan.splits) if each.has_score}
    shown |= {each.design: each for each in plan.splits if each.has_score and each.buffer_km == split.buffer_km}
    splits = [each for each in plan.splits if each in shown.values()]
    show_table(tables.rise_table(result, splits))
    say("A rise is over random rows, each on its own test rows. The last column compares like with like.", "quiet")
    if not classes:
        say("The dashed line is a perfect prediction. The blue ticks along the foot are the training targets.", "quiet")
    cells = grid_cells(len(splits), 3, "medium")
    for each, cell in zip(splits, cells, strict=False):
        with cell:
            say(each.label, "strong")
            show_chart(score_charts.fit_chart(result.tested[each], score_charts.split_estimate(result, each).colour))
            largest = example_fold(each)
            say(
                f"The target in {'its largest fold, ' + largest.name if len(each.folds) > 1 else 'train and test'}",
                "quiet",
            )
            show_chart(plan_charts.target_spread_chart(plan.sites, largest))
    if classes:
        say(f"Rows of each class in {split.label}", "strong")
        show_table(tables.class_table(class_counts([split])))


def breakdowns(result: Result, split: Split, fold: Fold | None) -> None:
    columns = list(dict.fromkeys([*result.breakdown_columns, *result.plan.sites.table.names]))
    column = st.selectbox("Break down by", columns, width=300)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show_chart(score_charts.breakdown_chart(result, split, column))
    with right:
        show_table(tables.breakdown_table(result, split, column))


def distance(result: Result, split: Split, fold: Fold | None) -> None:
    bands = " The bands hold the middle half, and nine tenths, of deployment." if result.plan.deployment else ""
    say(f"Each design's test rows, over all its widths, by their actual distance to training.{bands}")
    show_chart(score_charts.distance_error_chart(result))


def features(result: Result, split: Split, fold: Fold | None) -> None:
    fold = fold if fold and fold.feasible else example_fold(split)
    values = result.evaluation.problem.features
    planned = result.plan.planned_features(values)
    table = feature_shift(values, fold, planned)
    names = table["feature"].unique()
    if len(names) > _MOST_FEATURES and not st.toggle(f"Show all {len(names)} features"):
        names = names[:_MOST_FEATURES]
    other = "deployment" if planned else "the test rows"
    say(f"Each feature in fold {fold.name}. The shift is the share of {other} that training's spread does not cover.")
    legend({"label": role.title(), "colour": palette.ROLE[role], "mark": "line"} for role in table["role"].unique())
    for name, cell in zip(names, grid_cells(len(names), 4), strict=False):
        with cell:
            show_chart(plan_charts.shift_chart(table[table["feature"] == name], name in values.dates))


LOOKS = {
    "All designs": all_designs,
    "Breakdowns": breakdowns,
    "Measured and predicted": side_by_side,
    "Error by distance": distance,
    "Features": features,
}
