"""Explain: the story of why random rows mislead, a step at a time."""

import streamlit as st

from holdout_core.dashboard.editing import district_columns
from holdout_core.side_step import regional_average_both_ways
from holdout_core.views import story as telling
from holdout_core.views.scene import Scene
from pages.parts.figures import picture_height, show_chart
from pages.parts.map import Camera, show_map
from pages.parts.running import result_of
from pages.parts.session import nothing_yet, open_studies, open_study
from pages.parts.text import say

TITLE = "Can we trust the score?"
SIDE_STEP = "Side step"
stored = open_study(TITLE)
result = result_of(stored, TITLE, preview=False)
plan = result.plan
if not plan.headline.has_score:
    nothing_yet("", "The headline has no score, so there is no story to tell.", "design", "Choose another headline")

steps = telling.story(result)
names, key = list(steps), f"{stored.id}/step"
if st.session_state.get(key) not in [*names, SIDE_STEP]:
    # The address keeps the step through a reload.
    wanted = st.query_params.get("step")
    st.session_state[key] = wanted if wanted in [*names, SIDE_STEP] else names[0]
st.query_params["step"] = st.session_state[key]


def go(by: int) -> None:
    at = names.index(st.session_state[key]) + by if st.session_state[key] in names else 0
    st.session_state[key] = names[max(0, min(at, len(names) - 1))]


def fair_test(slide: telling.Slide) -> telling.Slide:
    widths = {split.buffer_km: split for split in plan.widths_of(plan.headline.design)}
    if len(widths) == 1:
        return slide
    width_km = st.segmented_control(
        "Width of the buffer (km)",
        list(widths),
        default=plan.headline.buffer_km,
        required=True,
        format_func="{:g}".format,
    )
    return telling.fair_test(result, widths[width_km])


def side_step() -> telling.Slide | None:
    columns = district_columns(plan.sites)
    column = st.selectbox(
        "A column that names districts", columns, index=None, placeholder="Choose one, to fit both ways"
    )
    if column is None:
        say("A feature such as the average of each district can hold the answers that a test hides.", "story")
        return None
    with open_studies().jobs.turn(), st.spinner("Fitting both ways"):
        return telling.average_slide(result, column, *regional_average_both_ways(result, column, stored.workspace))


with st.container(horizontal=True, vertical_alignment="center"):
    st.segmented_control("Step", [*names, SIDE_STEP], key=key, required=True, label_visibility="collapsed")
    step = st.session_state[key]
    st.space("stretch")
    st.button("Back", on_click=go, args=(-1,), disabled=step == names[0], shortcut="PageUp")
    st.button(
        "Next", on_click=go, args=(1,), type="primary", disabled=step in (names[-1], SIDE_STEP), shortcut="PageDown"
    )

height = picture_height()
words, picture = st.columns([2, 3], gap="large")
with words:
    text = st.container()
    slide = side_step() if step == SIDE_STEP else steps[step]()
    if slide and step == telling.FAIR_TEST:
        slide = fair_test(slide)
    if slide is None:
        st.stop()
    with text:
        say(slide.title if step == SIDE_STEP else f"{names.index(step) + 1}. {slide.title}", "heading")
        say(slide.text, "story")
    if slide.aside:
        show_chart(slide.aside | {"height": min(slide.aside["height"] * height // 480, height // 2)}, height // 34)
    if step == names[-1]:
        st.page_link("pages/export.py", label="Get this story as one file to send", icon=":material/arrow_forward:")
with picture:
    if isinstance(slide.picture, Scene):
        camera = Camera(step, slide.picture.view)
        show_map("story", slide.picture.seen_from(camera.view), camera, height, 1.3)
    else:
        show_chart(slide.picture | {"height": min(height, slide.picture["height"] * height // 260)}, height // 28)
