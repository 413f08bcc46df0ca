"""All preprocessing, fitted on one fold's training rows alone."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder

from holdout_core.fitting.neighbour_average import NeighbourAverage
from holdout_core.fitting.problem import Problem
from holdout_core.fitting.rescale import Rescaling, rescaling_for
from holdout_core.ground import Floats, Ints

_INNER_FOLDS = 5


@dataclass(frozen=True)
class Prepared:
    """A fold, ready for any number of rounds."""

    x_train: Any
    y_train: Floats
    x_predict: Any
    feature_of_column: Ints
    target_rescaling: Rescaling | None = None


# The caller may have asked all of scikit-learn for DataFrames.
@sklearn.config_context(transform_output="default")
def prepare(problem: Problem, train: Ints, predict: Ints) -> Prepared:
    features = problem.features
    x_train, x_predict, y = features.values[train], features.values[predict], problem.target[train]
    y = np.log(y) if problem.model.log_target else y
    has_gaps = np.isnan(x_train.sum(axis=0) + x_predict.sum(axis=0))

    def treatment(column: int) -> str:
        if features.names[column] in problem.model.regional_average:
            return "average"
        return "labels" if features.names[column] in features.levels else "gaps" if has_gaps[column] else "whole"

    # Neighbouring columns that are treated alike share a step, which keeps them in the listed order.
    runs = [(how, list(columns)) for how, columns in groupby(range(len(features.names)), treatment)]
    steps = ColumnTransformer(
        [(str(columns[0]), _step(how, problem, train), columns) for how, columns in runs],
        verbose_feature_names_out=False,
    )
    names, sources = [], []
    if runs:
        x_train, x_predict = steps.fit_transform(x_train, y), steps.transform(x_predict)
        names = list(steps.get_feature_names_out(features.names))
        made = [steps.output_indices_[str(columns[0])] for _, columns in runs]
        sources = [np.repeat(c, (out.stop - out.start) // len(c)) for (_, c), out in zip(runs, made, strict=True)]
    if problem.model.neighbour_average:
        # Of two classes, one's share says it all.
        target = problem.observed(train)[:, int(problem.classes == 2) :] if problem.classes else y[:, None]
        average = NeighbourAverage(problem.model.neighbour_average, problem.points[train], problem.site[train], target)
        x_train = np.c_[x_train, average.at(problem.points[train], problem.site[train])]
        x_predict = np.c_[x_predict, average.at(problem.points[predict], problem.site[predict])]
        names += [f"neighbour_average_{each}" for each in range(target.shape[1])]
        sources.append(np.full(target.shape[1], len(features.names)))
    if problem.estimator is not None:
        frames = (pd.DataFrame(x, columns=names) for x in (x_train, x_predict))
        return Prepared(next(frames), y, next(frames), np.empty(0, np.int64))

    for column in range(x_train.shape[1]):
        if rescaling := rescaling_for(x_train[:, column]):
            x_train[:, column] = rescaling.apply(x_train[:, column])
            x_predict[:, column] = rescaling.apply(x_predict[:, column])
    rescaling = rescaling_for(y)
    # Trees read one column at a time, and work in single precision.
    x_train, x_predict = np.asfortranarray(x_train, np.float32), np.ascontiguousarray(x_predict, np.float32)
    return Prepared(x_train, rescaling.apply(y) if rescaling else y, x_predict, np.concatenate(sources), rescaling)


def _step(treatment: str, problem: Problem, train: Ints) -> Any:
    match treatment:
        case "gaps":
            return SimpleImputer(strategy="median", keep_empty_features=True)
        case "labels" if problem.estimator is None:
            return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2)
        case "labels":
            # A tree can cut numbered labels apart; most other models would read an order into them.
            return OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=100)
        case "average":
            return _regional_average(problem, train)
    return "passthrough"


def _regional_average(problem: Problem, train: Ints) -> Any:
    """Mean target by label. A training row gets the mean from other sites, as a test row will."""
    sites, site = np.unique(problem.site[train], return_inverse=True)
    if len(sites) < 2:
        return FunctionTransformer(np.zeros_like, feature_names_out="one-to-one")
    inner = (np.random.RandomState(problem.seed).permutation(len(sites)) % _INNER_FOLDS)[site]
    splits = [(np.flatnonzero(inner != fold), np.flatnonzero(inner == fold)) for fold in np.unique(inner)]
    many_classes = problem.classes and len(np.unique(problem.target[train])) > 2
    return TargetEncoder(target_type="multiclass" if many_classes else "continuous", smooth=1.0, cv=splits)
