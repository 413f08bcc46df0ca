"""Growing every fold's forest in rounds: progress, preview, cancel and resume from one loop."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from joblib import cpu_count

from holdout_core.designs.fold import Split
from holdout_core.fitting.pools import ON_THE_SPOT, START_SECONDS, Pool, open_pool
from holdout_core.fitting.problem import Problem
from holdout_core.fitting.store import Round, RoundStore
from holdout_core.fitting.tally import ROUND_TREES, Fit, Predictions, Tally, fits_of, most_trees
from holdout_core.study import Model

# Prepared folds are kept between rounds up to this size. Past it they are prepared again.
_KEPT_BYTES = 400 * 2**20


@dataclass(frozen=True)
class Progress:
    share: float
    seconds_left: float | None
    # Given once when every split has a round and more are to come, and at the end.
    predictions: tuple[Predictions, ...] | None = None
    finished: bool = False
    fitted: int = 0  # the rounds grown in this run, as against found in the store
    stored_keys: tuple[str, ...] = ()
    sklearn_versions: tuple[str, ...] = ()


def round_seconds(rows: int, features: int, trees: int = ROUND_TREES) -> float:
    """A rough cost on one core of a recent machine."""
    return trees * (0.0006 + 3e-8 * rows * math.log2(rows + 1) * max(1, features // 3))


def likely_cost(splits: tuple[Split, ...], features: int, model: Model) -> tuple[int, float]:
    """The number of fits in a run, and roughly its seconds."""
    trees = 125 if model.trees == "auto" else model.trees
    folds = [fold for split in splits for fold in split.feasible]
    work = sum(round_seconds(fold.counts["train"], features, trees) for fold in folds)
    return len(folds), START_SECONDS + work / cpu_count()


def grow(
    problem: Problem, splits: tuple[Split, ...], store: RoundStore | None, scheduler: str | None = None
) -> Generator[Progress, None, None]:
    """Fit every feasible fold. Closing the iterator cancels the work; finished rounds stay in the store."""
    with ExitStack() as stack:
        # A user's own estimator has no key that could be trusted to change when it does.
        store = store if problem.estimator is None else None
        yield from _Grower(problem, splits, store, lambda work: stack.enter_context(open_pool(work, scheduler))).run()


def grow_all(problem: Problem, splits: tuple[Split, ...], store: RoundStore | None = None) -> tuple[Predictions, ...]:
    *_, last = grow(problem, splits, store)
    return last.predictions or ()


def _itself(value: Any) -> Any:
    return value


class _Grower:
    def __init__(
        self, problem: Problem, splits: tuple[Split, ...], store: RoundStore | None, start: Callable[[float], Pool]
    ) -> None:
        self.problem, self.store, self.start = problem, store, start
        fits = fits_of(problem, splits)
        self.tallies = [Tally(split, problem, fits) for split in splits if split.feasible]
        self.users: dict[Fit, list[Tally]] = {}
        for tally in self.tallies:
            for fit in tally.fits:
                self.users.setdefault(fit, []).append(tally)
        width = len(problem.features.names)
        self.cost = {fit: round_seconds(fit.fold.counts["train"], width) for fit in self.users}
        self.have = dict.fromkeys(self.users, 0)
        self.pool: Pool | None = None
        self.running: dict[Future[Round], tuple[Fit, int]] = {}
        self.prepared: dict[Fit, Any] = {}
        self.keys: list[str] = []
        self.versions: set[str] = set()
        self.fitted, self.fitted_cost, self.began = 0, 0.0, 0.0
        self.previewed = False

    def run(self) -> Iterator[Progress]:
        for number in range(math.ceil(most_trees(self.problem) / ROUND_TREES)):
            if self.pool is ON_THE_SPOT:
                # Scores may settle later than was guessed, and workers be worth starting after all.
                yield self._collect()
                self.pool = None
            for fit in self.users:
                while self._must_wait(fit, number):
                    yield self._collect()
                if self._open_users(fit):
                    self._begin(fit, number)
        while not all(tally.settled for tally in self.tallies):
            yield self._collect()
        yield Progress(1, 0, self._predictions(), True, self.fitted, tuple(self.keys), tuple(sorted(self.versions)))

    def _open_users(self, fit: Fit) -> list[Tally]:
        return [tally for tally in self.users[fit] if not tally.settled]

    def _must_wait(self, fit: Fit, number: int) -> bool:
        """A round that may prove needless is begun only for a worker that would otherwise stand idle."""
        if self.pool is None or not (users := self._open_users(fit)):
            return False
        sure = any(tally.surely_needs(number) for tally in users)
        return len(self.running) >= (2 * self.pool.workers - 1 if sure else self.pool.workers)

    def _trees(self, number: int) -> int:
        return min(ROUND_TREES, most_trees(self.problem) - number * ROUND_TREES)

    def _key(self, fit: Fit, number: int) -> str:
        return f"{fit.key}-{number}-{self._trees(number)}"

    def _begin(self, fit: Fit, number: int) -> None:
        problem = self.problem
        if self.store and (found := self.store.get(self._key(fit, number), (len(fit.rows), problem.classes or 1))):
            self._take(fit, number, found)
            return
        if self.pool is None:
            self.pool = self.start(self._cost_left())
            self.shared = self.pool.keep(_itself, problem)
        # scikit-learn takes a second to load, which a run that is all in the store never pays.
        from sklearn import get_config

        from holdout_core.fitting import forest, prepare

        prepared = self.prepared.get(fit) or self.pool.keep(prepare.prepare, self.shared, fit.fold.train, fit.rows)
        if (len(self.prepared) + 1) * problem.features.values.nbytes / 2 <= _KEPT_BYTES:
            self.prepared[fit] = prepared
        if problem.estimator is None:
            settings = (problem.model.engine, problem.seed, number * ROUND_TREES, self._trees(number))
            future = self.pool.submit(forest.grow_round, prepared, problem.classes, *settings)
        else:
            future = self.pool.submit(forest.fit_estimator, prepared, problem.classes, problem.estimator, get_config())
        self.running[future] = fit, number

    def _take(self, fit: Fit, number: int, grown: Round) -> None:
        self.have[fit] += 1
        self.keys.append(self._key(fit, number))
        self.versions.add(grown.sklearn_version)
        for tally in self._open_users(fit):
            tally.add(fit, number, grown)

    def _collect(self) -> Progress:
        for future in wait(self.running, timeout=0.2, return_when=FIRST_COMPLETED).done:
            fit, number = self.running.pop(future)
            if self.store:
                self.store.put(self._key(fit, number), future.result())
            self._take(fit, number, future.result())
            self.fitted += 1
            # The clock starts at the first result, so that starting the workers does not count as their pace.
            self.fitted_cost += self.cost[fit] if self.began else 0
            self.began = self.began or time.monotonic()

        left, done = self._cost_left(), sum(self.cost[fit] * have for fit, have in self.have.items())
        steady = self.pool is not None and self.fitted > 2 * self.pool.workers + 1
        seconds = left * (time.monotonic() - self.began) / self.fitted_cost if steady else None
        preview = not self.previewed and left > 0 and all(tally.rounds for tally in self.tallies)
        self.previewed |= preview
        return Progress(done / (done + left), seconds, self._predictions() if preview else None)

    def _cost_left(self) -> float:
        wanted = {fit: max(tally.wanted for tally in users) for fit, users in self.users.items()}
        return sum(self.cost[fit] * max(0, wanted[fit] - have) for fit, have in self.have.items())

    def _predictions(self) -> tuple[Predictions, ...]:
        return tuple(tally.predictions() for tally in self.tallies)
