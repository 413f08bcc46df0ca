"""The settings of the design on show, and adding or removing designs."""

from pathlib import Path
from typing import Any

import streamlit as st

from holdout_core.basics.limits import MAX_FITS
from holdout_core.dashboard import regions as editing
from holdout_core.dashboard.editing import (
    design_to_show,
    free_name,
    three_partitions,
    with_design,
    with_design_settings,
)
from holdout_core.designs import offers
from holdout_core.designs.clusters import Clusters, spread_by_count
from holdout_core.designs.discs import Discs
from holdout_core.designs.polygons import Polygons
from holdout_core.designs.random import Random
from holdout_core.settings.controls import Number
from holdout_core.sites.checked import Sites
from holdout_core.study import Study
from holdout_core.views.plan_charts import elbow_chart
from pages.parts.deployment import file_box
from pages.parts.figures import show_chart
from pages.parts.session import Controls, refusals
from pages.parts.text import say
from pages.parts.widgets import show_control

_PRESET = "Preset: simple, whole-site and spatial splits, in place of these designs"


def choose_design(controls: Controls, sites: Sites) -> str:
    """The name of the design on show."""
    study = controls.stored.study
    key, designs = f"{controls.stored.id}/design", study.designs
    before = st.session_state.get(f"{key}s", designs)
    st.session_state[f"{key}s"] = designs
    # The design that was just added or changed comes into view, so that an undo is seen.
    touched = [name for name, design in designs.items() if before.get(name) != design]
    if len(touched) == 1 and not controls.locked:
        st.session_state[key] = touched[0]
    elif st.session_state.get(key) not in designs:
        st.session_state[key] = design_to_show(study)

    def add(study: Study) -> Study:
        question = st.session_state["add_design"]
        if question == _PRESET:
            st.session_state[key] = "spatial"
            return three_partitions(study)
        name = free_name(offers()[question].name, study.designs)
        return with_design(study, name, offers()[question].make(sites))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Test design", list(designs), format_func=lambda name: f"{name} ({designs[name].title})", key=key
        )
        st.menu_button(
            "Add",
            [*offers(), _PRESET],
            key="add_design",
            on_click=controls.edit,
            args=(add,),
            disabled=controls.locked,
            icon=":material/add:",
            help="Add a design, by the question that it answers",
        )
        last_random = isinstance(designs[name], Random) and sum(d.kind == "random" for d in designs.values()) == 1
        st.button(
            "Remove",
            # A click that was meant for one design never reaches the next.
            key=f"once-remove-{name}",
            on_click=controls.edit,
            args=(lambda study: with_design(study, name, None),),
            disabled=controls.locked or last_random or len(designs) == 1,
            help="Random rows stay, as what the others are set beside." if last_random else None,
        )
    return name


def design_settings(controls: Controls, name: str, sites: Sites) -> str:
    """Gives what is typed but unfinished, in a sentence, or nothing."""
    design = controls.stored.study.designs[name]

    if isinstance(design, Discs | Polygons):
        return _regions(controls, name, sites)

    def change(**settings: Any) -> None:
        controls.edit(lambda study: with_design_settings(study, name, **settings))

    repeats = [Number("repeats", "Repeats", 1, MAX_FITS)] if design.is_random else []
    declared = [*design.controls(sites), *repeats]
    numbers = st.container(horizontal=True, vertical_alignment="bottom")
    for control in declared:
        with numbers if isinstance(control, Number) else st.container():
            show_control(control, design, change, f"{controls.stored.id}/{name}", controls.locked)
    if isinstance(design, Clusters) and design.folds == "elbow":
        study = controls.stored.study
        show_chart(elbow_chart(spread_by_count(sites, design.with_features(study.data.features), study.holdout.seed)))
    if not design.is_random:
        say("These folds are the same every time, so repeating them changes nothing.", "quiet")
    return ""


def _regions(controls: Controls, name: str, sites: Sites) -> str:
    study = controls.stored.study
    regions, circles = editing.regions_of(study, name, sites), isinstance(study.designs[name], Discs)

    def from_file(study: Study, path: Path, sheet: str | None) -> Study:
        return with_design(study, name, Polygons(path=path, sheet=sheet).filled_in(sites))

    with st.container(horizontal=True):
        if circles:
            _quick_circles(controls, name, sites, regions)
        else:
            with st.popover("From a file", icon=":material/upload:", disabled=controls.locked):
                file_box(controls, "Polygons", from_file)

    table = editing.region_table(regions, circles)
    columns = st.column_config
    typed = st.data_editor(
        table,
        # The table forgets what was typed once that is stored or refused.
        key=f"{controls.stored.id}/{name}/{hash(regions)}/{refusals()}",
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
        return ""
    if editing.is_unfinished(typed):
        say("Fill in the rest of the line.", "quiet")
        return "Finish the line in the table of regions, or delete it."

    def as_typed(study: Study) -> Study:
        edited = editing.regions_in_table(typed, sites)
        return study if edited == regions else editing.with_regions(study, name, edited)

    refused = refusals()
    controls.edit(as_typed)
    if refusals() > refused or editing.regions_in_table(typed, sites) != regions:
        st.rerun()
    return ""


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
