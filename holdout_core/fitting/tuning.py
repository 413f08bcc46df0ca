"""Choosing a model's settings and features inside each training fold, so that no tested row has a say."""

import math
from collections.abc import Generator, Hashable, Mapping
from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np

from holdout_core.designs.fold import Split
from holdout_core.fitting.fitter import Fitter, Progress
from holdout_core.fitting.predictions import CrossValidation
from holdout_core.models.model import Model
from holdout_core.models.problem import UNTUNED, Problem, Tuning

# After the best single feature, this many more are tried.
_MOST_TRIED = 14
Key = TypeVar("Key", bound=Hashable)
# Yields candidates, is sent their losses on the inner folds, and returns the one that it chose.
Search = Generator[list[Tuning], list[float], Tuning]


def candidates_of(model: Model) -> int:
    """How many a search scores."""
    features = len(model.columns) if model.select_features else 0
    settings = math.prod(map(len, model.grid.values())) if model.grid else 0
    return features + min(max(0, features - 1), _MOST_TRIED) + settings


def _search(problem: Problem) -> Search:
    """Features first, with the kind's usual settings; then the grid, on those features."""
    best, model = UNTUNED, problem.model
    if model.select_features:
        best = yield from _forward_selection(problem.features.names)
    if model.grid:
        grid = [
            replace(best, settings=tuple(zip(model.grid, each, strict=True))) for each in product(*model.grid.values())
        ]
        best = grid[int(np.argmin((yield grid)))]
    return best


def _forward_selection(names: tuple[str, ...]) -> Search:
    """Each feature is scored alone. Then, best first, each joins those kept if that lowers the loss."""
    alone = yield [Tuning(features=(name,)) for name in names]
    ranked = [names[each] for each in np.argsort(alone, kind="stable")]
    kept: tuple[str, ...] = (ranked[0],)
    least = min(alone)
    for name in ranked[1 : 1 + _MOST_TRIED]:
        [loss] = yield [Tuning(features=(*kept, name))]
        if loss < least:
            kept, least = (*kept, name), loss
    return Tuning(features=kept)


def tune(fitter: Fitter, problem: Problem, inner: Mapping[Key, Split]) -> Generator[Progress, None, dict[Key, Tuning]]:
    """What each inner split chooses. The searches go in step, so that the workers always have many fits to share."""
    quick = replace(problem, model=problem.model.for_tuning)
    searches = {key: _search(problem) for key in inner}
    asked = {key: next(search) for key, search in searches.items()}
    chosen: dict[Key, Tuning] = {}
    scored, total = 0, candidates_of(problem.model)
    while asked:
        trials = {key: [_trial(quick, inner[key], tuning) for tuning in tunings] for key, tunings in asked.items()}
        now = len(next(iter(asked.values())))
        for progress in fitter.run([trial.means[inner[key]] for key, own in trials.items() for trial in own]):
            yield Progress((scored + now * progress.share) / total, None)
        scored += now
        for key, own in trials.items():
            try:
                asked[key] = searches[key].send([trial.predictions()[inner[key]].mean_loss for trial in own])
            except StopIteration as end:
                chosen[key] = end.value
                del asked[key]
    return chosen


def _trial(problem: Problem, split: Split, tuning: Tuning) -> CrossValidation:
    return CrossValidation(problem, [split], lambda _: tuning)
