"""Charts of the data and the folds. None shows a score."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats
from holdout_core.designs.clusters import elbow
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.variogram import Variogram
from holdout_core.scoring.breakdowns import target_by
from holdout_core.sites.checked import Sites
from holdout_core.study.plan import Plan
from holdout_core.views import palette
from holdout_core.views.sentences import unit_of
from holdout_core.views.vega import Spec, amount, category, chart, coloured, layer

_SHARE = {"format": "%", "tickCount": 5}


def rows_per_site_chart(sites: Sites) -> Spec:
    rows = sites.rows_per_site
    size = math.ceil(rows.max() / 25)
    table = pd.Series((rows - 1) // size * size + 1).value_counts().rename_axis("rows").reset_index(name="sites")
    table = table.assign(start=table["rows"] - 0.45, end=table["rows"] + size - 0.55, zero=0)
    x = amount("start", "Rows at a site", axis={"tickMinStep": 1, "format": "d"})
    mark = {"type": "rect", "color": palette.ROLE["train"]}
    y = amount("sites", "Sites")
    table["last"] = table["rows"] + size - 1
    tips = [amount("rows", "Rows at a site", to="last"), y]
    return chart(layer(mark, table, tips, x=x, x2={"field": "end"}, y=y, y2={"field": "zero"}), height=220)


def target_by_chart(sites: Sites, column: str) -> Spec:
    table, y = target_by(sites, column), category("group", column, axis={"labelOverlap": False})
    height = max(220, 70 + 20 * table["group"].nunique())
    if sites.classes:
        colours = dict(zip(sites.classes, palette.CATEGORIES * 5, strict=False))
        x = amount("share", "Share of rows", axis=_SHARE)
        return chart(layer("bar", table, x=x, y=y, color=coloured("class", colours)), height=height + 40)
    x = amount("low", f"Median and middle half ({unit_of(sites)})", scale={"zero": False})
    unit = unit_of(sites)
    tips = [y, x | amount("median", f"Median ({unit})"), x | amount("low", f"Middle half ({unit})", to="high")]
    whisker = {"type": "rule", "color": palette.ROLE["train"], "strokeWidth": 3}
    dot = {"type": "circle", "color": palette.ROLE["train"], "size": 110, "opacity": 1}
    return chart(
        layer(whisker, table, tips, x=x, x2={"field": "high"}, y=y),
        layer(dot, table, tips, x=x | {"field": "median"}, y=y),
        height=height,
    )


def split_colours(plan: Plan, splits: Sequence[Split]) -> dict[str, str]:
    others = iter(("#0f7bbf", "#e6b400", "#56b4e9", "#8f7fd6", "#8c613c", "#7f8c99") * len(splits))
    fixed = {plan.random: palette.RANDOM, plan.headline: palette.HEADLINE}
    return {split.label: fixed.get(split) or next(others) for split in splits}


def distance_axis(title: str, *distances_km: Floats) -> Spec:
    """A square-root scale keeps both zero and the far end readable."""
    top = max(float(np.max(each)) for each in distances_km) or 1.0
    ticks = [0, *dict.fromkeys(wording.round_number(top * share**2) for share in (0.12, 0.25, 0.45, 0.65, 0.85))]
    axis = {"values": ticks, "format": ",.6~g"}
    return amount("km", title, scale={"type": "sqrt", "domain": [0, top], "nice": False}, axis=axis)


def distance_chart(plan: Plan, splits: Sequence[Split]) -> Spec:
    """Each split's test-to-training distances, over deployment's distances to the sites."""
    splits = [split for split in dict.fromkeys(splits) if split.feasible]
    shares = np.linspace(0.005, 0.995, 45)

    def curve(label: str, distances_km: Floats) -> pd.DataFrame:
        return pd.DataFrame({"label": label, "km": np.quantile(distances_km, shares), "share": shares})

    curves = [curve(split.label, split.site_distances_km) for split in splits]
    colours = split_colours(plan, splits)
    if plan.deployment:
        curves.insert(0, curve("Deployment ", plan.deployment.distances_km))
        colours = {"Deployment ": palette.ROLE["deployment"]} | colours
    table = pd.concat(curves)
    table["width"] = np.where(table["label"] == "Deployment ", 5, 2)
    encoding = {
        "x": distance_axis("Distance to the nearest training site (km)", table["km"].to_numpy()),
        "y": amount("share", "Share of sites within it", axis=_SHARE),
        "color": coloured("label", colours),
        "strokeWidth": amount("width", scale=None),
        "order": amount("share"),
    }
    return chart(layer("line", table, **encoding), height=300)


def variogram_chart(found: Sequence[Variogram]) -> Spec:
    table = pd.concat(
        pd.DataFrame({"of": v.of.capitalize(), "km": v.distance_km, "half": v.semivariance}) for v in found
    )
    colour = coloured("of", dict(zip((v.of.capitalize() for v in found), palette.CATEGORIES, strict=False)))
    x = distance_axis("Distance between sites (km)", np.r_[0, table["km"]])
    ranges = [{"of": v.of.capitalize(), "km": v.range_km} for v in found if v.range_km]
    return chart(
        layer(
            {"type": "line", "point": True},
            table,
            x=x,
            y=amount("half", "Unlikeness (share of variance)"),
            color=colour,
        ),
        *([layer({"type": "rule", "strokeDash": [4, 4], "clip": True}, ranges, x=x, color=colour)] if ranges else []),
        height=260,
    )


def elbow_chart(spread: Floats) -> Spec:
    table = pd.DataFrame({"clusters": np.arange(len(spread)) + 1, "spread": spread})
    axes = {
        "x": amount("clusters", "Clusters", axis={"tickMinStep": 1}, scale={"zero": False}),
        "y": amount("spread", "Spread within", axis=_SHARE),
    }
    chosen = table[table["clusters"] == elbow(spread)]
    return chart(
        layer({"type": "line", "point": {"color": palette.OTHER}, "color": palette.OTHER}, table, **axes),
        layer({"type": "circle", "size": 160, "color": palette.HEADLINE, "opacity": 1}, chosen, **axes),
        height=170,
    )


def target_spread_chart(sites: Sites, fold: Fold) -> Spec:
    """The target's distribution in a fold's train and test rows."""
    values = {"Train": sites.target[fold.train], "Test": sites.target[fold.test]}
    colour = coloured("role", {role: palette.ROLE[role.lower()] for role in values})
    y = amount("share", "Share of rows", axis=_SHARE)
    if sites.classes:
        table = [
            {"role": role, "class": name, "share": float((v == each).mean())}
            for role, v in values.items()
            for each, name in enumerate(sites.classes)
        ]
        return chart(
            layer(
                "bar", table, x=category("class", axis={"labelAngle": 0}), xOffset=category("role"), y=y, color=colour
            ),
            height=200,
        )
    edges = np.histogram_bin_edges(np.quantile(sites.target[sites.rows], [0, 0.99]), 20)
    lines = pd.concat(
        pd.DataFrame(
            {
                "role": role,
                "value": (edges[1:] + edges[:-1]) / 2,
                "share": np.histogram(v.clip(max=edges[-1]), edges)[0] / len(v),
            }
        )
        for role, v in values.items()
    )
    x = amount("value", f"Measured ({unit_of(sites)})", scale={"zero": False})
    return chart(layer({"type": "line", "interpolate": "step"}, lines, x=x, y=y, color=colour), height=200)


def shift_chart(table: pd.DataFrame, is_date: bool) -> Spec:
    """One feature's lines of `feature_shift`."""
    table = table.assign(role=table["role"].str.title(), value=table["value"] * (86_400_000 if is_date else 1))
    colour = coloured("role", {role: palette.ROLE[role.lower()] for role in table["role"].unique()}, legend=False)
    title = f"{table['feature'].iloc[0]} (shift {table['shift'].iloc[0]:.0%})"
    y = amount("share", "Share of rows", axis=_SHARE)
    if table["value"].isna().all():
        x = category("label", title, axis={"labelAngle": -30})
        return chart(layer("bar", table, x=x, xOffset=category("role"), y=y, color=colour), height=190)
    x = amount("value", title, scale={"zero": False}, axis={"tickCount": 4})
    if is_date:
        x |= {"type": "temporal", "scale": {"type": "utc"}, "axis": {"tickCount": 3, "format": "%b %Y"}}
    return chart(layer({"type": "line", "interpolate": "step"}, table, x=x, y=y, color=colour), height=190)
