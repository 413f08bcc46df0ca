"""Columns as they come out of a file, before any meaning is given to them."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from holdout_core.basics.arrays import Ints, Mask
from holdout_core.basics.finding import Finding

# These are missing in any column. They are compared in lower case.
NO_LABEL = frozenset(
    {"na", "n/a", "n.a.", "n.a", "n/d", "nan", "nat", "null", "<na>", "<null>", "(null)", "\\n", "(blank)"}
    | {"-", "--", "---", "–", "—", ".", "..", "...", "…", "?", "missing", "no data", "nodata"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!", "#n/d"}
)
# These can be real categories, so they are missing only among numbers and dates.
NO_VALUE = NO_LABEL | {"none", "unknown", "not available", "not measured", "k.a.", "s/d", "nr", "nm", "*"}

_INVISIBLE = re.compile("[\x00\u200b\ufeff]")


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are trimmed strings or numbers, and null where blank.

    Among strings, `stored` marks the cells that the file held as numbers: their decimal mark is not in doubt.
    """

    cells: pa.Array
    stored: Mask | None = None

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_numeric(self) -> bool:
        return not pa.types.is_large_string(self.cells.type)

    @cached_property
    def text(self) -> pa.Array:
        if not self.is_numeric:
            return self.cells
        text = self.cells.cast(pa.large_string())
        if pa.types.is_integer(self.cells.type):
            return text
        # Arrow would write a long whole number, such as a parcel ID, with an exponent.
        whole = pc.and_(pc.equal(pc.floor(self.cells), self.cells), pc.less(pc.abs(self.cells), 1e18))
        return pc.if_else(whole, self.cells.cast(pa.int64(), safe=False).cast(pa.large_string()), text)

    def take(self, rows: Ints) -> "Column":
        stored = None if self.stored is None else self.stored[rows]
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            return Column(self.cells.slice(rows[0], len(rows)), stored)
        return Column(self.cells.take(rows), stored)

    def sample(self, most: int) -> "Column":
        """Filled cells from all over the column."""
        rows = np.flatnonzero(mask_of(self.cells.is_valid()))
        if len(rows) > most:
            rows = np.unique(rows[np.random.default_rng(0).integers(len(rows), size=most)])
        return self.take(rows)


@dataclass(frozen=True, eq=False)
class Grid:
    """All the records of a text file or a sheet, with their titles and notes.

    `widths` is the number of cells that each record of a text file was written with.
    """

    columns: Sequence[Column]
    lines: Ints
    widths: Ints | None = None
    how: tuple[str, ...] = ()
    separator: str | None = None


@dataclass(frozen=True, eq=False)
class Records:
    """Named columns of data rows. `lines` says where each row is in the file, counted in `line_word`s.

    `other_names` are the columns' names in another header row.
    """

    names: Sequence[str]
    columns: Sequence[Column]
    lines: Ints
    line_word: str = "line"
    how: tuple[str, ...] = ()
    crs: str | None = None
    separator: str | None = None
    other_names: Sequence[str] = ()
    findings: tuple[Finding, ...] = ()  # about the file as a whole
    unknown_grid: bool = False  # the file says that x and y are on a grid, but not on which


def mask_of(flags: pa.Array) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def tidy(text: str) -> str:
    """One spelling for text that looks the same."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text)).replace("\xa0", " ").strip()


def tidy_name(name: str) -> str:
    return " ".join(tidy(name).split())


def text_column(text: pa.Array | pa.ChunkedArray, stored: Mask | None = None) -> Column:
    text = pc.utf8_trim_whitespace(text).cast(pa.large_string())
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    if (blank := pc.equal(text, "")).true_count:
        text = pc.if_else(blank, None, text)
    return Column(text, stored)


def mixed_column(values: Sequence[Any]) -> Column:
    """A column of Python values of any types, as workbooks and JSON give them."""
    stored = np.array([isinstance(value, float | np.floating) for value in values], dtype=bool)
    return text_column(pa.array([_written(value) for value in values], pa.large_string()), stored)


def _written(value: Any) -> str | None:
    if isinstance(value, str):
        # JSON can hold half of a surrogate pair, which Arrow refuses.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float | np.floating):
        if value != value:
            return None
        return str(int(value)) if value.is_integer() and abs(float(value)) < 1e18 else repr(float(value))
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, dt.datetime):
        return value.replace(tzinfo=None).isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def unique_names(names: Iterable[str], blank: str = "column {}") -> tuple[str, ...]:
    """
    >>> unique_names(["pH", "", "pH "])
    ('pH', 'column 2', 'pH (2)')
    """
    wanted = [tidy_name(name) or blank.format(place) for place, name in enumerate(names, 1)]
    taken = set(wanted)
    uses: dict[str, int] = {}
    unique = []
    for name in wanted:
        uses[name] = uses.get(name, 0) + 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            name = f"{name} ({uses[name]})"
            taken.add(name)
        unique.append(name)
    return tuple(unique)
