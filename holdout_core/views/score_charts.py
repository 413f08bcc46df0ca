"""Charts of scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from holdout_core.basics import wording
from holdout_core.basics.arrays import Ints, evenly
from holdout_core.designs.fold import Split
from holdout_core.fitting.predictions import Predictions
from holdout_core.result import Result
from holdout_core.scoring.breakdowns import breakdown, by_distance, confusion
from holdout_core.scoring.scores import Score
from holdout_core.views import palette
from holdout_core.views.plan_charts import distance_axis
from holdout_core.views.sentences import score_label, unit_of
from holdout_core.views.tables import design_label, fold_label
from holdout_core.views.vega import Spec, amount, category, chart, coloured, layer

_RANDOM, _HELD_OUT = "Random rows, on the same rows", "Held out"


@dataclass(frozen=True)
class Estimate:
    label: str
    error: float
    colour: str
    low: float = np.nan
    high: float = np.nan


def estimates_chart(result: Result, estimates: Sequence[Estimate]) -> Spec:
    """A bar for each estimate of the error, with its 90% range."""
    title = score_label(result.plan.sites)
    if any(np.isfinite(each.high) for each in estimates):
        title += ", with its 90% range"
    return bars_chart(estimates, title, wording.number)


def bars_chart(bars: Sequence[Estimate], title: str, written: Callable[[float], str]) -> Spec:
    table = pd.DataFrame(bars).dropna(subset="error")
    table["text"] = table["error"].map(written)
    # A very wide range runs off the edge, and does not squeeze the bars.
    top = min(table[["error", "high"]].max(axis=None), 2 * table["error"].max()) or 1
    x = amount("error", title, scale={"domain": [0, top * 1.2], "nice": False}, axis={"tickCount": 4})
    y = category("label", axis={"labelLimit": 260, "ticks": False, "labelPadding": 8, "labelOverlap": False})
    tint = {"color": category("colour", scale=None)}
    whisker = {"type": "rule", "strokeWidth": 2.5, "clip": True, "yOffset": 14}
    words = {"type": "text", "align": "left", "dx": 6, "fontWeight": "bold"}
    return chart(
        layer({"type": "bar", "size": 20}, table, x=x, y=y, **tint),
        layer(whisker, table, x=x | {"field": "low"}, x2={"field": "high"}, y=y, **tint),
        layer(words, table, x=x, y=y, text=category("text")),
        height=60 + (40 if table["high"].notna().any() else 30) * len(table),
    )


def split_estimate(result: Result, split: Split, label: str | None = None) -> Estimate:
    colour = {result.plan.random: palette.RANDOM, result.plan.headline: palette.HEADLINE}.get(split, palette.OTHER)
    return Estimate(label or split.label, result.score(split).error, colour, *result.score(split).range)


def designs_chart(result: Result) -> Spec:
    return estimates_chart(result, [split_estimate(result, tested.split) for tested in result.scored])


def width_chart(result: Result, splits: Sequence[Split]) -> Spec:
    """One design's error against its widths."""
    scores = {split.buffer_km: result.score(split) for split in splits if split.has_score}
    random = _RANDOM if all(score.on_same_rows for score in scores.values()) else "Random rows, on some of them"
    series = {
        _HELD_OUT: palette.HEADLINE,
        random: palette.RANDOM,
        "No skill": palette.NO_SKILL,
        "Size control": palette.OTHER,
    }
    table = pd.DataFrame(
        {"km": km, "series": label, "error": error}
        for km, score in scores.items()
        for label, error in zip(
            series, (score.error, score.random.error, score.baseline.error, score.control_error), strict=True
        )
    ).dropna()
    band = [{"km": km, "error": score.range.low, "high": score.range.high} for km, score in scores.items()]
    axes = {
        "x": amount(
            "km",
            "Buffer width (km). The band is the 90% range.",
            axis={"values": [split.buffer_km for split in splits], "format": ",.6~g"},
            scale={"nice": False, "padding": 12},
        ),
        "y": amount("error", score_label(result.plan.sites)),
    }
    colours = {label: colour for label, colour in series.items() if (table["series"] == label).any()}
    return chart(
        layer({"type": "area", "color": palette.HEADLINE, "opacity": 0.13}, band, y2={"field": "high"}, **axes),
        layer({"type": "line", "point": {"size": 60}}, table, color=coloured("series", colours), **axes),
        height=320,
    )


def _paired_chart(result: Result, split: Split, scores: dict[str, Score], title: str | None) -> Spec:
    table = pd.DataFrame(
        {"label": label, "series": series, "error": error}
        for label, score in scores.items()
        for series, error in (
            (_RANDOM, score.random.error),
            (_HELD_OUT, score.shared_error if score.shared_n else score.error),
        )
        if series == _RANDOM or split is not result.plan.random
    ).dropna()
    colours = {_RANDOM: palette.RANDOM, _HELD_OUT: palette.HEADLINE}
    colours = {series: colours[series] for series in table["series"].unique()}
    encoding = {
        "x": amount("error", score_label(result.plan.sites), axis={"tickCount": 6}),
        "y": category("label", title, axis={"labelLimit": 180, "labelOverlap": False}),
        "yOffset": category("series"),
        "color": coloured("series", colours),
    }
    return chart(layer("bar", table, **encoding), height=120 + 32 * len(scores))


def region_chart(result: Result, split: Split) -> Spec:
    """The dozen worst regions."""
    scored = [pair for pair in zip(split.folds, result.evaluation.by_fold(split), strict=True) if pair[0].feasible]
    worst = sorted(scored, key=lambda pair: -pair[1].error)[:12]
    return _paired_chart(result, split, {fold_label(split, fold): score for fold, score in worst}, None)


def breakdown_chart(result: Result, split: Split, column: str) -> Spec:
    return _paired_chart(result, split, breakdown(result.evaluation, split, column), column)


def distance_error_chart(result: Result) -> Spec:
    """Error against the actual distance to training, with the middle of deployment's distances shaded."""
    plan, table = result.plan, by_distance(result.scored).rename(columns={"distance_km": "km"})
    labels = {split.design: design_label(split) for split in plan.splits}
    table["design"] = table["design"].map(labels)
    others = iter(palette.CATEGORIES[:1] + palette.CATEGORIES[5:] * 20)
    fixed = {plan.random and plan.random.label: palette.RANDOM, design_label(plan.headline): palette.HEADLINE}
    colours = {design: fixed.get(design) or next(others) for design in table["design"].unique()}
    ends = np.quantile(plan.deployment.distances_km, [0.05, 0.25, 0.75, 0.95]) if plan.deployment else np.zeros(1)
    x = distance_axis("Distance to the nearest training site (km)", table["km"].to_numpy() * 1.05, ends)
    bands = []
    if plan.deployment:
        colours["Deployment "] = palette.ROLE["deployment"]
        spans = [{"design": "Deployment ", "km": ends[at], "end": ends[-1 - at]} for at in (0, 1)]
        bands = [
            layer({"type": "rect", "opacity": 0.16}, spans, x=x, x2={"field": "end"}, color=coloured("design", colours))
        ]
    y = amount("error", score_label(plan.sites))
    return chart(
        *bands,
        layer({"type": "line", "point": {"size": 60}}, table, x=x, y=y, color=coloured("design", colours)),
        height=320,
    )


def fit_chart(tested: Predictions, colour: str = palette.HEADLINE, height: int = 320, rows: Ints | None = None) -> Spec:
    """Measured against predicted, with a 1:1 line; or a confusion matrix.

    It shows some `rows`, or else all that were tested, over a rug of the training targets.
    """
    sites = tested.split.sites
    entries = np.arange(len(tested.rows)) if rows is None else tested.entries_at(rows)
    if sites.classes:
        return _confusion_chart(confusion(tested, entries), colour, height)
    some = evenly(entries, 800)
    points = pd.DataFrame({"measured": tested.observed[some, 0], "predicted": tested.predicted[some, 0]})
    trained = np.quantile(sites.target[tested.split.feasible[0].train], np.linspace(0, 1, 120), method="nearest")
    # One scale for every design, so that charts side by side can be compared. The furthest outliers are clamped.
    low, high = np.quantile(sites.target[sites.rows if rows is None else rows], [0.001, 0.999]).tolist()
    scale = {"domain": [low, high], "nice": False, "zero": False, "clamp": True, "padding": 6}
    sample = f", {len(some)} of {len(entries):,} shown" if len(some) < len(entries) else ""
    x = amount("measured", f"Measured ({unit_of(sites)}){sample}", scale=scale, axis={"tickCount": 4})
    y = amount("predicted", f"Predicted ({unit_of(sites)})", scale=scale, axis={"tickCount": 4})
    diagonal = [{"measured": end, "predicted": end} for end in (low, high)]
    return chart(
        layer({"type": "circle", "size": 22, "opacity": 0.45, "color": colour}, points, x=x, y=y),
        layer({"type": "line", "color": palette.NO_SKILL, "strokeDash": [5, 4]}, diagonal, x=x, y=y),
        layer(
            {"type": "tick", "color": palette.ROLE["train"], "size": 9, "orient": "vertical"},
            pd.DataFrame({"measured": trained, "predicted": low})[: None if rows is None else 0],
            x=x,
            y=y,
        ),
        height=height,
    )


def _confusion_chart(table: pd.DataFrame, colour: str, height: int) -> Spec:
    table = table.assign(
        share=(table["rows"] / table.groupby("observed")["rows"].transform("sum")).fillna(0),
        text=table["rows"].map("{:,.0f}".format),
    )
    axes = {
        "x": category("predicted", "Predicted class", axis={"labelAngle": 0}),
        "y": category("observed", "True class"),
    }
    shade = amount("share", scale={"domain": [0, 1], "range": [0.04, 0.6]}, legend=None)
    return chart(
        layer({"type": "rect", "color": colour}, table, opacity=shade, **axes),
        layer({"type": "text"} | ({"fontSize": 9} if len(table) > 50 else {}), table, text=category("text"), **axes),
        height=height,
    )
