"""The area of applicability (Meyer and Pebesma 2021): where deployment's features resemble training's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from holdout_core.finding import Finding
from holdout_core.fitting.tally import Predictions
from holdout_core.ground import Floats, Ints, Mask
from holdout_core.sites.features import Features
from holdout_core.wording import count

# The threshold and the mean distance come from samples; every training row can be someone's nearest.
_THRESHOLD_ROWS = 3000
_MOST_PLANNED = 20_000
_PAIRS = 100_000


@dataclass(frozen=True)
class Applicability:
    rows: Ints  # of the deployment table: all of them, or an even sample of a very long one
    dissimilarity: Floats
    threshold: float

    @property
    def outside(self) -> Mask:
        return self.dissimilarity > self.threshold

    def findings(self) -> list[Finding]:
        share = self.outside.mean()
        # The threshold is a fence for outliers, so a few points pass it even when nothing has shifted.
        if share <= 0.1:
            return []
        return [
            Finding(
                "outside-applicability",
                "warn",
                f"{share:.0%} of {count(len(self.rows), 'planned row')} are less like the training rows, in their "
                "features, than the holdout's test rows were.",
                "The scores do not speak for those rows. Collect sites like them, or mark their predictions.",
            )
        ]


def applicability(features: Features, headline: Predictions, planned: Ints) -> Applicability | None:
    """`features` holds the sites' rows, then the deployment's. None when the training rows are all alike."""
    sites, random = headline.split.sites, np.random.RandomState(0)
    importances = headline.importances if len(headline.importances) else np.ones(len(features.names))
    space = _weighted(features, sites.rows, importances)
    first, second = sites.rows[random.randint(len(sites.rows), size=(2, _PAIRS))]
    pairs = first != second
    mean_distance = np.linalg.norm(space[first[pairs]] - space[second[pairs]], axis=1).mean()
    if not mean_distance > 0:
        return None

    sample = np.sort(random.permutation(len(headline.rows))[:_THRESHOLD_ROWS])
    tested = np.concatenate(
        [
            _nearest(
                space[headline.rows[sample[headline.fold[sample] == each]]], space[headline.split.feasible[each].train]
            )
            for each in np.unique(headline.fold[sample])
        ]
    )
    low, high = np.quantile(tested, [0.25, 0.75])
    threshold = min(high + 1.5 * (high - low), tested.max())
    planned = planned[:: -(-len(planned) // _MOST_PLANNED)]
    nearest = _nearest(space[planned], space[sites.rows])
    return Applicability(planned - len(sites), nearest / mean_distance, float(threshold / mean_distance))


def _weighted(features: Features, training: Ints, importances: Floats) -> Floats:
    """Features standardised on the training rows and multiplied by importance. A label is a column each."""
    columns = []
    for name, values, importance in zip(features.names, features.values.T, importances, strict=True):
        known = pd.Series(values[training]).dropna()
        if known.empty:
            continue
        if name in features.levels:
            # Two different labels are then as far apart as two random values of a standardised number.
            columns += [(values == label) * importance for label in known.value_counts().index[:20]]
        elif known.std() > 0:
            columns.append((np.nan_to_num(values, nan=known.median()) - known.mean()) / known.std() * importance)
    return np.column_stack(columns or [np.zeros(len(features.values))])


def _nearest(points: Floats, among: Floats) -> Floats:
    from sklearn.metrics import pairwise_distances_argmin

    return np.linalg.norm(points - among[pairwise_distances_argmin(points, among)], axis=1)
