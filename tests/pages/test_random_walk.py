"""A seeded walk over the controls of Sites and Design. WALK_SEEDS and WALK_STEPS make it longer."""

import os
import random

import pytest
import streamlit as st

from holdout_core.dashboard.editing import with_design, with_settings
from holdout_core.dashboard.intake import take_uploads
from holdout_core.dashboard.labels import LABELS
from holdout_core.designs.discs import Discs
from holdout_core.settings.read_options import ReadOptions
from holdout_core.workspace import studies
from holdout_core.workspace.home import shared_workspace
from tests.builders import survey
from tests.pages.driving import current, opened, said

SEEDS, STEPS = int(os.environ.get("WALK_SEEDS", "1")), int(os.environ.get("WALK_STEPS", "60"))
TABLE = survey(24).rename(columns={"x": "x_km", "y": "y_km", "v": "sales"})
TABLE = TABLE.assign(date=["2024-01-15", "2024-06-15"] * 24, lab=list("ppqqrr") * 8, fold=[1, 2, 3] * 16)
FILES = [
    TABLE,
    TABLE[6:].drop(columns=["b", "date"]),
    TABLE.rename(columns={"x_km": "east_km", "y_km": "north_km", "id": "site"}),
    TABLE[["id", "x_km", "y_km"]].drop_duplicates()[2:],
    TABLE[:0],
]
TYPED = ["", "0, 5", "0,5 1,5", "-1", "1e9", "2024-03-01", "2030-01-01", "UTM 30N", "0 0, 90 0, 90 90", "**<b>"]
KINDS = ("selectbox", "multiselect", "toggle", "number_input", "text_input", "button", "menu_button", "file_uploader")
# These leave the two pages, start a fit, or name another host.
LEAVING = ("Lock and run", "Next", "Open other data", "Street map")


@pytest.fixture
def offered(monkeypatch):
    """Each list box's own options, by its label. AppTest knows only how they are worded."""
    options_of, selectbox = {}, st.selectbox

    def recording(label, options, *rest, **more):
        options_of[label] = list(options)
        return selectbox(label, options, *rest, **more)

    monkeypatch.setattr(st, "selectbox", recording)
    return options_of


def controls_of(app):
    return [(kind, widget) for kind in KINDS for widget in getattr(app, kind) if not widget.label.startswith(LEAVING)]


def work(kind, widget, offered, chance):
    """Do to a control one thing that a browser would let a user do."""
    if kind == "selectbox":
        can_clear = not widget.proto.HasField("default")
        return widget.set_value(chance.choice(offered[widget.label] + [None] * can_clear))
    if kind == "multiselect":
        return widget.set_value(chance.sample(widget.options, min(len(widget.options), chance.randrange(4))))
    if kind == "toggle":
        return widget.set_value(not widget.value)
    if kind == "number_input":
        number = min(max(chance.choice([0, 1, 2, 3, 12]), widget.min or 0), widget.max or 12)
        return widget.set_value(int(number) if widget.proto.data_type == widget.proto.INT else float(number))
    if kind == "text_input":
        return widget.set_value(chance.choice(TYPED))
    if kind == "file_uploader":
        return widget.set_value(("new.csv", chance.choice(FILES).to_csv(index=False).encode(), "text/csv"))
    return widget.click(chance.choice(widget.options)) if kind == "menu_button" else widget.click()


def shown_settings(app):
    """The controls that write to the study have keys that start with its ID. So has the choice of a fold to view."""
    study_id = current(app).id
    bound = [widget for kind, widget in controls_of(app) if kind in KINDS[:5] and str(widget.key).startswith(study_id)]
    return {widget.key: (widget.label, widget.value) for widget in bound if not widget.key.endswith("/fold")}


def check_shown_is_stored(app):
    stored = current(app)
    study, on_show = stored.study, app.session_state.get(f"{stored.id}/design")
    data, design = study.data, study.designs.get(on_show)
    values = dict(design or {}) | dict(study.holdout) | dict(study.model) | dict(data.read) | dict(data)
    values["features"] = [name for name in data.features if name not in (data.x, data.y)]
    # Widths are shown as typed text, and the distance belongs to the deployment.
    values["distance_km"] = study.deployment and study.deployment.distance_km
    expected = {LABELS[key]: value for key, value in values.items() if key in LABELS and key != "buffers_km"}
    expected |= {
        "The study's name": stored.title,
        "Train before this date, test from it on": str(values["test_from"] or ""),
    }
    for key, (label, shown) in shown_settings(app).items():
        if label in expected and "/locations/" not in key:
            wanted = list(expected[label]) if isinstance(expected[label], tuple) else expected[label]
            assert (shown or None) == (wanted or None), label


def check_a_new_tab_shows_the_same(app, page):
    study_id = current(app).id
    fresh = opened(study_id)
    for choice in ("design", "deployment"):
        if f"{study_id}/{choice}" in app.session_state:
            fresh.session_state[f"{study_id}/{choice}"] = app.session_state[f"{study_id}/{choice}"]
    said(fresh.switch_page(f"pages/{page}.py").run())
    assert shown_settings(fresh) == shown_settings(app)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_page_stops_and_what_is_shown_is_what_is_stored(seed, offered):
    stored = take_uploads(shared_workspace(), {"shops.csv": TABLE.to_csv(index=False).encode()}, ReadOptions())
    circles = Discs(regions=[{"x": 30, "y": 50, "radius_km": 25}, {"x": 80, "y": 50, "radius_km": 20}])
    studies.revise(stored, lambda s: with_settings(with_design(s, "regions", circles), "holdout", buffers_km=[0, 5]))
    app, chance, page, states = opened(stored.id), random.Random(seed), "sites", set()
    for step in range(STEPS):
        if step % 10 == 0:
            # A user takes back the edits that left no sites to design a test on.
            while page == "sites" and " across. " not in said(app) and not app.button(key="undo").disabled:
                app.button(key="undo").click().run()
            page = "design" if page == "sites" else "sites"
            said(app.switch_page(f"pages/{page}.py").run())
        usable = [(kind, widget) for kind, widget in controls_of(app) if not widget.disabled]
        usable = [(kind, widget) for kind, widget in usable if kind != "selectbox" or offered[widget.label]]
        if not usable:
            continue
        kind, widget = chance.choice(usable + [each for each in usable if each[0] == "menu_button"] * 3)
        worked = work(kind, widget, offered, chance)
        print(step, page, widget.label, repr(worked.value)[:60])
        said(worked.run())
        check_shown_is_stored(app)
        states.add(current(app).study.model_dump_json())
        if step % 10 == 9:
            check_a_new_tab_shows_the_same(app, page)
    assert len(states) > STEPS / 4
