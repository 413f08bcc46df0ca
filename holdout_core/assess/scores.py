"""Scores of one split, pooled and by fold, beside no skill and beside random rows on the same rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from holdout_core.assess.ranges import error_range, gap_range
from holdout_core.designs.fold import Split
from holdout_core.fitting.tally import Predictions, squared_loss
from holdout_core.ground import Floats, Ints

NUMBER_SCORES = ("mae", "rmse", "bias", "r2")
CLASS_SCORES = ("accuracy", "balanced_accuracy", "auc", "brier")


def main_score(split: Split) -> str:
    """The score that ranges, gaps and the expected error are given in."""
    return "brier" if split.sites.classes else "rmse"


def error_of(mean_loss: Any, split: Split) -> Any:
    """A mean squared loss as the main score. The end of a range stops at the worst Brier score there can be."""
    classes = len(split.sites.classes)
    return np.minimum(mean_loss, 1 if classes == 2 else 2) if classes else np.sqrt(mean_loss)


def scores_of(predicted: Floats, observed: Floats, weight: Floats, fold: Ints) -> dict[str, float]:
    """An undefined score is NaN."""
    if not len(weight):
        return dict.fromkeys(NUMBER_SCORES if predicted.shape[1] == 1 else CLASS_SCORES, np.nan)
    weight = weight / weight.sum()
    loss = float(weight @ squared_loss(predicted, observed))
    if predicted.shape[1] == 1:
        miss, observed = (predicted - observed)[:, 0], observed[:, 0]
        r2 = 1 - loss / (weight @ (observed - weight @ observed) ** 2) if np.ptp(observed) else np.nan
        return {"mae": weight @ np.abs(miss), "rmse": np.sqrt(loss), "bias": weight @ miss, "r2": r2}

    right = observed[np.arange(len(observed)), predicted.argmax(axis=1)]
    share = weight @ observed
    recalls = ((weight * right) @ observed)[share > 0] / share[share > 0]
    aucs = np.array([auc(predicted[part], observed[part]) for part in _parts(fold)])
    return {
        "accuracy": weight @ right,
        "balanced_accuracy": recalls.mean() if len(recalls) > 1 else np.nan,
        # Within folds: pooled, it would reward or punish the differences between the folds' forests.
        "auc": np.nanmean(aucs) if np.isfinite(aucs).any() else np.nan,
        "brier": loss,
    }


def auc(predicted: Floats, observed: Floats) -> float:
    """Each class that is present against the rest, averaged. Undefined on one class."""
    members = observed.sum(axis=0)
    if (members > 0).sum() < 2:
        return np.nan
    # Rounded, so that equal votes summed in another order still tie.
    rank_sums = (pd.DataFrame(predicted.round(12)).rank().to_numpy() * observed).sum(axis=0)[members > 0]
    members = members[members > 0]
    return float(np.mean((rank_sums - members * (members + 1) / 2) / (members * (len(observed) - members))))


def _parts(labels: Ints) -> Iterator[Ints]:
    order = np.argsort(labels, kind="stable")
    return iter(np.split(order, np.flatnonzero(np.diff(labels[order])) + 1))


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores any part of a split's predictions."""

    tested: Predictions
    random: Predictions | None

    def part(self, entries: Ints) -> dict[str, float]:
        tested, name = self.tested, main_score(self.tested.split)
        rows = tested.rows[entries]
        _, row, times = np.unique(rows, return_inverse=True, return_counts=True)
        given = (tested.observed[entries], 1 / times[row], tested.fold[entries])
        scores: dict[str, Any] = {"n": len(times), **scores_of(tested.predicted[entries], *given)}
        scores |= _prefixed("baseline", scores_of(tested.no_skill[entries], *given))
        if self.random is None:
            return scores

        # A random design with one test share misses some rows. The gap then rests on those that both test.
        shared = np.isfinite(self.random_loss[rows])
        theirs = self._random_entries(np.unique(rows[shared]))
        random = self.random
        scores |= _prefixed(
            "random",
            scores_of(random.predicted[theirs], random.observed[theirs], random.weight[theirs], random.fold[theirs]),
        )
        ours = np.nan
        if shared.any():
            ours = error_of(np.average(tested.loss[entries][shared], weights=1 / times[row][shared]), tested.split)
        gap = ours / scores[f"random_{name}"] - 1 if scores[f"random_{name}"] > 0 else np.nan
        return scores | {"shared_n": len(np.unique(rows[shared])), f"shared_{name}": ours, "gap": gap}

    @cached_property
    def random_loss(self) -> Floats:
        """For every row of the table, its mean loss under the random design, or NaN."""
        loss = np.full(len(self.tested.split.sites), np.nan)
        if random := self.random:
            loss[random.rows] = np.bincount(random.rows, random.loss * random.weight)[random.rows]
        return loss

    def _random_entries(self, rows: Ints) -> Ints:
        assert self.random
        wanted = np.zeros(len(self.random_loss), bool)
        wanted[rows] = True
        return np.flatnonzero(wanted[self.random.rows])

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """A line for each feasible fold."""
        split = self.tested.split
        return pd.DataFrame(
            split.keys(fold) | {"trees": self.tested.trees} | self.part(entries) | self._range(entries, by_site=True)
            for fold, entries in zip(split.feasible, _parts(self.tested.fold), strict=True)
        )

    def _range(self, entries: Ints, by_site: bool) -> dict[str, float]:
        tested, name = self.tested, main_score(self.tested.split)
        unit = tested.split.sites.site[tested.rows] if by_site else units_of(tested)
        weight = np.ones(len(entries)) if by_site else tested.weight[entries]
        low, high = error_of(np.array(error_range(tested.loss[entries], weight, unit[entries])), tested.split)
        return {f"{name}_low": low, f"{name}_high": high}

    @cached_property
    def pooled(self) -> dict[str, Any]:
        tested, split, name = self.tested, self.tested.split, main_score(self.tested.split)
        every = np.arange(len(tested.rows))
        scores: dict[str, Any] = {"trees": tested.trees, **self.part(every), **self._range(every, by_site=False)}
        if self.random:
            theirs = self.random_loss[tested.rows]
            both = np.isfinite(theirs)
            ends = gap_range(tested.loss[both], theirs[both], tested.weight[both], units_of(tested)[both])
            scores["gap_low"], scores["gap_high"] = np.array(ends) ** (1 if split.sites.classes else 0.5) - 1

        site = split.sites.site[tested.rows]
        by_site = tested.weight / np.bincount(site, tested.weight)[site]
        scores |= _prefixed("site", scores_of(tested.predicted, tested.observed, by_site, tested.fold))

        folds = self.by_fold
        worst = folds.loc[folds[name].idxmax()]
        scores |= {
            f"region_mean_{name}": folds[name].mean(),
            f"region_sd_{name}": folds[name].std(),
            "worst_region": worst["fold"],
            f"worst_{name}": worst[name],
        }
        repeat = folds["repeat"].to_numpy()[tested.fold]
        by_repeat = error_of(pd.Series(tested.loss).groupby(repeat).mean(), split)
        scores |= {"repeats": len(by_repeat), f"repeat_sd_{name}": by_repeat.std()}
        if split.sites.classes:
            scores["auc_undefined_folds"] = int(folds["auc"].isna().sum())
        return scores


def units_of(tested: Predictions) -> Ints:
    """The independent piece of evidence that each entry belongs to: its site, or its first region."""
    split = tested.split
    if split.kind.scatters_sites or not split.kind.guarded:
        return split.sites.site[tested.rows]
    _, first, row = np.unique(tested.rows, return_index=True, return_inverse=True)
    return tested.fold[first][row]


def _prefixed(prefix: str, scores: dict[str, float]) -> dict[str, float]:
    return {f"{prefix}_{name}": value for name, value in scores.items()}
