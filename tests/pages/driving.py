"""Driving the pages without a browser."""

from html import unescape
from pathlib import Path

from streamlit.testing.v1 import AppTest

from holdout_core.workspace import studies
from holdout_core.workspace.home import owner_key, shared_workspace

APP = Path(__file__).parents[2] / "app.py"


def opened(study_id=""):
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params["key"] = owner_key()
    if study_id:
        app.query_params["study"] = study_id
    return app.run()


def said(app):
    """The page's own text. It fails on a page that has stopped."""
    assert not app.exception
    text = unescape(" ".join(element.proto.body for element in app.get("html")))
    assert "stopped on an unexpected" not in text
    return text


def named(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def current(app):
    return studies.load(shared_workspace(), app.session_state["kept_study"])
