"""Tables as people read them: plain headings and sensible digits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from holdout_core.basics import wording
from holdout_core.designs.advice import THIN_SHARE, ranked, trains_on_little
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.roles import ROLES
from holdout_core.result import Result
from holdout_core.scoring.breakdowns import breakdown
from holdout_core.scoring.scores import PooledScore, Score, Scores
from holdout_core.sites.metric import Metric
from holdout_core.study.plan import Plan
from holdout_core.views.sentences import fold_noun, percent, span
from holdout_core.workspace.locks import Lock, attempts_in

_WHOLE, _SHARE, _TWO_PLACES = "{:,.0f}".format, "{:.0%}".format, "{:.2f}".format


@dataclass(frozen=True)
class Figure:
    """A cell that reads as its text and sorts by its value."""

    value: float
    text: str

    def __str__(self) -> str:
        return self.text


Line = dict[str, str | Figure]


def figure(value: float, written: Callable[[float], str] = wording.number) -> Figure:
    return Figure(value, written(value) if np.isfinite(value) else "–")


def table_of(lines: Iterable[Line]) -> pd.DataFrame:
    """Columns with nothing in them are left out."""
    table = pd.DataFrame(lines)
    return table.loc[:, ~table.map(str).isin(["", "–"]).all()]


def _rows(count: float) -> Figure:
    return figure(count or np.nan, _WHOLE)


def _random_cell(score: Score) -> Figure:
    partly = "" if score.on_same_rows else f" (on {score.shared_n:,})"
    return figure(score.random.error, lambda error: wording.number(error) + partly)


def _scores(score: Score, metric: Metric) -> Line:
    return {
        "Test rows": figure(score.n, _WHOLE),
        metric.label: figure(score.error),
        "90% range": figure(score.range.low, lambda _: span(*score.range)),
        "Random rows": _random_cell(score),
        "Over random": figure(score.gap, percent),
        "No skill": figure(score.baseline.error),
        "MAE": figure(score.own.mae),
        "Bias": figure(score.own.bias),
        "R²": figure(score.own.r2, _TWO_PLACES),
        "Accuracy": figure(score.own.accuracy, _SHARE),
        "Balanced accuracy": figure(score.own.balanced_accuracy, _SHARE),
        "AUC": figure(score.own.auc, _TWO_PLACES),
    }


def design_label(split: Split) -> str:
    return split.design if split.kind.takes_widths else split.label


def split_label(plan: Plan, split: Split) -> str:
    return f"{split.label} (headline)" if split is plan.headline else split.label


def fold_label(split: Split, fold: Fold) -> str:
    return f"{fold.name}, repeat {fold.repeat + 1}" if split.folds[-1].repeat else fold.name


def _fold_cell(split: Split, fold: Fold) -> Line:
    return {fold_noun(split).title(): fold_label(split, fold)}


def score_table(result: Result) -> pd.DataFrame:
    sites = result.plan.sites

    def line(split: Split, score: PooledScore) -> Line:
        return {
            "Design": split_label(result.plan, split),
            **_scores(score, result.metric),
            "Sites weighted equally": figure(
                score.by_site.error if len(sites.rows) > len(sites.site_names) else np.nan
            ),
            "Spread over repeats": figure(score.repeat_sd, lambda sd: f"± {wording.number(sd, 2)}"),
            "Size control": figure(score.control_error),
            "Folds with no AUC": _rows(score.folds_without_auc if sites.classes else 0),
            "Trees": _rows(score.trees),
            "Note": score.reason,
        }

    return table_of(line(split, result.score(split)) for split in result.plan.splits)


def region_table(result: Result, split: Split) -> pd.DataFrame:
    scores = zip(split.folds, result.evaluation.by_fold(split), strict=True)
    return table_of(
        _fold_cell(split, fold) | _scores(score, result.metric) | {"Note": score.reason} for fold, score in scores
    )


def region_by_width_table(result: Result, splits: Sequence[Split]) -> pd.DataFrame:
    """A line for each region, with its main score under random rows and at each width."""
    headings = [wording.width(split.buffer_km) if split.kind.takes_widths else "Held out" for split in splits]
    return table_of(
        {
            **_fold_cell(splits[0], fold),
            "Test rows": figure(scores[0].n, _WHOLE),
            "Random rows": _random_cell(scores[0]),
            **{heading: figure(score.error) for heading, score in zip(headings, scores, strict=True)},
            "Note": scores[-1].reason and f"– means {scores[-1].reason}",
        }
        for fold, *scores in zip(splits[0].folds, *map(result.evaluation.by_fold, splits), strict=True)
    )


def breakdown_table(result: Result, split: Split, column: str) -> pd.DataFrame:
    scores = breakdown(result.evaluation, split, column)
    table = table_of({"Group": group, **_scores(score, result.metric)} for group, score in scores.items())
    # Within one band of the target, a score that rests on its spread means nothing.
    return table.drop(columns="R²", errors="ignore") if column == result.plan.sites.data.target else table


def rise_table(result: Result, splits: Sequence[Split]) -> pd.DataFrame:
    """Each design's errors and their rise over random rows, as the three-partition comparison reports them."""
    simple, name = result.score(result.plan.random).own if result.plan.random else Scores(), result.metric.label

    def line(split: Split, score: Score) -> Line:
        return {
            "Design": split.label,
            "Test rows": figure(score.n, _WHOLE),
            "MAE": figure(score.own.mae),
            "MAE rise": figure(score.own.mae / (simple.mae or np.nan) - 1, percent),
            name: figure(score.error),
            f"{name} rise": figure(score.error / (simple.error or np.nan) - 1, percent),
            "Over random, same rows": figure(score.gap, percent),
        }

    return table_of(line(split, result.score(split)) for split in splits)


def _counts(counts: Mapping[str, float]) -> Line:
    used = {role.title(): figure(counts[role], _WHOLE) for role in ("train", "buffer", "test")}
    return {**used, "Unused": _rows(counts["unused"])}


def count_table(split: Split) -> pd.DataFrame:
    return table_of(
        _fold_cell(split, fold)
        | _counts(fold.counts)
        | {"Smallest gap": figure(fold.min_gap_km, wording.distance), "Note": fold.reason}
        for fold in split.folds
    )


def class_table(counts: pd.DataFrame) -> pd.DataFrame:
    lines = counts[counts["repeat"] == 0].to_dict("records")
    return table_of({"Fold": line["fold"], "Class": line["class"], **_counts(line)} for line in lines)


def mean_counts(split: Split) -> dict[str, float]:
    """The rows in each role in the average fold."""
    return {role: float(np.mean([fold.counts[role] for fold in split.folds])) for role in ROLES}


def smallest_gap_km(split: Split) -> float:
    return min((fold.min_gap_km for fold in split.feasible), default=np.nan)


def width_table(plan: Plan) -> pd.DataFrame:
    """What each width costs in training rows."""
    return table_of(
        {
            "Design": split_label(plan, split),
            "Folds": figure(len(split.folds), _WHOLE),
            **_counts(mean_counts(split)),
            "Training kept": figure(split.kept_share, _SHARE),
            "Smallest gap": figure(smallest_gap_km(split), wording.distance),
        }
        for split in plan.splits
    )


def match_table(plan: Plan) -> pd.DataFrame:
    """The designs and widths, most like deployment first."""
    assert plan.deployment

    def note(split: Split) -> str:
        if not split.kind.guarded:
            return "mixes sites"
        return "thin training" if split.kept_share < THIN_SHARE or trains_on_little(split) else ""

    return table_of(
        {
            "Design": match.split.label,
            "Mismatch": figure(match.w_km, wording.distance),
            "Distance": figure(match.typical_km, wording.distance),
            "Training kept": figure(match.split.kept_share, _SHARE),
            "Note": note(match.split),
        }
        for match in ranked(plan.splits, plan.deployment)
    )


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if moment else ""


def lock_table(locks: Sequence[Lock], current: str | None) -> pd.DataFrame:
    return table_of(
        {
            "Locked (UTC)": _when(lock.locked_at) + (" (this one)" if lock.id == current else ""),
            "Headline": lock.headline,
            "Widths (km)": ", ".join(f"{km:g}" for km in lock.holdout.buffers_km or ()),
            "Scores seen": "; ".join(wording.number(attempt.score) for attempt in lock.attempts),
            "Unlocked": _when(lock.unlocked_at),
            "Reason": lock.holdout.reason,
        }
        for lock in locks
    )


def attempt_table(locks: Sequence[Lock], current: str | None) -> pd.DataFrame:
    """Every model and feature set whose score was seen, oldest first."""
    tests = {lock.id: lock.headline + ("" if lock.id == current else " (another lock)") for lock in locks}
    return table_of(
        {
            "Seen (UTC)": _when(attempt.time),
            "Headline": tests.get(attempt.lock, ""),
            "Score": figure(attempt.score),
            "Model": attempt.model,
            "Features": ", ".join(attempt.features),
            "Note": "" if attempt.settled else "preview only",
        }
        for attempt in attempts_in(locks)
    )
