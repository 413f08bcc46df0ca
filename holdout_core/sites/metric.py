"""The main score of a target: the one that ranges, gaps, locks and the expected error are given in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from holdout_core.basics.arrays import Floats


@dataclass(frozen=True)
class Metric:
    name: str  # in files
    label: str  # on screen
    power: float  # the score is the mean loss to this power
    worst: float
    columns: tuple[str, ...]  # all the scores of such a target, this one among them

    def of(self, mean_loss: Any) -> Any:
        """A mean loss as this score. The end of a range stops at the worst score there can be."""
        return np.minimum(np.power(mean_loss, self.power), self.worst)


def metric_for(classes: int) -> Metric:
    """`classes` is 0 for a target of numbers."""
    if not classes:
        return Metric("rmse", "RMSE", 0.5, np.inf, ("mae", "rmse", "bias", "r2"))
    worst = 1 if classes == 2 else 2
    return Metric("brier", "Brier score", 1, worst, ("accuracy", "balanced_accuracy", "auc", "brier"))


def squared_loss(predicted: Floats, observed: Floats) -> Floats:
    """Each row's squared error; for classes its Brier score, which by custom counts only one class of two."""
    return ((predicted - observed) ** 2).sum(axis=1) / (2 if predicted.shape[1] == 2 else 1)


def as_predicted(target: Floats, classes: int) -> Floats:
    """The target as a prediction would give it: one column, or a column of 0 and 1 for each class."""
    return (target[:, None] == np.arange(classes)).astype(float) if classes else target[:, None]
