"""A forecast as sentences, tables and charts."""

import math

import numpy as np
import pandas as pd

from holdout_core.basics import wording
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.raster_forecast import on_the_ground
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features
from holdout_core.views import palette
from holdout_core.views.sentences import amount as in_units
from holdout_core.views.sentences import site_noun, unit_of
from holdout_core.views.tables import figure, table_of
from holdout_core.views.vega import Spec, amount, category, chart, coloured, layer

_INSIDE, _OUTSIDE = "Like the training rows", "Unlike them"
_PERCENT = "{:.0%}".format
# Fewer held-out rows than this say too little for an error to be quoted.
_FEWEST_ROWS = 10
_RELIABILITY_BINS = 10


def _noun(forecast: Forecast) -> str:
    return "cell" if forecast.deployment.raster else "planned row"


def miss_sentence(forecast: Forecast) -> str:
    """The expected error in words that need no statistics."""
    expected, sites = forecast.expected, forecast.sites
    if expected is None or not math.isfinite(expected.mae):
        return ""
    said = f"The average miss should be about {in_units(expected.mae, sites)}"
    if not abs(expected.bias) > 0.1 * expected.mae:
        return f"{said}."
    side = "high" if expected.bias > 0 else "low"
    return f"{said}, and the predictions may run about {in_units(abs(expected.bias), sites)} too {side}."


def interval_sentence(forecast: Forecast) -> str:
    planned, sites = forecast.planned, forecast.sites
    if planned is None:
        return ""
    if forecast.out_of_reach:
        return (
            f"So no {'probability here has been tested' if sites.classes else 'interval is given'} at such distances."
        )
    if sites.classes:
        return ""
    width = in_units(float(np.median(planned.high - planned.low)), sites)
    said = f"Each {_noun(forecast)} has a 90% interval, set from held-out errors at like distances."
    return f"{said} The typical one is {width} wide."


def applicability_sentence(forecast: Forecast) -> str:
    if forecast.planned is None:
        return ""
    outside = on_the_ground(forecast)[1].applicability.outside
    if not outside.any():
        return f"Every {_noun(forecast)} on the map is like the training rows in its features."
    share = "Under 1%" if outside.mean() < 0.01 else "All" if outside.all() else f"{min(outside.mean(), 0.99):.0%}"
    said = f"{share} of the {_noun(forecast)}s have features unlike the training rows', and should not be trusted."
    inside, beyond = (line["error"] for line in _held_out(forecast))
    # With no like holdout, the error of "such rows" would be read as the one that cannot be quoted.
    if math.isfinite(inside) and math.isfinite(beyond) and not forecast.out_of_reach:
        name = forecast.sites.metric.label
        said += f" On held-out rows, the {name} was {in_units(beyond, forecast.sites)} for such rows"
        said += f" and {wording.number(inside)} for the rest."
    return said


def _held_out(forecast: Forecast) -> list[dict[str, float]]:
    """The held-out rows inside the area of applicability, and those outside it."""
    area, tested = forecast.predictor.area, forecast.predictor.calibration.matched
    losses = (tested.loss[area.entries[(area.held_out > area.threshold) == outside]] for outside in (False, True))
    metric = forecast.sites.metric
    return [
        {"rows": len(loss), "error": metric.of(loss.mean()) if len(loss) >= _FEWEST_ROWS else np.nan} for loss in losses
    ]


def applicability_table(forecast: Forecast) -> pd.DataFrame:
    outside = on_the_ground(forecast)[1].applicability.outside.mean()
    return table_of(
        {
            "Features": label,
            f"{_noun(forecast).capitalize()}s": figure(share, "{:.1%}".format),
            "Held-out rows": figure(line["rows"], "{:,.0f}".format),
            f"Held-out {forecast.sites.metric.label}": figure(line["error"]),
            "Note": "" if math.isfinite(line["error"]) else "too few to score",
        }
        for label, share, line in zip((_INSIDE, _OUTSIDE), (1 - outside, outside), _held_out(forecast), strict=True)
    )


def ranked_sites(forecast: Forecast, most: int) -> pd.DataFrame:
    """The planned sites with the highest prediction, or probability. A site with several rows has their means."""
    table, classes = forecast.table.dropna(subset="predicted"), forecast.sites.classes
    if classes:
        shares = table[[f"p_{name}" for name in classes]]
        table = table.assign(
            predicted=shares.iloc[:, 1] if len(classes) == 2 else shares.max(axis="columns"), low=np.nan, high=np.nan
        )
    named = table["site"].notna().all()
    by_site = table.assign(applicable=table["applicable"].astype(float)).groupby(["site"] if named else ["x", "y"])
    ranked = by_site[["predicted", "low", "high", "distance_km", "applicable"]].mean().assign(rows=by_site.size())
    ranked = ranked.nlargest(most, "predicted")
    names = ranked.index if named else [f"{x:.8g}, {y:.8g}" for x, y in ranked.index]
    return ranked.reset_index(drop=True).assign(site=list(names))


def _predicted_title(sites: Sites) -> str:
    if len(sites.classes) == 2:
        return f'Probability of "{sites.classes[1]}"'
    return "Probability of the likeliest class" if sites.classes else f"Predicted ({unit_of(sites)})"


def ranked_caption(forecast: Forecast, ranked: pd.DataFrame) -> str:
    noun = site_noun(forecast.sites)
    bars = " A bar is the 90% interval." if ranked["low"].notna().any() else ""
    if ranked["rows"].max() > 1:
        bars = " A dot is the mean over its rows" + (", and a bar the mean of their 90% intervals." if bars else ".")
    return f"Each planned {noun}, highest first.{bars}"


def ranked_chart(forecast: Forecast, ranked: pd.DataFrame) -> Spec:
    sites = forecast.sites
    table = ranked.assign(features=np.where(ranked["applicable"] > 0.5, _INSIDE, _OUTSIDE))
    colours = {_INSIDE: palette.ROLE["train"], _OUTSIDE: palette.ALERT}
    tint = coloured("features", {label: colours[label] for label in colours if label in set(table["features"])})
    axis = {"tickCount": 5} | ({"format": "%"} if sites.classes else {})
    x = amount("predicted", _predicted_title(sites), scale={"zero": bool(sites.classes)}, axis=axis)
    y = category("site", axis={"labelLimit": 170, "labelOverlap": False})
    bars = table.dropna(subset="low")
    return chart(
        layer({"type": "circle", "size": 80, "opacity": 1}, table, x=x, y=y, color=tint),
        *(
            [
                layer(
                    {"type": "rule", "strokeWidth": 2},
                    bars,
                    [],
                    x=x | {"field": "low"},
                    x2={"field": "high"},
                    y=y,
                    color=tint,
                )
            ]
            if len(bars)
            else []
        ),
        height=100 + 22 * len(table),
    )


def ranked_table(forecast: Forecast, ranked: pd.DataFrame) -> pd.DataFrame:
    sites = forecast.sites
    return table_of(
        {
            site_noun(sites).title(): line["site"],
            _predicted_title(sites): figure(line["predicted"], _PERCENT if sites.classes else wording.number),
            "Low": figure(line["low"]),
            "High": figure(line["high"]),
            "Nearest known site": figure(line["distance_km"], wording.distance),
            "Features": _INSIDE if line["applicable"] > 0.5 else _OUTSIDE,
        }
        for line in ranked.to_dict("records")
    )


def reliability_chart(forecast: Forecast) -> Spec:
    """On the matched folds: how often a class was the true one, against the probability that it was given."""
    tested = forecast.predictor.calibration.matched
    columns = slice(1, None) if tested.predicted.shape[1] == 2 else slice(None)
    table = pd.DataFrame({"given": tested.predicted[:, columns].ravel(), "true": tested.observed[:, columns].ravel()})
    bins = table.groupby(np.minimum(table["given"] * _RELIABILITY_BINS // 1, _RELIABILITY_BINS - 1))
    share = {"scale": {"domain": [0, 1]}, "axis": {"format": "%", "tickCount": 5}}
    axes = {"x": amount("given", "Probability given", **share), "y": amount("true", "How often it came true", **share)}
    diagonal = [{"given": end, "true": end} for end in (0, 1)]
    size = amount("rows", "Held-out rows", legend=None, scale={"range": [20, 400]})
    return chart(
        layer({"type": "line", "color": palette.NO_SKILL, "strokeDash": [5, 4]}, diagonal, **axes),
        layer(
            {"type": "circle", "color": palette.HEADLINE, "opacity": 0.9},
            bins.mean().assign(rows=bins.size()),
            size=size,
            **axes,
        ),
        height=320,
    )


RELIABILITY = (
    "Held-out rows, grouped by the probability that they were given. On the dashed line, it can be taken at its word."
)


def needed_columns(sites: Sites, features: Features) -> list[str]:
    return list(dict.fromkeys(filter(None, (sites.data.x, sites.data.y, *features.names))))


def template(forecast: Forecast | None, sites: Sites, features: Features) -> pd.DataFrame:
    """A table to fill in: the columns that the model needs, with the planned places if there are any."""
    names = list(dict.fromkeys(filter(None, (sites.data.site, *needed_columns(sites, features)))))
    deployment = forecast.deployment if forecast else None
    if deployment is None or deployment.table is None:
        return pd.DataFrame(columns=names)
    known = {name: deployment.table.ids(name).array for name in names if deployment.table.has(name)}
    return pd.DataFrame(known | deployment.coordinates).reindex(columns=names)
