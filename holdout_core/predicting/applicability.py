"""The area of applicability (Meyer and Pebesma 2021): where deployment's features resemble training's."""

from dataclasses import dataclass

import numpy as np

from holdout_core.basics.arrays import Floats, Ints, Mask, evenly, standardised
from holdout_core.fitting.predictions import Predictions
from holdout_core.sites.features import Features

# The threshold and the mean distance come from samples; every training row can be someone's nearest.
_THRESHOLD_ROWS = 3000
_MOST_PLANNED = 20_000
_PAIRS = 100_000
# Distances are worked out in pieces of about this many numbers, which bounds the memory.
_CELLS = 500_000


@dataclass(frozen=True)
class Applicability:
    rows: Ints  # among the planned rows: all of them, or an even sample of very many
    dissimilarity: Floats
    threshold: float

    @property
    def outside(self) -> Mask:
        return self.dissimilarity > self.threshold


def applicability(features: Features, planned: Features, headline: Predictions) -> Applicability | None:
    """None when the training rows are all alike."""
    sites, random = headline.split.sites, np.random.RandomState(0)
    count = len(features.names)
    some = evenly(np.arange(len(planned)), _MOST_PLANNED)
    space = _weighted(features, planned.values[some], sites.rows, headline.importances[:count])
    first, second = sites.rows[random.randint(len(sites.rows), size=(2, _PAIRS))]
    pairs = np.array_split(np.flatnonzero(first != second), 1 + _PAIRS * count // _CELLS)
    mean_distance = np.concatenate([space.distance(first[some], second[some]) for some in pairs]).mean()
    if not mean_distance > 0:
        return None

    sample = np.sort(random.permutation(len(headline.rows))[:_THRESHOLD_ROWS])
    tested = np.concatenate(
        [
            space.to_nearest(headline.rows[sample[headline.fold[sample] == each]], headline.split.feasible[each].train)
            for each in np.unique(headline.fold[sample])
        ]
    )
    low, high = np.quantile(tested, [0.25, 0.75])
    threshold = min(high + 1.5 * (high - low), tested.max())
    nearest = space.to_nearest(len(sites) + np.arange(len(some)), sites.rows)
    return Applicability(some, nearest / mean_distance, float(threshold / mean_distance))


@dataclass(frozen=True)
class _Space:
    """Rows as points. Any two labels are as far apart as two random values of a standardised number."""

    numbers: Floats
    labels: Floats
    label_costs: Floats  # for each column of labels, the squared distance between two that differ

    def distance(self, rows: Ints, others: Ints) -> Floats:
        """Pair by pair."""
        squared = ((self.numbers[rows] - self.numbers[others]) ** 2).sum(axis=1)
        return np.sqrt(squared + (self.labels[rows] != self.labels[others]) @ self.label_costs)

    def to_nearest(self, rows: Ints, among: Ints) -> Floats:
        from sklearn.metrics import pairwise_distances_argmin

        numbers = self.numbers[among]
        if not len(self.label_costs):
            return self.distance(rows, among[pairwise_distances_argmin(self.numbers[rows], numbers)])
        sizes, labels, nearest = (numbers**2).sum(axis=1), self.labels[among].T.copy(), []
        for some in np.array_split(rows, min(len(rows), 1 + len(rows) * len(among) // _CELLS)):
            # A row's own size is the same against every other, so it is left out.
            squared = sizes - 2 * self.numbers[some] @ numbers.T
            for own, theirs, cost in zip(self.labels[some].T, labels, self.label_costs, strict=True):
                squared += cost * (own[:, None] != theirs)
            nearest.append(squared.argmin(axis=1))
        return self.distance(rows, among[np.concatenate(nearest)])


def _weighted(features: Features, planned: Floats, training: Ints, importances: Floats) -> _Space:
    """The sites' rows and then the planned ones, standardised on the training rows and multiplied by importance."""
    values, is_label = np.r_[features.values, planned], features.is_label
    numbers = standardised(values[:, ~is_label], values[training][:, ~is_label]) * importances[~is_label]
    labels = np.nan_to_num(values[:, is_label], nan=-1)
    # A column of zeros stands in when no feature is a number.
    return _Space(np.c_[numbers, np.zeros(len(values))], labels, 2 * importances[is_label] ** 2)
