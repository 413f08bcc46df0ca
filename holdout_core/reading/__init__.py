"""File -> table or shapes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from holdout_core.errors import HoldoutError, did_you_mean
from holdout_core.finding import Finding
from holdout_core.ground import Floats
from holdout_core.read_options import ReadOptions

SUFFIXES = ("csv", "geojson")
_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Shapes:
    names: tuple[str, ...]
    geometries: tuple[shapely.Polygon | shapely.MultiPolygon, ...]
    crs: str | None


class Table:
    def __init__(self, frame: pd.DataFrame, crs: str | None = None) -> None:
        if not len(frame):
            raise HoldoutError("The table has no rows. Add rows under the header.")
        self._frame = frame.rename(columns=str).reset_index(drop=True).astype("str")
        self.names: tuple[str, ...] = tuple(self._frame.columns)
        self.crs = crs
        self.how: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self._frame)

    def line(self, row: int) -> str:
        return f"line {row + 2}"

    def has(self, name: str) -> bool:
        return any(name.strip().casefold() == own.strip().casefold() for own in self.names)

    def find(self, name: str) -> str:
        for own in self.names:
            if name.strip().casefold() == own.strip().casefold():
                return own
        raise HoldoutError(f'There is no column "{name}". {did_you_mean(name, self.names)}')

    def kind(self, name: str) -> Literal["number", "date", "text"]:
        cells = self.labels(name).dropna()
        if pd.to_numeric(cells, errors="coerce").notna().all():
            return "number"
        return "date" if cells.str.match(r"\d{4}-\d\d-\d\d").all() else "text"

    def ids(self, name: str) -> pd.Series:
        cells = self._frame[self.find(name)].str.strip()
        return cells.mask(cells == "")

    def labels(self, name: str) -> pd.Series:
        cells = self.ids(name)
        return cells.mask(cells == "NA")

    def numbers(self, name: str) -> Floats:
        return self.labels(name).astype(float).to_numpy()

    def coordinates(self, name: str) -> Floats:
        return self.numbers(name)

    def dates(self, name: str) -> NDArray[np.datetime64]:
        return pd.to_datetime(self.labels(name)).to_numpy("datetime64[s]")

    def findings(self, names: Iterable[str]) -> list[Finding]:
        return []


def read_table(path: Path, options: ReadOptions = _DEFAULTS) -> Table:
    if path.suffix == ".geojson":
        features = json.loads(path.read_bytes())["features"]
        rows = [
            dict(zip("xy", f["geometry"]["coordinates"], strict=False)) | f["properties"] for f in features
        ]
        return Table(pd.DataFrame(rows), "EPSG:4326")
    return Table(pd.read_csv(path, dtype=str, keep_default_na=False))


def table_from_frame(frame: pd.DataFrame, options: ReadOptions = _DEFAULTS) -> Table:
    return Table(frame)


def sheet_names(path: Path) -> list[str]:
    return []


def read_shapes(path: Path, options: ReadOptions = _DEFAULTS) -> Shapes | None:
    if path.suffix != ".geojson":
        return None
    features = json.loads(path.read_bytes())["features"]
    if features[0]["geometry"]["type"] == "Point":
        return None
    names = tuple(str((f["properties"] or {}).get("name", i + 1)) for i, f in enumerate(features))
    return Shapes(names, tuple(shapely.geometry.shape(f["geometry"]) for f in features), "EPSG:4326")
