"""The headline, the run's options, and the lock."""

from datetime import date

import streamlit as st

from holdout_core.checks import fold_findings, plan_findings
from holdout_core.cost import cost_of
from holdout_core.dashboard.editing import with_settings
from holdout_core.designs.advice import recommend
from holdout_core.run import check_runnable
from holdout_core.settings import Headline
from holdout_core.settings.controls import Choice, Control, Number
from holdout_core.sites.checked import Sites
from holdout_core.study import Study
from holdout_core.study.plan import Plan
from holdout_core.views.sentences import cost_sentence
from holdout_core.views.tables import lock_table
from holdout_core.workspace import locks, studies
from holdout_core.workspace.coverage import needs_reason
from holdout_core.workspace.identity import data_key
from pages.parts.figures import show_table
from pages.parts.session import Controls, attempt, open_studies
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
    controls.bound(
        st.date_input,
        "Train before this date, test from it on",
        test_from,
        lambda study, day: with_settings(study, "holdout", test_from=day),
        value=None,
        min_value=date(1800, 1, 1),
        max_value=date(2200, 1, 1),
        format="YYYY-MM-DD",
        disabled=controls.locked or not (sites.data.time or test_from),
        help="A new place in a later month. It needs a date column, chosen under More on Sites.",
    )
    controls.settings("holdout", Number("seed", "Seed", 0, 2**32 - 1))


def _headline(controls: Controls, plan: Plan) -> None:
    best = recommend(plan.splits, plan.deployment)[0]
    mark = " (least unlike)" if plan.out_of_reach else " (recommended)"
    labels = {(split.design, split.buffer_km): split.label + (mark if split is best else "") for split in plan.splits}

    def choose(study: Study, key: tuple[str, float]) -> Study:
        headline = Headline(design=key[0], buffer_km=key[1])
        return with_settings(study, "holdout", buffers_km=plan.study.holdout.buffers_km, headline=headline)

    say("Headline to report", "strong fit")
    controls.bound(
        st.selectbox,
        "Headline: the one score to report",
        (plan.headline.design, plan.headline.buffer_km),
        choose,
        options=list(labels),
        format_func=labels.get,
        disabled=controls.locked,
        label_visibility="collapsed",
        width=310,
    )


def _lock_and_run(controls: Controls, plan: Plan) -> None:
    check_runnable(plan)
    open_studies().job(studies.lock(controls.stored, plan))
    st.switch_page("pages/compare.py")


def _unlock(controls: Controls) -> None:
    open_studies().jobs.forget(controls.stored.workspace, controls.stored.id)
    studies.unlock(controls.stored)


def lock_bar(controls: Controls, sites: Sites, plan: Plan | None, lacking: str) -> None:
    """Pinned to the foot of the page. `lacking` says why there is nothing to lock yet."""
    with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
        if plan and not lacking:
            _headline(controls, plan)
        if controls.locked:
            say("Locked: the test cannot change.", "quiet")
        elif plan and not lacking:
            say(cost_sentence(cost_of(plan)), "quiet")
            _coming_holds(controls, plan)
        else:
            say(lacking, "quiet")
        with st.popover("Options"):
            _options(controls, sites)
        if not controls.locked:
            if st.button("Lock and run", type="primary", icon=":material/lock:", disabled=bool(lacking)):
                attempt(_lock_and_run, controls, plan)
                st.rerun()
            return
        with st.popover("Unlock", icon=":material/lock_open:"):
            say("Unlocking is recorded. If the headline's test then changes, you will be asked why.")
            st.button("Unlock the test", on_click=attempt, args=(_unlock, controls))
        if st.button("See the scores", type="primary"):
            st.switch_page("pages/compare.py")
