"""Design: where should the model be tested? No score shows here."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from holdout_core import wording
from holdout_core.designs.advice import out_of_reach, recommend, suggest_widths
from holdout_core.designs.plan import Plan
from holdout_core.designs.variogram import variograms
from holdout_core.editing import regions
from holdout_core.editing.settings import drawn_so_far, is_empty, with_widths
from holdout_core.errors import HoldoutError
from holdout_core.run import plan_study
from holdout_core.sites.checked import open_sites
from holdout_core.sites.deployment import place_deployment
from holdout_core.study.kinds import Discs, Polygons
from holdout_core.views import maps, plan_charts, tables
from holdout_core.views.sentences import fold_size_sentence, inherited_sentence
from pages.parts.deployment import ask_deployment
from pages.parts.design_settings import choose_design, design_settings
from pages.parts.desk import Controls, nothing_yet, open_study, say_which
from pages.parts.figures import camera_on, choose_fold, show_chart, show_table, width_columns
from pages.parts.locking import before_the_lock, lock_bar
from pages.parts.map import Camera, Drawing, show_map, street_map_switch
from pages.parts.text import callout, say

TITLE = "Where should the model be tested?"
stored = open_study(TITLE)
study, controls = stored.study, Controls(stored)
try:
    sites = open_sites(study.data)
except HoldoutError as error:
    nothing_yet(TITLE, str(error), "sites", "Check the columns")

use, plan, fault = None, None, ""
try:
    use = place_deployment(study.deployment, sites)
    plan = plan_study(drawn_so_far(study), stored.workspace)
except HoldoutError as error:
    fault = str(error)
camera = Camera("design", maps.whole_view(sites, use))
unlike = out_of_reach(plan.splits, use) if plan and use and not any(map(is_empty, study.designs.values())) else ""


def editor(name: str, deployment: str) -> None:
    design, splits = study.designs[name], plan.widths_of(name) if plan else []
    drawn = isinstance(design, Discs | Polygons)
    if not splits:
        scene = maps.plain_map(sites, camera.view)
    elif drawn:
        scene = maps.role_map(splits[0], None, camera.view, maps.LARGE)
        scene = maps.with_names(scene, splits[0].folds) if controls.locked else replace(scene, lines=[])
    else:
        scene = maps.fold_map(splits[0], camera.view)

    def on_gesture(gesture: dict[str, Any]) -> None:
        controls.edit(lambda study: regions.after_gesture(study, name, sites, gesture))

    tools = ["circle", "pick"] if isinstance(design, Discs) else ["outline"] * drawn
    if deployment == "area":
        tools.insert(len(tools) if use else 0, "area")
    shapes = []
    # The fault in a shape is already on show.
    with suppress(HoldoutError):
        shapes = regions.handles(regions.regions_of(study, name, sites), sites)
    drawing = Drawing(tools, shapes, on_gesture)
    show_map("editor", maps.with_deployment(scene, use), camera, 440, 1.55, None if controls.locked else drawing)
    street_map_switch(sites)


def widths(plan: Plan, name: str) -> None:
    design, splits = study.designs[name], plan.widths_of(name)
    st.header("How wide a buffer?" if design.takes_widths else "The folds")
    say(
        "Rows within the buffer of a test region neither train nor test. The test rows are the same at every width."
        * design.takes_widths
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if design.takes_widths:
            suggested, why = suggest_widths(sites, use)
            controls.bound(
                st.text_input,
                "Buffer widths (km)",
                ", ".join(f"{split.buffer_km:g}" for split in splits),
                lambda study, typed: with_widths(study, name, typed),
                name,
                width=300,
                disabled=controls.locked,
                help="Type up to twelve, such as 0, 2.5, 10. Clear the box to take the suggested ones.",
            )
            with st.popover("Which widths?"):
                say(f"Suggested: {wording.listed(f'{km:g}' for km in suggested)} km. {why}")
                if found := [each for each in variograms(sites) if len(each.distance_km)]:
                    show_chart(plan_charts.variogram_chart(found))
        position = choose_fold(splits[0], f"{stored.id}/{name}/{len(splits[0].folds)}/fold")
    whole = Camera("design", maps.whole_view(sites)) if unlike else camera
    width_columns(splits, position, plan.headline, camera_on(splits, position, whole))
    shown = plan.headline if plan.headline.design == name else splits[-1]
    with st.expander("Rows in each fold"):
        say(shown.label, "strong")
        show_table(tables.count_table(shown))


def advice(plan: Plan, name: str) -> None:
    st.header("Which test is most like real use?")
    say(recommend(plan.splits, use)[1])
    left, right = st.columns([5, 6], gap="medium")
    with left:
        curves = (
            plan.splits
            if len(plan.splits) <= 8
            else [*filter(None, [plan.random]), plan.headline, *plan.widths_of(name)]
        )
        if any(split.feasible for split in curves):
            show_chart(plan_charts.distance_chart(plan, curves))
    with right:
        show_table(tables.match_table(plan) if use else tables.width_table(plan))


with st.container(horizontal=True, vertical_alignment="center"):
    st.title(TITLE, width="content")
    say_which(stored)
left, right = st.columns([3, 2], gap="medium")
with right:
    deployment = ask_deployment(controls, sites, use)
    with st.container():
        if unlike:
            callout("warn", unlike, "No error can be quoted for it.")
    name = choose_design(controls, sites)
    if plan and not controls.locked:
        say(inherited_sentence(plan), "quiet")
    if fault:
        callout("hold", fault)
with left:
    editor(name, deployment)
with right:
    design_settings(controls, name, sites)
    if plan and not isinstance(study.designs[name], Discs | Polygons):
        say(fold_size_sentence(plan.widths_of(name)[0]), "quiet")

undrawn = is_empty(study.designs[name])
lacking = (
    "Draw a test region on the map, or spread some evenly."
    if undrawn
    else "The message beside the map says what is missing." * (plan is None)
)
lock_bar(controls, sites, plan, lacking)
if plan and not undrawn:
    widths(plan, name)
    advice(plan, name)
    before_the_lock(controls, plan)
