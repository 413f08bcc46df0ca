"""Parts of a page that are made only once they scroll into view."""

from collections.abc import Callable

import streamlit as st

_SCRIPT = """export default ({ parentElement, setStateValue }) => {
    const watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && setStateValue("seen", true))
    watcher.observe(parentElement.querySelector("div"))
    return () => watcher.disconnect()
}"""


@st.fragment
def when_in_view(key: str, height_px: int, show: Callable[[], object]) -> None:
    """Until then it is a space of about its height. A map or a chart costs the browser more than it costs Python."""
    # A session with no address has no browser to scroll.
    shown = not st.context.url or st.session_state.get(f"below-{key}", {}).get("seen")
    watcher = st.components.v2.component("below", html="<div style='height: 1px'></div>", js=_SCRIPT)
    watcher(key=f"below-{key}", on_seen_change=lambda: None)
    if shown:
        show()
    else:
        st.space(height_px)
