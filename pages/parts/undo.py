"""Undo and redo, as buttons and as keys."""

from pathlib import Path

import streamlit as st

from holdout_core.workspace import studies
from holdout_core.workspace.studies import Stored
from pages.parts.session import attempt

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def undo_buttons(stored: Stored) -> None:
    buttons = (
        ("undo", studies.undo, stored.history.past, "Ctrl+Z, or ⌘Z"),
        ("redo", studies.redo, stored.history.future, "Ctrl+Y, or ⇧⌘Z"),
    )
    with st.container(horizontal=True, width="content", gap="xsmall", wrap=False):
        for name, action, states, keys in buttons:
            st.button(
                name.title(),
                key=name,
                icon=f":material/{name}:",
                on_click=attempt,
                args=(action, stored),
                disabled=bool(stored.lock_id) or not states,
                help="Unlock the test first." if stored.lock_id else keys,
            )
        st.components.v2.component("undo_keys", js=_SCRIPT)(key="undo_keys")
