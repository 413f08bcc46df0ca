"""The gap between random rows and the headline, in steps that say where it comes from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.designs.gap_folds import StepName
from holdout_core.fitting.predictions import Predictions
from holdout_core.scoring.evaluation import Evaluation, rise_range, scores_at
from holdout_core.scoring.ranges import NO_RANGE, Range
from holdout_core.scoring.scores import Scores

# A whole gap smaller than this share is no gap worth a word, and nor is a step smaller than the next.
SAME = 0.05
SMALL_STEP = 0.025


@dataclass(frozen=True)
class GapStep:
    """The headline's test rows, scored with one thing more taken from training."""

    name: StepName
    tested: Predictions
    scores: Scores
    rise: float = np.nan  # over the step before, as a share
    rise_range: Range = NO_RANGE

    @property
    def error(self) -> float:
        return self.scores.error

    @property
    def is_clear(self) -> bool:
        """Whether the range of its rise leaves out zero."""
        return self.rise_range.low > 0 or self.rise_range.high < 0


@dataclass(frozen=True)
class Gap:
    rows: Ints
    steps: tuple[GapStep, ...]  # random rows first, the headline last
    range: Range

    @property
    def random(self) -> GapStep:
        return self.steps[0]

    @property
    def rise(self) -> float:
        return _rise(self.steps[-1].error, self.random.error)

    def added_by(self, step: GapStep) -> float:
        """In the score's own units."""
        return step.error - self.steps[self.steps.index(step) - 1].error

    def share_of(self, step: GapStep) -> float:
        return self.added_by(step) / (self.steps[-1].error - self.random.error)

    @property
    def largest(self) -> GapStep:
        return max(self.steps[1:], key=self.added_by)

    @property
    def cause(self) -> GapStep | None:
        """The step that adds most among those that chance cannot explain, if there is a gap to explain."""
        clear = [step for step in self.steps[1:] if step.is_clear and step.rise >= SMALL_STEP]
        return max(clear, key=self.added_by) if clear and self.rise >= SAME else None

    def lines(self) -> list[dict[str, Any]]:
        """As in gap_steps.csv."""
        metric = self.random.tested.split.sites.metric
        return [
            {"step": step.name, "n": len(self.rows), **step.scores.columns(metric), "rise": step.rise}
            | {"rise_low": step.rise_range.low, "rise_high": step.rise_range.high}
            for step in self.steps
        ]


def gap_of(evaluation: Evaluation) -> Gap | None:
    """None if the headline is random rows, or has no score."""
    plan = evaluation.plan
    # Predictions that were made elsewhere have only the steps whose folds they were made on.
    splits = {name: split for name, split in plan.gap_splits.items() if split in evaluation.tested}
    if "rows" not in splits:
        return None
    rows = plan.headline.tested_rows
    steps: list[GapStep] = []
    for name, split in splits.items():
        tested = evaluation.tested[split]
        scores = scores_at(tested, rows)
        if steps:
            rise = _rise(scores.error, steps[-1].error)
            steps.append(GapStep(name, tested, scores, rise, rise_range(tested, steps[-1].tested, rows)))
        else:
            steps.append(GapStep(name, tested, scores))
    return Gap(rows, tuple(steps), rise_range(steps[-1].tested, steps[0].tested))


def _rise(error: float, before: float) -> float:
    return error / before - 1 if before > 0 else np.nan


def usual_misses(tested: Predictions, rows: Ints) -> Floats:
    """The miss that half of these rows stay under, and the one that nine in ten do."""
    entries = tested.entries_at(rows)
    misses = np.abs(tested.predicted - tested.observed)[entries, 0]
    return np.quantile(misses, [0.5, 0.9], weights=tested.weight[entries], method="inverted_cdf")
