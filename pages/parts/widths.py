"""The box for a design's buffer widths."""

import streamlit as st

from holdout_core.basics import wording
from holdout_core.dashboard.editing import drawn_so_far, with_widths
from holdout_core.dashboard.suggestions import suggested_widths, with_suggested_widths
from holdout_core.designs.variogram import variograms
from holdout_core.sites.checked import Sites
from holdout_core.study import Study
from holdout_core.study.plan import Plan
from holdout_core.views import plan_charts
from holdout_core.workspace import locks
from holdout_core.workspace.identity import data_key
from pages.parts.figures import show_chart
from pages.parts.session import Controls
from pages.parts.text import say


def widths_box(controls: Controls, name: str, sites: Sites, plan: Plan | None) -> None:
    """It shows without a plan too, since the widths may be what stops one."""
    study = plan.study if plan else controls.stored.study
    shown_km = study.designs[name].widths(study.holdout.buffers_km or ())

    def change(study: Study, typed: str) -> Study:
        if typed.strip():
            return with_widths(study, name, typed)
        widths_km = suggested_widths(drawn_so_far(study), name, sites, controls.opened.deployment(study))[0]
        locked_before = bool(locks.history(controls.stored.workspace, data_key(sites)))
        return with_suggested_widths(study, name, widths_km, locked_before)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.bound(
            st.text_input,
            "Buffer widths (km)",
            ", ".join(f"{km:g}" for km in shown_km),
            change,
            name,
            width=300,
            placeholder="The suggested ones",
            disabled=controls.locked,
            help="Type up to twelve, such as 0, 2.5, 10. Clear the box to take the suggested ones.",
        )
        if plan:
            with st.popover("Which widths?"):
                _which_widths(plan, name)


def _which_widths(plan: Plan, name: str) -> None:
    suggested, why = suggested_widths(plan.study, name, plan.sites, plan.deployment)
    say(f"Suggested: {wording.listed(f'{km:g}' for km in suggested)} km. {why}")
    if found := [each for each in variograms(plan.sites, plan.study.data.features) if len(each.distance_km)]:
        show_chart(plan_charts.variogram_chart(found))
