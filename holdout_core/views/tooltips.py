"""What a chart's marks say under the pointer. It is worded here and travels as data, so no text is run as code."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from holdout_core.basics import wording

Channel = dict[str, Any]
# Labels, rugs and bands are placed by values that are not theirs to tell.
_SILENT_MARKS = ("text", "tick", "area")


def told_channels(mark: dict[str, Any], encoding: dict[str, Channel]) -> list[Channel]:
    """The channels that mean something to a reader. One that spans a range names its other end as `to`."""
    is_guide = "strokeDash" in mark
    if is_guide or mark["type"] in _SILENT_MARKS:
        return []
    told = []
    for name in ("x", "y", "color"):
        channel = encoding.get(name, {})
        # With no scale, a field holds the colours themselves.
        is_label = channel.get("type") == "nominal" and channel.get("scale", {}) is not None
        if not (is_label or channel.get("title")):
            continue
        # A bar's other end is only where it starts from.
        end = None if mark["type"] == "bar" else encoding.get(f"{name}2", {}).get("field")
        told.append(channel | {"to": end})
    return told


def tooltips(table: pd.DataFrame, channels: list[Channel]) -> list[dict[str, str]]:
    """For each row, a line for every channel with a title, under a heading made of those without."""
    headings = [_texts(table, channel) for channel in channels if not channel.get("title")]
    lines = {"title": [" · ".join(parts) for parts in zip(*headings, strict=True)]} if headings else {}
    for channel in channels:
        if channel.get("title"):
            # The space keeps a column that is named "title" or "image" from being taken for a heading or a picture.
            lines[_without_remark(channel["title"]) + " "] = _texts(table, channel)
    return [dict(zip(lines, texts, strict=True)) for texts in zip(*lines.values(), strict=True)]


def _without_remark(title: str) -> str:
    """What follows an axis's unit is about the whole chart.

    >>> _without_remark("RMSE (ppm), with its 90% range"), _without_remark("Measured (sq. ft)")
    ('RMSE (ppm)', 'Measured (sq. ft)')
    """
    return re.sub(r"(?<=\))[.,] [^()]*$", "", title)


def _texts(table: pd.DataFrame, channel: Channel) -> list[str]:
    starts = _written(table[channel["field"]], channel)
    ends = _written(table[channel["to"]], channel) if channel.get("to") else starts
    return [start if start == end else f"{start} to {end}" for start, end in zip(starts, ends, strict=True)]


def _written(values: pd.Series, channel: Channel) -> list[str]:
    known = values.dropna()
    write: Callable[[Any], str]
    if channel["type"] == "temporal":
        write = _day
    elif channel["type"] != "quantitative":
        write = _label
    elif (channel.get("axis") or {}).get("format", "").endswith("%"):
        write = "{:.1%}".format
    elif (known % 1 == 0).all() and (known.abs() < 1e13).all():
        write = "{:,.0f}".format
    else:
        write = partial(wording.number, digits=_digits(known, channel))
    return ["–" if pd.isna(value) else write(value) for value in values]


def _day(milliseconds: float) -> str:
    return str(np.datetime64(int(milliseconds), "ms").astype("datetime64[D]"))


def _label(value: object) -> str:
    return str(value).strip()


def _digits(values: pd.Series, channel: Channel) -> int:
    """An axis that leaves out zero needs more than three to tell its values apart, as with latitudes."""
    spread = values.max() - values.min()
    if (channel.get("scale") or {}).get("zero", True) or not 0 < spread < math.inf:
        return 3
    return 3 + max(0, int(math.log10(values.abs().max() / spread)))
