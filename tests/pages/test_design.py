"""Design, run without a browser: undo, the suggested design, and what the bar will lock."""

from datetime import date

import pytest

from holdout_core.dashboard.editing import first_designs, with_settings
from holdout_core.settings import changed
from holdout_core.workspace import studies
from tests.builders import CLUSTERS, ROWS, discs, survey
from tests.pages.test_every_design import opened
from tests.workspace.test_studies import locked, now

WIDTHS, DATE = "Buffer widths (km)", "Train before this date, test from it on"


class Page:
    def __init__(self, stored):
        self.stored, self.app = stored, opened(stored).switch_page("pages/design.py").run()

    def __getitem__(self, label):
        widgets = (*self.app.button, *self.app.text_input, *self.app.selectbox, *self.app.download_button)
        return next(each for each in widgets if each.label.startswith(label))

    @property
    def said(self):
        said = " ".join(element.proto.body for element in self.app.get("html"))
        assert not self.app.exception and "stopped on an unexpected" not in said
        return said

    @property
    def study(self):
        return now(self.stored).study

    def press(self, label):
        self[label].click().run()

    def set(self, label, value):
        self[label].set_value(value).run()


@pytest.fixture
def fresh(uploaded):
    """As a table is just after its upload, with any more designs."""

    def make(**designs):
        return studies.revise(uploaded(), lambda study: changed(study, designs=first_designs() | designs))

    return make


def test_a_deployment_brings_a_design_in_one_click_and_undo_takes_both_back(fresh):
    page = Page(fresh())
    assert page["Lock and run"].disabled and page["Redo"].disabled
    page.set("Where will the model be used?", "distance")
    assert "Recommended: " in page.said
    page.press("Add ")
    assert page["Test design"].value == page["Headline"].value[0] == list(page.study.designs)[-1]
    assert "Recommended: " not in page.said and "Used in a new area about" in page.said
    assert not page["Lock and run"].disabled
    page.press("Undo")
    page.press("Undo")
    assert page["Where will the model be used?"].value == "" and page.study == page.stored.study
    page.press("Redo")
    assert page["Where will the model be used?"].value == "distance"


def test_remove_shows_a_design_with_folds_and_the_preset_can_be_undone_after_a_reload(fresh):
    page = Page(fresh(one=discs((50, 50, 20)), two=CLUSTERS["c"]))
    meant_for_one = page["Remove"].key
    page.press("Remove")
    assert page["Test design"].value == "two" and not page["Lock and run"].disabled
    assert page["Remove"].key != meant_for_one
    page.app.menu_button[0].click(page.app.menu_button[0].options[-1]).run()
    assert "two" not in page.study.designs
    page = Page(page.stored)
    page.press("Undo")
    page.press("Undo")
    assert page.study == page.stored.study and page["Test design"].value == "one"


def test_a_typed_date_is_stored_and_shown_and_one_past_the_data_is_refused(uploaded):
    page = Page(uploaded(table=survey().assign(day=["2024-01-15", "2024-06-15"] * 30), data={"time": "day"}))
    assert "Widths 0 km · No test date · No deployment" in page.said
    page.set(DATE, "2024-03-01")
    assert page.study.holdout.test_from == date(2024, 3, 1) and "Test from 2024-03-01" in page.said
    page.set(DATE, "2030-01-01")
    assert "the dates run from 2024-01-15 to 2024-06-15" in page.said and page[DATE].value == "2024-03-01"


@pytest.mark.parametrize(("typed", "said"), [("0, 9", "The headline has changed from c at 5 km"), ("2,5", "decimal")])
def test_lock_is_void_if_what_was_being_typed_moves_the_headline_or_is_refused(uploaded, typed, said):
    page = Page(uploaded(holdout={"buffers_km": [0, 5], "headline": {"design": "c", "buffer_km": 5}}))
    page[WIDTHS].set_value(typed)
    page.press("Lock and run")
    assert now(page.stored).lock_id is None and said in page.said


def test_clearing_the_widths_after_an_unlock_takes_the_suggested_ones(uploaded):
    page = Page(studies.unlock(locked(uploaded(holdout={"buffers_km": [0, 1.23]}))))
    page.set(WIDTHS, "")
    *others, last = page[WIDTHS].value.split(", ")
    assert last != "1.23" and f"Suggested: {', '.join(others)} and {last} km" in page.said


def test_the_widths_can_be_mended_past_the_fit_limit(uploaded, monkeypatch):
    monkeypatch.setattr("holdout_core.designs.splits.MAX_FITS", 12)
    page = Page(uploaded())
    page.set(WIDTHS, "0 1 2 3 4")
    assert "past the limit" in page.said and page[WIDTHS].value == "0, 1, 2, 3, 4"
    page.set(WIDTHS, "0,5 1,5")
    assert page.study.holdout.buffers_km == (0.5, 1.5) and not page["Lock and run"].disabled


@pytest.mark.parametrize(("radius_km", "said"), [(0, "must be more than 0 km"), (None, "Finish the line")])
def test_a_radius_that_is_not_stored_is_put_back_or_stops_the_lock(uploaded, monkeypatch, radius_km, said):
    keys = []

    def typed_in_the_first_table(table, key, **options):
        keys.append(key)
        return table.assign(radius_km=radius_km) if key == keys[0] else table

    monkeypatch.setattr("streamlit.data_editor", typed_in_the_first_table)
    page = Page(uploaded(designs={"d": discs((50, 50, 20))}))
    assert said in page.said and page.study == page.stored.study
    assert (keys[-1] == keys[0]) == page["Lock and run"].disabled == (radius_km is None)


def test_the_folds_can_be_downloaded_without_a_target(uploaded):
    stored = uploaded(designs=ROWS | CLUSTERS, deployment={"among_sites": True})
    page = Page(studies.revise(stored, lambda study: with_settings(study, "data", target=None, features=[])))
    assert "choose a target" in page.said
    assert page["Lock and run"].disabled and not page["Folds and table"].disabled
