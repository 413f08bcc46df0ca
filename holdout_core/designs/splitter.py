"""scikit-learn's splitter protocol, on the roles of some folds and nothing else of the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from holdout_core.basics.arrays import Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.designs.roles import TEST, TRAIN


@dataclass(frozen=True, eq=False, repr=False)
class Splitter:
    """What a `Split` becomes when it is pickled or cloned."""

    label: str
    index: pd.Index  # of the whole table
    roles: tuple[NDArray[np.int8], ...]  # of each feasible fold
    fault: str = ""  # why it cannot be used

    def __repr__(self) -> str:
        return f"Splitter({self.label!r}, {len(self.roles)} folds)"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self._folds(X))

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        folds = self._folds(X)
        if self.fault:
            raise HoldoutError(self.fault)
        if not folds:
            raise HoldoutError(f"No fold of {self.label} has train and test rows among these. Use more regions.")
        for roles in folds:
            yield np.flatnonzero(roles == TRAIN), np.flatnonzero(roles == TEST)

    def _folds(self, X: Any) -> list[NDArray[np.int8]]:
        if X is None or np.shape(X)[0] == len(self.index):
            return list(self.roles)
        rows = self._rows_of(X)
        within = (roles[rows] for roles in self.roles)
        return [roles for roles in within if (roles == TRAIN).any() and (roles == TEST).any()]

    def _rows_of(self, X: Any) -> Ints:
        count = np.shape(X)[0]
        if isinstance(X, pd.DataFrame | pd.Series) and self.index.is_unique and X.index.isin(self.index).all():
            rows = self.index.get_indexer(X.index)
            # An index that counts from 0 has probably been reset, unless those are the very rows that a fold trains on.
            counts_from_zero = X.index.equals(pd.RangeIndex(count))
            if not counts_from_zero or any(np.array_equal(np.flatnonzero(each == TRAIN), rows) for each in self.roles):
                return rows
        raise HoldoutError(
            f"These folds are for {len(self.index):,} rows, and X has {count:,}. Pass every row, in order; or a "
            "DataFrame of some of them that keeps the table's own index, in which no label is repeated."
        )
