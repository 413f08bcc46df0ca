"""The chosen model as it will be used: fitted on all the rows, with its intervals and its area of applicability."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.designs.roles import TRAIN, UNUSED
from holdout_core.fitting.running_mean import RunningMean, fit_for_other_rows
from holdout_core.models.problem import UNTUNED, Problem, Tuning
from holdout_core.predicting.applicability import Applicability, AreaOfApplicability
from holdout_core.predicting.calibration import Calibration
from holdout_core.predicting.intervals import intervals
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features

if TYPE_CHECKING:
    from holdout_core.predicting.final_model import FittedRounds

# A forest that would stop when its score settles has no score here, and takes this many rounds.
_FINAL_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class FinalFit:
    """A model, to be fitted on every usable row."""

    problem: Problem
    sites: Sites
    tuning: Tuning = UNTUNED

    @property
    def _rounds(self) -> int:
        model = self.problem.model
        return _FINAL_ROUNDS if model.settles else len(model.rounds)

    def at(self, planned: Features) -> RunningMean:
        """To be run by a `Fitter`, which stores the predictions and holds only a round of trees at a time."""
        roles = np.where(self.sites.usable, TRAIN, UNUSED).astype(np.int8)
        return fit_for_other_rows(
            self.problem, self.tuning, roles, planned, self._rounds, self.problem.model.gives_spread
        )

    @cached_property
    def in_memory(self) -> "FittedRounds":
        from holdout_core.predicting.final_model import FittedRounds

        return FittedRounds(self.problem, self.tuning, self.sites.rows, self._rounds)

    def pipeline(self, correction: float) -> Any:
        from holdout_core.predicting.final_model import pipeline_of

        return pipeline_of(self.problem, self.sites, self.in_memory, correction)


@dataclass(frozen=True)
class Planned:
    """An entry for each of some planned rows."""

    predicted: Floats  # one column, or one per class
    low: Floats  # of the 90% interval; NaN for classes, and where no holdout resembles the deployment
    high: Floats
    spread: Floats
    distances_km: Floats  # to the nearest site
    applicability: Applicability


@dataclass(frozen=True, eq=False)
class Predictor:
    final: FinalFit
    # Gives the spread, and the importances that applicability rests on. It is `final` itself, if that is a forest.
    forest: FinalFit
    calibration: Calibration

    @cached_property
    def area(self) -> AreaOfApplicability:
        return AreaOfApplicability(self.forest.problem.features, self.calibration.matched)

    def finished(self, features: Features, predicted: Floats, spread: Floats) -> Planned:
        """From the model's raw predictions and the forest's spread, at rows with the forest's `features`."""
        sites, calibration = self.final.sites, self.calibration
        predicted = predicted * calibration.correction
        distances_km = sites.ground.nearest(features.points, sites.places)[0]
        low = high = np.full(len(predicted), np.nan)
        if not sites.classes and not calibration.out_of_reach:
            low, high = intervals(calibration, predicted[:, 0], spread, distances_km)
        applicability = Applicability(self.area.dissimilarity(features), self.area.threshold)
        return Planned(predicted, low, high, spread, distances_km, applicability)

    def at(self, features: Features) -> Planned:
        """From the model in memory, for rows that come a window at a time. They have the forest's features."""
        of_forest, spread = self.forest.in_memory.predict(features, with_spread=True)
        if self.final is self.forest:
            return self.finished(features, of_forest, spread)
        return self.finished(
            features, self.final.in_memory.predict(features.select(self.final.problem.features.names))[0], spread
        )
