"""What a worker does: prepare a fold, then fit and predict one round of its model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from sklearn.dummy import DummyClassifier

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.fitting.store import Round
from holdout_core.models.model import Model
from holdout_core.models.preparation import Preparation
from holdout_core.models.problem import Problem
from holdout_core.sites.features import Features

_CHUNK_ROWS = 50_000


@dataclass(frozen=True)
class Prepared:
    """A fold, ready for any number of rounds."""

    preparation: Preparation
    x_train: Any
    y_train: Floats
    x_predict: list[Any]  # in chunks, which bounds the memory that predicting takes


def prepare(problem: Problem, train: Ints, predict: Ints | Features) -> Prepared:
    """`predict` is some of the problem's own rows, or other rows altogether."""
    preparation = Preparation(problem)
    x_train, y_train = preparation.fit_transform(problem.features.take(train), problem.as_fitted(problem.target[train]))
    rows = predict if isinstance(predict, Features) else problem.features.take(predict)
    chunks = (rows.take(slice(start, start + _CHUNK_ROWS)) for start in range(0, len(rows), _CHUNK_ROWS))
    # Trees read their training rows one column at a time.
    x_train = np.asfortranarray(x_train) if problem.model.is_trees else x_train
    return Prepared(preparation, x_train, y_train, [preparation.transform(chunk) for chunk in chunks])


def fit_round(prepared: Prepared, model: Model, classes: int, seed: int, number: int, config: dict[str, Any]) -> Round:
    """`config` is the caller's scikit-learn settings, which a worker would not otherwise have."""
    estimator, y = model.estimator(bool(classes), seed, number), prepared.y_train
    if classes and not np.ptp(y):
        # Most classifiers refuse a single class, and there is only one answer.
        estimator = DummyClassifier()
    with sklearn.config_context(**config):
        estimator.fit(prepared.x_train, y.astype(int) if classes else y)
        predicted = np.concatenate([_predict(estimator, chunk, classes) for chunk in prepared.x_predict])
    if not np.isfinite(predicted).all():
        raise HoldoutError(f"{model.title:.80} predicted a blank or infinite value, so it cannot be scored.")
    source = prepared.preparation.feature_of_column
    of_column = getattr(estimator, "feature_importances_", 0) if model.is_trees else 1 / np.bincount(source)[source]
    importances = np.bincount(source, np.nan_to_num(of_column) + np.zeros(len(source))).astype(float)
    return Round(prepared.preparation.target_rescaling.undo(predicted), importances, sklearn.__version__)


def _predict(estimator: Any, x: Any, classes: int) -> Floats:
    if not classes:
        return np.reshape(estimator.predict(x), (-1, 1))
    if not hasattr(estimator, "predict_proba"):
        return np.eye(classes)[estimator.predict(x)]
    # A class that training lacks keeps its column, with a probability of zero.
    shares = np.zeros((len(x), classes))
    shares[:, estimator.classes_] = estimator.predict_proba(x)
    return shares
