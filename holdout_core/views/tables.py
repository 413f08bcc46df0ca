"""Tables as people read them: plain headings and sensible digits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from holdout_core import wording
from holdout_core.designs.advice import THIN_SHARE, ranked, trains_on_little
from holdout_core.designs.fold import ROLES, Split
from holdout_core.designs.plan import Plan
from holdout_core.result import Result
from holdout_core.views.sentences import fold_noun, on_same_rows, percent, span
from holdout_core.workspace.locks import Lock, attempts_in

_NAMES = {"rmse": "RMSE", "mae": "MAE", "brier": "Brier"}


@dataclass(frozen=True)
class Figure:
    """A cell that reads as its text and sorts by its value."""

    value: float
    text: str

    def __str__(self) -> str:
        return self.text


Column = Callable[[dict[str, Any]], str | Figure]


def _table(lines: Sequence[dict[str, Any]], columns: dict[str, Column]) -> pd.DataFrame:
    """Columns with nothing in them are left out."""
    table = pd.DataFrame([{name: cell(line) for name, cell in columns.items()} for line in lines])
    return table.loc[:, ~table.map(str).isin(["", "–"]).all()]


def _cell(key: str, written: Callable[[float], str] = wording.number) -> Column:
    def cell(line: dict[str, Any]) -> Figure:
        value = line.get(key, np.nan)
        return Figure(value, written(value) if np.isfinite(value) else "–")

    return cell


def _random_cell(name: str) -> Column:
    def cell(line: dict[str, Any]) -> str | Figure:
        if not line.get("shared_n") or on_same_rows(line):
            return _cell(f"random_{name}")(line)
        return _cell(f"random_{name}", lambda error: f"{wording.number(error)} (on {line['shared_n']:,.0f})")(line)

    return cell


def _range(name: str) -> Column:
    return lambda line: _cell(f"{name}_low", lambda low: span(low, line[f"{name}_high"]))(line)


def _scores(result: Result) -> dict[str, Column]:
    name, two = result.score_name, "{:.2f}".format
    if result.plan.sites.classes:
        others = {
            "Accuracy": _cell("accuracy", "{:.0%}".format),
            "Balanced accuracy": _cell("balanced_accuracy", "{:.0%}".format),
            "AUC": _cell("auc", two),
        }
    else:
        others = {"MAE": _cell("mae"), "Bias": _cell("bias"), "R²": _cell("r2", two)}
    return {
        "Test rows": _cell("n", "{:,.0f}".format),
        _NAMES[name]: _cell(name),
        "90% range": _range(name),
        "Random rows": _random_cell(name),
        "Over random": _cell("gap", percent),
        "No skill": _cell(f"baseline_{name}"),
    } | others


def design_label(split: Split) -> str:
    return split.design if split.kind.takes_widths else split.label


def split_label(plan: Plan, split: Split) -> str:
    return f"{split.label} (headline)" if split is plan.headline else split.label


def score_table(result: Result) -> pd.DataFrame:
    name, sites = result.score_name, result.plan.sites
    lines = [result.pooled(split) | {"label": split_label(result.plan, split)} for split in result.plan.splits]
    columns: dict[str, Column] = {"Design": lambda line: line["label"], **_scores(result)}
    if len(sites.rows) > len(sites.site_names):
        columns["Sites weighted equally"] = _cell(f"site_{name}")
    columns |= {
        "Spread over repeats": _cell(f"repeat_sd_{name}", lambda sd: f"± {wording.number(sd, 2)}"),
        "Size control": _cell(f"control_{name}"),
        "Folds with no AUC": _cell("auc_undefined_folds", lambda folds: f"{folds:.0f}" if folds else ""),
        "Trees": _cell("trees", lambda trees: f"{trees:.0f}" if trees else ""),
        "Note": lambda line: line["reason"],
    }
    return _table(lines, columns)


def fold_label(split: Split, name: str, repeat: int) -> str:
    return f"{name}, repeat {repeat + 1}" if split.folds[-1].repeat else name


def region_table(result: Result, split: Split) -> pd.DataFrame:
    lines = result.region_lines(split)
    first: dict[str, Column] = {fold_noun(split).title(): lambda line: fold_label(split, line["fold"], line["repeat"])}
    return _table(lines, first | _scores(result) | {"Note": lambda line: line["reason"]})


def region_by_width_table(result: Result, splits: Sequence[Split]) -> pd.DataFrame:
    """A line for each region, with its main score under random rows and at each width."""
    name, first = result.score_name, splits[0]
    lines = result.region_lines(first)
    table = _table(
        lines,
        {
            fold_noun(first).title(): lambda line: fold_label(first, line["fold"], line["repeat"]),
            "Test rows": _cell("n", "{:,.0f}".format),
            "Random rows": _random_cell(name),
        },
    )
    for split in splits:
        heading = wording.width(split.buffer_km) if split.kind.takes_widths else "Held out"
        table[heading] = [_cell(name)(line) for line in result.region_lines(split)]
    reasons = [line["reason"] for line in result.region_lines(splits[-1])]
    return table.assign(Note=[reason and f"– means {reason}" for reason in reasons]) if any(reasons) else table


def breakdown_table(result: Result, split: Split, column: str) -> pd.DataFrame:
    lines = result.breakdown(column, [split]).to_dict("records")
    # Within one band or class of the target, scores that rest on its spread mean nothing.
    idle = ("R²", "Balanced accuracy") if column == result.plan.sites.data.target else ()
    scores = {heading: cell for heading, cell in _scores(result).items() if heading not in idle}
    return _table(lines, {"Group": lambda line: line["group"], **scores})


def rise_table(result: Result, splits: Sequence[Split]) -> pd.DataFrame:
    """Each design's errors and their rise over random rows, as the three-partition comparison reports them."""
    simple = result.pooled(result.plan.random) if result.plan.random else {}
    lines = [result.pooled(split) | {"label": split.label} for split in splits]
    columns: dict[str, Column] = {"Design": lambda line: line["label"], "Test rows": _cell("n", "{:,.0f}".format)}
    for name in ("brier",) if result.plan.sites.classes else ("mae", "rmse"):
        for line in lines:
            line[f"rise_{name}"] = line[name] / simple[name] - 1 if simple.get(name) else np.nan
        columns |= {_NAMES[name]: _cell(name), f"{_NAMES[name]} rise": _cell(f"rise_{name}", percent)}
    return _table(lines, columns | {"Over random, same rows": _cell("gap", percent)})


_COUNTS = {role.title(): _cell(role, "{:,.0f}".format) for role in ("train", "buffer", "test")}
_COUNTS["Unused"] = _cell("unused", lambda rows: f"{rows:,.0f}" if rows else "–")


def count_table(split: Split) -> pd.DataFrame:
    first: dict[str, Column] = {fold_noun(split).title(): lambda line: fold_label(split, line["fold"], line["repeat"])}
    last = {"Smallest gap": _cell("min_gap_km", wording.distance), "Note": lambda line: line["reason"]}
    return _table(split.counts().to_dict("records"), first | _COUNTS | last)


def class_table(counts: pd.DataFrame) -> pd.DataFrame:
    names: dict[str, Column] = {"Fold": lambda line: line["fold"], "Class": lambda line: line["class"]}
    return _table(counts[counts["repeat"] == 0].to_dict("records"), names | _COUNTS)


def mean_counts(split: Split) -> dict[str, Any]:
    """The rows in each role in the average fold, and the smallest gap in any."""
    counts = {role: np.mean([fold.counts[role] for fold in split.folds]) for role in ROLES}
    return counts | {"min_gap_km": min((fold.min_gap_km for fold in split.feasible), default=np.nan)}


def width_table(plan: Plan) -> pd.DataFrame:
    """What each width costs in training rows."""
    lines = [
        mean_counts(split) | {"split": split, "folds": len(split.folds), "kept": split.kept_share}
        for split in plan.splits
    ]
    first: dict[str, Column] = {
        "Design": lambda line: split_label(plan, line["split"]),
        "Folds": _cell("folds", "{:,.0f}".format),
    }
    last = {"Training kept": _cell("kept", "{:.0%}".format), "Smallest gap": _cell("min_gap_km", wording.distance)}
    return _table(lines, first | _COUNTS | last)


def match_table(plan: Plan) -> pd.DataFrame:
    """The designs and widths, most like deployment first."""
    assert plan.use

    def note(split: Split) -> str:
        if not split.kind.guarded:
            return "mixes sites"
        return "thin training" if split.kept_share < THIN_SHARE or trains_on_little(split) else ""

    return _table(
        [vars(match) | {"kept": match.split.kept_share} for match in ranked(plan.splits, plan.use)],
        {
            "Design": lambda line: line["split"].label,
            "Mismatch": _cell("w_km", wording.distance),
            "Distance": _cell("typical_km", wording.distance),
            "Training kept": _cell("kept", "{:.0%}".format),
            "Note": lambda line: note(line["split"]),
        },
    )


def lock_table(locks: Sequence[Lock], current: str | None) -> pd.DataFrame:
    def when(moment: Any) -> str:
        return f"{moment:%Y-%m-%d %H:%M}" if moment else ""

    return _table(
        [vars(lock) for lock in locks],
        {
            "Locked (UTC)": lambda line: when(line["locked_at"]) + (" (this one)" if line["id"] == current else ""),
            "Headline": lambda line: line["headline"],
            "Widths (km)": lambda line: ", ".join(f"{km:g}" for km in line["holdout"].buffers_km or ()),
            "Scores seen": lambda line: "; ".join(wording.number(each.score) for each in line["attempts"]),
            "Unlocked": lambda line: when(line["unlocked_at"]),
            "Reason": lambda line: line["holdout"].reason,
        },
    )


def attempt_table(locks: Sequence[Lock], current: str | None) -> pd.DataFrame:
    """Every model and feature set whose score was seen, oldest first."""
    attempts = attempts_in(locks)
    tests = {lock.id: lock.headline + ("" if lock.id == current else " (another lock)") for lock in locks}
    return _table(
        [vars(attempt) for attempt in attempts],
        {
            "Seen (UTC)": lambda line: f"{line['time']:%Y-%m-%d %H:%M}",
            "Headline": lambda line: tests[line["lock"]],
            "Score": _cell("score"),
            "Model": lambda line: line["model"],
            "Features": lambda line: ", ".join(line["features"]),
            "Note": lambda line: "" if line["settled"] else "preview only",
        },
    )
