"""What can be done to the open study as a whole: new files for its tables, a new name, a copy."""

from functools import partial

import streamlit as st

from holdout_core.dashboard.replacement import take_table
from holdout_core.dashboard.table_files import Which, with_locations, with_source
from holdout_core.reading import SUFFIXES, Table
from holdout_core.reading.joined import JoinedTable
from holdout_core.settings.controls import Choice
from holdout_core.workspace import studies
from pages.parts.session import Controls, attempt, remember
from pages.parts.text import callout, say
from pages.parts.uploads import upload_box, uploads_so_far
from pages.parts.widgets import bound, show_control


def study_tools(controls: Controls, table: Table | None) -> None:
    # A new key closes a popover once its work is done.
    turn = f"{controls.stored.id}/{uploads_so_far()}"
    with st.container(horizontal=True, gap="medium"):
        with st.popover("Replace the table", type="tertiary", disabled=controls.locked, key=f"replace/{turn}"):
            say("The roles, regions and widths are kept.")
            _file_box(controls, "rows", "A corrected or newer file")
        joined = controls.stored.study.data.locations
        label = "Locations" if joined else "Add locations"
        with st.popover(label, type="tertiary", disabled=controls.locked, key=f"locations/{turn}"):
            _locations(controls, table)
        with st.popover("Rename or copy", type="tertiary", key=f"name/{turn}"):
            _name_and_copy(controls)


def say_what_changed(controls: Controls) -> None:
    """After a new file, until the study is next changed."""
    stored = controls.stored
    # Always there, so that the message does not shift the page's elements and remount its map.
    with st.container(key="changes_slot"):
        study, sentences = st.session_state.get(f"{stored.id}/changes", (None, []))
        if study == stored.study:
            callout("note", " ".join(sentences), as_written=True)


def _file_box(controls: Controls, which: Which, label: str) -> None:
    stored = controls.stored

    def take(name: str, content: bytes) -> None:
        sentences = take_table(stored, which, name, content)
        now = studies.load(stored.workspace, stored.id)
        st.session_state[f"{stored.id}/changes"] = now and now.study, sentences

    upload_box(label, SUFFIXES, take, controls.locked)


def _locations(controls: Controls, table: Table | None) -> None:
    locations = controls.stored.study.data.locations
    if locations is None:
        say("For coordinates that are in a second table, such as collars or branches. It is joined on the site ID.")
        _file_box(controls, "locations", "A table with a row for each site")
        return

    def join_on(site: str | None) -> None:
        controls.edit(lambda study: with_source(study, "locations", site=site))

    say(locations.path.name if locations.path else "", "strong")
    columns = table.locations.names if isinstance(table, JoinedTable) else ()
    control = Choice("site", "Its column of site IDs", columns, open=True, blank="Named as in the first table")
    show_control(control, locations, join_on, f"{controls.stored.id}/locations", controls.locked)
    _file_box(controls, "locations", "A corrected or newer table of locations")
    remove = partial(with_locations, path=None)
    st.button("Remove the locations", on_click=controls.edit, args=(remove,), disabled=controls.locked)


def _name_and_copy(controls: Controls) -> None:
    stored = controls.stored

    def open_copy() -> None:
        remember("study", studies.duplicate(stored).id)
        st.toast("This is the copy. The first study is under Open other data.")

    rename = partial(attempt, studies.rename, stored)
    bound(st.text_input, "The study's name", f"{stored.id}/title", stored.title, rename)
    st.button("Duplicate", icon=":material/content_copy:", on_click=attempt, args=(open_copy,))
    say("The copy has the same files and settings, and is not locked.", "quiet")
