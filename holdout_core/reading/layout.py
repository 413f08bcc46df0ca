"""A grid -> its header and its data rows, without the titles above them and the notes below."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from holdout_core.basics.arrays import Ints, Mask
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import count, listed
from holdout_core.reading.cells import Grid, Records, mask_of
from holdout_core.reading.dates import read_date
from holdout_core.reading.number_text import read_number
from holdout_core.reading.numbers import scan
from holdout_core.reading.refusals import option, quoted

_WINDOW = 30
_NOTE = re.compile(r"[*†‡©]|# |```|((foot)?note|source)s? ?([:.]|$)|(exported|generated|printed)\b|\(\d+ rows", re.I)
_UNIT = re.compile(r"[(\[].*|.*/.*|dd|dms|.*\bdeg.*|.*met(re|er)s?|feet|units?", re.I)
_TOTAL = re.compile(r"(grand |sub)?(totals?|totaal|totale|sum|summe|gesamt|mean|average)\s*:?", re.I)


@dataclass(frozen=True)
class _Rows:
    """A few rows. A filled cell is a value (a number or a date), a word, or a spelling of missing."""

    rows: Ints
    text: list[tuple[str, ...]]
    filled: Mask
    values: Mask
    words: Mask


def find_records(grid: Grid, header_line: int | None) -> Records:
    filled = np.zeros(len(grid.lines), np.int64)
    for column in grid.columns:
        filled += mask_of(column.cells.is_valid())
    rows = np.flatnonzero(filled)
    if not len(rows):
        raise HoldoutError("The file is empty: it has no rows. Check that it is the right file and sheet.")

    if header_line is None:
        # However long the preamble, the table starts where rows become about as full as most.
        usual = np.median(filled[filled >= min(2, filled.max())])
        start = max(0, int(np.argmax(filled[rows] > usual / 2)) - 2)
    elif header_line in grid.lines[rows]:
        start = int(np.searchsorted(grid.lines[rows], header_line))
    else:
        raise HoldoutError(
            f"Line {header_line} holds no column names. Correct {option('header_line')}, or leave it out."
        )
    top = _look_at(grid, rows[start : start + _WINDOW])
    in_use, of_values = _columns_in_use(top)
    header = 0 if header_line else _header(grid, top, in_use, of_values)

    how = list(grid.how)
    other_names: Sequence[str] = ()
    if header is None:
        first = int(np.argmax(top.values[:, of_values].any(axis=1)))
        names: Sequence[str] = [""] * len(grid.columns)
        how.append(f"No line holds column names. If one does, set {option('header_line')}.")
    else:
        names, first = top.text[header], header + 1
        how.append(f"The column names are on line {grid.lines[top.rows[header]]}.")
        while first < min(len(top.rows), header + 4) and _is_second_header(top, first, of_values):
            how.append(f"Skipped as a further header row: {_described(grid, top.rows[first : first + 1])}.")
            other_names = other_names or top.text[first]
            first += 1
        if header and not other_names and _is_second_header(top, header - 1, of_values):
            other_names = top.text[header - 1]
    above = rows[: start + (first if header is None else header)]
    if len(above):
        how.append(f"Skipped above the table: {_described(grid, above)}.")

    body = rows[start + first :]
    end = _end_of_data(grid, body, in_use, of_values)
    if end < len(body):
        how.append(f"Skipped below the table, as notes or totals: {_described(grid, body[end:])}.")
    body = body[:end]
    repeats = _repeated_headers(grid, body, names)
    if repeats.any():
        how.append(f"Skipped as repeats of the header: {_described(grid, body[repeats])}.")
        body = body[~repeats]
    if grid.widths is not None and len(body):
        how += _check_widths(grid, grid.widths, body, body[0] if header is None else top.rows[header], names)

    columns = [column.take(body) for column in grid.columns]
    kept = [i for i, column in enumerate(columns) if names[i] or column.cells.null_count < len(body)]
    return Records(
        [names[i] for i in kept],
        [columns[i] for i in kept],
        grid.lines[body],
        how=tuple(how),
        separator=grid.separator,
        other_names=[other_names[i] for i in kept] if other_names else (),
    )


def _look_at(grid: Grid, rows: Ints) -> _Rows:
    by_column = [[cell or "" for cell in column.take(rows).text.to_pylist()] for column in grid.columns]
    text = list(zip(*by_column, strict=True))
    kinds = {cell: _kind(cell) for cell in set().union(*by_column)}
    kind = np.array([[kinds[cell] for cell in row] for row in text])
    return _Rows(rows, text, kind != "blank", kind == "value", kind == "word")


def _kind(cell: str) -> str:
    if not cell:
        return "blank"
    # N2 and S1 could be angles, but they are far more often the names of columns.
    if number := read_number(cell, angles=len(cell) > 4):
        return "missing" if math.isnan(number.value) else "value"
    return "value" if read_date(cell) else "word"


def _columns_in_use(top: _Rows) -> tuple[Mask, Mask]:
    """The columns that the data rows fill, and those that they fill with values."""
    values = top.values.sum(axis=1)
    if not values.any():
        return top.filled.sum(axis=0) > 0, top.values.sum(axis=0) > 0
    data = values > values.max() / 2
    return top.filled[data].sum(axis=0) > 0, top.values[data].sum(axis=0) > top.words[data].sum(axis=0) / 2


def _header(grid: Grid, top: _Rows, in_use: Mask, of_values: Mask) -> int | None:
    """The row above the data that gives the most columns a name of their own."""
    values, words = top.values[:, of_values].sum(axis=1), top.words[:, of_values].sum(axis=1)
    is_data = (values >= min(2, max(1, of_values.sum()))) & (words == 0)
    two_running = np.flatnonzero(is_data & np.append(is_data[1:], True))
    above = range(two_running[0] if len(two_running) else len(top.rows))
    least = min(2, in_use.sum())
    possible = [
        i for i in above if top.filled[i].sum() >= least and (words[i] or (not values[i] and not is_data.any()))
    ]
    if not of_values.any():
        # In a table of words alone, nothing but its place tells a header from a row.
        return next((i for i in possible if top.filled[i].sum() > in_use.sum() / 2), 0)

    def merit(i: int) -> tuple[int, bool, bool, int]:
        row = top.rows[i]
        different = {cell for cell, used in zip(top.text[i], in_use, strict=True) if cell and used}
        as_wide_as_data = grid.widths is None or grid.widths[row] == grid.widths[top.rows[values.argmax()]]
        after_gap = i > 0 and grid.lines[row] - grid.lines[top.rows[i - 1]] > 1 and not values[:i].any()
        after_gap = after_gap and not any("\n" in cell for cell in top.text[i - 1])
        return len(different) + 2 * int(words[i]), bool(as_wide_as_data), bool(after_gap), -i

    return max(possible, key=merit, default=None)


def _is_second_header(top: _Rows, i: int, of_values: Mask) -> bool:
    """Short names or units: words where the data has values, and no value at all."""
    words = top.words[i, of_values].sum()
    if top.values[i, of_values].any():
        return False
    # A dash stands for "no unit", and a run of them is a rule under the names.
    if not "".join(top.text[i]).strip("-="):
        return True
    if not words:
        return False
    different = {cell for cell, word in zip(top.text[i], top.words[i] & of_values, strict=True) if word}
    has_units = any(_UNIT.fullmatch(word) or read_number(f"1 {word}") for word in different)
    if words >= max(2, of_values.sum() / 2):
        # A row such as "W7, lost, lost" is a site with a fault.
        return has_units or len(different) > 1
    return has_units and not top.words[i, ~of_values].any()


def _end_of_data(grid: Grid, body: Ints, in_use: Mask, of_values: Mask) -> int:
    """How many of the rows are data. A last row that holds only an ID is a site, not a note."""
    if len(body) < 2:
        return len(body)
    foot = _look_at(grid, body[1:][-_WINDOW:])
    end = len(body)
    for i in reversed(range(len(foot.rows))):
        at = len(body) - len(foot.rows) + i
        place = int(foot.filled[i].argmax())
        lead, cells = foot.text[i][place], foot.filled[i].sum()
        has_values = foot.values[i, of_values].any()
        if _TOTAL.fullmatch(lead) and _is_total(grid, body[: at + 1], foot.filled[i], of_values[place]):
            end = at
        elif _NOTE.match(lead) and (not has_values or cells <= min(2, in_use.sum() / 2)):
            end = at if _is_note(grid, body[:at], place, lead, marked=True) else end
        elif has_values or cells > max(1, in_use.sum() / 2):
            break
        elif foot.words[i, place] and in_use.sum() > 1 and not (in_use[place] and in_use[:place].any()):
            apart = grid.lines[body[at]] - grid.lines[body[at - 1]] > 1
            out_of_place = of_values[place] or not in_use[place]
            if out_of_place or _is_note(grid, body[:at], place, lead, marked=apart and " " in lead):
                end = at
    return end


def _is_note(grid: Grid, above: Ints, place: int, text: str, *, marked: bool) -> bool:
    """Does this read like a note, and unlike the cells at the top of its column?"""
    others = [cell for cell in grid.columns[place].take(above[:_WINDOW]).text.to_pylist() if cell]
    if marked:
        return not any(cell[:4] == text[:4] for cell in others[:1])
    if re.search("[:=]", text) and not any(re.search("[:=]", cell) for cell in others[:1]):
        return True
    return len(text.split()) >= 3 + max((len(cell.split()) for cell in others[:5]), default=1)


def _is_total(grid: Grid, rows: Ints, filled: Mask, among_values: bool) -> bool:
    """Total is also a brand of filling station, so the last row must look like a sum as well."""
    if among_values:
        return True
    for column, has_cell in zip(grid.columns, filled, strict=True):
        if not has_cell and column.take(rows[:-1]).cells.null_count == 0:
            return True
        if has_cell and read_number(column.text[rows[-1]].as_py()):
            values = np.nan_to_num(scan(column.take(rows)).values, posinf=0, neginf=0).clip(-1e100, 1e100)
            if len(rows) > 2 and values[-1] and np.isclose(values[:-1].sum(), values[-1], rtol=1e-3):
                return True
    return False


def _repeated_headers(grid: Grid, body: Ints, names: Sequence[str]) -> Mask:
    """Files that were joined end to end have their header again at each join."""
    same = np.full(len(body), sum(map(bool, names)) > 1)
    for column, name in zip(grid.columns, names, strict=True):
        if name and same.any():
            same &= mask_of(pc.equal(column.text, name))[body]
    return same


def _check_widths(grid: Grid, widths: Ints, body: Ints, header: int, names: Sequence[str]) -> list[str]:
    """Refuse a row with too many cells: which of them belong together cannot be known."""
    width = int(widths[header])
    # Some programs end every data row with a separator, but not the header.
    usual = int(np.bincount(widths[body]).argmax())
    long = widths[body] > max(width, usual if (widths[body] >= usual).all() else 0)
    for column in grid.columns[width:]:
        long |= mask_of(column.cells.is_valid())[body]
    if long.any():
        row = body[long.argmax()]
        raise HoldoutError(
            f"The row on line {grid.lines[row]} has {widths[row]} cells, but line {grid.lines[header]}, "
            f"which starts the table, has {width}. Put quotes around any cell that holds the separator, or "
            f"remove the extra cell. If the table starts elsewhere, set {option('header_line')}; if its "
            f"cells are split wrongly, set {option('separator')}."
        )
    named = max((place + 1 for place, name in enumerate(names) if name), default=width)
    short = body[widths[body] < named]
    if len(short) and grid.separator == " ":
        raise HoldoutError(
            f"The row on line {grid.lines[short[0]]} has {count(widths[short[0]], 'cell')}, but line "
            f"{grid.lines[header]}, which starts the table, has {named}. With spaces between the cells, it is not "
            "clear which is blank. Write NA in blank cells, and put quotes around any name that holds a space."
        )
    if len(short):
        return [f"The last cells are taken as blank in {count(len(short), 'short row')}: {_lines(grid, short)}."]
    return []


def _lines(grid: Grid, rows: Ints) -> str:
    lines = grid.lines[rows]
    if len(lines) > 2 and lines[-1] - lines[0] == len(lines) - 1:
        return f"lines {lines[0]} to {lines[-1]}"
    return f"{'line' if len(lines) == 1 else 'lines'} {listed(lines)}"


def _described(grid: Grid, rows: Ints) -> str:
    cells = [column.text[rows[0]].as_py() for column in grid.columns]
    return f"{_lines(grid, rows)} ({quoted(', '.join(filter(None, cells)))})"
