"""Predict: what does the model say at the planned sites, and where should it not be trusted?"""

from functools import partial

import streamlit as st

from holdout_core.basics import wording
from holdout_core.export.folder import as_bytes
from holdout_core.export.predictions import prediction_writers
from holdout_core.predicting.forecast import Forecast
from holdout_core.views import forecast as views
from holdout_core.views import forecast_maps, sentences
from pages.parts.districts import ask_for_file, choose_forecast, places_offered
from pages.parts.figures import show_chart, show_table
from pages.parts.map import Camera, show_map, street_map_switch
from pages.parts.running import result_of
from pages.parts.session import open_study
from pages.parts.text import callout, say

TITLE = "What does it say where it will be used?"
FORMATS = {".csv": "CSV", ".gpkg": "GeoPackage", ".tif": "GeoTIFF"}
MOST_CHARTED, MOST_LISTED = 15, 500
stored = open_study(TITLE)
result = result_of(stored, TITLE, preview=False)
if result.chosen not in result.finals:
    say(
        f'"{result.chosen}" was fitted elsewhere, so it cannot predict here. Choose another on the Models page.', "lead"
    )
    st.stop()


@st.fragment
def planned_maps(forecast: Forecast) -> None:
    names = forecast_maps.map_names(forecast)
    name = st.segmented_control("Map", names, default=names[0], required=True, label_visibility="collapsed")
    camera = Camera("planned", forecast_maps.planned_view(forecast))
    show_map("planned", forecast_maps.planned_map(forecast, name, camera.view), camera, 400, 1.5)
    street_map_switch(forecast.sites)


def in_words(forecast: Forecast) -> None:
    trusted = forecast.expected and result.verdict == "pass"
    callout("pass" if trusted else "warn", f"{sentences.forecast_sentence(forecast)} {views.miss_sentence(forecast)}")
    if result.verdict == "hold":
        callout("hold", sentences.verdict_sentence(result), "Export gives the reasons.")
    say(views.interval_sentence(forecast))
    say(views.applicability_sentence(forecast))
    with st.container(horizontal=True):
        for number, (suffix, write) in enumerate(prediction_writers(forecast).items()):
            st.download_button(
                FORMATS[suffix],
                partial(as_bytes, write),
                f"deployment_predictions{suffix}",
                type="secondary" if number else "primary",
                icon=":material/download:",
                on_click="ignore",
            )
    rows = wording.count(len(forecast.sites.rows), "row")
    say(f'From "{result.chosen}", fitted on all {rows}.', "quiet")


def ranked(forecast: Forecast) -> None:
    table = views.ranked_sites(forecast, MOST_LISTED + 1)
    st.header("The highest predictions")
    shown = (
        f" The table has the first {MOST_LISTED}, and the download has every row." if len(table) > MOST_LISTED else ""
    )
    say(views.ranked_caption(forecast, table) + shown, "quiet")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show_chart(views.ranked_chart(forecast, table[:MOST_CHARTED]))
    with right:
        show_table(views.ranked_table(forecast, table[:MOST_LISTED]))


def trust(forecast: Forecast) -> None:
    st.header("Where should it not be trusted?")
    left, right = st.columns([3, 2], gap="large")
    with left:
        say(
            "A row lies outside the area of applicability if its features are further from every training row's than "
            "nearly all the held-out rows' were. The features that the model leans on count most."
        )
        show_table(views.applicability_table(forecast))
    if forecast.sites.classes:
        with right:
            say(views.RELIABILITY, "quiet")
            show_chart(views.reliability_chart(forecast))


offered = places_offered(stored, result)
forecast = choose_forecast(stored, result, offered) if offered else None
if offered and forecast is None:
    # The file was refused, and what the study expects of its own deployment is not true of it.
    st.stop()
if forecast is None:
    own = result.forecast
    if own and own.deployment.table and own.lacking:
        say(f"The planned sites lack {wording.listed(own.lacking, 20)}, so they cannot be predicted yet.", "lead")
    elif not own or not own.planned:
        say("Give the places to predict at, with their features.", "lead")
    say(sentences.expected_sentence(result))
    ask_for_file(stored, result)
    st.stop()

left, right = st.columns([3, 2], gap="medium")
with left:
    planned_maps(forecast)
with right:
    in_words(forecast)
if not forecast.deployment.raster:
    ranked(forecast)
trust(forecast)
