"""Which study is open, and how controls change it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import streamlit as st

from holdout_core.basics.errors import HoldoutError
from holdout_core.dashboard.editing import with_settings
from holdout_core.dashboard.labels import in_page_words
from holdout_core.dashboard.open_studies import OpenStudies, OpenStudy
from holdout_core.settings.controls import Control
from holdout_core.study import Study
from holdout_core.workspace import studies
from holdout_core.workspace.coverage import covers
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.studies import Stored
from pages.parts.door import admit_browser
from pages.parts.shell import inside_shell
from pages.parts.text import callout, say
from pages.parts.widgets import bound, show_control


@st.cache_resource
def open_studies() -> OpenStudies:
    return OpenStudies()


def remember(name: str, value: str) -> None:
    """Kept in the address, to outlive a reload, and in the session, to outlive a change of page."""
    st.session_state[f"kept_{name}"] = value
    if st.query_params.get(name, "") != value:
        st.query_params[name] = value


def enter() -> tuple[Workspace, Stored | None]:
    """The first call of every page."""
    inside_shell()
    workspace = admit_browser().workspace
    study_id = st.query_params.get("study") or st.session_state.get("kept_study", "")
    try:
        stored = studies.load(workspace, study_id)
    except HoldoutError as error:
        stored, st.session_state["refusal"] = None, str(error)
    else:
        if study_id and not stored:
            why = "It was deleted, it expired with a visitor's workspace, or it is in another browser's workspace."
            callout("warn", "The study at this address is not here.", why)
    if stored:
        remember("study", stored.id)
    # Always there, so that a message does not shift the page's elements and remount its maps.
    with st.container(key="refusal_slot", height="content"):
        if refusal := st.session_state.pop("refusal", ""):
            callout("hold floating", refusal)
    return workspace, stored


def nothing_yet(title: str, why: str, page: str, link: str) -> NoReturn:
    st.title(title)
    say(in_page_words(why))
    st.page_link(f"pages/{page}.py", label=link, icon=":material/arrow_forward:")
    st.stop()


def open_study(title: str) -> Stored:
    """For the pages that need one."""
    stored = enter()[1]
    if stored is None:
        nothing_yet(title, "No sites are open yet.", "sites", "Upload a table or open a demo")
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
        st.session_state["refusals"] = refusals() + 1


def refusals() -> int:
    """How many there have been. A widget with this in its key starts afresh after each."""
    return st.session_state.get("refusals", 0)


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
        bound(widget, label, key, value, lambda new: self.edit(lambda study: change(study, new)), **options)

    def settings(self, section: str, *controls: Control) -> None:
        """Widgets for keys of [data], [holdout] or [model]. Those that a lock covers are disabled by it."""

        def change(**settings: Any) -> None:
            self.edit(lambda study: with_settings(study, section, **settings))

        for control in controls:
            fixed = self.locked and covers(section, control.key)
            show_control(control, getattr(self.stored.study, section), change, f"{self.stored.id}/", fixed)
