"""Fitting in rounds: progress, preview, cancel and resume from one loop."""

import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from joblib import cpu_count

from holdout_core.designs.fold import Split
from holdout_core.fitting.pools import ON_THE_SPOT, Load, Pool, in_threads, on_the_spot, pool_for
from holdout_core.fitting.predictions import CrossValidation, Predictions
from holdout_core.fitting.running_mean import USUAL_ROUNDS, Fit, RunningMean
from holdout_core.fitting.store import Round, RoundStore
from holdout_core.models.forest import Forest
from holdout_core.models.model import Model
from holdout_core.models.problem import Problem

# Prepared folds are kept between rounds up to this size. Past it they are prepared again.
_KEPT_BYTES = 400 * 2**20
# With fewer rows than this, a score takes about twice the usual trees to settle.
_SLOW_TO_SETTLE_ROWS = 1000


@dataclass(frozen=True)
class Progress:
    share: float
    seconds_left: float | None


def likely_seconds(model: Model, trained_rows: Iterable[int]) -> float:
    """Roughly, on all the cores, for fits of these sizes."""

    def rounds(rows: int) -> int:
        if not model.settles:
            return len(model.rounds)
        return 2 * USUAL_ROUNDS if rows < _SLOW_TO_SETTLE_ROWS else USUAL_ROUNDS

    return sum(rounds(rows) * model.round_seconds(rows) for rows in trained_rows) / cpu_count()


class Fitter(ExitStack):
    """The workers and the store of one run. Leaving it stops the workers; finished rounds stay in the store."""

    def __init__(self, store: RoundStore | None = None, scheduler: str | None = None) -> None:
        super().__init__()
        self.store, self._scheduler = store, scheduler
        self.keys: list[str] = []  # of the rounds that were used
        self.sklearn_versions: set[str] = set()
        self._pool: Pool | None = None
        self._opener: object = None
        self._sent: dict[Problem, Any] = {}

    def cross_validate(self, problem: Problem, splits: Iterable[Split]) -> dict[Split, Predictions]:
        """For a caller that waits, and shows no progress."""
        running = CrossValidation(problem, splits)
        for _ in self.run(list(running.means.values())):
            pass
        return running.predictions()

    def run(self, means: Sequence[RunningMean]) -> Generator[Progress, None, None]:
        """Fit rounds until every mean has settled."""
        if self._opener in (on_the_spot, in_threads):
            # They cost nothing to open again, and this stage may need processes.
            self._close_pool()
        self._users: dict[Fit, list[RunningMean]] = {}
        for mean in means:
            for fit in mean.fits:
                self._users.setdefault(fit, []).append(mean)
        self._cost = {fit: fit.problem.model.round_seconds(len(fit.train)) for fit in self._users}
        self._have = dict.fromkeys(self._users, 0)
        self._running: dict[Future[Round], tuple[Fit, int]] = {}
        self._prepared: dict[Fit, Any] = {}
        self._finished: list[tuple[float, float]] = []  # when each round that was fitted came in, and its cost

        for number in range(max((len(mean.problem.model.rounds) for mean in means), default=0)):
            if number and self._pool is ON_THE_SPOT:
                # Scores may settle later than was guessed, and workers be worth starting after all.
                yield self._collect()
                self._close_pool()
            for fit in self._users:
                while self._must_wait(fit, number):
                    yield self._collect()
                if self._waiting_for(fit, number):
                    self._begin(fit, number)
        while not all(mean.settled for mean in means):
            yield self._collect()

    def _close_pool(self) -> None:
        self.close()
        self._pool, self._opener, self._sent = None, None, {}

    def _waiting_for(self, fit: Fit, number: int) -> list[RunningMean]:
        return [mean for mean in self._users[fit] if mean.may_need(number)]

    def _must_wait(self, fit: Fit, number: int) -> bool:
        """A round that may prove needless is begun only for a worker that would otherwise stand idle."""
        waiting = self._waiting_for(fit, number)
        if self._pool is None or not waiting:
            return False
        sure = any(mean.surely_needs(number) for mean in waiting)
        return len(self._running) >= (2 * self._pool.workers - 1 if sure else self._pool.workers)

    def _store_of(self, fit: Fit) -> RoundStore | None:
        return self.store if fit.problem.model.key else None

    def _begin(self, fit: Fit, number: int) -> None:
        problem, store = fit.problem, self._store_of(fit)
        found = store.get(_key(fit, number), (len(fit.predict), problem.classes or 1)) if store else None
        if found and (found.spread is not None or not fit.with_spread):
            self._take(fit, number, found)
            return
        if self._pool is None:
            self._opener = opener = pool_for(self._load(), self._scheduler)
            self._pool = self.enter_context(opener())
        # scikit-learn takes a second to load, which a run that is all in the store never pays.
        from sklearn import get_config

        from holdout_core.fitting import work

        if problem not in self._sent:
            self._sent[problem] = self._pool.keep(_itself, problem)
        prepared = self._prepared.get(fit) or self._pool.keep(
            work.prepare, self._sent[problem], fit.tuning, fit.train, fit.predict
        )
        fits_in_memory = (len(self._prepared) + 1) * problem.features.values.nbytes / 2 <= _KEPT_BYTES
        if fits_in_memory and len(problem.model.rounds) > 1:
            self._prepared[fit] = prepared
        settings = (problem.model, problem.classes, problem.seed, number, get_config(), fit.with_spread)
        self._running[self._pool.submit(work.fit_round, prepared, *settings)] = fit, number

    def _take(self, fit: Fit, number: int, grown: Round) -> None:
        self._have[fit] += 1
        self.keys.append(_key(fit, number))
        self.sklearn_versions.add(grown.sklearn_version)
        for mean in self._waiting_for(fit, number):
            mean.add(fit, number, grown)

    def _collect(self) -> Progress:
        for future in wait(self._running, timeout=0.2, return_when=FIRST_COMPLETED).done:
            fit, number = self._running.pop(future)
            if store := self._store_of(fit):
                store.put(_key(fit, number), future.result())
            self._take(fit, number, future.result())
            self._finished.append((time.monotonic(), self._cost[fit]))

        left, done = self._cost_left(), sum(self._cost[fit] * have for fit, have in self._have.items())
        seconds = None
        if self._pool and len(self._finished) > 2 * self._pool.workers + 1:
            # The clock starts at the first result, so that starting the workers does not count as their pace.
            seconds = left * (time.monotonic() - self._finished[0][0]) / sum(cost for _, cost in self._finished[1:])
        return Progress(done / (done + left), seconds)

    def _rounds_left(self) -> dict[Fit, int]:
        return {fit: max(0, max(mean.wanted for mean in users) - self._have[fit]) for fit, users in self._users.items()}

    def _cost_left(self) -> float:
        return sum(self._cost[fit] * rounds for fit, rounds in self._rounds_left().items())

    def _load(self) -> Load:
        left = self._rounds_left().items()
        python_seconds = sum(fit.problem.model.python_seconds(len(fit.train)) * rounds for fit, rounds in left)
        only_forests = all(isinstance(fit.problem.model, Forest) for fit, rounds in left if rounds)
        seconds = self._cost_left()
        return Load(seconds, python_seconds if only_forests else seconds, max(self._cost.values()))


def _key(fit: Fit, number: int) -> str:
    return f"{fit.key}-{number}-{fit.problem.model.rounds[number]}"


def _itself(value: Any) -> Any:
    return value
