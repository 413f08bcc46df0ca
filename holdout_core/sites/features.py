"""Feature columns as numbers. Nothing is learnt from the rows here: that happens inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from holdout_core.errors import HoldoutError
from holdout_core.ground import Floats
from holdout_core.reading import Table
from holdout_core.sites.checked import Sites, categories
from holdout_core.sites.deployment import Use


@dataclass(frozen=True, eq=False)
class Features:
    names: tuple[str, ...]
    # The sites' rows, then any planned rows. Dates are days since 1970, labels their place in `levels`.
    values: Floats
    levels: dict[str, tuple[str, ...]]  # for the text columns, sorted
    dates: frozenset[str]


def features_of(
    sites: Sites, names: Sequence[str], as_labels: Sequence[str] = (), planned: Use | None = None
) -> Features:
    tables = [sites.table] if planned is None or planned.table is None else [sites.table, planned.table]
    values = np.empty((sum(map(len, tables)), len(names)), order="F")
    levels: dict[str, tuple[str, ...]] = {}
    dates = set()
    for column, name in enumerate(names):
        kind = sites.table.kind(name)
        if name in (sites.data.x, sites.data.y):
            values[:, column] = np.r_[sites.table.coordinates(name), planned.coordinates[name] if planned else []]
        elif name in as_labels or kind == "text":
            read = categories if kind == "number" else Table.labels
            codes, labels = pd.factorize(pd.concat([read(table, name) for table in tables]), sort=True)
            values[:, column], levels[name] = np.where(codes < 0, np.nan, codes), tuple(labels)
        elif kind == "date":
            moments = np.concatenate([table.dates(name) for table in tables])
            values[:, column] = (moments - np.datetime64(0, "s")) / np.timedelta64(1, "D")
            dates.add(name)
        else:
            values[:, column] = np.concatenate([table.numbers(name) for table in tables])
        if (np.abs(values[:, column]) > np.finfo(np.float32).max).any():
            raise HoldoutError(f'"{name}" holds numbers too large for a forest. Rescale or blank them.')
    return Features(tuple(names), values, levels, frozenset(dates))
