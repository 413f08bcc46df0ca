"""Small scikit-learn estimators for the built-in kinds. Each serves for numbers and for classes."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor

from holdout_core.basics.arrays import Floats


class Penalised(BaseEstimator):
    """Ridge or logistic regression, with the one name `alpha` for the strength of the penalty."""

    def __init__(self, classes: bool, alpha: float = 1.0) -> None:
        self.classes, self.alpha = classes, alpha

    def fit(self, x: Any, y: Floats) -> Self:
        self.fitted_ = LogisticRegression(C=1 / self.alpha, max_iter=1000) if self.classes else Ridge(self.alpha)
        self.classes_ = np.unique(y) if self.classes else None
        self.fitted_.fit(x, y)
        return self

    def predict(self, x: Any) -> Floats:
        return self.fitted_.predict(x)

    def predict_proba(self, x: Any) -> Floats:
        return self.fitted_.predict_proba(x)


class MeanEstimator(BaseEstimator):
    """Predicts a mean of the target. For classes that is the mean of a column of 0 and 1 for each: their shares."""

    classes: bool

    def fit(self, x: Any, y: Floats) -> Self:
        self.classes_ = np.unique(y) if self.classes else np.empty(0)
        self._learn(x, (y[:, None] == self.classes_).astype(float) if self.classes else y[:, None])
        return self

    def predict(self, x: Any) -> Floats:
        return self._means(x)[:, 0]

    def predict_proba(self, x: Any) -> Floats:
        # Kriging's weights can be negative.
        shares = self._means(x).clip(0)
        return shares / shares.sum(axis=1, keepdims=True)

    def _learn(self, x: Any, target: Floats) -> None:
        raise NotImplementedError

    def _means(self, x: Any) -> Floats:
        raise NotImplementedError


def place_means(points: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Each distinct place and its mean target, so that a place counts once however many rows it has."""
    places, place = np.unique(points, axis=0, return_inverse=True)
    return places, pd.DataFrame(target).groupby(place).mean().to_numpy()


class NearestPlaces(MeanEstimator):
    """
    >>> NearestPlaces(False, 2).fit(np.array([[0.0], [0], [4], [9]]), np.array([0.0, 20, 50, 90])).predict([[1]])
    array([20.])
    """

    def __init__(self, classes: bool, n_neighbors: int = 10, weights: str = "distance") -> None:
        self.classes, self.n_neighbors, self.weights = classes, n_neighbors, weights

    def _learn(self, x: Floats, target: Floats) -> None:
        places, means = place_means(x, target)
        self.fitted_ = KNeighborsRegressor(min(self.n_neighbors, len(places)), weights=self.weights).fit(places, means)

    def _means(self, x: Floats) -> Floats:
        return self.fitted_.predict(x)


class GroupAverage(MeanEstimator):
    """Dates count by their month of the year, and numbers with many values by `bands` of equal size.

    A row whose group training lacks takes the mean by the columns before the last, and so on back to the mean of all.

    >>> rows = pd.DataFrame({"soil": ["clay", "clay", "sand"], "depth": [1.0, 2, 1]})
    >>> new = pd.DataFrame({"soil": ["clay", "sand", "peat"], "depth": [2.0, 2, 2]})
    >>> GroupAverage(False).fit(rows, np.array([10.0, 20, 60])).predict(new)
    array([20., 60., 30.])
    """

    def __init__(self, classes: bool, bands: int = 12) -> None:
        self.classes, self.bands = classes, bands

    def _learn(self, x: pd.DataFrame, target: Floats) -> None:
        self.edges_ = {name: self._edges(cells.dropna()) for name, cells in x.select_dtypes("number").items()}
        groups = self._groups(x)
        self.overall_ = target.mean(axis=0)
        self.means_ = [pd.DataFrame(target).groupby(group).mean() for group in groups]

    def _edges(self, values: pd.Series) -> Floats:
        distinct = np.unique(values)
        if len(distinct) > self.bands:
            return np.quantile(values, np.arange(1, self.bands) / self.bands)
        return (distinct[:-1] + distinct[1:]) / 2

    def _groups(self, x: pd.DataFrame) -> list[np.ndarray]:
        """Each row's group by the first column, by the first two, and so on."""
        keys = {}
        for name, cells in x.items():
            if name in self.edges_:
                keys[name] = np.where(cells.isna(), -1, np.searchsorted(self.edges_[name], cells))
            else:
                keys[name] = cells.dt.month.astype(float) if cells.dtype.kind == "M" else cells
        table = pd.DataFrame(keys)
        return [
            pd.util.hash_pandas_object(table.iloc[:, : 1 + last], index=False).to_numpy() for last in range(len(keys))
        ]

    def _means(self, x: pd.DataFrame) -> Floats:
        means = np.tile(self.overall_, (len(x), 1))
        for group, known in zip(self._groups(x), self.means_, strict=True):
            found = known.reindex(group).to_numpy()
            means = np.where(np.isnan(found), means, found)
        return means
