"""Text that may hold a user's words. It goes out as escaped HTML: Markdown would run it, and fetch images."""

from collections.abc import Iterable
from html import escape
from typing import Any

import streamlit as st

from holdout_core.basics.finding import Finding
from holdout_core.dashboard.labels import in_page_words

_LEVELS = {"hold": "Hold", "warn": "Warning", "note": "Note"}


def say(text: str, style: str = "body") -> None:
    """`style` is a class in style.css: body, lead, story, quiet or strong."""
    if text:
        st.html(f'<p class="say {style}">{escape(text)}</p>')


def callout(level: str, text: str, more: str = "", as_written: bool = False) -> None:
    """`level` is hold, warn, note or pass. Settings go by the pages' labels, unless the text is wanted `as_written`."""
    if not as_written:
        text, more = in_page_words(text), in_page_words(more)
    role = "alert" if "hold" in level else "status"
    st.html(
        f'<div class="callout {level}" role="{role}">{escape(text)} <span class="quiet">{escape(more)}</span></div>'
    )


def show_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        callout(finding.level, f"{_LEVELS[finding.level]}: {finding.message}", finding.remedy)


def legend(keys: Iterable[dict[str, Any]], title: str = "", note: str = "") -> None:
    marks = "".join(
        f'<span><i class="{key["mark"]}" style="color:{key["colour"]}"></i>{escape(key["label"])}</span>'
        for key in keys
    )
    beside = f'<span class="quiet">{escape(note)}</span>' if note else ""
    st.html(f'<div class="legend">{f"<b>{escape(title)}</b>" if title else ""}{marks}{beside}</div>')
