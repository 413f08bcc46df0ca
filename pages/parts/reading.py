"""How a file is read: its options, and its words in each encoding."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from holdout_core.dashboard.labels import LABELS, READING_PANEL
from holdout_core.dashboard.table_files import FileChoices, Which, kept_choices, source, with_reading
from holdout_core.reading import Table
from holdout_core.reading.joined import JoinedTable
from holdout_core.settings import changed
from holdout_core.settings.controls import Choice, Control, Number
from holdout_core.settings.read_options import ReadOptions
from pages.parts.figures import grid_cells
from pages.parts.session import Controls, attempt
from pages.parts.text import callout, say
from pages.parts.widgets import show_control

_FOUND = "From the file"
_TABLES: dict[Which, str] = {"rows": "The table of rows", "locations": "The table of locations"}


def reading_options(
    read: ReadOptions,
    keep: Callable[[ReadOptions], object],
    key: str,
    choices: FileChoices,
    columns: Sequence[str] = (),
    disabled: bool = False,
) -> None:
    """What is left empty is worked out from the file."""

    def choice(key: str, options: Any, blank: str = _FOUND, **more: Any) -> Choice:
        return Choice(key, LABELS[key], options, blank=blank, **more)

    orders = {"day-first": "Day first: 03/04 is 3 April", "month-first": "Month first: 03/04 is 4 March"}
    limits = {"half": "Half the limit", "limit": "The limit", "zero": "Zero", "missing": "Missing"}
    controls = [
        choice("sheet", choices.sheets, open=True),
        Number("header_line", LABELS["header_line"], 1, blank=_FOUND),
        choice("encoding", choices.encodings, open=True),
        choice("separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}),
        choice("decimal", {".": "Point: 1,234 is over a thousand", ",": "Comma: 1,234 is about one"}),
        choice("date_order", orders),
        choice("detection_limits", limits, blank=""),
        choice("missing", (), several=True, open=True, blank="Type one"),
        choice("text_columns", columns, several=True, open=True, blank="Choose columns"),
        Control("keep_codes", LABELS["keep_codes"]),
    ]

    def change(**settings: Any) -> None:
        attempt(lambda: keep(changed(read, **settings)))

    for control, cell in zip(controls, grid_cells(len(controls), 3), strict=False):
        with cell:
            show_control(control, read, change, f"{key}/read", disabled)


def _tables(controls: Controls, table: Table | None) -> dict[Which, Table | None]:
    """Each of the study's tables, where it could be read."""
    if isinstance(table, JoinedTable):
        return {"rows": table.rows, "locations": table.locations}
    return {"rows": table, "locations": None} if controls.stored.study.data.locations else {"rows": table}


def _choices(controls: Controls, which: Which) -> FileChoices:
    path = source(controls.stored.study.data, which).path
    return kept_choices(controls.opened, path) if path else FileChoices()


def reading_panel(controls: Controls, table: Table | None, expanded: bool) -> None:
    tables = _tables(controls, table)

    def options(which: Which, own: Table | None) -> None:
        settings = source(controls.stored.study.data, which)
        name = settings.path.name if settings.path else ""
        say(f"{_TABLES[which]}: {name}" if len(tables) > 1 else name, "strong")
        say(" ".join(own.how) if own else "")
        reading_options(
            settings.read,
            lambda read: controls.edit(lambda study: with_reading(study, which, read)),
            f"{controls.stored.id}/{which}",
            _choices(controls, which),
            own.names if own else (),
            controls.locked,
        )

    with st.expander(READING_PANEL, expanded=expanded):
        for which, own in tables.items():
            options(which, own)


def ask_encodings(controls: Controls, table: Table | None) -> None:
    """For text that is not Unicode: how it was read, and the same words in the other encodings."""
    tables = _tables(controls, table)

    def ask(which: Which, own: Table | None) -> None:
        read, encodings = source(controls.stored.study.data, which).read, _choices(controls, which).encodings
        guessed = [finding for finding in own.findings(()) if finding.code == "encoding"] if own else []
        if not encodings or not (guessed or read.encoding):
            return

        def change(encoding: str | None) -> None:
            controls.edit(
                lambda study: with_reading(study, which, changed(source(study.data, which).read, encoding=encoding))
            )

        for finding in guessed:
            callout("note", f"Note: {finding.message}", "If they are garbled, choose below.")
        label = "Which spells the words rightly?" + (f" ({_TABLES[which].lower()})" if len(tables) > 1 else "")
        control = Choice("encoding", label, encodings, blank="As they are read now")
        show_control(control, read, change, f"{controls.stored.id}/{which}", controls.locked)

    for which, own in tables.items():
        ask(which, own)
