"""The mean of the rounds of some fits so far, and when its score has settled."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.designs.roles import TRAIN
from holdout_core.fitting.spread import Spread
from holdout_core.fitting.store import Round
from holdout_core.models.problem import UNTUNED, Problem, Tuning, as_bytes
from holdout_core.sites.features import Features
from holdout_core.sites.metric import metric_for

_FEWEST_ROUNDS = 3
USUAL_ROUNDS = 5
_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Fit:
    """One model, trained on some rows to predict others."""

    key: str
    problem: Problem
    roles: NDArray[np.int8]
    predict: Ints | Features  # the problem's own rows, or planned ones
    tuning: Tuning = UNTUNED
    with_spread: bool = False

    @property
    def train(self) -> Ints:
        return np.flatnonzero(self.roles == TRAIN)


def fit_key(problem: Problem, tuning: Tuning, *rows: bytes) -> str:
    """Stored rounds are found by it. `rows` stand for those that train and those that are predicted."""
    tuned = b"" if tuning == UNTUNED else repr((tuning, problem.features.names)).encode()
    return hashlib.sha256(problem.digest.encode() + b"".join(rows) + tuned).hexdigest()[:32]


class RunningMean:
    """`parts` are fits, each with the positions of the predictions that are wanted from it.

    With `mean_loss`, the rounds stop once the score is steady. Otherwise there are `rounds` of them, or all.
    """

    def __init__(
        self, parts: Sequence[tuple[Fit, Ints]], mean_loss: Callable[[Floats], float] | None = None, rounds: int = 0
    ) -> None:
        self.parts, self.fits = parts, dict.fromkeys(fit for fit, _ in parts)
        self.problem = parts[0][0].problem
        self._trees = self.problem.model.rounds
        self._mean_loss = mean_loss if self.problem.model.settles else None
        # The rounds that are summed, and the best guess so far at how many it will take.
        self.rounds, self.wanted = 0, USUAL_ROUNDS if self._mean_loss else rounds or len(self._trees)
        self._sum = np.zeros((sum(len(positions) for _, positions in parts), self.problem.classes or 1))
        self._importances, self._weight = np.zeros(1), 0
        self._spread = Spread()
        self._round_losses: list[float] = []
        self._arrived: dict[int, dict[Fit, Round]] = {}

    @property
    def settled(self) -> bool:
        return self.rounds >= self.wanted

    @property
    def trees(self) -> int:
        return sum(self._trees[: self.rounds])

    @property
    def predicted(self) -> Floats:
        return self.problem.in_own_units(self._sum / self._weight)

    @property
    def importances(self) -> Floats:
        return self._importances / self._weight

    @property
    def spread(self) -> Floats | None:
        """The variance among all the trees, in the target's units, if every fit gave it."""
        if not all(fit.with_spread for fit in self.fits):
            return None
        return self.problem.variance_in_own_units(self._spread.variance, self._sum / self._weight)

    def may_need(self, number: int) -> bool:
        return not self.settled and number < (len(self._trees) if self._mean_loss else self.wanted)

    def surely_needs(self, number: int) -> bool:
        return not self._mean_loss or number < max(_FEWEST_ROUNDS, self.rounds + 1)

    def add(self, fit: Fit, number: int, grown: Round) -> None:
        """Take a finished round. Rounds are summed in order, however they arrive, so results repeat exactly."""
        self._arrived.setdefault(number, {})[fit] = grown
        while not self.settled and len(self._arrived.get(self.rounds, ())) == len(self.fits):
            self._sum_round(self._arrived.pop(self.rounds))

    def _sum_round(self, rounds: dict[Fit, Round]) -> None:
        predicted = np.concatenate([rounds[fit].predicted[positions] for fit, positions in self.parts])
        weight = self._trees[self.rounds] or 1
        self.rounds += 1
        self._weight += weight
        self._sum += weight * predicted
        within = [spread[positions] for fit, positions in self.parts if (spread := rounds[fit].spread) is not None]
        if len(within) == len(self.parts):
            self._spread.add(predicted, np.concatenate(within), weight)
        self._importances = self._importances + weight * np.mean([rounds[fit].importances for fit in self.fits], axis=0)
        if not self._mean_loss:
            return
        self._round_losses.append(self._mean_loss(self.problem.in_own_units(predicted)))
        if self.rounds >= _FEWEST_ROUNDS:
            power = metric_for(self.problem.classes).power
            self.wanted = rounds_to_settle(self._round_losses, self._mean_loss(self.predicted), power, len(self._trees))


def fit_for_other_rows(
    problem: Problem, tuning: Tuning, roles: NDArray[np.int8], rows: Features, rounds: int, with_spread: bool = False
) -> RunningMean:
    """To be run by a `Fitter`, to predict rows that are not the problem's own. A model that settles takes `rounds`."""
    key = fit_key(problem, tuning, (roles == TRAIN).tobytes(), *map(as_bytes, (rows.values, rows.points, rows.site)))
    whole = Fit(key, problem, roles, rows, tuning, with_spread), np.arange(len(rows))
    return RunningMean([whole], rounds=(rounds or USUAL_ROUNDS) if problem.model.settles else 0)


def rounds_to_settle(round_losses: list[float], pooled_loss: float, power: float, most: int) -> int:
    """How many rounds bring a score, the mean loss to some power, within tolerance of an endless forest's.

    With k rounds, the mean squared loss has an excess that falls as 1 / k, and a chance part that falls as
    1 / sqrt(k). Both are measured from the losses of the single rounds.

    >>> rounds_to_settle([1.0, 1.0, 1.0], 1.0, 0.5, 20), rounds_to_settle([1.1, 1.1, 1.1], 1.0, 0.5, 20)
    (3, 8)
    """
    done = len(round_losses)
    excess = max(0.0, float(np.mean(round_losses)) - pooled_loss) * done / (done - 1)
    # Chance may go either way, so half its standard error is allowed for.
    chance = float(np.std(round_losses, ddof=1)) / 2
    allowed = pooled_loss * _TOLERANCE / power
    return next((k for k in range(done, most) if excess / k + chance / math.sqrt(k) <= allowed), most)
