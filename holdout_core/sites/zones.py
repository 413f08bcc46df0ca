"""Eastings and northings from several UTM zones, which are not one grid."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.basics.wording import listed
from holdout_core.reading import Table
from holdout_core.reading.table import reads
from holdout_core.sites.column_words import word_set

CRS_COLUMNS = ("epsg", "srid", "crs")
_GRID_WORDS = word_set("utm mga amg utmzone")
_ZONE_WORDS = word_set("zone zona huso fuso fuseau utmzone")
_ZONE = r"(?i)^(?:utm|mga|zone|[ _])*(?P<number>\d{1,2})(?:\.0)? ?(?:[c-x]|north|south)?$"
_EPSG_CODE = r"(?i)^(?:epsg:)?(?P<number>\d{4,6})$"
_REMEDY = "Convert the coordinates to longitude and latitude, or to one zone."


@dataclass(frozen=True)
class Zones:
    """A column that puts the rows in more than one zone."""

    column: str
    numbers: tuple[int, ...]
    surely_zones: bool  # as against a column that is only called "zone"
    in_order: bool  # whether each zone lies east of the one before, as it does once they are on one grid

    @property
    def message(self) -> str:
        return (
            f'By "{self.column}", the coordinates {"are" if self.surely_zones else "may be"} in more than one zone '
            f"({listed(self.numbers)}). Taken as one grid, distances between zones would be wrong."
        )

    @property
    def question(self) -> str:
        return f"{self.message} {_REMEDY} If that has been done, choose their CRS."


def mixed_zones(table: Table, x_name: str) -> Zones | None:
    """None unless the x column could hold UTM eastings, and another column gives them several zones."""
    names = [name for name in table.names if name.lower() in CRS_COLUMNS or _names_a_zone(name)]
    if table.crs or not names or not reads(table.coordinates, x_name):
        return None
    eastings = pd.Series(table.coordinates(x_name)).dropna()
    if not eastings.between(100_000, 900_000).mean() > 0.9:
        return None
    for name in names:
        is_code = name.lower() in CRS_COLUMNS
        written = table.labels(name).dropna()
        distinct = pd.Series(written.unique(), written.unique())
        zone = written.map(distinct.str.extract(_EPSG_CODE if is_code else _ZONE)["number"].astype(float))
        spans = eastings.groupby(zone).quantile(np.array([0.1, 0.9])).unstack()
        if not zone.notna().mean() > 0.9 or len(spans) < 2:
            continue
        numbers = tuple(map(int, spans.index))
        surely_zones = is_code or bool(word_set(name) & _GRID_WORDS)
        # Sales zones and ore zones are counted from 1. UTM zones under 10 are nearly all ocean.
        if surely_zones or (numbers[0] >= 10 and (np.diff(numbers) == 1).all()):
            west_ends, east_ends = spans.to_numpy().T
            return Zones(name, numbers, surely_zones, bool((east_ends[:-1] < west_ends[1:]).all()))
    return None


def check_zones(table: Table, x_name: str) -> list[Finding]:
    """Raise where the eastings show that each zone has its own grid, and warn where they may."""
    zones = mixed_zones(table, x_name)
    if zones is None:
        return []
    remedy = f'{_REMEDY} If they are on one grid already, remove the column "{zones.column}".'
    if zones.surely_zones and not zones.in_order:
        raise HoldoutError(f"{zones.message} {remedy}")
    return [Finding("coordinate-quality", "warn", zones.message, remedy)]


def _names_a_zone(name: str) -> bool:
    said = word_set(name)
    return bool(said) and said <= _ZONE_WORDS | _GRID_WORDS | {"no", "number", "grid"}
