"""Sites: what is in the data, and is it sound?"""

import streamlit as st

from holdout_core.basics import wording
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.checks import data_findings
from holdout_core.dashboard.editing import with_settings
from holdout_core.reading import sheet_names
from holdout_core.sites.checked import Sites
from holdout_core.views import maps
from holdout_core.views.plan_charts import rows_per_site_chart, target_by_chart
from holdout_core.views.sentences import rows_at_sites
from holdout_core.workspace.studies import Stored
from pages.parts import opening
from pages.parts.door import say_whose_workspace
from pages.parts.figures import grid_cells, show_chart
from pages.parts.map import Camera, show_map, street_map_switch
from pages.parts.roles import column_roles
from pages.parts.session import Controls, enter
from pages.parts.text import callout, say, show_findings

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
    assert data.path
    table, sites, fault = None, None, ""
    try:
        table = controls.opened.table(data)
        sites = controls.opened.sites(data)
        findings = data_findings(sites, data.features)
    except HoldoutError as error:
        sites, fault = None, str(error)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Are these your sites?")
        if st.button("Open other data", icon=":material/folder_open:"):
            st.session_state["opening"] = stored.id
            st.rerun()
        if st.button("Next: design the test", type="primary", disabled=not (sites and data.target and data.features)):
            st.switch_page("pages/design.py")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if sites:
            checks = (
                f"{wording.count(len(findings), 'finding')} below" if findings else "The checks found nothing wrong"
            )
            say(f"{stored.title}: {rows_at_sites(sites)}, about {wording.distance(sites.extent_km)} across. {checks}.")
            site_map(sites, findings)
        else:
            callout("hold", fault)
    with right:
        if controls.locked:
            say("The test is locked, so only the features can change. Unlock it on Design.", "quiet")
        if table:
            column_roles(controls, table)
        if not (data.target and data.features):
            callout("note", "Choose the column to predict, and at least one feature.")
    if sites:
        show_findings(findings)
    with st.expander("How the file is read", expanded=not sites):
        say(" ".join(table.how) if table else "")
        opening.reading_options(
            data.read,
            lambda read: controls.edit(lambda study: with_settings(study, "data", read=read)),
            stored.id,
            sheet_names(data.path),
            table.names if table else (),
            controls.locked,
        )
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
