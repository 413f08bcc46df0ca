"""The area of applicability (Meyer and Pebesma 2021): where rows' features resemble training's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints, Mask
from holdout_core.fitting.predictions import Predictions
from holdout_core.sites.features import Features

# The threshold and the mean distance come from samples; every training row can be someone's nearest.
_THRESHOLD_ROWS = 3000
_PAIRS = 100_000
# Distances are worked out in pieces of about this many numbers, which bounds the memory.
_CELLS = 500_000


@dataclass(frozen=True)
class Points:
    """Rows as points. Any two labels are as far apart as two random values of a standardised number."""

    numbers: Floats
    labels: Floats
    label_costs: Floats  # for each column of labels, the squared distance between two that differ

    def __getitem__(self, rows: Ints) -> "Points":
        return Points(self.numbers[rows], self.labels[rows], self.label_costs)

    def distance(self, others: "Points") -> Floats:
        """Pair by pair."""
        squared = ((self.numbers - others.numbers) ** 2).sum(axis=1)
        return np.sqrt(squared + (self.labels != others.labels) @ self.label_costs)

    def to_nearest(self, among: "Points") -> Floats:
        from sklearn.neighbors import NearestNeighbors

        if not len(self.label_costs):
            nearest = NearestNeighbors(n_neighbors=1).fit(among.numbers).kneighbors(self.numbers, return_distance=False)
            return self.distance(among[nearest[:, 0]])
        count, sizes, found = len(self.numbers), (among.numbers**2).sum(axis=1), []
        for some in np.array_split(np.arange(count), min(count, 1 + count * len(sizes) // _CELLS)):
            # A row's own size is the same against every other, so it is left out.
            squared = sizes - 2 * self.numbers[some] @ among.numbers.T
            for own, theirs, cost in zip(self.labels[some].T, among.labels.T, self.label_costs, strict=True):
                squared += cost * (own[:, None] != theirs)
            found.append(squared.argmin(axis=1))
        return self.distance(among[np.concatenate(found)])


class AreaOfApplicability:
    """Learnt from the training rows, and from how far some held-out rows lay from theirs.

    Attributes
    ----------
    threshold : float
        A row whose dissimilarity is above it lies outside.
    entries, held_out : ndarray
        A sample of the held-out entries, and the dissimilarity of each from its fold's training rows.
    """

    def __init__(self, features: Features, tested: Predictions) -> None:
        rows, random = tested.split.sites.rows, np.random.RandomState(0)
        self._is_label, self._importances = features.is_label, tested.importances[: len(features.names)]
        usual = pd.DataFrame(features.values[rows][:, ~self._is_label])
        self._median, self._mean, self._deviation = usual.median(), usual.mean(), usual.std().replace(0, np.nan)
        points = self._points(features)
        self._training = points[rows]

        first, second = rows[random.randint(len(rows), size=(2, _PAIRS))]
        pairs = np.array_split(np.flatnonzero(first != second), 1 + _PAIRS * len(features.names) // _CELLS)
        mean_distance = np.concatenate([points[first[some]].distance(points[second[some]]) for some in pairs]).mean()
        # Where the training rows are all alike, any unit will do.
        self._unit = mean_distance or 1.0

        self.entries = np.sort(random.permutation(len(tested.rows))[:_THRESHOLD_ROWS])
        fold, folds = tested.fold[self.entries], tested.split.feasible
        nearest = [
            points[tested.rows[self.entries[fold == at]]].to_nearest(points[folds[at].train]) for at in np.unique(fold)
        ]
        self.held_out = np.concatenate(nearest) / self._unit
        low, high = np.quantile(self.held_out, [0.25, 0.75])
        self.threshold = float(min(high + 1.5 * (high - low), self.held_out.max()))

    def dissimilarity(self, features: Features) -> Floats:
        """Each row's distance to the nearest training row, over the mean distance between those."""
        return self._points(features).to_nearest(self._training) / self._unit

    def _points(self, features: Features) -> Points:
        """Standardised on the training rows, and multiplied by importance."""
        numbers = pd.DataFrame(features.values[:, ~self._is_label]).fillna(self._median)
        numbers = ((numbers - self._mean) / self._deviation).fillna(0).to_numpy() * self._importances[~self._is_label]
        labels = np.nan_to_num(features.values[:, self._is_label], nan=-1)
        # A column of zeros stands in when no feature is a number.
        numbers = numbers if numbers.size else np.zeros((len(features), 1))
        return Points(numbers, labels, 2 * self._importances[self._is_label] ** 2)


@dataclass(frozen=True)
class Applicability:
    """Of some planned rows."""

    dissimilarity: Floats
    threshold: float

    @property
    def outside(self) -> Mask:
        return self.dissimilarity > self.threshold
