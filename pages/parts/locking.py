"""The headline, the run's options, and the lock."""

import streamlit as st

from holdout_core.basics.errors import HoldoutError
from holdout_core.checks import fold_findings, plan_findings
from holdout_core.cost import cost_of
from holdout_core.dashboard.editing import with_settings
from holdout_core.dashboard.suggestions import with_headline
from holdout_core.dashboard.typed import date_in
from holdout_core.designs.advice import recommend
from holdout_core.run import check_runnable
from holdout_core.settings.controls import Choice, Control, Number
from holdout_core.sites.checked import Sites
from holdout_core.study.plan import Plan
from holdout_core.views.lock_terms import lock_terms
from holdout_core.views.sentences import cost_sentence
from holdout_core.views.tables import lock_table
from holdout_core.workspace import locks, studies
from holdout_core.workspace.coverage import needs_reason
from holdout_core.workspace.identity import data_key
from pages.parts.figures import show_table
from pages.parts.session import Controls, attempt, open_studies, refusals
from pages.parts.text import callout, say, show_findings

SIZE_CONTROL = Control(
    "size_control",
    "Size control: is it the distance, or just less training data?",
    help="Also removes as many training sites at random. If that line stays flat, distance is the cause.",
)


def ask_reason(controls: Controls) -> None:
    controls.settings("holdout", Control("reason", "Why did the test change? A reason lifts that hold."))


def before_the_lock(controls: Controls, plan: Plan) -> None:
    """What the checks say of these folds, and what was locked on this data before."""
    show_findings(fold_findings(plan))
    if earlier := locks.history(controls.stored.workspace, data_key(plan.sites)):
        with st.expander("History of locks on this data"):
            show_table(lock_table(earlier, controls.stored.lock_id).drop(columns="Scores seen", errors="ignore"))


def _coming_holds(controls: Controls, plan: Plan) -> None:
    holds = [finding for finding in plan_findings(plan) if finding.level == "hold"]
    earlier = locks.history(controls.stored.workspace, data_key(plan.sites))
    moved = any(lock.seen_at and needs_reason(locks.proposed(plan), lock) for lock in earlier)
    if not holds and not moved:
        return
    label = ":red[Will be on hold]" if holds or not plan.study.holdout.reason.strip() else "Reason given"
    with st.popover(label, icon=":material/warning:"):
        show_findings(holds)
        if moved:
            callout("warn", "Scores on this data have been seen, and this headline is another test.")
            ask_reason(controls)


def _options(controls: Controls, sites: Sites) -> None:
    test_from = controls.stored.study.holdout.test_from
    names = [name for name in sites.table.names if name not in (sites.data.x, sites.data.y, sites.data.target)]
    by_region = "A district column becomes its mean target, from training rows only."
    by_distance = "A feature: the mean target of this many nearest other sites, from training rows only."
    controls.settings(
        "model",
        Choice("trees", "Trees", {"auto": "Until the score settles", 25: "25", 100: "100", 500: "500"}),
        Choice("engine", "Library that grows the forest", {"sklearn": "scikit-learn", "fast": "scikit-learn-intelex"}),
        Choice("regional_average", "Encode by regional average", names, several=True, help=by_region),
        Number("neighbour_average", "Average of the nearest sites", 1, 100, blank="Not used", help=by_distance),
        SIZE_CONTROL,
    )
    if not sites.classes or controls.stored.study.model.log_target:
        skewed = "For skewed prices and assays. Scores stay in the target's units."
        controls.settings("model", Control("log_target", "Fit on the logarithm of the target", help=skewed))
    # Streamlit's date box can show a typed date that it never reports, so this is a text box.
    controls.bound(
        st.text_input,
        "Train before this date, test from it on",
        str(test_from or ""),
        lambda study, typed: with_settings(study, "holdout", test_from=date_in(typed, sites)),
        placeholder="YYYY-MM-DD",
        disabled=controls.locked or not (sites.data.time or test_from),
        help="A new place in a later month. It needs a date column, chosen under More on Sites.",
    )
    controls.settings("holdout", Number("seed", "Seed", 0, 2**32 - 1))


def _headline(controls: Controls, plan: Plan) -> None:
    best = recommend(plan.splits, plan.deployment)[0]
    mark = " (least unlike)" if plan.out_of_reach else " (recommended)"
    labels = {(split.design, split.buffer_km): split.label + (mark if split is best else "") for split in plan.splits}

    say("Headline to report", "strong fit")
    controls.bound(
        st.selectbox,
        "Headline: the one score to report",
        (plan.headline.design, plan.headline.buffer_km),
        lambda study, key: with_headline(study, plan, *key),
        options=list(labels),
        format_func=labels.get,
        disabled=controls.locked,
        label_visibility="collapsed",
        width=310,
    )


def _headline_news(controls: Controls, plan: Plan) -> str:
    """Says so, until the next edit, if the last one moved a headline that the user has not chosen."""
    stored, label = controls.stored, plan.headline.label
    key = f"{stored.id}/headline"
    saved_at, shown, news = st.session_state.get(key, (stored.saved_at, label, ""))
    if saved_at != stored.saved_at:
        moved = shown != label and stored.study.holdout.headline is None
        news = f"The headline has changed from {shown}. Check it, then lock." if moved else ""
    st.session_state[key] = stored.saved_at, label, news
    return news


def _lock_and_run(controls: Controls, plan: Plan) -> None:
    try:
        check_runnable(plan)
    except HoldoutError as error:
        way_out = " A model that no longer fits the test can be removed on Models." if plan.study.models else ""
        raise HoldoutError(f"{error}{way_out}") from None
    open_studies().job(studies.lock(controls.stored, plan))
    st.switch_page("pages/compare.py")


def _unlock(controls: Controls) -> None:
    open_studies().jobs.forget(controls.stored.workspace, controls.stored.id)
    studies.unlock(controls.stored)


def lock_bar(controls: Controls, sites: Sites, plan: Plan | None, lacking: str) -> None:
    """Pinned to the foot of the page. `lacking` says why the test cannot be locked yet."""
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", key="lock_bar"):
        if plan:
            _headline(controls, plan)
        with st.container(gap=None, key="lock_terms"):
            if plan:
                say(lock_terms(plan), "terms")
            if controls.locked:
                say("Locked: the test cannot change.", "quiet aside")
            elif lacking or not plan:
                say(lacking, "quiet")
            elif news := _headline_news(controls, plan):
                say(news, "terms strong")
            else:
                say(cost_sentence(cost_of(plan)), "quiet aside")
        if plan and not lacking and not controls.locked:
            _coming_holds(controls, plan)
        with st.popover("Options"):
            _options(controls, sites)
        if not controls.locked:
            # A press also sends what was being typed. If that moves the headline or is refused, the press is void.
            key = f"lock/{plan.headline.label if plan else ''}/{refusals()}"
            if st.button("Lock and run", key, type="primary", icon=":material/lock:", disabled=bool(lacking)):
                attempt(_lock_and_run, controls, plan)
                st.rerun()
            return
        with st.popover("Unlock", icon=":material/lock_open:"):
            say("Unlocking is recorded. If the headline's test then changes, you will be asked why.")
            st.button("Unlock the test", on_click=attempt, args=(_unlock, controls))
        if st.button("See the scores", type="primary"):
            st.switch_page("pages/compare.py")
