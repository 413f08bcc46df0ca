"""What a worker does: prepare a fold, then fit and predict one round of its model."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.dummy import DummyClassifier
from threadpoolctl import ThreadpoolController

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.fitting.spread import Spread
from holdout_core.fitting.store import Round
from holdout_core.models.forest import Forest
from holdout_core.models.model import Model
from holdout_core.models.preparation import Preparation
from holdout_core.models.problem import Problem, Tuning
from holdout_core.sites.features import Features

_CHUNK_ROWS = 50_000


@dataclass(frozen=True)
class Prepared:
    """A fold, ready for any number of rounds."""

    preparation: Preparation
    x_train: Any
    y_train: Floats
    x_predict: list[Any]  # in chunks, which bounds the memory that predicting takes


def prepare(problem: Problem, tuning: Tuning, train: Ints, wanted: Ints | Features) -> Prepared:
    """`wanted` is some of the problem's own rows, or other rows altogether."""
    preparation = Preparation(problem, tuning)
    x_train, y_train = preparation.fit_transform(problem.features.take(train), problem.as_fitted(problem.target[train]))
    rows = wanted if isinstance(wanted, Features) else problem.features.take(wanted)
    chunks = (rows.take(slice(start, start + _CHUNK_ROWS)) for start in range(0, len(rows), _CHUNK_ROWS))
    # Trees read their training rows one column at a time.
    x_train = np.asfortranarray(x_train) if problem.model.takes == "trees" else x_train
    return Prepared(preparation, x_train, y_train, [preparation.transform(chunk) for chunk in chunks])


def fit_round(
    prepared: Prepared, model: Model, classes: int, seed: int, number: int, config: dict[str, Any], with_spread: bool
) -> Round:
    """`config` is the caller's scikit-learn settings, which a worker would not otherwise have."""
    # One thread, as the workers already fill the cores, and so that sums come out the same wherever they run.
    # A forest starts no threads, and may itself be in one, where the limit would be the whole process's.
    one_thread = nullcontext() if isinstance(model, Forest) else _threads().limit(limits=1)
    with sklearn.config_context(**config), one_thread:
        estimator = fitted(prepared, model, classes, seed, number)
        parts = [predict(estimator, chunk, prepared.preparation, classes, with_spread) for chunk in prepared.x_predict]
    predicted, spread = map(np.concatenate, zip(*parts, strict=True))
    if not np.isfinite(predicted).all():
        raise HoldoutError(f"{model.title:.80} predicted a blank or infinite value, so it cannot be scored.")
    importances = _importances(estimator, prepared.preparation, model)
    return Round(predicted, importances, sklearn.__version__, spread if with_spread else None)


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


def fitted(prepared: Prepared, model: Model, classes: int, seed: int, number: int) -> Any:
    """One round's estimator."""
    x, y, settings = prepared.x_train, prepared.y_train, dict(prepared.preparation.tuning.settings)
    if classes and not np.ptp(y):
        # Most classifiers refuse a single class, and there is only one answer.
        return DummyClassifier().fit(x, y.astype(int))
    estimator = model.estimator(bool(classes), seed, number)
    if not settings:
        return estimator.fit(x, y.astype(int) if classes else y)
    try:
        return model.tuned(estimator, settings).fit(x, y.astype(int) if classes else y)
    except (ValueError, TypeError, ZeroDivisionError) as error:
        raise HoldoutError(f"The {model.title:.80} cannot take {settings} from its grid: {error}") from None


def _importances(estimator: Any, preparation: Preparation, model: Model) -> Floats:
    """Of each feature: a forest's own, and otherwise the same for all."""
    source, selected = preparation.feature_of_column, preparation.tuning.features
    of_column = getattr(estimator, "feature_importances_", None) if model.takes == "trees" else None
    of_feature = np.ones(len(set(source))) if of_column is None else np.bincount(source, np.nan_to_num(of_column))
    if selected is None:
        return of_feature.astype(float)
    return pd.Series(of_feature[: len(selected)], selected).reindex(preparation.names, fill_value=0).to_numpy(float)


def predict(estimator: Any, x: Any, preparation: Preparation, classes: int, with_spread: bool) -> tuple[Floats, Floats]:
    """One round's predictions, and the variance among its trees; or zeros, if that is not wanted."""
    rescaling = preparation.target_rescaling
    if not with_spread or not hasattr(estimator, "estimators_"):
        return rescaling.undo(_predict(estimator, x, classes)), np.zeros(len(x))
    spread, x = Spread(), np.ascontiguousarray(x)
    for tree in estimator.estimators_:
        if classes:
            predicted = np.zeros((len(x), classes))
            predicted[:, estimator.classes_] = tree.tree_.predict(x)
        else:
            predicted = tree.tree_.predict(x)
        spread.add(predicted, 0, 1)
    return rescaling.undo(spread.mean), spread.variance * rescaling.unit**2


def _predict(estimator: Any, x: Any, classes: int) -> Floats:
    if not classes:
        return np.reshape(estimator.predict(x), (-1, 1))
    if not hasattr(estimator, "predict_proba"):
        return np.eye(classes)[estimator.predict(x)]
    # A class that training lacks keeps its column, with a probability of zero.
    shares = np.zeros((len(x), classes))
    shares[:, estimator.classes_] = estimator.predict_proba(x)
    return shares
