"""Page set-up and navigation."""

import logging
from pathlib import Path

import streamlit as st

from holdout_core.basics.errors import HoldoutError
from holdout_core.dashboard.warm_up import warm_up
from pages.parts.text import callout

_HERE = Path(__file__).parent
_PAGES = {
    "sites": "location_on",
    "design": "adjust",
    "compare": "compare",
    "models": "leaderboard",
    "predict": "map",
    "explain": "co_present",
    "export": "download",
}


def run_shell() -> None:
    st.set_page_config("Spatial Holdout", str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "icon.svg"))
    st.html(_HERE / "style.css")
    pages = [
        st.Page(f"pages/{name}.py", icon=f":material/{icon}:", title=name.title()) for name, icon in _PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.session_state["in_shell"] = True
    try:
        page.run()
        warm_up()
    except HoldoutError as error:
        callout("hold", str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A page failed")
        said = f"This page stopped on an unexpected {type(error).__name__}."
        callout("hold", said, "Your study is saved. The server's log has the details.")


def inside_shell() -> None:
    """A link straight to a page of a fresh server skips app.py, so each page makes sure of the shell."""
    if not st.session_state.pop("in_shell", False):
        run_shell()
        st.stop()
