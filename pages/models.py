"""Models: which one holds up on the locked test?"""

import streamlit as st

from holdout_core.basics.errors import HoldoutError
from holdout_core.result import Result
from holdout_core.settings.controls import Choice
from holdout_core.study.candidates import models_of
from holdout_core.views import maps, models, sentences, tables
from holdout_core.views.gap_steps import cause_sentence
from pages.parts.figures import show_chart, show_table
from pages.parts.map import Camera, show_map
from pages.parts.model_list import model_list, ways_to_add
from pages.parts.running import result_of
from pages.parts.session import Controls, open_study
from pages.parts.text import say, show_findings

TITLE = "Which model holds up on that test?"
stored = open_study(TITLE)
controls = Controls(stored)


def ranking(result: Result) -> None:
    say(models.choice_sentence(result), "lead strong")
    say(models.sureness_sentence(result))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        say(models.rank_sentence(result), "quiet")
        show_chart(models.rank_chart(result))
    with right:
        show_table(models.model_table(result))
        reportable = [name for name, each in result.models.items() if each.is_whole]
        meaning = "Compare, Predict, Explain and Export describe this model."
        controls.settings("model", Choice("use", "Model to use", reportable, blank="The recommended one", help=meaning))


@st.fragment
def closer_look(result: Result) -> None:
    names, headline = list(result.models), result.plan.headline
    st.header("One model, closer")
    name = st.selectbox("Model", names, names.index(result.chosen), width=320, key=f"{stored.id}/{names}/closer")
    one = result.of_model(name)
    say(f"{sentences.result_sentence(one)} {cause_sentence(one)}")
    lacking = [finding for finding in one.findings if finding.code == "no-skill"]
    show_findings(lacking)
    say("" if lacking else sentences.skill_sentence(one))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        camera = Camera("model errors", maps.whole_view(headline.sites))
        show_map("model-errors", maps.error_map(one.tested[headline], None, camera.view), camera, 360, 1.1)
    with right:
        show_table(tables.region_table(one, headline))
        if one.evaluation.tunings:
            say("Chosen inside each training fold", "strong")
            show_table(models.tuning_table(result, name))
    with st.expander("Its scores on every design and width"):
        show_table(tables.score_table(one))


def scores() -> Result:
    result = result_of(stored, TITLE, preview=False)
    if not result.plan.headline.has_score:
        say(sentences.result_sentence(result))
        st.stop()
    if result.comparison:
        ranking(result)
    else:
        say(f"Only one model has been tested: {result.evaluation.problem.model.title}.", "lead")
        say("The model that wins under random rows often loses in new places. Put others to the same locked test.")
    return result


# The list is made first, so that a model which stops the run can still be removed.
top, adding, details, listing = (st.container() for _ in range(4))
try:
    plan = controls.opened.plan(stored.study) if stored.lock_id else None
    listed = models_of(plan) if plan else stored.study.models
except HoldoutError:
    plan, listed = None, stored.study.models
if stored.study.models:
    with listing:
        st.header("The models in this study")
        model_list(controls, listed)
        say("Each one whose score you have seen stays on the lock's record, even if it is removed.", "quiet")
with top:
    result = scores()
with adding:
    ways_to_add(controls, result.plan)
with details:
    if result.feature_help:
        st.header("Which features help?")
        say(models.importance_sentence(result))
        show_chart(models.importance_chart(result))
    if stored.study.models:
        closer_look(result)
