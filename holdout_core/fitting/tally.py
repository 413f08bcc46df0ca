"""The running sums of one split's rounds, and when its score has settled."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from holdout_core.designs.fold import Fold, Split
from holdout_core.fitting.problem import Problem
from holdout_core.fitting.store import Round
from holdout_core.ground import Floats, Ints

ROUND_TREES = 25
AUTO_MOST_TREES = 500
_AUTO_FEWEST_ROUNDS = 3
_AUTO_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Fit:
    """One forest. Folds with the same training rows share it."""

    key: str
    fold: Fold
    rows: Ints  # those it predicts


def fits_of(problem: Problem, splits: tuple[Split, ...]) -> dict[Fold, Fit]:
    sharing: dict[bytes, list[Fold]] = {}
    for split in splits:
        for fold in split.feasible:
            sharing.setdefault(hashlib.sha256(fold.train.astype("<i8").data).digest(), []).append(fold)
    fits: dict[Fold, Fit] = {}
    for trained, folds in sharing.items():
        rows = np.unique(np.concatenate([fold.test for fold in folds]))
        key = hashlib.sha256(problem.digest.encode() + trained + rows.astype("<i8").tobytes()).hexdigest()[:32]
        fits |= dict.fromkeys(folds, Fit(key, folds[0], rows))
    return fits


@dataclass(frozen=True, eq=False)
class Predictions:
    """A split's predictions: an entry for each test row of each feasible fold."""

    split: Split
    problem: Problem
    rows: Ints
    fold: Ints  # the position in `split.feasible`
    predicted: Floats  # one column, or one per class
    trees: int
    importances: Floats

    @cached_property
    def observed(self) -> Floats:
        return self.problem.observed(self.rows)

    @cached_property
    def weight(self) -> Floats:
        """A row that is tested in several folds has a total weight of one."""
        return 1 / np.bincount(self.rows)[self.rows]

    @cached_property
    def loss(self) -> Floats:
        return squared_loss(self.predicted, self.observed)

    @property
    def error(self) -> float:
        """The pooled RMSE, or for classes the Brier score."""
        loss = float(np.average(self.loss, weights=self.weight))
        return loss if self.problem.classes else math.sqrt(loss)

    @cached_property
    def distances_km(self) -> Floats:
        return np.concatenate([fold.distances_km for fold in self.split.feasible])

    @cached_property
    def no_skill(self) -> Floats:
        """What predicting the training mean, or the training shares of the classes, would give."""
        means = [self.problem.observed(fold.train).mean(axis=0) for fold in self.split.feasible]
        return np.array(means)[self.fold]


def squared_loss(predicted: Floats, observed: Floats) -> Floats:
    """Squared error; for classes the Brier score, which by custom counts only one class of two."""
    return ((predicted - observed) ** 2).sum(axis=1) / (2 if predicted.shape[1] == 2 else 1)


class Tally:
    def __init__(self, split: Split, problem: Problem, fits: dict[Fold, Fit]) -> None:
        self.split, self.problem = split, problem
        self.fit_of_fold = [fits[fold] for fold in split.feasible]
        self.fits = dict.fromkeys(self.fit_of_fold)
        self.auto = problem.model.trees == "auto" and problem.estimator is None
        self.most_trees = most_trees(problem)
        self.trees = 0
        self._rows = np.concatenate([fold.test for fold in split.feasible])
        self._fold = np.repeat(np.arange(len(split.feasible)), [len(fold.test) for fold in split.feasible])
        self._sum = np.zeros((len(self._rows), problem.classes or 1))
        self._importances: Floats | float = 0.0
        self._round_losses: list[float] = []
        self._arrived: dict[int, dict[Fit, Round]] = {}
        # The best guess so far at the rounds that it will take.
        self.wanted = 5 if self.auto else math.ceil(self.most_trees / ROUND_TREES)

    @property
    def rounds(self) -> int:
        return len(self._round_losses)

    @property
    def settled(self) -> bool:
        return self.rounds >= self.wanted

    def surely_needs(self, number: int) -> bool:
        return not self.auto or number < max(_AUTO_FEWEST_ROUNDS, self.rounds + 1)

    def add(self, fit: Fit, number: int, grown: Round) -> None:
        """Take a finished round. Rounds are summed in order, however they arrive, so results repeat exactly."""
        self._arrived.setdefault(number, {})[fit] = grown
        while not self.settled and len(self._arrived.get(self.rounds, ())) == len(self.fits):
            self._sum_round(self._arrived.pop(self.rounds))

    def _sum_round(self, rounds: dict[Fit, Round]) -> None:
        predicted = np.concatenate(
            [
                rounds[fit].predicted[np.searchsorted(fit.rows, fold.test)]
                for fold, fit in zip(self.split.feasible, self.fit_of_fold, strict=True)
            ]
        )
        trees = min(ROUND_TREES, self.most_trees - self.trees)
        self.trees += trees
        self._sum += trees * predicted
        self._importances += trees * np.mean([rounds[fit].importances for fit in self.fits], axis=0)
        self._round_losses.append(self._mean_loss(predicted))
        if self.auto and self.rounds >= _AUTO_FEWEST_ROUNDS:
            needed = rounds_to_settle(self._round_losses, self._mean_loss(self._sum / self.trees), self.problem.classes)
            self.wanted = min(needed, AUTO_MOST_TREES // ROUND_TREES)

    def _mean_loss(self, fitted: Floats) -> float:
        loss = squared_loss(self.problem.in_own_units(fitted), self.problem.observed(self._rows))
        return float(np.average(loss, weights=1 / np.bincount(self._rows)[self._rows]))

    def predictions(self) -> Predictions:
        predicted = self.problem.in_own_units(self._sum / self.trees)
        trees = self.trees if self.problem.estimator is None else 0
        importances = np.asarray(self._importances) / self.trees
        return Predictions(self.split, self.problem, self._rows, self._fold, predicted, trees, importances)


def most_trees(problem: Problem) -> int:
    if problem.estimator is not None:
        return 1
    return AUTO_MOST_TREES if problem.model.trees == "auto" else problem.model.trees


def rounds_to_settle(round_losses: list[float], pooled_loss: float, classes: int) -> int:
    """How many rounds bring the score within tolerance of an endless forest's.

    With k rounds, the mean squared loss has an excess that falls as 1 / k, and a chance part that falls as
    1 / sqrt(k). Both are measured from the losses of the single rounds.

    >>> rounds_to_settle([1.0, 1.0, 1.0], 1.0, 0), rounds_to_settle([1.1, 1.1, 1.1], 1.0, 0)
    (3, 8)
    """
    done = len(round_losses)
    excess = max(0.0, float(np.mean(round_losses)) - pooled_loss) * done / (done - 1)
    # Chance may go either way, so half its standard error is allowed for.
    chance = float(np.std(round_losses, ddof=1)) / 2
    # An RMSE moves half as much as its square. A Brier score is not a root.
    allowed = pooled_loss * _AUTO_TOLERANCE * (1 if classes else 2)
    rounds = range(done, AUTO_MOST_TREES // ROUND_TREES)
    return next((k for k in rounds if excess / k + chance / math.sqrt(k) <= allowed), max(done, rounds.stop))
