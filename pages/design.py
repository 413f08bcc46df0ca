"""Design: where should the model be tested? No score shows here."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from holdout_core.basics.errors import HoldoutError
from holdout_core.dashboard import regions
from holdout_core.dashboard.editing import drawn_so_far, is_empty
from holdout_core.dashboard.typed import date_fault
from holdout_core.designs.advice import recommend
from holdout_core.designs.discs import Discs
from holdout_core.designs.idle_widths import idle_sentence
from holdout_core.designs.polygons import Polygons
from holdout_core.export.design_zip import zip_design
from holdout_core.study.plan import Plan
from holdout_core.views import maps, plan_charts, tables
from holdout_core.views.sentences import fold_size_sentence, inherited_sentence
from pages.parts.below import when_in_view
from pages.parts.deployment import ask_deployment, offer_designs
from pages.parts.design_settings import choose_design, design_settings
from pages.parts.figures import show_chart, show_table
from pages.parts.fold_download import fold_download
from pages.parts.locking import before_the_lock, lock_bar
from pages.parts.map import Camera, Drawing, show_map, street_map_switch
from pages.parts.session import Controls, nothing_yet, open_study, say_which
from pages.parts.text import callout, say
from pages.parts.undo import undo_buttons
from pages.parts.width_row import width_row
from pages.parts.widths import widths_box

TITLE = "Where should the model be tested?"
stored = open_study(TITLE)
study, controls = stored.study, Controls(stored)
try:
    sites = controls.opened.sites(study.data)
except HoldoutError as error:
    nothing_yet(TITLE, str(error), "sites", "Check the columns")

deployment, plan, fault = None, None, ""
try:
    deployment = controls.opened.deployment(study)
    plan = controls.opened.plan(drawn_so_far(study))
except HoldoutError as error:
    fault = str(error)
if dates := date_fault(study.holdout.test_from, sites):
    plan, fault = None, dates
camera = Camera("design", maps.whole_view(sites, deployment))
unlike = plan.out_of_reach if plan else ""


def editor(name: str, place_of_use: str) -> None:
    design, splits = study.designs[name], plan.widths_of(name) if plan else []
    drawn = isinstance(design, Discs | Polygons)
    if not splits:
        scene = maps.plain_map(sites, camera.view)
    elif drawn:
        scene = maps.role_map(splits[0], None, camera.view, maps.LARGE)
        scene = maps.with_names(scene, splits[0], splits[0].folds) if controls.locked else replace(scene, lines=[])
    else:
        scene = maps.fold_map(splits[0], camera.view)

    def on_gesture(gesture: dict[str, Any]) -> None:
        controls.edit(lambda study: regions.after_gesture(study, name, sites, gesture))

    tools = ["circle", "pick"] if isinstance(design, Discs) else ["outline"] if drawn else []
    tools.append("pan")
    if place_of_use == "area":
        # Once there is an area, a drag replaces it only after its tool is chosen.
        tools.insert(len(tools) if deployment else 0, "area")
    shapes = []
    # The fault in a shape is already on show.
    with suppress(HoldoutError):
        shapes = regions.handles(regions.regions_of(study, name, sites), sites)
    drawing = Drawing(tools, shapes, on_gesture)
    show_map("editor", maps.with_deployment(scene, deployment), camera, 440, 1.55, None if controls.locked else drawing)
    street_map_switch(sites)


def widths(plan: Plan | None, name: str) -> None:
    design = study.designs[name]
    if design.takes_widths:
        st.header("How wide a buffer?")
        say("Rows within the buffer neither train nor test. The test rows are the same at every width.")
        widths_box(controls, name, sites, plan)
    elif plan:
        st.header("The folds")
    if plan is None:
        return
    when_in_view("widths", 520, partial(folds_at_each_width, plan, name))


def folds_at_each_width(plan: Plan, name: str) -> None:
    splits = plan.widths_of(name)
    width_row(plan, name, f"{stored.id}/{name}/{len(splits[0].folds)}/fold")
    shown = plan.headline if plan.headline.design == name else splits[-1]
    with st.expander("Rows in each fold"):
        say(shown.label, "strong")
        show_table(tables.count_table(shown))


def advice(plan: Plan, name: str) -> None:
    st.header("Which test is most like real use?")
    say(recommend(plan.splits, deployment)[1])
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
        show_table(tables.match_table(plan) if deployment else tables.width_table(plan))


def folds_to_take(plan: Plan) -> None:
    st.header("Only need the folds?")
    say("They come with the table whose rows they count, the study file and its data, and a Python and an R program.")
    with st.container(width=420):
        fold_download(plan, zip_design)


def what_is_lacking(nothing_drawn: bool, unfinished: str) -> str:
    """Why the test cannot be locked yet, or nothing."""
    if plan is None:
        return "The message beside the map says what is missing."
    if nothing_drawn and deployment:
        return "Add a design, or draw a test region on the map."
    if nothing_drawn:
        return "Say where the model will be used, or draw a test region on the map."
    if not (study.data.target and study.data.features):
        return "To fit a model, choose a target and a feature on Sites. The folds can be downloaded below."
    return unfinished


with st.container(horizontal=True, vertical_alignment="center"):
    st.title(TITLE, width="content")
    say_which(stored)
    undo_buttons(stored)
left, right = st.columns([3, 2], gap="medium")
with right:
    place_of_use = ask_deployment(controls, sites, deployment)
    with st.container():
        if unlike:
            callout("warn", unlike, "No error can be quoted for it.")
        if plan and not controls.locked:
            offer_designs(controls, plan)
    name = choose_design(controls, sites)
    if plan and not controls.locked:
        say(inherited_sentence(plan), "quiet")
    if fault:
        callout("hold", fault)
with left:
    editor(name, place_of_use)
with right:
    unfinished = design_settings(controls, name, sites)
    if plan and not isinstance(study.designs[name], Discs | Polygons):
        say(fold_size_sentence(plan.widths_of(name)[0]), "quiet")
    if plan and (idle := idle_sentence(plan.widths_of(name))):
        callout("warn", idle)

undrawn = is_empty(study.designs[name])
nothing_drawn = undrawn and not any(design.guarded for design in drawn_so_far(study).designs.values())
lock_bar(controls, sites, None if nothing_drawn else plan, what_is_lacking(nothing_drawn, unfinished))
if not undrawn:
    widths(plan, name)
if plan and not nothing_drawn:
    when_in_view("advice", 400, partial(advice, plan, name))
    before_the_lock(controls, plan)
    folds_to_take(plan)
