"""The settings of the design on show, and adding or removing designs."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from holdout_core.designs.clusters import spread_by_count
from holdout_core.editing import regions as editing
from holdout_core.editing.settings import (
    OFFERS,
    free_name,
    group_columns,
    three_partitions,
    with_design,
    with_design_settings,
)
from holdout_core.errors import HoldoutError
from holdout_core.sites.checked import Sites
from holdout_core.study import Study, kinds
from holdout_core.views.plan_charts import elbow_chart
from pages.parts.deployment import file_box
from pages.parts.desk import Controls
from pages.parts.figures import show_chart
from pages.parts.text import callout, say

_PRESET = "Preset: simple, whole-site and spatial splits"
_KINDS = {
    "random": "random rows",
    "groups": "whole groups",
    "clusters": "k-means",
    "discs": "circles",
    "polygons": "shapes",
    "blocks": "grid",
    "leave_one_out": "leave one out",
    "matched": "like deployment",
    "given": "your own folds",
}


def choose_design(controls: Controls, sites: Sites) -> str:
    """The name of the design on show."""
    study = controls.stored.study
    key, designs = f"{controls.stored.id}/design", study.designs
    if st.session_state.get(key) not in designs:
        guarded = [name for name, design in designs.items() if design.guarded]
        regional = [name for name in guarded if not designs[name].scatters_sites]
        st.session_state[key] = (
            study.holdout.headline.design if study.holdout.headline else (regional or guarded or list(designs))[0]
        )

    def add(study: Study) -> Study:
        if (question := st.session_state["add_design"]) == _PRESET:
            st.session_state[key] = "spatial"
            return three_partitions(study)
        name = st.session_state[key] = free_name(OFFERS[question].name, study.designs)
        return with_design(study, name, OFFERS[question].make(sites))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Test design", list(designs), format_func=lambda name: f"{name} ({_KINDS[designs[name].kind]})", key=key
        )
        st.menu_button(
            "Add",
            [*OFFERS, _PRESET],
            key="add_design",
            on_click=controls.edit,
            args=(add,),
            disabled=controls.locked,
            icon=":material/add:",
            help="Add a design, by the question that it answers",
        )
        last_random = isinstance(designs[name], kinds.Random) and sum(d.kind == "random" for d in designs.values()) == 1
        st.button(
            "Remove",
            on_click=controls.edit,
            args=(lambda study: with_design(study, name, None),),
            disabled=controls.locked or last_random or len(designs) == 1,
            help="Random rows stay, as what the others are set beside." if last_random else None,
        )
    return name


def design_settings(controls: Controls, name: str, sites: Sites) -> None:
    design = controls.stored.study.designs[name]

    def setting(widget: Callable[..., Any], label: str, key: str, **options: Any) -> None:
        value = getattr(design, key)
        controls.bound(
            widget,
            label,
            value,
            lambda study, new: with_design_settings(study, name, **{key: new}),
            name,
            disabled=controls.locked,
            **options,
        )

    def switch(label: str, on: bool, if_on: dict[str, Any], if_off: dict[str, Any]) -> None:
        controls.bound(
            st.toggle,
            label,
            on,
            lambda study, new: with_design_settings(study, name, **(if_on if new else if_off)),
            name,
            disabled=controls.locked,
        )

    def choice(label: str, key: str, choices: dict[str, str]) -> None:
        setting(st.selectbox, label, key, options=list(choices), format_func=choices.get)

    if isinstance(design, kinds.Discs | kinds.Polygons):
        _regions(controls, name, sites)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if isinstance(getattr(design, "folds", None), int):
            setting(st.number_input, "Folds", "folds", min_value=2, max_value=5000)
        if getattr(design, "test_share", None):
            setting(st.number_input, "Test share", "test_share", min_value=0.01, max_value=0.99, step=0.05)
        if design.is_random:
            setting(st.number_input, "Repeats", "repeats", min_value=1, max_value=5000)
    match design:
        case kinds.Random() | kinds.Groups():
            switch(
                "One split instead of folds",
                bool(design.test_share),
                {"test_share": 0.2, "folds": None},
                {"test_share": None, "folds": 5},
            )
            if isinstance(design, kinds.Groups):
                columns = list(dict.fromkeys([*filter(None, [design.column]), *group_columns(sites)]))
                setting(st.selectbox, "Hold out whole", "column", options=columns, index=None, placeholder="Sites")
        case kinds.Clusters():
            choice("Cluster by", "space", {"ground": "Place", "features": "Features"})
            if design.space == "features":
                controls.bound(
                    st.multiselect,
                    "Features to cluster by",
                    list(design.features or sites.data.features),
                    lambda study, new: with_design_settings(study, name, features=new or None),
                    name,
                    options=list(dict.fromkeys([*(design.features or ()), *sites.table.names])),
                    disabled=controls.locked,
                )
            switch(
                "One split: the smallest clusters train",
                bool(design.test_share),
                {"test_share": 0.2},
                {"test_share": None},
            )
            switch("Choose the number at the elbow", design.folds == "elbow", {"folds": "elbow"}, {"folds": 5})
            if design.folds == "elbow":
                show_chart(elbow_chart(spread_by_count(sites, design, controls.stored.study.holdout.seed)))
        case kinds.Blocks():
            setting(st.number_input, "Block size (km)", "size_km", min_value=0.0001, step=1.0, format="%g")
            with st.container(horizontal=True):
                choice("Shape", "shape", {"square": "Squares", "hexagon": "Hexagons"})
                choice(
                    "Blocks go to folds", "assign", {"balanced": "Evenly, at random", "checkerboard": "As a chessboard"}
                )
        case kinds.LeaveOneOut():
            setting(
                st.number_input, "Sites to test", "count", min_value=1, max_value=5000, value=None, placeholder="All"
            )
            setting(st.toggle, "Set each site's buffer to match deployment (NNDM)", "match")
        case kinds.Matched():
            setting(
                st.number_input,
                "Largest share of the sites in one fold",
                "max_share",
                min_value=0.01,
                max_value=0.99,
                step=0.05,
            )
        case kinds.Given():
            columns = list(dict.fromkeys([design.column, *group_columns(sites)]))
            setting(st.selectbox, "Column of folds, or of train and test", "column", options=columns)
    if not design.is_random:
        say("These folds are the same every time, so repeating them changes nothing.", "quiet")


def _regions(controls: Controls, name: str, sites: Sites) -> None:
    study = controls.stored.study
    regions, circles = editing.regions_of(study, name, sites), isinstance(study.designs[name], kinds.Discs)
    with st.container(horizontal=True):
        if circles:
            _quick_circles(controls, name, sites, regions)
        else:
            with st.popover("From a file", icon=":material/upload:", disabled=controls.locked):
                file_box(
                    controls,
                    "Polygons",
                    lambda study, path, sheet: editing.with_polygon_file(
                        study, name, sites, kinds.Polygons(path=path, sheet=sheet)
                    ),
                )

    table = editing.region_table(regions, circles)
    columns = st.column_config
    typed = st.data_editor(
        table,
        key=f"{controls.stored.id}/{name}/{hash(regions)}",
        num_rows="fixed" if controls.locked else "dynamic",
        disabled=controls.locked,
        hide_index=True,
        height="content" if len(table) < 6 else 245,
        placeholder="",
        column_config={
            "name": columns.TextColumn("Region"),
            "x": columns.NumberColumn(sites.data.x, format="%.10g"),
            "y": columns.NumberColumn(sites.data.y, format="%.10g"),
            "radius_km": columns.NumberColumn(
                "Radius (km)", format="%.10g", default=editing.default_radius_km(sites, regions) if circles else None
            ),
            "wkt": columns.TextColumn("Outline (WKT)"),
        },
    )
    if typed.equals(table):
        return
    try:
        if (edited := editing.regions_in_table(typed, sites)) is None:
            say("Fill in the rest of the line.", "quiet")
        elif edited != regions:
            editing.with_regions(study, name, edited)
            controls.edit(lambda study: editing.with_regions(study, name, edited))
            st.rerun()
    except HoldoutError as error:
        callout("hold", str(error))


def _quick_circles(controls: Controls, name: str, sites: Sites, regions: tuple[Any, ...]) -> None:
    with st.popover("Spread evenly", disabled=controls.locked):
        count = st.number_input("Circles", 1, 200, min(5, len(sites.places)))
        radius_km = st.number_input(
            "Radius (km)", 0.001, value=editing.default_radius_km(sites, regions), step=1.0, format="%g"
        )
        st.button(
            "Replace the circles" if regions else "Place the circles",
            on_click=controls.edit,
            args=(lambda study: editing.with_discs_spread(study, name, sites, count, radius_km),),
        )

    def centre_on_site() -> None:
        site, st.session_state["centre_site"] = st.session_state["centre_site"], None
        if site:
            controls.edit(lambda study: editing.with_disc_on_site(study, name, sites, site))

    st.selectbox(
        "Centre a circle on a site",
        sites.site_names[:500].astype(str),
        index=None,
        key="centre_site",
        on_change=centre_on_site,
        placeholder="Centre one on a site ID",
        accept_new_options=True,
        label_visibility="collapsed",
        disabled=controls.locked,
    )
