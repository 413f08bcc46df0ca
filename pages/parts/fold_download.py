"""Choosing the folds to download."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import IO

import streamlit as st

from holdout_core.basics import limits
from holdout_core.designs.fold import Split
from holdout_core.export.fold_file import fold_lines, size_sentence
from holdout_core.export.folder import as_bytes
from holdout_core.study.plan import Plan
from holdout_core.views import tables
from pages.parts.text import callout, say


def fold_download(plan: Plan, write: Callable[[Plan, Sequence[Split], Split, IO[bytes]], None]) -> Split:
    """The zip is made only when the button is pressed. Gives the split that its programs use."""
    labels = [tables.split_label(plan, split) for split in plan.splits]
    chosen = st.selectbox(
        "A role for every row in every fold of",
        [*range(len(labels)), -1],
        plan.splits.index(plan.headline),
        format_func=[*labels, "All designs and widths"].__getitem__,
    )
    splits = plan.splits if chosen < 0 else [plan.splits[chosen]]
    example = plan.headline if chosen < 0 else splits[0]
    too_long = fold_lines(splits) > limits.MAX_DOWNLOADED_FOLD_LINES
    if too_long:
        callout(
            "warn",
            f"These folds take {fold_lines(splits):,} lines, and a download may have "
            f"{limits.MAX_DOWNLOADED_FOLD_LINES:,}.",
            "Choose one design and width with fewer folds. From the study file, the command holdout folds writes up "
            f"to {limits.MAX_FOLD_LINES:,} lines.",
        )
    else:
        say(size_sentence(splits), "quiet")
    st.download_button(
        "Folds and table",
        partial(as_bytes, partial(write, plan, splits, example)),
        "folds.zip",
        on_click="ignore",
        icon=":material/download:",
        disabled=too_long,
    )
    return example
