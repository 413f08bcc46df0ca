"""The part that each column plays, and the CRS."""

from functools import partial
from typing import Any

import streamlit as st

from holdout_core.dashboard.editing import with_settings
from holdout_core.dashboard.labels import LABELS
from holdout_core.dashboard.roles import uses_location, with_answer, with_features
from holdout_core.reading import Table
from holdout_core.settings.controls import Choice, Control, Number
from holdout_core.sites.coordinates import crs_name, find_crs
from holdout_core.workspace.coverage import covers
from pages.parts.session import Controls
from pages.parts.text import say


def column_roles(controls: Controls, table: Table) -> None:
    study = controls.stored.study
    data = study.data

    def role(name: str, **options: Any) -> None:
        chosen = getattr(data, name) or None
        controls.bound(
            st.selectbox,
            LABELS[name],
            chosen,
            lambda study, column: with_answer(study, name, column, table),
            # A column that the table has lost stays on show, so that it can be changed.
            options=list(dict.fromkeys(filter(None, [*table.names, chosen]))),
            index=None,
            placeholder="Choose a column" if name in ("target", "x", "y") else "No column",
            disabled=controls.locked and covers("data", name),
            **options,
        )

    left, right = st.columns(2)
    with left:
        role("target")
        role("x")
    with right:
        role("site", help="Rows with one ID never train and test together. With none, a site is a place.")
        role("y")
    _crs(controls)

    place = (data.x, data.y)
    offered = dict.fromkeys([*(name for name in table.names if name != data.target), *data.features])
    controls.bound(
        st.multiselect,
        LABELS["features"],
        [name for name in data.features if name not in place],
        lambda study, names: with_features(study, names, uses_location(study)),
        wrap=True,
        options=[name for name in offered if name not in place],
    )
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        controls.bound(
            st.toggle,
            "Location is a feature too",
            uses_location(study),
            lambda study, on: with_features(study, list(study.data.features), on),
            disabled=not any(place),
        )
        with st.popover("More"):
            role("time")
            role("depth")
            tasks = {"regression": "A number", "classification": "A class"}
            overlap = "Finds sites whose catchments overlap."
            controls.settings(
                "data",
                Choice("task", LABELS["task"], tasks, blank="As it looks"),
                Control("unit", LABELS["unit"], blank="dollars, ppm"),
                Choice("breakdown", LABELS["breakdown"], table.names, several=True),
                Number("catchment_km", LABELS["catchment_km"], 0.001, step=0.1, blank="None", help=overlap),
            )
    why = "That lets test rows shape training, and holds the result. Raw columns are prepared inside each fold."
    controls.settings("data", Control("preprocessed", LABELS["preprocessed"], help=why))


def _crs(controls: Controls) -> None:
    crs = controls.stored.study.data.crs
    options = {code: crs_name(code) for code in filter(None, [crs, "EPSG:4326", "km", "m", "ft"])}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.settings("data", Choice("crs", LABELS["crs"], options, blank="Choose one"))
        with st.popover("Find", icon=":material/search:", disabled=controls.locked, key=f"find-{crs}"):
            words = st.text_input("Its name or code", placeholder="UTM 17S, or 27700").strip()
            found = find_crs(words, 8) if words else []
            if words and not found:
                say("None has those words in its name. Try fewer.")
            for code, name in found:
                choose = partial(with_settings, section="data", crs=code)
                st.button(
                    f"{name} ({code})", type="tertiary", key=f"crs/{code}", on_click=controls.edit, args=(choose,)
                )
    if crs == "m" and not controls.locked:
        say("Taken as a flat grid. If these are map coordinates, such as UTM, find their system.", "quiet")
