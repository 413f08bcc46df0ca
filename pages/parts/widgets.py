"""A declared control -> its widget."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from holdout_core.settings.controls import Choice, Control, Number, Switch


def bound(
    widget: Callable[..., Any], label: str, key: str, shown: Any, keep: Callable[[Any], object], **options: Any
) -> None:
    """A widget that holds no state: it shows a stored value, and hands a new one to `keep`."""
    # Set on every run: a widget in a closed popover would otherwise show its default when opened.
    st.session_state[key] = list(shown) if widget is st.multiselect else shown
    widget(label, key=key, on_change=lambda: keep(st.session_state[key]), **options)


def show_control(control: Control, section: object, change: Callable[..., object], scope: str, disabled: bool) -> None:
    """`change` takes the new settings of the section as keywords. None leaves one out."""
    value: Any = control.on if isinstance(control, Switch) else getattr(section, control.key)
    widget: Any = st.toggle
    options: dict[str, Any] = {"placeholder": control.blank or None}
    if isinstance(control, Number):
        widget = st.number_input
        options |= {"min_value": control.least, "max_value": control.most, "step": control.step}
        options |= {
            "value": None if control.blank else "min",
            "format": "%g" if isinstance(control.step, float) else None,
        }
    elif isinstance(control, Choice):
        labels = (
            dict(control.options) if isinstance(control.options, Mapping) else {each: each for each in control.options}
        )
        chosen = value or () if control.several else filter(None, [value])
        labels |= {each: str(each) for each in chosen if each not in labels}
        options |= {
            "options": list(labels),
            "format_func": lambda each: labels.get(each, each),
            "accept_new_options": control.open,
        }
        widget, value = (st.multiselect, chosen) if control.several else (st.selectbox, value)
        if control.blank and not control.several:
            options["index"] = None
    elif isinstance(value, bool):
        options = {}
    else:
        widget, value = st.text_input, value or ""

    def keep(new: Any) -> None:
        if isinstance(control, Switch):
            change(**control.if_on if new else control.if_off)
        else:
            change(**{control.key: None if new in ("", []) else new})

    bound(
        widget, control.label, f"{scope}/{control.label}", value, keep, disabled=disabled, help=control.help, **options
    )
