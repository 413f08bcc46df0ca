"""A first guess at the part that each column plays."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from holdout_core.reading import Table


@dataclass(frozen=True)
class Guess:
    x: str | None = None
    y: str | None = None
    crs: str | None = None
    target: str | None = None
    site: str | None = None
    time: str | None = None
    depth: str | None = None
    features: tuple[str, ...] = ()


def guess_columns(table: Table) -> Guess:
    x = next((table.find(name) for name in ("lon", "long", "x") if table.has(name)), None)
    y = next((table.find(name) for name in ("lat", "y") if table.has(name)), None)
    rest = [name for name in table.names if name not in (x, y) and table.kind(name) == "number"]
    crs = table.crs or ("m" if table.has("x") else "EPSG:4326")
    return Guess(x, y, crs, rest[-1] if rest else None, features=tuple(rest[:-1]))


def guess_task(table: Table, target: str) -> Literal["regression", "classification"]:
    if table.kind(target) != "number":
        return "classification"
    values = table.numbers(target)
    return "classification" if np.isin(values[~np.isnan(values)], (0, 1)).all() else "regression"
