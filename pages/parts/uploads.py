"""A box for one file, which is empty again once that file has been taken."""

from collections.abc import Callable, Sequence

import streamlit as st

from pages.parts.session import attempt


def uploads_so_far() -> int:
    """As part of a key, it empties a box or closes a popover after each upload."""
    return st.session_state.get("uploads", 0)


def count_upload() -> None:
    st.session_state["uploads"] = uploads_so_far() + 1


def upload_box(
    label: str, suffixes: Sequence[str], take: Callable[[str, bytes], object], disabled: bool = False
) -> None:
    """`take` is given the file's name and content. If it refuses them, the page says why."""
    key = f"{label}-{uploads_so_far()}"

    def on_change() -> None:
        file = st.session_state[key]
        count_upload()
        if file:
            attempt(take, file.name, file.getvalue())

    st.file_uploader(label, type=suffixes, key=key, on_change=on_change, disabled=disabled)
