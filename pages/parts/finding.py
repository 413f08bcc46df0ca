"""The top of Compare: how large the gap is, and where it comes from."""

import streamlit as st

from holdout_core.result import Result
from holdout_core.views import sentences
from holdout_core.views.gap_steps import main_cause, other_causes, waterfall
from pages.parts.figures import show_chart
from pages.parts.text import callout, say


def show_finding(result: Result) -> None:
    if len(result.models) > 1:
        say(f'These scores are for "{result.chosen}", the chosen one of {len(result.models)} models.', "quiet")
    words, picture = st.columns(2, gap="medium") if result.gap else (st.container(), None)
    with words, st.container(gap="xsmall"):
        say(sentences.result_sentence(result))
        say(main_cause(result), "lead strong")
        say(other_causes(result))
        lacks_skill = not result.preview and any(finding.code == "no-skill" for finding in result.findings)
        if lacks_skill:
            callout("warn", sentences.skill_sentence(result))
        else:
            say(f"{sentences.skill_sentence(result)} {sentences.score_meaning(result.plan.sites)}", "quiet")
    if picture:
        with picture:
            show_chart(waterfall(result))
    if expected := sentences.expected_sentence(result):
        level = "pass" if result.expected and result.verdict == "pass" else "warn"
        callout(level, expected, sentences.truth_sentence(result))
    if not result.preview and result.verdict == "hold":
        callout("hold", sentences.verdict_sentence(result), "Export gives the reasons.")
