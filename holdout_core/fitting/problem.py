"""What is to be learnt, as plain arrays that can travel to a worker."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from holdout_core.errors import HoldoutError
from holdout_core.fitting.rescale import rescaling_for
from holdout_core.ground import Floats, Ints
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features, features_of
from holdout_core.study import Model


@dataclass(frozen=True, eq=False)
class Problem:
    features: Features
    target: Floats  # in its own units, or the position of its class
    classes: int  # 0 for regression
    site: Ints
    points: Floats
    model: Model
    seed: int
    estimator: Any = None  # in place of the forest

    @cached_property
    def digest(self) -> str:
        """Changes whenever a round's predictions could. The number of trees is no part of it."""
        features, model = self.features, self.model
        treated = [(name in features.levels, name in model.regional_average) for name in features.names]
        digest = hashlib.sha256(repr((treated, self.classes, model.engine, model.log_target, self.seed)).encode())
        arrays = [*features.values.T, self.target]
        if any(map(rescaling_for, [*arrays, *([np.log(self.target[self.target > 0])] if model.log_target else [])])):
            digest.update(b"rescaled")
        if model.regional_average:
            arrays.append(self.site)
        if model.neighbour_average:
            arrays += [self.site, *self.points.T, np.array([model.neighbour_average])]
        for array in arrays:
            # NaN has many bit patterns.
            digest.update(np.where(np.isnan(array), np.inf, array).astype("<f8").tobytes())
        return digest.hexdigest()

    @property
    def model_name(self) -> str:
        return f"random forest ({self.model.engine} engine)" if self.estimator is None else repr(self.estimator)

    @property
    def description(self) -> str:
        """The model with every setting that moves its score, for the record of attempts."""
        model, words = self.model, [self.model_name]
        if self.estimator is None and model.trees != "auto":
            words.append(f"{model.trees} trees")
        if model.log_target:
            words.append("on the logarithm")
        if model.regional_average:
            words.append(f"average by {' and '.join(model.regional_average)}")
        if model.neighbour_average:
            words.append(f"average of the {model.neighbour_average} nearest sites")
        return ", ".join(words)

    def observed(self, rows: Ints) -> Floats:
        """The target as a prediction would give it: one column, or a column of 0 and 1 for each class."""
        target = self.target[rows, None]
        return (target == np.arange(self.classes)).astype(float) if self.classes else target

    def in_own_units(self, fitted: Floats) -> Floats:
        return np.exp(fitted) if self.model.log_target else fitted


def feature_names(sites: Sites, model: Model) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*sites.data.features, *model.regional_average)))


def check_posable(sites: Sites, model: Model) -> None:
    target = sites.data.target
    if not target:
        raise HoldoutError("There is no target. Name the column to predict (data.target in a study file).")
    if not np.ptp(sites.target[sites.rows]):
        raise HoldoutError(f'"{target}" is the same in every usable row, so there is nothing to predict. Change it.')
    if not feature_names(sites, model) and not model.neighbour_average:
        raise HoldoutError("There are no features. List the columns to predict from (data.features).")
    if target in model.regional_average:
        raise HoldoutError(f'regional_average lists the target, "{target}". List the districts to average it over.')
    if model.log_target and sites.classes:
        raise HoldoutError(f'log_target is for numbers, and "{target}" holds classes. Turn it off.')
    if model.log_target and len(low := sites.rows[sites.target[sites.rows] <= 0]):
        raise HoldoutError(
            f'log_target needs values above zero, and "{target}" is {sites.target[low[0]]:g} on '
            f"{sites.table.line(int(low[0]))}. Turn it off, or correct the {len(low):,} such cells."
        )
    if (np.abs(sites.target[sites.rows]) > 1e30).any():
        raise HoldoutError(f'"{target}" holds numbers too large to score. Rescale or blank them.')
    if model.engine == "fast" and not find_spec("sklearnex"):
        raise HoldoutError(
            'engine = "fast" needs scikit-learn-intelex, which runs on x86-64 Linux and Windows. Install '
            'the `fast` extra, or use engine = "sklearn".'
        )


def _check_estimator(estimator: Any, classes: bool) -> None:
    from sklearn.base import is_classifier

    is_estimator = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not (is_estimator and hasattr(estimator, "predict") and is_classifier(estimator) == classes):
        wanted = "a classifier, such as LogisticRegression()" if classes else "a regressor, such as Ridge()"
        raise HoldoutError(f"This target needs {wanted}, and {estimator!r:.80} is not one.")


def pose(sites: Sites, model: Model, seed: int, estimator: Any = None) -> Problem:
    """The problem for some sites."""
    check_posable(sites, model)
    if estimator is not None:
        _check_estimator(estimator, bool(sites.classes))
    features = features_of(sites, feature_names(sites, model), model.regional_average)
    return Problem(
        features, sites.target, len(sites.classes), sites.site, sites.places[sites.place], model, seed, estimator
    )
