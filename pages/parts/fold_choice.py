"""Choosing the fold on show: a list, previous and next, and an overview of all the sites."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from holdout_core.designs.fold import Split
from holdout_core.views import palette
from holdout_core.views.projection import View
from holdout_core.views.sentences import fold_noun
from holdout_core.views.tables import fold_label
from holdout_core.views.width_maps import opening_fold, overview_of

_ALL_FOLDS = -1
WIDTH_PX = 160
_SCRIPT = Path(__file__).with_name("overview.js").read_text("utf-8")
_CANVAS = '<canvas role="img" aria-label="Overview of all the sites" title="Click to choose a fold"></canvas>'
_STYLE = "canvas { display: block; cursor: pointer; border-radius: .5rem; box-shadow: inset 0 0 0 1px #8a8f9855; }"


def choose_fold(split: Split, key: str, offer_all: bool, label: str) -> int | None:
    """A fold's position, or None for all at once."""
    noun = fold_noun(split)
    labels = {_ALL_FOLDS: f"All {noun}s"} if offer_all and len(split.folds) > 1 else {}
    labels |= {at: fold_label(split, fold) for at, fold in enumerate(split.folds)}
    position = st.selectbox(
        label, list(labels), format_func=labels.__getitem__, key=key, width=WIDTH_PX, persist_state="page"
    )
    return None if position == _ALL_FOLDS else position


def step_through_folds(splits: Sequence[Split], key: str) -> int | None:
    """The list, with previous and next. It opens on one fold. Only regions can all be drawn at once."""
    count, noun = len(splits[0].folds), fold_noun(splits[0])
    if key not in st.session_state:
        st.session_state[key] = opening_fold(splits)
    position = choose_fold(splits[0], key, offer_all=noun == "region", label=noun.title())
    before, after = (-1, 0) if position is None else (position - 1, position + 1)
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for label, to in (("Previous", before), ("Next", after)):
            st.button(label, on_click=st.session_state.update, args=({key: to % count},), disabled=count == 1)
    return position


def show_overview(split: Split, position: int | None, framed: View, key: str) -> None:
    """`key` is that of the list, which a click on the overview sets."""

    def on_pick() -> None:
        picked = st.session_state["overview"].get("picked")
        if picked in range(len(split.folds)):
            st.session_state[key] = int(picked)

    overview = st.components.v2.component("overview", html=_CANVAS, css=_STYLE, js=_SCRIPT)
    look = {"width": WIDTH_PX, "height": 200, "colours": palette.ROLE}
    overview(key="overview", data=overview_of(split, position, framed) | look, on_picked_change=on_pick)
