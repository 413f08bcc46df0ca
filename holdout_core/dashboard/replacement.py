"""A corrected or newer file in the place of one of a study's tables, and what that changed."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import count, listed
from holdout_core.dashboard.intake import refusing
from holdout_core.dashboard.labels import LABELS
from holdout_core.dashboard.roles import ROLES, columns_in_use, uses_location, with_data, with_features, within_table
from holdout_core.dashboard.table_files import LAYOUT_OPTIONS, Which, source, with_locations, with_source
from holdout_core.reading import SUFFIXES, Table, encoding_choices, read_table
from holdout_core.reading.table import reads
from holdout_core.settings import Data, changed
from holdout_core.sites.checked import open_data, open_table
from holdout_core.sites.coordinates import crs_name
from holdout_core.sites.guess import Guess, guess_columns
from holdout_core.study import Study
from holdout_core.workspace import studies
from holdout_core.workspace.studies import Stored, plain_name

_DEGREES = "EPSG:4326"


def take_table(stored: Stored, which: Which, name: str, content: bytes) -> list[str]:
    """Put a file in the place of a table, or add the locations. Gives sentences on what changed.

    The designs, regions, widths and deployment stay. A file that is refused changes nothing.
    """
    name, said = plain_name(name), []

    def change(study: Study, path: Path) -> Study:
        if which == "locations" and study.data.locations is None:
            said.append(f'The locations in "{name}" were joined on, and the columns were guessed again.')
            return with_locations(study, path)
        revised = _replaced(study, which, path)
        old, new = source(study.data, which), source(revised.data, which)
        said.append(f'"{name}" took the place of "{plain_name(old.path or "")}".')
        said.extend(_file_changes(study.data, revised.data, which))
        if old.read != new.read:
            said.append("It is laid out or encoded otherwise, so how to read it was worked out afresh.")
        said.extend(_study_changes(study, revised))
        return revised

    with refusing([name]):
        studies.revise_with_file(stored, name, content, change)
    return said


def title_with_file(stored: Stored) -> str:
    """A study that is still named after an earlier file also names the present one."""
    path = stored.study.data.path
    named_after_a_file = stored.title.lower().endswith(tuple(f".{suffix}" for suffix in SUFFIXES))
    if path and named_after_a_file and path.name != stored.title:
        return f"{stored.title} (now {path.name})"
    return stored.title


def _replaced(study: Study, which: Which, path: Path) -> Study:
    revised, table = _best_reading(study, which, path)
    in_use = columns_in_use(study.data)
    if in_use and not any(map(table.has, in_use)):
        raise HoldoutError(
            f"It has none of this study's columns, such as {_quoted(in_use[:3])}. "
            'Check that it is the right file, or start a new study with "Open other data".'
        )
    revised = within_table(revised, table)
    old, data = study.data, revised.data
    guess = guess_columns(table, data.site, data.target)
    if old.site and not data.site and guess.site not in columns_in_use(data):
        revised = with_data(revised, site=guess.site)
    if not (data.x and data.y):
        revised = with_data(revised, x=guess.x, y=guess.y, crs=_crs_of_new_columns(old.crs, guess))
        revised = with_features(revised, list(data.features), uses_location(study))
    if table.crs and table.crs != _own_crs(old):
        revised = with_data(revised, crs=table.crs)
    return revised


def _best_reading(study: Study, which: Which, path: Path) -> tuple[Study, Table]:
    """With the old file's options, unless the new one has more of the study's columns without them."""
    read = source(study.data, which).read
    # Nearly any code page reads a Unicode file, and garbles it.
    if read.encoding and not encoding_choices(path):
        read = changed(read, encoding=None)
    afresh = changed(read, **dict.fromkeys(LAYOUT_OPTIONS))
    readings, faults = [], []
    for options in dict.fromkeys((read, afresh)):
        revised = with_source(study, which, path=path, read=options)
        try:
            readings.append((revised, open_data(revised.data)))
        except HoldoutError as fault:
            faults.append(str(fault))
    if not readings:
        raise HoldoutError(faults[-1])
    return max(readings, key=lambda reading: sum(map(reading[1].has, columns_in_use(study.data))))


def _crs_of_new_columns(old_crs: str | None, guess: Guess) -> str | None:
    """Renamed eastings keep their grid, which their values cannot tell."""
    if guess.x and (old_crs is None or _DEGREES in (old_crs, guess.crs)):
        return guess.crs
    return old_crs


def _own_crs(data: Data) -> str | None:
    try:
        return open_data(data).crs
    except HoldoutError:
        return None


def _file_changes(old_data: Data, new_data: Data, which: Which) -> Iterator[str]:
    before, after = source(old_data, which), source(new_data, which)
    assert after.path
    new = read_table(after.path, after.read)
    try:
        old = open_table(before.path, before.read)
    except HoldoutError:
        yield f"It has {count(len(new), 'row')}."
        return
    yield f"It has {count(len(new), 'row')}, " + (
        "as before." if len(new) == len(old) else f"where there were {len(old):,}."
    )
    site = after.site or new_data.site
    if site and old.has(site) and new.has(site):
        old_ids, new_ids = (set(table.ids(site).dropna()) for table in (old, new))
        yield from _listing("New sites", sorted(new_ids - old_ids))
        yield from _listing("Sites that have gone", sorted(old_ids - new_ids))
    yield from _listing("New columns", [name for name in new.names if not old.has(name)])
    yield from _listing("Columns that have gone", [name for name in old.names if not new.has(name)])

    shared = [name for name in new.names if old.has(name)]
    if len(new) == len(old):
        differing = {name: cells for name in shared if (cells := _differing_cells(old, new, name))}
        if differing:
            yield f"Row by row, {count(sum(differing.values()), 'cell')} changed, in {_quoted(differing)}."
    mended = [name for name in shared if _is_unreadable(old, name) and not _is_unreadable(new, name)]
    in_use = columns_in_use(new_data)
    yield from _listing("Now readable, and can be added to the features", [n for n in mended if n not in in_use])


def _is_unreadable(table: Table, name: str) -> bool:
    return table.kind(name) == "number" and not reads(table.numbers, name)


def _differing_cells(old: Table, new: Table, name: str) -> int:
    """Numbers are compared as numbers, since each format writes them in its own way."""
    as_numbers = all(table.kind(name) == "number" and reads(table.numbers, name) for table in (old, new))
    before, after = (pd.Series(table.numbers(name)) if as_numbers else table.ids(name) for table in (old, new))
    return int(((before != after) & (before.notna() | after.notna())).sum())


def _study_changes(study: Study, revised: Study) -> list[str]:
    old, new, table = study.data, revised.data, open_data(revised.data)
    said = []
    for role in ROLES:
        was, now = getattr(old, role), getattr(new, role)
        if was and not table.has(was):
            said.append(f'"{LABELS[role]}" was "{was}", and is now ' + (f'"{now}".' if now else "unset."))
    lists = {"features": old.features, "breakdown": old.breakdown, "regional_average": study.model.regional_average}
    for key, names in lists.items():
        said += _listing(f'Taken out of "{LABELS[key]}"', [name for name in names if not table.has(name)])
    for noun, parts in (("design", study.designs), ("model", study.models)):
        for name, part in parts.items():
            needed = filter(None, [getattr(part, "column", None), *(getattr(part, "features", None) or ())])
            lost = [column for column in needed if not table.has(column)]
            said += _listing(f'The {noun} "{name}" needs another column in the place of', lost)
    if old.crs and new.crs != old.crs:
        system = crs_name(new.crs) if new.crs else "unset"
        said.append(
            f"The coordinate system is now {system}. Regions and areas keep their numbers: check them on Design."
        )
    return said or ["The roles, regions and widths are kept."]


def _listing(heading: str, names: list[str]) -> list[str]:
    return [f"{heading}: {_quoted(names)}."] if names else []


def _quoted(names: Iterable[str]) -> str:
    return listed(f'"{name}"' for name in names)
