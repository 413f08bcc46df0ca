"""How far a forest's trees disagree at each row. They disagree most where the forest knows least."""

from typing import Any

from holdout_core.basics.arrays import Floats
from holdout_core.sites.metric import squared_loss


class Spread:
    """A running mean and variance over trees, or over rounds of them (Chan's update).

    >>> import numpy as np
    >>> spread = Spread()
    >>> spread.add(np.array([[1.0]]), 0, 1), spread.add(np.array([[5.0]]), 0, 1), spread.variance
    (None, None, array([4.]))
    """

    def __init__(self) -> None:
        self.mean: Any = 0.0
        self.variance: Any = 0.0
        self._trees = 0

    def add(self, predicted: Floats, variance: Floats | float, trees: int) -> None:
        """Take some more trees: their mean prediction, and the variance among them."""
        self._trees += trees
        share = trees / self._trees
        between = squared_loss(predicted, self.mean)
        self.variance = (1 - share) * self.variance + share * variance + share * (1 - share) * between
        self.mean = self.mean + share * (predicted - self.mean)
