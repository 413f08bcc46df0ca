"""What the evidence folds say of a model's errors, set against how far a forest's trees disagreed there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.designs.advice import out_of_reach, typical_km
from holdout_core.fitting.predictions import Predictions
from holdout_core.sites.deployment import Deployment

# Trees can agree and still be wrong, so some of every row's scale is the same for all.
_MOST_FROM_SPREAD = 0.8
# Keeps ratios of distances finite when deployment is at the sites themselves.
_METRE_KM = 0.001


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

    @cached_property
    def corrected(self) -> tuple[Predictions, Predictions]:
        """The predictions of random rows and of the matched folds, corrected as the final model's are."""
        random, matched = (
            replace(each, predicted=each.predicted * self.correction) for each in (self.random, self.matched)
        )
        return random, matched

    @cached_property
    def shares(self) -> Floats:
        """How much random rows and the matched folds count toward the whole deployment. They sum to one."""
        share = self._share_of_matched(self._remoteness(self.deployment.distances_km).mean())
        return np.array([1 - share, share])

    def share_of_matched(self, distances_km: Floats) -> Floats:
        """How much the matched folds count for each row, by its distance to the nearest site."""
        return self._share_of_matched(self._remoteness(distances_km))

    def _share_of_matched(self, remoteness: Floats) -> Floats:
        """From 0 where random rows lie to 1 where the matched folds do. It stops there, since error levels off."""
        near, far = self._tested_remoteness
        return np.clip((remoteness - near) / (far - near), 0, 1) if far > near else np.ones_like(remoteness)

    def _remoteness(self, distances_km: Floats) -> Floats:
        """0 at a site, and nearer to 1 the further from any."""
        return distances_km / (distances_km + self._half_typical_km)

    @cached_property
    def _half_typical_km(self) -> float:
        return typical_km(self.deployment.distances_km) / 2 + _METRE_KM

    @cached_property
    def _tested_remoteness(self) -> list[float]:
        return [float(self._remoteness(each.distances_km).mean()) for each in (self.random, self.matched)]

    def scale(self, spread: Floats) -> Floats:
        """How large a miss is likely at rows with this spread, where 1 is the average for a held-out row."""
        intercept, slope = self._scale_line
        return intercept + slope * np.sqrt(spread)

    @cached_property
    def _scale_line(self) -> tuple[float, float]:
        """Least squares of the held-out misses on the trees' standard deviation."""
        deviation = np.sqrt(np.concatenate([spread_of(each) for each in self.corrected]))
        miss = np.sqrt(np.concatenate([each.loss for each in self.corrected]))
        if not (np.ptp(deviation) and miss.any()):
            return 1.0, 0.0
        deviation_mean = deviation.mean()
        slope = np.cov(deviation, miss, bias=True)[0, 1] / deviation.var()
        from_spread = float(np.clip(slope * deviation_mean / miss.mean(), 0, _MOST_FROM_SPREAD))
        return 1 - from_spread, from_spread / deviation_mean


def spread_of(tested: Predictions) -> Floats:
    assert tested.spread is not None
    return tested.spread


def log_correction(tested: Predictions) -> float:
    """The exponential of a mean logarithm runs low. This factor brings held-out predictions up to their true mean."""
    return float(tested.weight @ tested.observed[:, 0] / (tested.weight @ tested.predicted[:, 0]))
