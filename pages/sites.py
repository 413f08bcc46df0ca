"""Sites: what is in the data, and is it sound?"""

import streamlit as st

from holdout_core.basics import wording
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.checks import data_findings
from holdout_core.dashboard.replacement import title_with_file
from holdout_core.sites.checked import Sites
from holdout_core.sites.locations import unmatched_findings
from holdout_core.views import maps
from holdout_core.views.plan_charts import rows_per_site_chart, target_by_chart
from holdout_core.views.sentences import rows_at_sites
from holdout_core.workspace.studies import Stored
from pages.parts import opening
from pages.parts.door import say_whose_workspace
from pages.parts.figures import grid_cells, show_chart
from pages.parts.map import Camera, show_map, street_map_switch
from pages.parts.reading import ask_encodings, reading_panel
from pages.parts.roles import column_roles
from pages.parts.session import Controls, enter
from pages.parts.study_files import say_what_changed, study_tools
from pages.parts.text import callout, say, show_findings
from pages.parts.undo import undo_buttons

workspace, stored = enter()


def ways_in() -> None:
    upload, idea = st.columns(2, gap="large")
    with upload:
        opening.uploader(workspace)
    with idea:
        opening.idea()
    say_whose_workspace()
    st.subheader("Or try a demo")
    opening.demos(workspace)
    opening.earlier_studies(workspace)


def site_map(sites: Sites, findings: list[Finding]) -> None:
    marked = [finding for finding in findings if finding.rows]
    camera = Camera("sites", maps.whole_view(sites))
    show_map("sites", maps.target_map(sites, camera.view, marked), camera, 430, 1.55)
    street_map_switch(sites)


def spread(sites: Sites) -> None:
    data = sites.data
    columns = [name for name in dict.fromkeys((data.depth, data.time, *data.breakdown)) if name and data.target]
    several = len(sites.rows) > 1.05 * len(sites.site_names)
    if not several and not columns:
        return
    st.header("How the rows are spread")
    cells = grid_cells(len(columns) + several, 3, "large")
    if several:
        with next(cells):
            say("Rows per site", "strong")
            show_chart(rows_per_site_chart(sites))
    for cell, column in zip(cells, columns, strict=False):
        with cell:
            say(f"{data.target} by {column}", "strong")
            show_chart(target_by_chart(sites, column))


def open_sites(stored: Stored) -> None:
    controls, data = Controls(stored), stored.study.data
    table, sites, fault = None, None, ""
    findings: list[Finding] = []
    try:
        table = controls.opened.table(data)
        sites = controls.opened.sites(data)
        findings = data_findings(sites, data.features)
    except HoldoutError as error:
        sites, fault = None, str(error)
        # They may be why no row can be placed.
        findings = unmatched_findings(table) if table else []

    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Are these your sites?")
        undo_buttons(stored)
        if st.button("Open other data", icon=":material/folder_open:"):
            st.session_state["opening"] = stored.id
            st.rerun()
        if st.button("Next: design the test", type="primary", disabled=not sites):
            st.switch_page("pages/design.py")
    say_what_changed(controls)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if sites:
            checks = (
                f"{wording.count(len(findings), 'finding')} below" if findings else "The checks found nothing wrong"
            )
            across = wording.distance(sites.extent_km)
            say(f"{title_with_file(stored)}: {rows_at_sites(sites)}, about {across} across. {checks}.")
            site_map(sites, findings)
        else:
            callout("note" if table and not (data.x and data.y) else "hold", fault)
        ask_encodings(controls, table)
    with right:
        study_tools(controls, table)
        if controls.locked:
            say("The test is locked, so only the features can change. Unlock it on Design.", "quiet")
        with st.container(key="question_slot"):
            if table and not data.target:
                callout("note", "Which column should be predicted?", "Choose it below.")
            elif table and not data.features:
                callout("note", "What should it be predicted from?", "Choose at least one feature.")
        if table:
            column_roles(controls, table)
    show_findings(finding for finding in findings if finding.code != "encoding")
    reading_panel(controls, table, expanded=not sites)
    if sites:
        spread(sites)
    say(data.credit, "quiet")


if stored and st.session_state.get("opening") != stored.id:
    open_sites(stored)
else:
    st.title("How wrong will your model be in a new place?")
    say("Random test rows have neighbours in the training set, so their score flatters. Find out by how much.", "lead")
    ways_in()
    if stored:
        st.button(
            "Back to the open study", icon=":material/arrow_back:", on_click=st.session_state.pop, args=("opening",)
        )
