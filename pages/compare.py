"""Compare: how much do random rows overstate?"""

import streamlit as st

from holdout_core.basics import wording
from holdout_core.designs.fold import Split
from holdout_core.views import maps, score_charts, sentences, tables
from pages.parts.evidence import LOOKS
from pages.parts.figures import ALL_FOLDS, camera_on, choose_fold, show_chart, show_table, width_columns
from pages.parts.finding import show_finding
from pages.parts.locking import SIZE_CONTROL
from pages.parts.map import Camera, show_map, street_map_switch
from pages.parts.running import result_of
from pages.parts.session import Controls, open_study
from pages.parts.text import figure, say

TITLE = "How much do random rows overstate?"
stored = open_study(TITLE)
result = result_of(stored, TITLE, preview=True)
plan, sites = result.plan, result.plan.sites

with st.container(gap="xsmall"):
    show_finding(result)

with st.container(horizontal=True, vertical_alignment="bottom"):
    designs = list(plan.study.designs)
    chosen = st.selectbox(
        "Design",
        designs,
        designs.index(plan.headline.design),
        format_func=lambda name: tables.design_label(plan.widths_of(name)[0]),
        key=f"{stored.id}/{stored.lock_id}/compared",
        width=240,
        persist_state="page",
    )
    splits = plan.widths_of(chosen)
    fold_key = f"{stored.id}/{stored.lock_id}/{splits[0].design}/shown"
    position = choose_fold(splits[0], fold_key, whole=True)
    street_map_switch(sites)
camera = camera_on(splits, position, Camera("compare", maps.whole_view(sites)))


def score_on_top(split: Split) -> None:
    score = result.score(split) if position is None else result.evaluation.by_fold(split)[position]
    figure(*sentences.score_beside_random(score, sites))


width_columns(splits, position, plan.headline, camera, score_on_top)

st.header(f"Error by width and by {sentences.fold_noun(splits[0])}")
left, right = st.columns(2, gap="large")
with left:
    if sum(split.has_score for split in splits) > 1:
        show_chart(score_charts.width_chart(result, splits))
        Controls(stored).settings("model", SIZE_CONTROL)
        say(sentences.control_sentence(result, splits))
    elif splits[0].feasible:
        show_chart(score_charts.region_chart(result, splits[0]))
with right:
    say(f"{sentences.score_label(sites)} at each width. Tick a line to show that fold on the maps.", "quiet")
    show_table(
        tables.region_by_width_table(result, splits),
        key="regions",
        selection_mode="single-row",
        on_select=lambda: st.session_state.update(
            {fold_key: next(iter(st.session_state["regions"].selection.rows), ALL_FOLDS)}
        ),
    )

scored = [split for split in splits if split.has_score]
if not scored:
    st.stop()
st.header("Where are the errors?")
split = plan.headline if plan.headline in scored else scored[0]
if len(scored) > 1:
    by_width = {each.buffer_km: each for each in scored}
    split = by_width[
        st.segmented_control("Width", list(by_width), default=split.buffer_km, required=True, format_func=wording.width)
    ]
fold = split.folds[position] if position is not None and split.folds[position].feasible else None
left, right = st.columns([2, 3], gap="medium")
with left:
    show_map("errors", maps.error_map(result.tested[split], fold, camera.view), camera, 400, 1.1)
with right:
    show_table(tables.region_table(result, split))

st.header("A closer look")
look = st.segmented_control(
    "A closer look", list(LOOKS), default="All designs", required=True, label_visibility="collapsed"
)
LOOKS[look](result, split, fold)
st.page_link("pages/explain.py", label="Next: explain it to others", icon=":material/arrow_forward:")
