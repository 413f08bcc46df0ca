"""The small parts that Vega-Lite charts are built from. A user's text is only ever data or a title."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from holdout_core.views.tooltips import told_channels, tooltips

Spec = dict[str, Any]


def data(table: pd.DataFrame | list[dict[str, Any]]) -> Spec:
    return {"values": json.loads(pd.DataFrame(table).to_json(orient="records", double_precision=15))}


def amount(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, title: str | None = None, **more: Any) -> Spec:
    """In the order of the data."""
    return {"field": field, "type": "nominal", "title": title, "sort": None, **more}


def coloured(field: str, colours: Mapping[str, str], legend: bool = True) -> Spec:
    scale = {"domain": list(colours), "range": list(colours.values())}
    shown = {"orient": "top", "columns": 4, "labelLimit": 240, "symbolOpacity": 1}
    return category(field, scale=scale, legend=shown if legend else None)


def layer(
    mark: str | Spec, table: pd.DataFrame | list[dict[str, Any]], tips: list[Spec] | None = None, /, **encoding: Any
) -> Spec:
    """Marks for a table's rows. Their tooltips tell the axes and the colour, or else the channels in `tips`."""
    # For its own tooltips and per-mark descriptions, Vega-Lite pastes titles into code without escaping them fully.
    mark = ({"type": mark} if isinstance(mark, str) else mark) | {"tooltip": None, "aria": False}
    table = pd.DataFrame(table)
    told = told_channels(mark, encoding) if tips is None else tips
    if told and len(table):
        table = table.assign(tooltip=tooltips(table, told))
        shown: Spec = {"tooltip": {"expr": "datum.tooltip"}}
        if mark["type"] == "line":
            # A line is one mark, which would tell its first row all along it. So its points tell, seen or not.
            point = mark.get("point") or {"opacity": 0, "size": 120}
            shown = {"point": ({} if point is True else point) | shown | {"aria": False}}
        mark |= shown
    return {"mark": mark, "encoding": encoding, "data": data(table)}


def chart(*layers: Spec, height: int = 280, **more: Any) -> Spec:
    return {"layer": list(layers), "height": height, **more}
