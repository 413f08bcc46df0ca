"""The chosen model fitted on all the rows, held in memory, as the steps of a scikit-learn pipeline."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import cpu_count
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import listed
from holdout_core.fitting import work
from holdout_core.fitting.spread import Spread
from holdout_core.models.problem import Problem, Tuning
from holdout_core.reading import table_from_frame
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features, read_like


class FittedRounds:
    """The same rounds that the workers fit, kept so that they can predict any number of rows."""

    def __init__(self, problem: Problem, tuning: Tuning, rows: Ints, rounds: int) -> None:
        prepared = work.prepare(problem, tuning, rows, rows[:0])
        self._preparation, model = prepared.preparation, problem.model
        with ThreadPoolExecutor(cpu_count()) as pool:
            fit = partial(work.fitted, prepared, model, problem.classes, problem.seed)
            self._estimators = list(pool.map(fit, range(rounds)))
        # Only its settings: the rows themselves stay behind.
        self._problem = replace(problem, features=problem.features.take(rows[:0]), target=np.empty(0))

    def predict(self, features: Features, with_spread: bool = False) -> tuple[Floats, Floats]:
        """The predictions, and if asked for the variance among the trees."""
        problem, x, total = self._problem, self._preparation.transform(features), Spread()
        # Trees predict outside Python's lock. The rounds are still summed in order.
        with ThreadPoolExecutor(cpu_count()) as pool:
            predict = partial(
                work.predict, x=x, preparation=self._preparation, classes=problem.classes, with_spread=with_spread
            )
            for (predicted, spread), trees in zip(
                pool.map(predict, self._estimators), problem.model.rounds, strict=False
            ):
                total.add(predicted, spread, trees or 1)
        return problem.in_own_units(total.mean), problem.variance_in_own_units(total.variance, total.mean)


class _Fitted(BaseEstimator):
    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> Self:
        raise HoldoutError("The final model is fitted already. To fit on other rows, call evaluate on them.")


class RawColumns(TransformerMixin, _Fitted):
    """A DataFrame -> features, read as the study's own table was."""

    def __init__(self, known: Features, ground: Any, x: str, y: str, needs_place: bool) -> None:
        self.known, self.ground, self.x, self.y, self.needs_place = known, ground, x, y, needs_place

    def transform(self, X: pd.DataFrame) -> Features:
        # A column of row numbers keeps the reader from passing over a row whose cells are all blank.
        table = table_from_frame(X.assign(**{"row of the frame": np.arange(len(X))}))
        place = [self.x, self.y]
        needed = dict.fromkeys([*self.known.names, *(place if self.needs_place else ())])
        if lacking := [name for name in needed if not table.has(name)]:
            raise HoldoutError(f"The model needs the columns {listed(lacking, 20)}. Add them.")
        coordinates = {name: table.coordinates(name) for name in place if name in needed}
        points = self.ground.points(*coordinates.values()) if self.needs_place else np.zeros((len(table), 3))
        if not np.isfinite(points).all():
            raise HoldoutError("The model needs usable coordinates in every row. Fill them in, or drop those rows.")
        return replace(read_like(self.known, table, coordinates), points=points, site=np.full(len(table), -1))


class FinalEstimator(_Fitted):
    def __init__(self, rounds: FittedRounds, classes: tuple[str, ...], correction: float) -> None:
        self.rounds, self.classes, self.correction = rounds, classes, correction

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.classes, object)

    def predict(self, X: Features) -> np.ndarray:
        predicted = self.rounds.predict(X)[0]
        return self.classes_[predicted.argmax(axis=1)] if self.classes else predicted[:, 0] * self.correction

    def predict_proba(self, X: Features) -> Floats:
        if not self.classes:
            raise HoldoutError("This model predicts a number, and so has no probabilities. Call predict.")
        return self.rounds.predict(X)[0]


def pipeline_of(problem: Problem, sites: Sites, rounds: FittedRounds, correction: float) -> Pipeline:
    model, data = problem.model, sites.data
    needs_place = model.takes == "places" or bool(model.neighbour_average)
    columns = RawColumns(problem.features.take(sites.rows[:0]), sites.ground, str(data.x), str(data.y), needs_place)
    return Pipeline([("columns", columns), ("model", FinalEstimator(rounds, sites.classes, correction))])
