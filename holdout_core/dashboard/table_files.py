"""A study's two tables: how each is read, and what a change in that does to the roles."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.dashboard.open_studies import OpenStudy
from holdout_core.dashboard.roles import columns_in_use, with_columns, with_data, within_table
from holdout_core.reading import CODE_PAGES, encoding_choices, sheet_names
from holdout_core.settings import Data, Locations, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import open_data
from holdout_core.study import Study
from holdout_core.study.starter import guessed_again

Which = Literal["rows", "locations"]
# The options that decide which columns a file has.
LAYOUT_OPTIONS = ("sheet", "header_line", "separator", "encoding")


@dataclass(frozen=True)
class FileChoices:
    """What a file offers for its reading options."""

    sheets: list[str] = field(default_factory=list)
    encodings: dict[str, str] = field(default_factory=dict)  # each with a few of the file's words as it spells them


def file_choices(path: Path) -> FileChoices:
    """A file that cannot be opened offers nothing."""
    try:
        spellings = encoding_choices(path).items()
        labels = {name: f"{CODE_PAGES[name]} ({name}): {', '.join(words)}" for name, words in spellings}
        return FileChoices(sheet_names(path), labels)
    except HoldoutError:
        return FileChoices()


@kept(most=2)
def kept_choices(_opened: OpenStudy, path: Path) -> FileChoices:
    return file_choices(path)


def source(data: Data, which: Which) -> Data | Locations:
    """The settings that hold a table's `path` and `read`."""
    if which == "rows":
        return data
    if data.locations is None:
        raise HoldoutError("This study has no table of locations. Add one first.")
    return data.locations


def with_source(study: Study, which: Which, **settings: Any) -> Study:
    if which == "rows":
        return with_data(study, **settings)
    return with_data(study, locations=changed(source(study.data, which), **settings))


def with_reading(study: Study, which: Which, read: ReadOptions) -> Study:
    """New reading options. If they give other columns, the roles are guessed again."""
    before = source(study.data, which).read
    if read.sheet != before.sheet:
        read = changed(read, header_line=None)
    revised = with_source(study, which, read=read)
    moved = {key for key in LAYOUT_OPTIONS if getattr(read, key) != getattr(before, key)}
    if not moved:
        return revised
    if moved == {"encoding"}:
        with suppress(HoldoutError):
            respelt = dict(zip(open_data(study.data).names, open_data(revised.data).names, strict=False))
            revised = with_columns(revised, lambda name: respelt.get(name, name))
    # A file that cannot be read this way keeps its roles: the page says why, and the next option may mend it.
    with suppress(HoldoutError):
        return revised if _roles_hold(revised.data) else _guessed(revised)
    return revised


def with_locations(study: Study, path: Path | None) -> Study:
    """Add a table of locations or, given None, remove it."""
    revised = with_data(study, locations=Locations(path=path) if path else None)
    return revised if path is None and _roles_hold(revised.data) else _guessed(revised)


def _roles_hold(data: Data) -> bool:
    with suppress(HoldoutError):
        table = open_data(data)
        return bool(data.x and data.y and data.target) and all(map(table.has, columns_in_use(data)))
    return False


def _guessed(study: Study) -> Study:
    data = guessed_again(study.data)
    return within_table(changed(study, data=data), open_data(data))
