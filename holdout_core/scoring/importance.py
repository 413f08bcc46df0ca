"""Permutation importance: how much a split's error rises when one feature is taken from other rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from holdout_core.basics.arrays import Ints, evenly
from holdout_core.designs.fold import Fold, Split
from holdout_core.fitting.running_mean import fit_for_other_rows
from holdout_core.models.problem import Problem, Tuning
from holdout_core.sites.features import Features
from holdout_core.sites.metric import squared_loss

_MOST_FOLDS = 10
_ROUNDS = 2
# A fold's test rows are copied once for each feature, up to about this many cells in all.
_MOST_CELLS = 2_000_000
_MOST_ROWS = 600


class Permutation:
    """Fits to be run by a `Fitter`, and then the rise that each feature gives on some `rows` of a split."""

    def __init__(self, problem: Problem, split: Split, rows: Ints, tuning: Callable[[Fold], Tuning]) -> None:
        self._split, self._groups = split, _feature_groups(problem.features.names, split)
        self._rows, self._weights, self.means = [], [], []
        most = int(np.clip(_MOST_CELLS // (len(problem.features.names) + 1) ** 2, 20, _MOST_ROWS))
        folds = [fold for fold in split.feasible if np.isin(fold.test, rows).any()]
        random = np.random.RandomState(problem.seed)
        for fold in (folds[each] for each in evenly(np.arange(len(folds)), _MOST_FOLDS)):
            tested = np.intersect1d(fold.test, rows)
            some = evenly(tested, most)
            # From all over the table: within one region, a feature such as climate would hardly vary.
            others = random.choice(split.sites.rows, len(some))
            copies = self._copies(problem.features, some, others)
            self.means.append(fit_for_other_rows(problem, tuning(fold), fold.roles, copies, _ROUNDS))
            self._rows.append(some)
            self._weights.append(len(tested))

    def _copies(self, features: Features, rows: Ints, others: Ints) -> Features:
        """The rows as they are, and then once more for each feature, with that one from the other rows."""
        copies = features.take(np.tile(rows, 1 + len(self._groups)))
        values = copies.values.copy()
        for number, columns in enumerate(self._groups.values(), start=1):
            values[number * len(rows) : (number + 1) * len(rows), columns] = features.values[others][:, columns]
        return replace(copies, values=values)

    def rises(self) -> dict[str, float]:
        sites, losses = self._split.sites, []
        for rows, mean in zip(self._rows, self.means, strict=True):
            observed = sites.observed(np.tile(rows, 1 + len(self._groups)))
            losses.append(squared_loss(mean.predicted, observed).reshape(-1, len(rows)).mean(axis=1))
        plain, *shuffled = sites.metric.of(np.average(losses, axis=0, weights=self._weights))
        return {
            name: float(error / plain - 1) if plain else np.nan
            for name, error in zip(self._groups, shuffled, strict=True)
        }


def _feature_groups(names: tuple[str, ...], split: Split) -> dict[str, list[int]]:
    """The columns that are shuffled together. The two coordinates are one feature."""
    place = (split.sites.data.x, split.sites.data.y)
    both = set(place) <= set(names)
    groups: dict[str, list[int]] = {}
    for column, name in enumerate(names):
        groups.setdefault(f"location ({', '.join(place)})" if both and name in place else name, []).append(column)
    return groups
