"""One model's scores on a study's splits."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Ints
from holdout_core.basics.kept import kept
from holdout_core.basics.limits import MAX_FITS
from holdout_core.designs.fold import Fold, Split
from holdout_core.fitting.predictions import Predictions
from holdout_core.models.problem import Problem, Tuning
from holdout_core.scoring.ranges import Range, error_range, gap_range
from holdout_core.scoring.scores import PooledScore, Score, Scores, parts_of, scores_of
from holdout_core.study.plan import Plan

_NOT_GIVEN = "no predictions were given"


@dataclass(frozen=True, eq=False)
class Evaluation:
    plan: Plan
    problem: Problem
    tested: dict[Split, Predictions]  # for every split with a feasible fold, or those that were given
    tunings: dict[Fold, Tuning] = field(default_factory=dict)  # for a model that chooses inside each fold

    @property
    def is_whole(self) -> bool:
        """Whether it has every split of the study, as the model that is reported must."""
        return all(split in self.tested for split in self.plan.splits if split.feasible)

    @property
    def _random(self) -> Predictions | None:
        return self.tested.get(self.plan.random) if self.plan.random else None

    @kept(MAX_FITS)
    def by_fold(self, split: Split) -> list[Score]:
        """A score for every fold. An infeasible one has only its reason."""
        scores = []
        if split in self.tested:
            tested = self.tested[split]
            for entries in parts_of(tested.fold):
                ends = error_range(tested.loss[entries], np.ones(len(entries)), split.sites.site[tested.rows[entries]])
                scores.append(replace(self.part(split, entries), range=Range(*split.sites.metric.of(ends))))
        scored = dict(zip(split.feasible, scores, strict=False))
        return [scored.get(fold, Score(reason=fold.reason or _NOT_GIVEN)) for fold in split.folds]

    @kept(MAX_FITS)
    def pooled(self, split: Split) -> PooledScore:
        if not split.has_score:
            lost = ", ".join(dict.fromkeys(split.lost))
            return PooledScore(reason=f"loses {lost}" if lost else "no feasible fold")
        if split not in self.tested:
            return PooledScore(reason=_NOT_GIVEN)
        tested, metric = self.tested[split], split.sites.metric
        ends = error_range(tested.loss, tested.weight, units_of(tested))
        whole = replace(self.part(split, np.arange(len(tested.rows))), range=Range(*metric.of(ends)))
        site = split.sites.site[tested.rows]
        site_weight = tested.weight / np.bincount(site, tested.weight)[site]
        repeat = np.array([fold.repeat for fold in split.feasible])[tested.fold]
        control = self.plan.controls.get(split)
        return PooledScore(
            **vars(whole),
            gap_range=rise_range(tested, self._random) if self._random else Range(),
            by_site=scores_of(tested.predicted, tested.observed, site_weight, tested.fold),
            folds=tuple(pair for pair in zip(split.folds, self.by_fold(split), strict=True) if pair[0].feasible),
            repeat_errors=tuple(metric.of(pd.Series(tested.loss).groupby(repeat).mean())),
            control_error=self.tested[control].error if control in self.tested else np.nan,
        )

    def difference_from(self, other: "Evaluation", split: Split) -> tuple[float, Range]:
        """This model's error less another's on the same rows, with its paired range."""
        if not (split.has_score and split in self.tested and split in other.tested):
            return np.nan, Range()
        own, theirs = self.tested[split], other.tested[split]
        return own.error - theirs.error, Range(*theirs.error * np.array(rise_range(own, theirs)))

    def part(self, split: Split, entries: Ints) -> Score:
        """The score of some of a split's entries."""
        tested = self.tested[split]
        rows = tested.rows[entries]
        _, row, times = np.unique(rows, return_inverse=True, return_counts=True)
        weight = 1 / times[row]
        given = (tested.observed[entries], weight, tested.fold[entries])
        own, baseline = scores_of(tested.predicted[entries], *given), scores_of(tested.no_skill[entries], *given)
        score = Score(len(times), own, baseline, trees=tested.trees)
        random = self._random
        shared = np.isfinite(random.row_loss[rows]) if random else np.zeros(0, bool)
        if random is None or not shared.any():
            return score
        return replace(
            score,
            random=scores_at(random, rows),
            shared_n=len(np.unique(rows[shared])),
            shared_error=split.sites.metric.of(np.average(tested.loss[entries][shared], weights=weight[shared])),
        )


def scores_at(tested: Predictions, rows: Ints) -> Scores:
    """The scores of a split's entries for some rows."""
    entries = tested.entries_at(rows)
    return scores_of(tested.predicted[entries], tested.observed[entries], tested.weight[entries], tested.fold[entries])


def rise_range(tested: Predictions, other: Predictions, rows: Ints | None = None) -> Range:
    """The paired range of one error over another, less one, on the rows that both test, or on some of them."""
    theirs = other.row_loss[tested.rows]
    both = np.isfinite(theirs)
    if rows is not None:
        both &= np.isin(tested.rows, rows, kind="table")
    ratios = gap_range(tested.loss[both], theirs[both], tested.weight[both], units_of(tested)[both])
    return Range(*np.power(ratios, tested.split.sites.metric.power) - 1)


def units_of(tested: Predictions) -> Ints:
    """The independent piece of evidence that each entry belongs to: its site, or its first region."""
    split = tested.split
    if not split.is_regional:
        return split.sites.site[tested.rows]
    _, first, row = np.unique(tested.rows, return_index=True, return_inverse=True)
    return tested.fold[first][row]
