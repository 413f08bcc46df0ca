"""A column -> numbers: its decimal mark, its detection limits and its no-data codes."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from holdout_core.basics.arrays import Floats, Mask
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import count
from holdout_core.reading.cells import Column, mask_of
from holdout_core.reading.number_text import DOUBTFUL, Number, read_number
from holdout_core.reading.refusals import option, quoted
from holdout_core.settings.read_options import ReadOptions

_PLAIN = r"^[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]{1,3})?$"
_SHARE_OF_LIMIT = {"half": 0.5, "limit": 1.0, "zero": 0.0, "missing": np.nan}
_NINES = [10.0**digits - 1 for digits in range(3, 11)]
_CODES = np.array(
    [*_NINES, *(-code for code in _NINES), 999.9, 9999.9, 999.99, 9999.99, 32767, 65535, 2147483647]
    + [-code for code in (99, 99.9, 99.99, 999.25, 999.9, 999.99, 9999.25, 9999.9, 9999.99, 8888, 7777)]
    + [-32767, -32768, -2147483647, -2147483648]
)
# Rasters mark no data with the largest float they can hold.
_HUGE = 1e30

Where = Callable[[int], str]


@dataclass(frozen=True)
class Scan:
    """Every cell's `Number`, field by field. `words` are the cells that are no number."""

    values: Floats
    marks: NDArray[np.str_]
    doubtful: Mask
    bounds: NDArray[np.str_]
    words: Mask
    first_row_by_unit: dict[str, int]


@dataclass(frozen=True)
class Numbers:
    """A column's values, and how many of them were not taken as written."""

    values: Floats
    below: int = 0
    undetected: int = 0
    above: int = 0
    coded: int = 0
    codes: tuple[float, ...] = ()


def scan(column: Column, angles: bool = False) -> Scan:
    """A column of text. Plain cells are read by Arrow. Only the distinct texts among the rest are read one by one."""
    size = len(column)
    marks, bounds = np.zeros(size, "U1"), np.zeros(size, "U1")
    words = np.zeros(size, bool)
    units: dict[str, int] = {}
    text = column.cells
    plain = mask_of(pc.match_substring_regex(text, _PLAIN))
    values = np.full(size, np.nan)
    values[plain] = _floats(pc.replace_substring(text.filter(plain), ",", "."))
    for mark in ".,":
        marks[plain & mask_of(pc.match_substring(text, mark))] = mark
    doubtful = mask_of(pc.match_substring_regex(text, f"^[-+]?{DOUBTFUL}$"))

    rest = np.flatnonzero(~plain & mask_of(text.is_valid()))
    if len(rest):
        coded = text.take(rest).dictionary_encode()
        which = coded.indices.to_numpy()
        read = [read_number(cell, angles) for cell in coded.dictionary.to_pylist()]
        words[rest] = np.array([number is None for number in read])[which]
        *fields, unit_of = zip(*(number or Number(np.nan) for number in read), strict=True)
        for array, distinct in zip((values, marks, doubtful, bounds), fields, strict=True):
            array[rest] = np.array(distinct)[which]
        for unit in dict.fromkeys(filter(None, unit_of)):
            units[unit] = int(rest[np.argmax(which == unit_of.index(unit))])
    if column.stored is not None:
        marks[column.stored], doubtful[column.stored] = "", False
    return Scan(values, marks, doubtful, bounds, words, units)


def shown_marks(columns: Iterable[Column]) -> frozenset[str]:
    """The decimal marks that a file's number columns use beyond doubt."""
    marks: set[str] = set()
    for column in columns:
        sample = column.sample(200)
        if sample.is_numeric or not pc.match_substring_regex(sample.cells, "[0-9][.,][0-9]").true_count:
            continue
        cells = scan(sample)
        if cells.words.mean() <= 0.2:
            marks |= set(cells.marks[~cells.doubtful].tolist())
    return frozenset(marks - {""})


def read_numbers(
    column: Column,
    name: str,
    where: Where,
    options: ReadOptions,
    file_mark: Callable[[str], str | None],
    *,
    angles: bool,
) -> Numbers:
    """`file_mark` gives the decimal mark of the file at large, if it has one, given the mark in doubt."""

    def cell(row: int) -> str:
        return f"{quoted(column.cells[row].as_py())} on {where(row)}"

    values = _clean_floats(column)
    below = above = np.zeros(len(column), bool)
    if values is None:
        cells = scan(column, angles)
        _refuse_words(cells, name, cell, angles)
        values, below, above = cells.values, cells.bounds == "<", cells.bounds == ">"
        grouped = _grouping_thousands(cells, name, cell, options.decimal, file_mark)
        values[grouped] = np.round(values[grouped] * 1000)

    named = [number.value for text in options.missing if (number := read_number(text)) and not number.bound]
    values[np.isin(values, named) & ~below & ~above] = np.nan
    undetected = below & np.isnan(values)
    coded = np.isinf(values)
    if not options.keep_codes:
        coded |= _no_data(values, angles) & ~below & ~above
    codes = tuple(np.unique(values[coded])[:10].tolist())
    values[coded] = np.nan
    values[below] *= _SHARE_OF_LIMIT[options.detection_limits]
    if options.detection_limits == "zero":
        values[below] = 0
    if options.detection_limits == "missing":
        values[above] = np.nan
    limited = below & ~undetected
    return Numbers(values, int(limited.sum()), int(undetected.sum()), int(above.sum()), int(coded.sum()), codes)


def _floats(cells: pa.Array) -> Floats:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False, writable=True)


def _clean_floats(column: Column) -> Floats | None:
    """The quick way, for plain numbers that show their point to be a decimal one or have none."""
    if column.is_numeric:
        return _floats(column.cells)
    with suppress(pa.ArrowInvalid):
        # A cast that fails is slow, so it is tried on the top of the column first.
        top = column.cells.slice(0, 500)
        _floats(top)
        points = pc.match_substring(top, ".").true_count
        doubtful = pc.match_substring_regex(top, f"^[-+]?{DOUBTFUL}$").true_count
        if points > doubtful or not pc.match_substring(column.cells, ".").true_count:
            return _floats(column.cells)
    return None


def _refuse_words(cells: Scan, name: str, cell: Where, angles: bool) -> None:
    if cells.words.any():
        row, others = int(cells.words.argmax()), int(cells.words.sum()) - 1
        raise HoldoutError(
            f'The column "{name}" has {cell(row)}, which is not a {"coordinate" if angles else "number"}'
            + (f" (and {count(others, 'more such cell')})" if others else "")
            + f". Correct the cell, or list its text in {option('missing')}."
            + ("" if angles else f" If the column holds categories, list it in {option('text_columns')}.")
        )
    if len(cells.first_row_by_unit) > 1:
        first, second, *_ = map(cell, cells.first_row_by_unit.values())
        raise HoldoutError(f'The column "{name}" mixes units: {first} and {second}. Convert it to one unit.')


def _grouping_thousands(
    cells: Scan, name: str, cell: Where, decimal: str | None, file_mark: Callable[[str], str | None]
) -> Mask:
    """The doubtful cells whose mark groups thousands: by the user's word, the column's, or the file's."""
    if not cells.doubtful.any():
        return cells.doubtful
    if decimal is None:
        shown = [mark for mark in ".," if (~cells.doubtful & (cells.marks == mark)).any()]
        in_doubt = "," if (cells.doubtful & (cells.marks == ",")).any() else "."
        if not shown:
            decimal = file_mark(in_doubt)
        elif len(shown) == 1:
            decimal = shown[0]
        if decimal is None:
            row = int((cells.doubtful & (cells.marks == in_doubt)).argmax())
            value = cells.values[row]
            raise HoldoutError(
                f'The column "{name}" is ambiguous: {cell(row)} could be {value * 1000:.0f} or {value:g}. '
                f'Set {option("decimal")} to the file\'s decimal mark, "." or ",".'
            )
    return cells.doubtful & (cells.marks != decimal)


def _no_data(values: Floats, coordinates: bool) -> Mask:
    """The usual codes, where they lie far outside the rest of their column."""
    huge = np.abs(values) >= _HUGE
    suspect = np.isin(values, _CODES)
    rest = values[~suspect & ~huge & np.isfinite(values)]
    if not len(rest):
        return suspect & (values <= -999) & (not coordinates)
    low, high = rest.min(), rest.max()
    if coordinates:
        # On a projected grid any number is a place. Among degrees, these are none.
        return huge | (suspect & (values <= -999) & (max(-low, high) <= 360))
    far = (values < 3 * min(low, 0)) | (values > 5 * max(high, high - low))
    return (suspect & far) | (huge & (max(-low, high) < 1e20))
