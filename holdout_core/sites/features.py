"""Feature columns as numbers. Nothing is learnt from the rows here: that happens inside each fold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.reading import Table
from holdout_core.sites.checked import Sites, categories


@dataclass(frozen=True, eq=False)
class Features:
    """All that a model may know of some rows. Dates are days since 1970, and labels their place in `levels`."""

    names: tuple[str, ...]
    values: Floats
    levels: dict[str, tuple[str, ...]]  # for the columns of labels
    dates: frozenset[str]
    points: Floats
    site: Ints  # -1 for a row at no known site
    numbered: frozenset[str] = frozenset()  # the columns of labels that are written as numbers

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_label(self) -> np.ndarray:
        return np.array([name in self.levels for name in self.names], bool)

    def select(self, names: Sequence[str]) -> "Features":
        levels = {name: labels for name, labels in self.levels.items() if name in names}
        return replace(
            self, names=tuple(names), values=self.values[:, list(map(self.names.index, names))], levels=levels
        )

    def as_frame(self) -> pd.DataFrame:
        """Under their own names: text as text, dates as dates, and gaps left as they are."""
        columns: dict[str, Any] = dict(zip(self.names, self.values.T, strict=True))
        for name, labels in self.levels.items():
            codes = np.nan_to_num(columns[name], nan=-1).astype(int)
            columns[name] = pd.Categorical.from_codes(codes, labels).astype(object)
        for name in self.dates.intersection(self.names):
            columns[name] = pd.to_datetime(np.round(columns[name] * 86_400), unit="s")
        return pd.DataFrame(columns, index=range(len(self)))

    def take(self, rows: Ints | slice) -> "Features":
        return replace(self, values=self.values[rows], points=self.points[rows], site=self.site[rows])


def features_of(sites: Sites, names: Iterable[str], as_labels: Iterable[str] = ()) -> Features:
    """Some columns of the sites' table, at every row."""
    return _features_of(sites, tuple(dict.fromkeys(map(sites.table.find, names))), frozenset(as_labels))


@kept(3)
def _features_of(sites: Sites, names: tuple[str, ...], as_labels: frozenset[str]) -> Features:
    table, coordinates = sites.table, {sites.data.x: sites.x, sites.data.y: sites.y}
    kinds = {name: "text" if name in as_labels else table.kind(name) for name in names if name not in coordinates}
    levels = {name: () for name, kind in kinds.items() if kind == "text"}
    dates = frozenset(name for name, kind in kinds.items() if kind == "date")
    numbered = frozenset(name for name in levels if table.kind(name) == "number")
    empty = Features(names, np.empty(0), dict(levels), dates, sites.places[sites.place], sites.site, numbered)
    return read_like(empty, table, coordinates)


def read_like(known: Features, table: Table, coordinates: Mapping[str, Floats]) -> Features:
    """The same columns from any table. Labels keep their numbers, and new ones follow in sorted order."""
    values, levels = np.empty((len(table), len(known.names)), order="F"), dict(known.levels)
    for column, name in enumerate(known.names):
        if name in coordinates:
            values[:, column] = coordinates[name]
        elif name in levels:
            labels = categories(table, name) if name in known.numbered else table.labels(name)
            levels[name] += tuple(sorted(set(labels.dropna().unique()) - set(levels[name])))
            codes = pd.Index(levels[name], dtype="str").get_indexer(labels)
            values[:, column] = np.where(codes < 0, np.nan, codes)
        elif name in known.dates:
            values[:, column] = (table.dates(name) - np.datetime64(0, "s")) / np.timedelta64(1, "D")
        else:
            values[:, column] = table.numbers(name)
        if (np.abs(values[:, column]) > np.finfo(np.float32).max).any():
            raise HoldoutError(f'"{name}" holds numbers too large for a forest. Rescale or blank them.')
    return replace(known, values=values, levels=levels)


def site_numbers(sites: Sites, names: Iterable[str]) -> Floats:
    """The mean at each site of each of these columns that holds numbers."""
    features = features_of(sites, names)
    return sites.site_means(features.values[:, ~features.is_label])
