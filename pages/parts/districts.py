"""Choosing where to predict: the study's deployment, or any other file."""

from functools import partial
from pathlib import Path

import streamlit as st

from holdout_core.basics import wording
from holdout_core.basics.errors import HoldoutError
from holdout_core.dashboard import districts
from holdout_core.export.folder import as_bytes, csv_writer
from holdout_core.predicting.forecast import Forecast
from holdout_core.reading import SUFFIXES
from holdout_core.result import Result
from holdout_core.settings.sections import RASTER_SUFFIXES
from holdout_core.views import forecast as views
from holdout_core.workspace.studies import Stored
from pages.parts.session import open_studies
from pages.parts.text import callout, say
from pages.parts.uploads import upload_box, uploads_so_far


def ask_for_file(stored: Stored, result: Result) -> None:
    """The columns that a file must have, a template, and the box to upload it to."""
    sites, features = result.plan.sites, result.evaluation.problem.features

    def take(name: str, content: bytes) -> None:
        path = districts.keep_district(stored, name, content)
        st.session_state.update({f"{stored.id}/district": str(path), "untried district": path})

    say(f"A table needs the columns {wording.listed(views.needed_columns(sites, features), 40)}.")
    say("Or give a GeoTIFF with a band named after each feature. Neither changes the locked test.", "quiet")
    template = csv_writer(lambda: [views.template(result.forecast, sites, features)])
    st.download_button(
        "Template", partial(as_bytes, template), "planned_sites.csv", icon=":material/download:", on_click="ignore"
    )
    upload_box("Planned sites, or a raster", [*SUFFIXES, *RASTER_SUFFIXES], take)


def places_offered(stored: Stored, result: Result) -> dict[str, str]:
    """Each file's name by its path. The study's own deployment has no path, and is offered if it has predictions."""
    labels = {"": "The study's deployment"} if result.forecast and result.forecast.planned else {}
    return labels | {str(path): path.name for path in districts.districts_of(stored)}


def choose_forecast(stored: Stored, result: Result, labels: dict[str, str]) -> Forecast | None:
    """None if the chosen file is refused."""
    key = f"{stored.id}/district"
    if st.session_state.get(key) not in labels:
        st.session_state[key] = next(iter(labels))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Predict at", list(labels), format_func=labels.__getitem__, key=key, width=320)
        # A new key closes it after each upload.
        with st.popover("Another district", icon=":material/upload:", key=f"another-{uploads_so_far()}"):
            ask_for_file(stored, result)
    return _forecast_for(stored, result, Path(chosen)) if chosen else result.forecast


def _forecast_for(stored: Stored, result: Result, path: Path) -> Forecast | None:
    """The latest one is kept for this tab. Its fits are in the store, so any other comes back quickly."""
    asked = path, result.lock.id, stored.study.model_dump_json()
    if st.session_state.get("forecast", (None,))[0] != asked:
        with open_studies().jobs.turn():
            bar = st.progress(0.0)
            try:
                found = districts.forecast_for(stored, result, path, lambda step: bar.progress(step.share, step.doing))
            except HoldoutError as error:
                # One that was taken before stays: it may only lack a feature of the model that is chosen now.
                if path == st.session_state.get("untried district"):
                    path.unlink(missing_ok=True)
                callout("hold", str(error))
                return None
            finally:
                bar.empty()
        st.session_state["forecast"] = asked, found
        st.session_state.pop("untried district", None)
    return st.session_state["forecast"][1]
