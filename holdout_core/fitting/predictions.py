"""A model's predictions on the folds of some splits."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.designs.fold import Fold, Split
from holdout_core.fitting.running_mean import Fit, RunningMean, fit_key
from holdout_core.models.problem import UNTUNED, Problem, Tuning
from holdout_core.sites.metric import squared_loss


@dataclass(frozen=True, eq=False)
class Predictions:
    """An entry for each test row of each feasible fold of a split, in the order of the folds."""

    split: Split
    predicted: Floats  # one column, or one per class
    trees: int = 0
    importances: Floats = field(default_factory=lambda: np.empty(0))
    spread: Floats | None = None  # the variance among a forest's trees, on the evidence folds

    @cached_property
    def rows(self) -> Ints:
        return np.concatenate([fold.test for fold in self.split.feasible])

    @cached_property
    def fold(self) -> Ints:
        """The position in `split.feasible`."""
        return np.repeat(np.arange(len(self.split.feasible)), [len(fold.test) for fold in self.split.feasible])

    @cached_property
    def observed(self) -> Floats:
        return self.split.sites.observed(self.rows)

    @cached_property
    def weight(self) -> Floats:
        """A row that is tested in several folds has a total weight of one."""
        return 1 / np.bincount(self.rows)[self.rows]

    @cached_property
    def loss(self) -> Floats:
        return squared_loss(self.predicted, self.observed)

    def mean_by_row(self, values: Floats) -> Floats:
        """For every row of the table, the mean of its entries' values, or NaN if it is not tested."""
        means = np.full(len(self.split.sites), np.nan)
        means[self.rows] = np.bincount(self.rows, values * self.weight)[self.rows]
        return means

    def entries_at(self, rows: Ints) -> Ints:
        """The positions of these rows' entries."""
        return np.flatnonzero(np.isin(self.rows, rows, kind="table"))

    @cached_property
    def row_loss(self) -> Floats:
        return self.mean_by_row(self.loss)

    @property
    def mean_loss(self) -> float:
        return float(np.average(self.loss, weights=self.weight))

    @property
    def error(self) -> float:
        """The pooled main score."""
        return float(self.split.sites.metric.of(self.mean_loss))

    @cached_property
    def distances_km(self) -> Floats:
        return np.concatenate([fold.distances_km for fold in self.split.feasible])

    @cached_property
    def no_skill(self) -> Floats:
        """What predicting the training mean, or the training shares of the classes, would give."""
        means = [self.split.sites.observed(fold.train).mean(axis=0) for fold in self.split.feasible]
        return np.array(means)[self.fold]


class CrossValidation:
    """A model on some splits, while it is fitted. Folds with the same training rows share one fit."""

    def __init__(
        self,
        problem: Problem,
        splits: Iterable[Split],
        tuning: Callable[[Fold], Tuning] = lambda _: UNTUNED,
        with_spread: Iterable[Split] = (),
    ) -> None:
        splits = [split for split in dict.fromkeys(splits) if split.feasible]
        spread = {fold for split in with_spread for fold in split.feasible}
        fits = _fits(problem, [fold for split in splits for fold in split.feasible], tuning, spread)
        self.means = {
            split: RunningMean([fits[fold] for fold in split.feasible], partial(_mean_loss, split)) for split in splits
        }

    def predictions(self) -> dict[Split, Predictions]:
        """From the rounds so far."""
        return {
            split: Predictions(split, mean.predicted, mean.trees, mean.importances, mean.spread)
            for split, mean in self.means.items()
        }


def _mean_loss(split: Split, predicted: Floats) -> float:
    return Predictions(split, predicted).mean_loss


def _fits(
    problem: Problem, folds: list[Fold], tuning_of: Callable[[Fold], Tuning], with_spread: set[Fold]
) -> dict[Fold, tuple[Fit, Ints]]:
    """Each fold's fit, and where its test rows are among those that the fit predicts."""
    sharing: dict[tuple[bytes, Tuning], list[Fold]] = {}
    for fold in folds:
        trained = hashlib.sha256(fold.train.astype("<i8").data).digest()
        sharing.setdefault((trained, tuning_of(fold)), []).append(fold)
    fits: dict[Fold, tuple[Fit, Ints]] = {}
    for (trained, tuning), alike in sharing.items():
        rows = np.unique(np.concatenate([fold.test for fold in alike]))
        key = fit_key(problem, tuning, trained, rows.astype("<i8").tobytes())
        fit = Fit(key, problem, alike[0].roles, rows, tuning, not with_spread.isdisjoint(alike))
        fits |= {fold: (fit, np.searchsorted(rows, fold.test)) for fold in alike}
    return fits
