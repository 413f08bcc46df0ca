"""One round of one fold's forest."""

from importlib import import_module
from typing import Any

import numpy as np
import sklearn
from sklearn.dummy import DummyClassifier

from holdout_core.errors import HoldoutError
from holdout_core.fitting.prepare import Prepared
from holdout_core.fitting.store import Round

_ENGINES = {"sklearn": "sklearn.ensemble", "fast": "sklearnex.ensemble"}


def grow_round(prepared: Prepared, classes: int, engine: str, seed: int, grown: int, trees: int) -> Round:
    """The trees that follow the first `grown` of the forest with this seed."""
    random = np.random.RandomState(seed)
    random.randint(2**31 - 1, size=grown)
    forests = import_module(_ENGINES[engine])
    if classes:
        forest = forests.RandomForestClassifier(trees, max_features="sqrt", random_state=random)
    else:
        forest = forests.RandomForestRegressor(trees, max_features=1 / 3, random_state=random)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        predicted = _fit_and_predict(forest.set_params(n_jobs=1), prepared, classes)
        importances = np.bincount(prepared.feature_of_column, np.nan_to_num(forest.feature_importances_))
    if prepared.target_rescaling:
        predicted = prepared.target_rescaling.undo(predicted)
    return Round(predicted, importances.astype(float), sklearn.__version__)


def fit_estimator(prepared: Prepared, classes: int, estimator: Any, config: dict[str, Any]) -> Round:
    """A user's own estimator, which is fitted once, under the caller's scikit-learn settings."""
    if classes and not np.ptp(prepared.y_train):
        # Most classifiers refuse a single class, and there is only one answer.
        estimator = DummyClassifier()
    with sklearn.config_context(**config):
        predicted = _fit_and_predict(sklearn.base.clone(estimator), prepared, classes)
    if not np.isfinite(predicted).all():
        raise HoldoutError(f"{estimator!r:.80} predicted a blank or infinite value, so it cannot be scored.")
    return Round(predicted, np.empty(0), sklearn.__version__)


def _fit_and_predict(model: Any, prepared: Prepared, classes: int) -> np.ndarray:
    if not classes:
        return np.reshape(model.fit(prepared.x_train, prepared.y_train).predict(prepared.x_predict), (-1, 1))
    # A class that training lacks keeps its column, with a probability of zero.
    shares = np.zeros((len(prepared.x_predict), classes))
    present = np.unique(prepared.y_train).astype(int)
    model.fit(prepared.x_train, prepared.y_train.astype(int))
    if hasattr(model, "predict_proba"):
        shares[:, present] = model.predict_proba(prepared.x_predict)
    else:
        shares[np.arange(len(shares)), model.predict(prepared.x_predict)] = 1
    return shares
