"""A table of rows with the columns of a table of site locations beside its own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.reading.cells import unique_names
from holdout_core.reading.dates import Dates
from holdout_core.reading.table import Kind, Table


class JoinedTable(Table):
    """Each column is read by the table that it comes from, with that file's options and line numbers.

    >>> from holdout_core.reading import table_from_frame
    >>> assays = table_from_frame(pd.DataFrame({"hole": ["B", "A", "B", "C"]}))
    >>> collars = table_from_frame(pd.DataFrame({"id": ["A", "B"], "east": [10, 20]}))
    >>> JoinedTable(assays, "hole", collars, "id").numbers("east").tolist()
    [20.0, 10.0, 20.0, nan]
    """

    def __init__(self, rows: Table, site: str, locations: Table, location_site: str) -> None:
        self.rows, self.site = rows, rows.find(site)
        with in_locations():
            self.locations, self.location_site = locations, locations.find(location_site)
        self.crs = locations.crs or rows.crs
        self.unknown_grid = locations.unknown_grid or rows.unknown_grid

        added = [name for name in locations.names if name != self.location_site]
        wanted = [f"{name} (location)" if rows.has(name) else name for name in added]
        self._set_names(unique_names([*rows.names, *wanted]))
        self._source_name = dict(zip(self.names[len(rows.names) :], added, strict=True))

        ids = locations.ids(self.location_site)
        firsts = ids.dropna().drop_duplicates()
        row_of_id = pd.Series(firsts.index, firsts)
        self.location_of_row = row_of_id.reindex(rows.ids(self.site)).fillna(-1).to_numpy(np.int64)
        first_with_id = row_of_id.reindex(ids).fillna(-1).to_numpy(np.int64)
        in_use = np.isin(first_with_id, self.location_of_row)
        self._repeats = np.flatnonzero(ids.duplicated() & ids.notna() & in_use)
        self._repeated = first_with_id[self._repeats]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def how(self) -> tuple[str, ...]:
        joined = f'The table of locations is joined where its "{self.location_site}" equals "{self.site}".'
        return *self.rows.how, joined, *self.locations.how

    def joined_name(self, location_column: str) -> str:
        """What a column of the table of locations is called here."""
        return next((name for name, source in self._source_name.items() if source == location_column), self.site)

    def line(self, row: int) -> str:
        return self.rows.line(row)

    def kind(self, name: str) -> Kind:
        table, source_name = self._source(name)
        return table.kind(source_name)

    def ids(self, name: str) -> pd.Series:
        table, source_name = self._source(name)
        ids = table.ids(source_name)
        return ids if table is self.rows else _at(ids, self.location_of_row)

    def labels(self, name: str) -> pd.Series:
        return self._read(Table.labels, name)

    def numbers(self, name: str) -> Floats:
        return self._read(Table.numbers, name).to_numpy(copy=True)

    def coordinates(self, name: str) -> Floats:
        return self._read(Table.coordinates, name).to_numpy(copy=True)

    def dates(self, name: str) -> Dates:
        return self._read(Table.dates, name).to_numpy(copy=True)

    def findings(self, names: Iterable[str]) -> list[Finding]:
        sources = [self._source(name) for name in names]
        return [
            finding
            for table in (self.rows, self.locations)
            for finding in table.findings(name for source, name in sources if source is table)
        ]

    def spelt_as(self, known_labels: Callable[[str], Iterable[str]]) -> "JoinedTable":
        rows, locations = self.rows.spelt_as(known_labels), self.locations.spelt_as(known_labels)
        return JoinedTable(rows, self.site, locations, self.location_site)

    def sample(self, most: int) -> "JoinedTable":
        return JoinedTable(self.rows.sample(most), self.site, self.locations, self.location_site)

    def _matches(self, name: str) -> list[str]:
        # The rows' table also knows its columns by the names in a second header row.
        return super()._matches(name) or self.rows._matches(name)

    def _source(self, name: str) -> tuple[Table, str]:
        name = self.find(name)
        return (self.locations, self._source_name[name]) if name in self._source_name else (self.rows, name)

    def _read(self, read: Callable[[Table, str], object], name: str) -> pd.Series:
        table, source_name = self._source(name)
        if table is self.rows:
            return pd.Series(read(table, source_name))
        with in_locations():
            values = pd.Series(read(table, source_name))
        self._check_repeats_agree(values, source_name)
        return _at(values, self.location_of_row)

    def _check_repeats_agree(self, values: pd.Series, name: str) -> None:
        first, later = _at(values, self._repeated), _at(values, self._repeats)
        differing = np.flatnonzero((first != later) & (first.notna() | later.notna()))
        if len(differing):
            one, other = int(self._repeated[differing[0]]), int(self._repeats[differing[0]])
            site = self.locations.ids(self.location_site)[one]
            raise HoldoutError(
                f'The table of locations lists "{site}" more than once, with different values of "{name}" '
                f"({self.locations.line(one)} and {self.locations.line(other)}). Keep one row for each site."
            )


@contextmanager
def in_locations() -> Iterator[None]:
    """A fault says which of the two tables it is in."""
    try:
        yield
    except HoldoutError as error:
        raise HoldoutError(f"In the table of locations: {error}") from None


def _at(values: pd.Series, rows: Ints) -> pd.Series:
    """Missing at a row of -1."""
    return values.reindex(rows).reset_index(drop=True)
