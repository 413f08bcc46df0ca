"""Compare: how much do random rows overstate?"""

from html import escape

import streamlit as st

from holdout_core.basics import wording
from holdout_core.designs.fold import Split
from holdout_core.views import maps, score_charts, sentences, tables
from holdout_core.views.width_scores import score_lines, scores_caption
from holdout_core.workspace import studies
from pages.parts.below import when_in_view
from pages.parts.evidence import LOOKS
from pages.parts.figures import show_chart, show_table
from pages.parts.finding import show_finding
from pages.parts.fold_choice import choose_fold
from pages.parts.locking import SIZE_CONTROL
from pages.parts.map import Camera, show_map, street_map_switch
from pages.parts.running import result_of
from pages.parts.session import Controls, open_studies, open_study
from pages.parts.text import say
from pages.parts.width_row import width_row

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
    street_map_switch(sites)
    say(scores_caption(result, chosen), "quiet")
scope = f"{stored.id}/{stored.lock_id}/{chosen}"


def scores_on_top(split: Split, position: int | None) -> None:
    lines = "".join(
        f"<span>{escape(line.label)}</span><span><b>{escape(line.value)}</b> {escape(line.beside)}</span>"
        for line in score_lines(result, chosen, split, position)
    )
    st.html(f'<div class="scores">{lines}</div>')


def show_ticked_fold() -> None:
    for position in st.session_state["regions"].selection.rows:
        st.session_state.update({f"{scope}/shown": position, "ticked": True})


@st.fragment
def size_control_switch() -> None:
    """Its fits are awaited here, so that the page stays as it is, and where it is, until they are done."""
    now = studies.load(stored.workspace, stored.id)
    if now is None or now.lock_id != stored.lock_id:
        st.rerun()
    Controls(now).settings("model", SIZE_CONTROL)
    if now.study != stored.study:
        job, bar = open_studies().job(now), st.progress(0.0)
        while job.active:
            job.wait(0.3)
            bar.progress(job.step.share if job.step else 0.0)
        st.rerun()


width_row(plan, chosen, f"{scope}/shown", scores_on_top)


def by_width_and_region() -> None:
    st.header(f"Error by width and by {sentences.fold_noun(splits[0])}")
    by_region = tables.region_by_width_table(result, splits)
    # The table has a column for each width, and needs the whole page for many.
    left, right = st.columns([6, 7], gap="medium") if by_region.shape[1] <= 7 else (st.container(), st.container())
    with left:
        if sum(split.has_score for split in splits) > 1:
            show_chart(score_charts.width_chart(result, splits))
            size_control_switch()
            say(sentences.control_sentence(result, splits))
        elif splits[0].feasible:
            show_chart(score_charts.region_chart(result, splits[0]))
    with right:
        say(f"{sentences.score_label(sites)} at each width. Tick a line to show it on the maps above.", "quiet")
        show_table(by_region, key="regions", selection_mode="single-row", on_select=show_ticked_fold)
    # The maps are outside this fragment.
    if st.session_state.pop("ticked", False):
        st.rerun()


when_in_view("by-width", 460, by_width_and_region)
scored = [split for split in splits if split.has_score]
if not scored:
    st.stop()


def errors_and_closer_looks() -> None:
    st.header("Where are the errors?")
    split = plan.headline if plan.headline in scored else scored[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        position = choose_fold(split, f"{scope}/errors", offer_all=True, label="Errors in")
        if len(scored) > 1:
            by_width = {each.buffer_km: each for each in scored}
            width_km = st.segmented_control(
                "Width", list(by_width), default=split.buffer_km, required=True, format_func=wording.width
            )
            split = by_width[width_km]
    fold = split.folds[position] if position is not None and split.folds[position].feasible else None
    camera = Camera("errors", maps.view_of_fold(split, fold, 0) if fold else maps.whole_view(sites))
    show_map("errors", maps.error_map(result.tested[split], fold, camera.view), camera, 400, 2.6)
    show_table(tables.region_table(result, split))

    st.header("A closer look")
    look = st.segmented_control(
        "A closer look", list(LOOKS), default="All designs", required=True, label_visibility="collapsed"
    )
    LOOKS[look](result, split, fold)


when_in_view("errors", 1200, errors_and_closer_looks)
with st.container(horizontal=True):
    st.page_link("pages/explain.py", label="Next: explain it to others", icon=":material/arrow_forward:")
    st.page_link("pages/models.py", label="Or try other models on this test", icon=":material/leaderboard:")
