"""A table whose columns are given a meaning only when they are asked for."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from holdout_core.basics.arrays import Floats, Mask, evenly
from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.basics.finding import Finding
from holdout_core.basics.wording import listed
from holdout_core.reading.cells import NO_LABEL, NO_VALUE, Column, Records, mask_of, tidy, tidy_name, unique_names
from holdout_core.reading.dates import Dates, read_date, read_dates
from holdout_core.reading.findings import detection_finding, letter_case_finding, no_data_finding
from holdout_core.reading.numbers import Numbers, read_numbers, scan, shown_marks
from holdout_core.reading.refusals import check_shape
from holdout_core.reading.spelling import commonest_spellings, known_spellings, respelt
from holdout_core.settings.read_options import ReadOptions

Kind = Literal["number", "date", "text"]
_KIND_SAMPLE = 1_000
PADDED_CODE = r"0\d+"


class Table:
    """The data rows of a file. A fault in a column that nobody asks for is never an error.

    >>> from holdout_core.reading import table_from_frame
    >>> table = table_from_frame(pd.DataFrame({"Gold ": ["<0.5", "1,200.5", "n/a"]}))
    >>> table.names, table.kind("gold"), table.numbers("gold").tolist()
    (('Gold',), 'number', [0.25, 1200.5, nan])
    """

    def __init__(self, records: Records, options: ReadOptions) -> None:
        if not len(records.lines) or not records.names:
            raise HoldoutError("The table has no rows of data. Check that it is the right file and sheet.")
        check_shape(len(records.lines), len(records.names))
        self._set_names(unique_names(records.names), records.other_names)
        self.crs = records.crs
        self.unknown_grid = records.unknown_grid
        self._records = records
        self._options = options
        self._columns = dict(zip(self.names, records.columns, strict=True))
        # One set of options may serve for sites and deployment, so a name that is absent is no error.
        self._as_text = {self.find(name) for name in options.text_columns if self.has(name)}
        self._kinds: dict[str, Kind] = {}
        self._numbers: dict[tuple[str, bool], Numbers] = {}
        self._dates: dict[str, Dates] = {}
        self._labels: dict[str, pa.Array] = {}
        self._respellings: dict[str, dict[str, str]] = {}
        self._known_labels: Callable[[str], Iterable[str]] | None = None

    def __len__(self) -> int:
        return len(self._records.lines)

    @cached_property
    def how(self) -> tuple[str, ...]:
        """Short sentences on how the file was read."""
        how = list(self._records.how)
        given = zip(self.names, map(tidy_name, self._records.names), strict=True)
        if renamed := [f'"{name}"' for name, written in given if name != written]:
            how.append(f"Columns with a repeated name, or none, are called {listed(renamed)}.")
        if self._options.decimal == "," or (self._options.decimal is None and self._marks == {","}):
            how.append("Numbers have a decimal comma.")
        return tuple(how)

    def line(self, row: int) -> str:
        """Where a row is in the file, such as "line 14"."""
        return f"{self._records.line_word} {self._records.lines[row]}"

    def has(self, name: str) -> bool:
        return len(self._matches(name)) == 1

    def find(self, name: str) -> str:
        """A column's real name. Stray spaces and letter case do not count."""
        matches = self._matches(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = listed(f'"{match}"' for match in matches)
            raise HoldoutError(f'The name "{name}" fits the columns {choices}. Give one of them exactly.')
        raise HoldoutError(f'The table has no column "{name}". {did_you_mean(name, self.names)}')

    def kind(self, name: str) -> Kind:
        """What most of a column's cells are. A few stray words do not make it text."""
        name = self.find(name)
        if name not in self._kinds:
            self._kinds[name] = "text" if name in self._as_text else _kind(self._column(name))
        return self._kinds[name]

    def ids(self, name: str) -> pd.Series:
        """The cells as written. Only blank ones are missing."""
        return _series(_tidied(self._columns[self.find(name)].text))

    def labels(self, name: str) -> pd.Series:
        """The cells as categories: the usual spellings of missing are missing, and letter case does not count."""
        name = self.find(name)
        if name not in self._labels:
            self._labels[name] = self._spelt_one_way(name, self._read_labels(name))
        return _series(self._labels[name])

    def numbers(self, name: str) -> Floats:
        return self._read_numbers(name, angles=False).values.copy()

    def coordinates(self, name: str) -> Floats:
        """Numbers, or degrees with minutes, seconds and hemisphere letters."""
        return self._read_numbers(name, angles=True).values.copy()

    def dates(self, name: str) -> Dates:
        name = self.find(name)
        if name not in self._dates:
            self._dates[name] = read_dates(self._column(name), name, self.line, self._options.date_order)
        return self._dates[name].copy()

    def findings(self, names: Iterable[str]) -> list[Finding]:
        """The cells of these columns that were not taken as written."""
        read, respelt_labels = {}, {}
        for name in map(self.find, names):
            if self.kind(name) == "number":
                # Whoever asks for the column's numbers gets the error.
                with suppress(HoldoutError):
                    read[name] = self._read_numbers(name, angles=False)
            elif self.kind(name) == "text":
                self.labels(name)
                respelt_labels[name] = self._respellings.get(name, {})
        found = (
            detection_finding(read, self._options.detection_limits),
            no_data_finding(read),
            letter_case_finding(respelt_labels),
        )
        return [finding for finding in (*self._records.findings, *found) if finding]

    def spelt_as(self, known_labels: Callable[[str], Iterable[str]]) -> "Table":
        """The same table, with each column's labels spelt as those that are known for its name."""
        table = Table(self._records, self._options)
        table._known_labels = known_labels
        return table

    def sample(self, most: int) -> "Table":
        """At most so many rows, in runs from all over the table, so that a site's rows stay together."""
        if len(self) <= most:
            return self
        run = max(1, most // 50)
        starts = evenly(np.arange(len(self) - run + 1), most // run)
        rows = np.unique(starts[:, None] + np.arange(run))
        columns = [column.take(rows) for column in self._columns.values()]
        records = replace(self._records, columns=columns, lines=self._records.lines[rows])
        return Table(records, self._options)

    def _set_names(self, names: tuple[str, ...], other_names: Sequence[str] = ()) -> None:
        self.names = names
        self._by_key: dict[str, list[str]] = {}
        for name in names:
            self._by_key.setdefault(_key(name), []).append(name)
        own_keys = set(self._by_key)
        for other, name in zip(other_names, names, strict=False):
            if other and _key(other) not in own_keys:
                self._by_key.setdefault(_key(other), []).append(name)

    def _matches(self, name: str) -> list[str]:
        exact, alike = tidy_name(name), self._by_key.get(_key(name), [])
        return [exact] if exact in alike else alike

    def _column(self, name: str) -> Column:
        """A column without the cells that the user calls missing."""
        column = self._columns[name]
        if not self._options.missing or column.is_numeric:
            return column
        named = _among(column.cells, {text.strip().lower() for text in self._options.missing})
        return Column(pc.if_else(named, None, column.cells), column.stored)

    def _read_numbers(self, name: str, *, angles: bool) -> Numbers:
        name = self.find(name)
        if (name, angles) not in self._numbers:
            self._numbers[name, angles] = read_numbers(
                self._column(name), name, self.line, self._options, self._file_mark, angles=angles
            )
        return self._numbers[name, angles]

    def _read_labels(self, name: str) -> pa.Array:
        text = _tidied(self._columns[name].text)
        own = {cell.strip().lower() for cell in self._options.missing}
        # Na is sodium.
        absent = _among(text, NO_LABEL) & ~mask_of(pc.equal(text, "Na")) | _among(text, own)
        if self.kind(name) == "number":
            absent |= _among(text, NO_VALUE)
            with suppress(HoldoutError):
                numbers = self._read_numbers(name, angles=False)
                absent |= np.isnan(numbers.values) & (numbers.coded > 0)
        text = pc.if_else(absent, None, text)
        if _among(pc.unique(text).drop_null(), {"true", "false"}).all():
            return pc.utf8_capitalize(text)
        return text

    def _spelt_one_way(self, name: str, labels: pa.Array) -> pa.Array:
        if self._known_labels:
            known = list(self._known_labels(name))
            return respelt(labels, known_spellings(labels, known)) if known else labels
        if name not in self._as_text:
            self._respellings[name] = commonest_spellings(labels)
        return respelt(labels, self._respellings.get(name, {}))

    @cached_property
    def _marks(self) -> frozenset[str]:
        return shown_marks(column for name, column in self._columns.items() if name not in self._as_text)

    def _file_mark(self, in_doubt: str) -> str | None:
        if len(self._marks) == 1:
            return next(iter(self._marks))
        # 1.234 is taken at face value, but semicolon files come from countries that group with points.
        return "." if in_doubt == "." and self._records.separator != ";" else None


def reads(read: Callable[[str], object], name: str) -> bool:
    """Whether a way of reading a column, such as `table.numbers`, finds no fault in it."""
    try:
        read(name)
    except HoldoutError:
        return False
    return True


def _key(name: str) -> str:
    return tidy_name(name).casefold()


def _among(text: pa.Array, lower_case: Iterable[str]) -> Mask:
    return mask_of(pc.is_in(pc.utf8_lower(text), pa.array(sorted(lower_case), pa.large_string())))


def _tidied(text: pa.Array) -> pa.Array:
    if not pc.string_is_ascii(text).false_count:
        return text
    coded = text.dictionary_encode()
    distinct = [tidy(cell) or None for cell in coded.dictionary.to_pylist()]
    return pa.array(distinct, pa.large_string()).take(coded.indices)


def _series(text: pa.Array) -> pd.Series:
    return pd.Series(text, dtype=pd.StringDtype("pyarrow", na_value=math.nan))


def _kind(column: Column) -> Kind:
    if column.is_numeric:
        return "number"
    sample = column.sample(_KIND_SAMPLE)
    padded = pc.unique(sample.cells.filter(pc.match_substring_regex(sample.cells, f"^{PADDED_CODE}$")))
    if len(pc.unique(pc.utf8_ltrim(padded, "0"))) < len(padded):
        return "text"  # 01 beside 001: these are codes
    cells = scan(sample)
    numbers = cells.values[~np.isnan(cells.values)]
    words = sample.cells.filter(cells.words).to_pylist()
    if not words:
        # "None" and "ND" are missing beside numbers, but with no number in sight they are categories.
        return "number" if len(numbers) or _among(sample.cells, NO_LABEL).all() else "text"
    share = len(numbers) / (len(numbers) + len(words))
    different_words, different_numbers = len(set(words)), len(set(numbers))
    few_words = different_words <= 3 and different_numbers >= 2 * different_words
    if share >= 0.8 or (few_words and (share >= 0.5 or different_numbers >= 10)):
        return "number"
    words = words[:: 1 + len(words) // 100]
    return "date" if sum(read_date(word) is not None for word in words) > len(words) / 2 else "text"
