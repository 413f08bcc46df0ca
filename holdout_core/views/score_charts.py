"""Charts of scores."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from holdout_core import wording
from holdout_core.assess.breakdowns import by_distance, confusion
from holdout_core.designs.fold import Split
from holdout_core.fitting.tally import Predictions
from holdout_core.result import Result
from holdout_core.views import palette
from holdout_core.views.plan_charts import distance_axis
from holdout_core.views.sentences import on_same_rows, score_label, unit_of
from holdout_core.views.tables import design_label, fold_label
from holdout_core.views.vega import Spec, amount, category, chart, coloured, layer

_RANDOM, _HELD_OUT = "Random rows, on the same rows", "Held out"


def estimate(label: str, error: float, colour: str, low: float = np.nan, high: float = np.nan) -> dict[str, Any]:
    return {"label": label, "error": error, "low": low, "high": high, "colour": colour}


def estimates_chart(result: Result, estimates: Sequence[dict[str, Any]]) -> Spec:
    """A bar for each estimate of the error, with its 90% range."""
    ranged = any(np.isfinite(each["high"]) for each in estimates)
    return bars_chart(estimates, score_label(result.plan.sites) + ", with its 90% range" * ranged, wording.number)


def bars_chart(bars: Sequence[dict[str, Any]], title: str, written: Callable[[float], str]) -> Spec:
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


def split_estimate(result: Result, split: Split, label: str | None = None) -> dict[str, Any]:
    line, name = result.pooled(split), result.score_name
    colour = {result.plan.random: palette.RANDOM, result.plan.headline: palette.HEADLINE}.get(split, palette.OTHER)
    return estimate(
        label or split.label, line[name], colour, line.get(f"{name}_low", np.nan), line.get(f"{name}_high", np.nan)
    )


def designs_chart(result: Result) -> Spec:
    return estimates_chart(result, [split_estimate(result, tested.split) for tested in result.scored])


def width_chart(result: Result, splits: Sequence[Split]) -> Spec:
    """One design's error against its widths."""
    name = result.score_name
    lines = [result.pooled(split) for split in splits if split.has_score]
    series = {
        _HELD_OUT: (name, palette.HEADLINE),
        _RANDOM if all(map(on_same_rows, lines)) else "Random rows, on some of them": (
            f"random_{name}",
            palette.RANDOM,
        ),
        "No skill": (f"baseline_{name}", palette.NO_SKILL),
        "Size control": (f"control_{name}", palette.OTHER),
    }
    table = pd.DataFrame(
        {"km": line["buffer_km"], "series": label, "error": line.get(key, np.nan)}
        for line in lines
        for label, (key, _) in series.items()
    ).dropna()
    band = [{"km": line["buffer_km"], "error": line[f"{name}_low"], "high": line[f"{name}_high"]} for line in lines]
    axes = {
        "x": amount(
            "km",
            "Buffer width (km). The band is the 90% range.",
            axis={"values": [split.buffer_km for split in splits], "format": ",.6~g"},
            scale={"nice": False, "padding": 12},
        ),
        "y": amount("error", score_label(result.plan.sites)),
    }
    colours = {label: colour for label, (_, colour) in series.items() if (table["series"] == label).any()}
    return chart(
        layer({"type": "area", "color": palette.HEADLINE, "opacity": 0.13}, band, y2={"field": "high"}, **axes),
        layer({"type": "line", "point": {"size": 60}}, table, color=coloured("series", colours), **axes),
        height=320,
    )


def _paired_chart(result: Result, labels: Sequence[str], lines: Sequence[dict[str, Any]], title: str | None) -> Spec:
    name = result.score_name
    table = pd.DataFrame(
        {"label": label, "series": series, "error": line.get(key, np.nan)}
        for label, line in zip(labels, lines, strict=True)
        for series, key in (
            (_RANDOM, f"random_{name}"),
            (_HELD_OUT, f"shared_{name}" if line.get("shared_n") else name),
        )
    ).dropna()
    if result.plan.random and lines[0]["design"] == result.plan.random.design:
        table = table[table["series"] == _RANDOM]
    colours = {
        s: c for s, c in ((_RANDOM, palette.RANDOM), (_HELD_OUT, palette.HEADLINE)) if (table["series"] == s).any()
    }
    encoding = {
        "x": amount("error", score_label(result.plan.sites), axis={"tickCount": 6}),
        "y": category("label", title, axis={"labelLimit": 180, "labelOverlap": False}),
        "yOffset": category("series"),
        "color": coloured("series", colours),
    }
    return chart(layer("bar", table, **encoding), height=120 + 32 * len(labels))


def region_chart(result: Result, split: Split) -> Spec:
    """The dozen worst regions."""
    scored = [line for line in result.region_lines(split) if not line["reason"]]
    lines = sorted(scored, key=lambda line: -line[result.score_name])[:12]
    return _paired_chart(result, [fold_label(split, line["fold"], line["repeat"]) for line in lines], lines, None)


def breakdown_chart(result: Result, split: Split, column: str) -> Spec:
    lines = result.breakdown(column, [split]).to_dict("records")
    return _paired_chart(result, [line["group"] for line in lines], lines, column)


def distance_error_chart(result: Result) -> Spec:
    """Error against the actual distance to training, with the middle of deployment's distances shaded."""
    plan, table = result.plan, by_distance(result.scored).rename(columns={"distance_km": "km"})
    labels = {split.design: design_label(split) for split in plan.splits}
    table["design"] = table["design"].map(labels)
    others = iter(palette.CATEGORIES[:1] + palette.CATEGORIES[5:] * 20)
    fixed = {plan.random and plan.random.label: palette.RANDOM, design_label(plan.headline): palette.HEADLINE}
    colours = {design: fixed.get(design) or next(others) for design in table["design"].unique()}
    ends = np.quantile(plan.use.distances_km, [0.05, 0.25, 0.75, 0.95]) if plan.use else np.zeros(1)
    x = distance_axis("Distance to the nearest training site (km)", table["km"].to_numpy() * 1.05, ends)
    bands = []
    if plan.use:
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


def fit_chart(tested: Predictions, colour: str = palette.HEADLINE, height: int = 320, rug: bool = True) -> Spec:
    """Measured against predicted, with a 1:1 line and a rug of training targets; or a confusion matrix."""
    sites = tested.split.sites
    if sites.classes:
        return _confusion_chart(tested, colour, height)
    some = np.random.RandomState(0).permutation(len(tested.rows))[:800]
    points = pd.DataFrame({"measured": tested.observed[some, 0], "predicted": tested.predicted[some, 0]})
    trained = np.quantile(sites.target[tested.split.feasible[0].train], np.linspace(0, 1, 120), method="nearest")
    # One scale for every design, so that charts side by side can be compared. The furthest outliers are clamped.
    low, high = np.quantile(sites.target[sites.rows], [0.001, 0.999]).tolist()
    scale = {"domain": [low, high], "nice": False, "zero": False, "clamp": True, "padding": 6}
    sample = f", {len(some)} of {len(tested.rows):,} shown" if len(some) < len(tested.rows) else ""
    x = amount("measured", f"Measured ({unit_of(sites)}){sample}", scale=scale, axis={"tickCount": 4})
    y = amount("predicted", f"Predicted ({unit_of(sites)})", scale=scale, axis={"tickCount": 4})
    diagonal = [{"measured": end, "predicted": end} for end in (low, high)]
    return chart(
        layer({"type": "circle", "size": 22, "opacity": 0.45, "color": colour}, points, x=x, y=y),
        layer({"type": "line", "color": palette.NO_SKILL, "strokeDash": [5, 4]}, diagonal, x=x, y=y),
        layer(
            {"type": "tick", "color": palette.ROLE["train"], "size": 9, "orient": "vertical"},
            pd.DataFrame({"measured": trained, "predicted": low})[: None if rug else 0],
            x=x,
            y=y,
        ),
        height=height,
    )


def _confusion_chart(tested: Predictions, colour: str, height: int) -> Spec:
    table = confusion(tested)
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
