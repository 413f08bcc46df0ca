"""Whose workspace this browser opens, and what it is told about that."""

from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path

import streamlit as st

from holdout_core.workspace.access import Admission, Keys, Server, admit, has_own_studies, is_local
from holdout_core.workspace.home import VISITOR_DAYS, home_id, is_kept
from pages.parts.link import owner_link, print_once
from pages.parts.text import say

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


@dataclass
class _Tab:
    """What this session knows of its browser."""

    keys: Keys = field(default_factory=Keys)  # what it holds, or is about to
    linked: Keys = field(default_factory=Keys)
    reported: Keys | None = None
    remembers: bool = True
    admission: Admission | None = None


def _tab() -> _Tab:
    return st.session_state.setdefault("tab", _Tab())


def _on_report() -> None:
    tab, report = _tab(), st.session_state["door"]["report"]
    tab.reported = Keys(str(report.get("owner", "")), str(report.get("visitor", "")))
    tab.remembers = bool(report.get("remembers"))
    tab.keys = Keys(tab.reported.owner or tab.keys.owner, tab.reported.visitor or tab.keys.visitor)


def _mount_script(tab: _Tab) -> None:
    data = {"name": f"holdout-{home_id()}", "remembers": tab.remembers}
    if tab.reported:
        data |= {"reported": asdict(tab.reported), "keep": asdict(tab.keys)}
    st.components.v2.component("door", js=_SCRIPT)(key="door", data=data, on_report_change=_on_report)


def _server() -> Server:
    return Server(
        address=st.get_option("server.address"),
        base_url_path=st.get_option("server.baseUrlPath"),
        enable_cors=st.get_option("server.enableCORS"),
        cors_allowed_origins=st.get_option("server.corsAllowedOrigins"),
        allowed_hosts=st.get_option("server.allowedHosts"),
        browser_address=st.get_option("browser.serverAddress"),
    )


def admit_browser() -> Admission:
    """On a tab's first run, stops the page until the browser has said which keys it holds."""
    # Under `streamlit run`, this is the first chance to print it.
    print_once(owner_link())
    tab, address, headers = _tab(), st.query_params, st.context.headers.to_dict()
    tab.linked = Keys(address.get("key", tab.linked.owner), address.get("visitor", tab.linked.visitor))
    # A session without headers has no browser to ask.
    if headers and not tab.reported:
        _mount_script(tab)
        st.stop()

    tab.admission = admission = admit(tab.keys, tab.linked, is_local(_server(), headers))
    tab.keys = admission.keys
    # A token stays in the address only where a reload would not find the workspace without it.
    shown = admission.token if admission.needs_link or not tab.remembers else ""
    tab.linked = Keys(visitor=shown)
    address.pop("key", None)
    if not shown:
        address.pop("visitor", None)
    elif address.get("visitor") != shown:
        address["visitor"] = shown
    _mount_script(tab)
    if admission.notice:
        st.toast(admission.notice, duration=20)
    return admission


def say_whose_workspace() -> None:
    admission = _tab().admission
    assert admission
    if admission.token:
        _tell_visitor(admission)
    elif has_own_studies(admission.keys):
        link = f'<a href="?visitor={escape(admission.keys.visitor)}">Open them</a>'
        st.html(f'<p class="say quiet">This browser also has studies that were made without the key. {link}</p>')


def _tell_visitor(admission: Admission) -> None:
    whose = "This workspace was opened by its link" if admission.needs_link else "This browser has a private workspace"
    if is_kept(admission.workspace):
        terms = (
            "Its studies are kept until you delete them. For your earlier studies, and those of the holdout command, "
            "open the link with the key: it is in the terminal that started this server."
        )
    else:
        terms = (
            f"Its studies are deleted after {VISITOR_DAYS} days without a visit. "
            "To keep one, download the packed study on Export."
        )
    words, button = st.columns([5, 1], vertical_alignment="center")
    with words:
        say(f"{whose}. {terms}", "quiet")
    with button, st.popover("Workspace link", width="stretch"):
        say("Save this to come back from another browser, or after clearing this one. Whoever has it has your data.")
        root = (st.context.url or "").rstrip("/")
        st.code(f"{root}/?visitor={admission.token}", language=None, wrap_lines=True)
