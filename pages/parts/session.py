"""Which study is open, and how controls change it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import streamlit as st

from holdout_core.basics.errors import HoldoutError
from holdout_core.dashboard.editing import with_settings
from holdout_core.dashboard.open_studies import OpenStudies, OpenStudy
from holdout_core.settings import Section
from holdout_core.settings.controls import Control, Number, Switch
from holdout_core.study import Study
from holdout_core.workspace import studies
from holdout_core.workspace.coverage import covers
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.studies import Stored
from pages.parts.door import admit_browser
from pages.parts.shell import inside_shell
from pages.parts.text import callout, say


@st.cache_resource
def open_studies() -> OpenStudies:
    return OpenStudies()


def _remembered(name: str) -> str:
    """Kept in the address, to outlive a reload, and in the session, to outlive a change of page."""
    return st.query_params.get(name) or st.session_state.get(f"kept_{name}", "")


def remember(name: str, value: str) -> None:
    st.session_state[f"kept_{name}"] = value
    if st.query_params.get(name, "") != value:
        st.query_params[name] = value


def enter() -> tuple[Workspace, Stored | None]:
    """The first call of every page."""
    inside_shell()
    workspace = admit_browser().workspace
    study_id = _remembered("study")
    try:
        stored = studies.load(workspace, study_id)
    except HoldoutError as error:
        stored, st.session_state["refusal"] = None, str(error)
    if stored:
        remember("study", stored.id)
    # Always there, so that a message does not shift the page's elements and remount its maps.
    with st.container(key="refusal_slot", height="content"):
        if refusal := st.session_state.pop("refusal", ""):
            callout("hold floating", refusal)
    return workspace, stored


def nothing_yet(title: str, why: str, page: str, link: str) -> None:
    st.title(title)
    say(why)
    st.page_link(f"pages/{page}.py", label=link, icon=":material/arrow_forward:")
    st.stop()


def open_study(title: str) -> Stored:
    """For the pages that need one."""
    stored = enter()[1]
    if stored is None:
        nothing_yet(title, "No sites are open yet.", "sites", "Upload a table or open a demo")
    assert stored
    return stored


def say_which(stored: Stored) -> None:
    data = stored.study.data
    words = [stored.title]
    if data.simulated and "simulated" not in stored.title.lower():
        words.append("simulated data")
    if data.target:
        words.append(f"predicting {data.target}")
    say(" · ".join(words), "quiet")


def attempt(action: Callable[..., object], *arguments: Any) -> None:
    """Do what a control asks. A refusal changes nothing, and shows at the top of the page."""
    try:
        action(*arguments)
    except HoldoutError as error:
        st.session_state["refusal"] = str(error)


@dataclass(frozen=True)
class Controls:
    """Widgets that show the stored study and write straight back to it, so no page holds state of its own."""

    stored: Stored

    @property
    def opened(self) -> OpenStudy:
        return open_studies().open(self.stored)

    @property
    def locked(self) -> bool:
        return self.stored.lock_id is not None

    def edit(self, change: Callable[[Study], Study]) -> None:
        attempt(studies.revise, self.stored, change)

    def bound(
        self,
        widget: Callable[..., Any],
        label: str,
        value: Any,
        change: Callable[[Study, Any], Study],
        /,
        scope: str = "",
        **options: Any,
    ) -> None:
        key = f"{self.stored.id}/{scope}/{label}"
        # Set on every run: a widget in a closed popover would otherwise show its default when opened.
        st.session_state[key] = value
        widget(
            label, key=key, on_change=lambda: self.edit(lambda study: change(study, st.session_state[key])), **options
        )

    def setting(self, widget: Callable[..., Any], label: str, section: str, name: str, **options: Any) -> None:
        value = getattr(getattr(self.stored.study, section), name)
        value = list(value) if isinstance(value, tuple) else value
        options["disabled"] = options.get("disabled") or (self.locked and covers(section, name))
        self.bound(widget, label, value, lambda study, new: with_settings(study, section, **{name: new}), **options)

    def declared(
        self, control: Control, section: Section, change: Callable[..., Study], scope: str, locked: bool
    ) -> None:
        """The widget for a setting that a design or model asks for. `change` takes the study and new settings."""
        options: dict[str, Any] = {"scope": scope, "disabled": locked}
        if isinstance(control, Switch):
            settings = {True: control.if_on, False: control.if_off}
            self.bound(st.toggle, control.label, control.on, lambda study, on: change(study, **settings[on]), **options)
            return
        value, widget = getattr(section, control.key), cast(Any, st.selectbox)
        if isinstance(control, Number):
            widget = st.number_input
            options |= {"min_value": control.least, "max_value": control.most, "step": control.step}
            options |= (
                {"value": None} if control.blank else {"format": "%g" if isinstance(control.step, float) else None}
            )
        else:
            chosen = list(value or ()) if control.several else [value] if value else []
            labels = {each: str(each) for each in chosen} | dict(control.options)
            options |= {"options": list(labels), "format_func": labels.get}
            if control.several:
                value, widget = chosen, st.multiselect
            elif control.blank:
                options["index"] = None
        options["placeholder"] = control.blank or None
        self.bound(
            widget, control.label, value, lambda study, new: change(study, **{control.key: new or None}), **options
        )
