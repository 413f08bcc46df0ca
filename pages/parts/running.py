"""The open study's run: its progress, and its result."""

import streamlit as st

from holdout_core.basics import wording
from holdout_core.dashboard.jobs import Job
from holdout_core.result import Result
from holdout_core.run import with_locks_as_stored
from holdout_core.workspace import studies
from holdout_core.workspace.studies import Stored
from pages.parts.session import nothing_yet, open_studies, say_which
from pages.parts.text import callout, say


def result_of(stored: Stored, title: str, preview: bool) -> Result:
    """Shows the title and any progress. Stops the page until there is a result that it can use."""
    if not stored.lock_id:
        nothing_yet(
            title, "No score exists until the test is locked.", "design", "Design the test, then lock and run it"
        )
    job = open_studies().job(stored)
    if job.result is None:
        # Stored fits come back quickly enough to skip the progress bar.
        job.wait(0.3)
    active = job.active
    if job.result and not active:
        job.result = with_locks_as_stored(job.result, stored.workspace)
    result = job.result
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, width="content")
        say_which(stored)
    with st.container():
        _say_if_outdated(stored)
        if active:
            _progress(job, result)
        elif job.error or result is None or result.preview:
            callout("hold" if job.error else "note", job.error or "The run was cancelled. Its finished fits are kept.")
            st.button(
                "Try again" if job.error else "Resume",
                type="primary",
                on_click=open_studies().jobs.forget,
                args=(stored.workspace, stored.id),
            )
        if result and result.preview and preview:
            callout(
                "warn", "Preview from the first trees of each forest.", "The numbers will still move as the rest grow."
            )
    if result is None or (result.preview and not preview):
        st.stop()
    return result


@st.fragment(run_every=3)
def _say_if_outdated(shown: Stored) -> None:
    """Streamlit redraws a tab only when it is used, so this one keeps looking at the stored study."""
    now = studies.load(shown.workspace, shown.id)
    if now and (now.study, now.lock_id) == (shown.study, shown.lock_id):
        return
    callout("warn", f"This result is out of date: the study was {'changed' if now else 'deleted'} in another tab.")
    if st.button("Show it as it is now", type="primary"):
        st.rerun()


@st.fragment(run_every=0.3)
def _progress(job: Job, shown: Result | None) -> None:
    if not job.active or job.result is not shown:
        st.rerun()
    step = job.step
    text = "Waiting for another run to finish" if step is None else step.doing
    if step and step.seconds_left:
        text += f": about {wording.duration(step.seconds_left)} left"
    with st.container(horizontal=True, vertical_alignment="center"):
        say(text, "body fit")
        st.progress(step.share if step else 0.0)
        st.button("Cancel", on_click=job.cancelled.set, disabled=job.cancelled.is_set())
