"""A raster's values as a table, or as further columns of one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from holdout_core.basics.arrays import Floats
from holdout_core.basics.finding import Finding
from holdout_core.basics.wording import count, listed
from holdout_core.reading.cells import Column, Records
from holdout_core.reading.table import Table
from holdout_core.settings.read_options import ReadOptions


def _columns(values: Floats) -> list[Column]:
    return [Column(pa.array(band, from_pandas=True)) for band in values.T]


def band_table(names: Sequence[str], values: Floats) -> Table:
    """A row for each cell. The raster has dealt with no-data already, alike in every window."""
    records = Records(names, _columns(values), np.arange(len(values)) + 1, "cell")
    return Table(records, ReadOptions(keep_codes=True))


class WithBands(Table):
    """A table, and after its own columns some bands of a raster as they are at its rows."""

    def __init__(self, table: Table, names: Sequence[str], values: Floats, has_place: np.ndarray) -> None:
        records = table._records
        how = f"Read from the raster at each site: {listed(names, 20)}."
        added = replace(
            records,
            names=[*records.names, *names],
            columns=[*records.columns, *_columns(values)],
            how=(*records.how, how),
        )
        super().__init__(added, table._options)
        self.bands = tuple(names)
        self._gaps = dict(zip(names, np.isnan(values).T & has_place, strict=True))

    def findings(self, names: Iterable[str]) -> list[Finding]:
        names = list(map(self.find, names))
        found = super().findings(names)
        with_gaps = [name for name in names if name in self._gaps and self._gaps[name].any()]
        if with_gaps:
            rows = np.flatnonzero(np.any([self._gaps[name] for name in with_gaps], axis=0))
            where = listed([*map(self.line, rows[:3].tolist()), *rows[3:]], most=3)
            message = (
                f"Outside the raster or on its no-data: {count(len(rows), 'row')} ({where}), with no value of "
                f"{listed(with_gaps)}. The gaps are filled as any other blank cell is."
            )
            remedy = "Check their coordinates, use a raster that covers them, or remove the rows."
            found.append(Finding("off-raster", "warn", message, remedy))
        return found
