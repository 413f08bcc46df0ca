"""What the evidence folds say of a model's errors, set against how far a forest's trees disagreed there."""

from dataclasses import dataclass
from functools import cached_property

from holdout_core.designs.advice import out_of_reach
from holdout_core.fitting.predictions import Predictions
from holdout_core.sites.deployment import Deployment


@dataclass(frozen=True, eq=False)
class Calibration:
    """Both sets of predictions have their `spread`: the model's own, or that of a forest on the same folds."""

    random: Predictions
    matched: Predictions
    deployment: Deployment
    log_target: bool

    @cached_property
    def out_of_reach(self) -> str:
        """Why these folds say nothing of the deployment, if so. There is then no expected error, and no interval."""
        return out_of_reach([self.random.split, self.matched.split], self.deployment)

    @cached_property
    def correction(self) -> float:
        """What the final model's predictions are multiplied by."""
        return log_correction(self.random if self.out_of_reach else self.matched) if self.log_target else 1.0


def log_correction(tested: Predictions) -> float:
    """The exponential of a mean logarithm runs low. This factor brings held-out predictions up to their true mean."""
    return float(tested.weight @ tested.observed[:, 0] / (tested.weight @ tested.predicted[:, 0]))
