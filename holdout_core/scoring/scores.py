"""The scores of some predictions, and the records that hold them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.designs.fold import Fold
from holdout_core.scoring.ranges import NO_RANGE, Range
from holdout_core.sites.metric import Metric, metric_for, squared_loss


@dataclass(frozen=True)
class Scores:
    """An undefined score is NaN, as are those of the other kind of target."""

    error: float = np.nan  # the main score: the RMSE, or the Brier score
    mae: float = np.nan
    bias: float = np.nan
    r2: float = np.nan
    accuracy: float = np.nan
    balanced_accuracy: float = np.nan
    auc: float = np.nan

    def columns(self, metric: Metric, prefix: str = "") -> dict[str, float]:
        """Under the names that files give them."""
        return {prefix + name: getattr(self, "error" if name == metric.name else name) for name in metric.columns}


@dataclass(frozen=True)
class Score:
    """Some test rows' scores, beside no skill and beside random rows on the same rows."""

    n: int = 0
    own: Scores = Scores()
    baseline: Scores = Scores()
    # A random design with one test share misses some rows. The gap then rests on those that both test.
    random: Scores = Scores()
    shared_n: int = 0
    shared_error: float = np.nan
    range: Range = NO_RANGE
    trees: int = 0
    reason: str = ""  # why there is no score

    @property
    def error(self) -> float:
        return self.own.error

    @property
    def gap(self) -> float:
        """The rise over random rows, as a share."""
        return self.shared_error / self.random.error - 1 if self.random.error > 0 else np.nan

    @property
    def on_same_rows(self) -> bool:
        return self.shared_n == self.n > 0

    def columns(self, metric: Metric) -> dict[str, Any]:
        return {
            "n": self.n,
            "trees": self.trees,
            **self.own.columns(metric),
            **self.random.columns(metric, "random_"),
            "gap": self.gap,
            **self.baseline.columns(metric, "baseline_"),
            "shared_n": self.shared_n,
            f"shared_{metric.name}": self.shared_error,
            f"{metric.name}_low": self.range.low,
            f"{metric.name}_high": self.range.high,
            "reason": self.reason,
        }


@dataclass(frozen=True)
class PooledScore(Score):
    """Over all the folds of a split."""

    gap_range: Range = NO_RANGE
    by_site: Scores = Scores()  # with sites weighted equally
    folds: tuple[tuple[Fold, Score], ...] = ()  # the feasible ones
    repeat_errors: tuple[float, ...] = ()
    control_error: float = np.nan

    @property
    def worst(self) -> tuple[Fold, Score]:
        return max(self.folds, key=lambda pair: pair[1].error)

    @property
    def repeat_sd(self) -> float:
        return _spread(self.repeat_errors)

    @property
    def folds_without_auc(self) -> int:
        return sum(bool(np.isnan(score.own.auc)) for _, score in self.folds)

    def columns(self, metric: Metric) -> dict[str, Any]:
        name, errors = metric.name, [score.error for _, score in self.folds]
        columns = super().columns(metric) | {
            "gap_low": self.gap_range.low,
            "gap_high": self.gap_range.high,
            **self.by_site.columns(metric, "site_"),
            f"region_mean_{name}": np.mean(errors or np.nan),
            f"region_sd_{name}": _spread(errors),
            "worst_region": self.worst[0].name if errors else None,
            f"worst_{name}": max(errors, default=np.nan),
            "repeats": len(self.repeat_errors),
            f"repeat_sd_{name}": self.repeat_sd,
            f"control_{name}": self.control_error,
        }
        if "auc" in metric.columns:
            columns["auc_undefined_folds"] = self.folds_without_auc
        return columns


def _spread(errors: Any) -> float:
    return float(np.std(errors, ddof=1)) if len(errors) > 1 else np.nan


def scores_of(predicted: Floats, observed: Floats, weight: Floats, fold: Ints) -> Scores:
    if not len(weight):
        return Scores()
    weight = weight / weight.sum()
    loss = float(weight @ squared_loss(predicted, observed))
    if predicted.shape[1] == 1:
        miss, observed = (predicted - observed)[:, 0], observed[:, 0]
        r2 = 1 - loss / (weight @ (observed - weight @ observed) ** 2) if np.ptp(observed) else np.nan
        return Scores(metric_for(0).of(loss), mae=weight @ np.abs(miss), bias=weight @ miss, r2=r2)

    right = observed[np.arange(len(observed)), predicted.argmax(axis=1)]
    share = weight @ observed
    recalls = ((weight * right) @ observed)[share > 0] / share[share > 0]
    # Within folds: pooled, it would reward or punish the differences between the folds' forests.
    aucs = np.array([_auc(predicted[part], observed[part]) for part in parts_of(fold)])
    return Scores(
        loss,
        accuracy=weight @ right,
        balanced_accuracy=recalls.mean() if len(recalls) > 1 else np.nan,
        auc=float(np.nanmean(aucs)) if np.isfinite(aucs).any() else np.nan,
    )


def _auc(predicted: Floats, observed: Floats) -> float:
    """Each class that is present against the rest, averaged. Undefined on one class."""
    from sklearn.metrics import roc_auc_score

    present = observed.any(axis=0)
    if present.sum() < 2:
        return np.nan
    if not np.ptp(predicted, axis=0).any():
        return 0.5
    if observed.shape[1] == 2:
        # Of two classes, each gives the same area.
        return roc_auc_score(observed[:, 1], predicted[:, 1].round(12))
    # Rounded, so that equal votes summed in another order still tie.
    return roc_auc_score(observed[:, present], predicted[:, present].round(12))


def parts_of(labels: Ints) -> list[Ints]:
    """The positions of each distinct label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
