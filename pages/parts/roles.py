"""The part that each column plays, and the CRS."""

from functools import partial
from typing import Any

import streamlit as st

from holdout_core.dashboard.editing import with_settings
from holdout_core.dashboard.roles import uses_location, with_features, with_role
from holdout_core.reading import Table
from holdout_core.settings.controls import Choice, Control, Number
from holdout_core.sites.coordinates import crs_name, find_crs
from holdout_core.workspace.coverage import covers
from pages.parts.session import Controls
from pages.parts.text import say


def column_roles(controls: Controls, table: Table) -> None:
    study = controls.stored.study
    data = study.data

    def role(label: str, name: str, **options: Any) -> None:
        if name not in ("x", "y"):
            options |= {"index": None, "placeholder": "No column"}
        elif not getattr(data, name):
            options |= {"index": None, "placeholder": "Choose a column"}
        controls.bound(
            st.selectbox,
            label,
            getattr(data, name) if getattr(data, name) in table.names else None,
            lambda study, column: with_role(study, name, column),
            options=table.names,
            disabled=controls.locked and covers("data", name),
            **options,
        )

    left, right = st.columns(2)
    with left:
        role("Predict", "target")
        role("Longitude or x", "x")
    with right:
        role("Site ID", "site", help="Rows with one ID never train and test together. With none, a site is a place.")
        role("Latitude or y", "y")
    _crs(controls)

    place = (data.x, data.y)
    controls.bound(
        st.multiselect,
        "From these features",
        [name for name in data.features if name not in place and name in table.names],
        lambda study, names: with_features(study, names, uses_location(study)),
        wrap=True,
        options=[name for name in table.names if name not in place and (name != data.target or name in data.features)],
    )
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        controls.bound(
            st.toggle,
            "Location is a feature too",
            uses_location(study),
            lambda study, on: with_features(study, list(study.data.features), on),
        )
        with st.popover("More"):
            role("Date", "time")
            role("Depth", "depth")
            tasks = {"regression": "A number", "classification": "A class"}
            overlap = "Finds sites whose catchments overlap."
            controls.settings(
                "data",
                Choice("task", "The target is", tasks, blank="As it looks"),
                Control("unit", "The target's unit", blank="dollars, ppm"),
                Choice("breakdown", "Also break scores down by", table.names, several=True),
                Number("catchment_km", "Catchment radius (km)", 0.001, step=0.1, blank="None", help=overlap),
            )
    prepared = "Some columns were already imputed, scaled or encoded over all rows"
    why = "That lets test rows shape training, and holds the result. Raw columns are prepared inside each fold."
    controls.settings("data", Control("preprocessed", prepared, help=why))


def _crs(controls: Controls) -> None:
    crs = controls.stored.study.data.crs
    options = {code: crs_name(code) for code in filter(None, [crs, "EPSG:4326", "km", "m", "ft"])}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.settings("data", Choice("crs", "Coordinate system", options))
        with st.popover("Find", icon=":material/search:", disabled=controls.locked, key=f"find-{crs}"):
            words = st.text_input("Its name or code", placeholder="UTM 17S, or 27700").strip()
            found = find_crs(words, 8) if words else []
            if words and not found:
                say("None has those words in its name. Try fewer.")
            for code, name in found:
                choose = partial(with_settings, section="data", crs=code)
                st.button(f"{name} ({code})", type="tertiary", on_click=controls.edit, args=(choose,))
    if crs == "m" and not controls.locked:
        say("Taken as a flat grid. If these are map coordinates, such as UTM, find their system.", "quiet")
