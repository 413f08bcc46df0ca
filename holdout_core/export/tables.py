"""The CSV files, each made piece by piece so that a large one is never whole in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from holdout_core.designs.fold import Split
from holdout_core.designs.roles import ROLES
from holdout_core.export.clean_table import clean_table
from holdout_core.fitting.predictions import Predictions
from holdout_core.result import Result
from holdout_core.scoring.breakdowns import confusion

Pieces = Iterable[pd.DataFrame]
_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def as_text(cells: pd.Series) -> pd.Series:
    """Cells that a spreadsheet would run as a formula get an apostrophe in front. Numbers need none."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        labels = cells.cat.categories.to_series()
        return cells if as_text(labels).equals(labels) else as_text(cells.astype("str"))
    if pd.api.types.infer_dtype(cells) != "string":
        return cells
    cells = cells.astype("str")
    runs = cells.str.match(_FORMULA)
    return cells.mask(runs & ~cells.str.fullmatch(_NUMBER), "'" + cells) if runs.any() else cells


def cell_text(text: str) -> str:
    """A name or a cell as the files have it."""
    return as_text(pd.Series([text]))[0]


def write_csv(pieces: Pieces, file: IO[bytes]) -> None:
    for number, piece in enumerate(pieces):
        columns = [pa.array(as_text(cells), from_pandas=True) for _, cells in piece.items()]
        is_first = number == 0
        names = as_text(piece.columns.to_series()) if is_first else piece.columns
        options = csv.WriteOptions(include_header=is_first, batch_size=16_384)
        csv.write_csv(pa.table(columns, list(names)), file, options)


def _same(value: str, rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), [value])


def fold_rows(splits: Sequence[Split]) -> Iterator[pd.DataFrame]:
    """A piece for each fold, with a line for each row of the table."""
    sites = splits[0].sites
    fixed = {"row": np.arange(len(sites)), "site": sites.site_of_row().array, "x": sites.x, "y": sites.y}
    for split in splits:
        for fold in split.folds:
            names = {"design": _same(split.design, len(sites)), "fold": _same(fold.name, len(sites))}
            role = pd.Categorical.from_codes(fold.roles, ROLES)
            yield pd.DataFrame(split.keys(fold) | names | fixed | {"role": role}, copy=False)


def class_counts(splits: Sequence[Split]) -> pd.DataFrame:
    sites = splits[0].sites
    label = sites.target[sites.rows].astype(int) * len(ROLES)
    return pd.DataFrame(
        split.keys(fold) | {"class": name} | dict(zip(ROLES, counts, strict=True))
        for split in splits
        for fold in split.folds
        for cells in [np.bincount(label + fold.roles[sites.rows], minlength=len(sites.classes) * len(ROLES))]
        for name, counts in zip(sites.classes, cells.reshape(-1, len(ROLES)), strict=True)
    )


def prediction_rows(tested: Predictions) -> pd.DataFrame:
    split, classes = tested.split, tested.split.sites.classes
    folds = pd.DataFrame(map(split.keys, split.feasible)).take(tested.fold).reset_index(drop=True)
    values = {"observed": tested.observed, "predicted": tested.predicted}
    shown = {
        name: pd.Categorical.from_codes(value.argmax(axis=1), classes) if classes else value[:, 0]
        for name, value in values.items()
    }
    shares = {f"p_{name}": tested.predicted[:, each] for each, name in enumerate(classes)}
    sites, rows = split.sites, tested.rows
    place = {"site": sites.site_of_row().array[rows], "x": sites.x[rows], "y": sites.y[rows]}
    return folds.assign(row=rows, **shown, distance_km=tested.distances_km, **shares, **place)


def fold_tables(splits: Sequence[Split]) -> dict[str, Callable[[], Pieces]]:
    return {
        "table.csv": lambda: [clean_table(splits[0].sites)],
        "folds.csv": lambda: fold_rows(splits),
        "fold_counts.csv": lambda: [pd.concat(split.counts() for split in splits)],
    }


def result_tables(result: Result) -> dict[str, Callable[[], Pieces]]:
    """Each file's name, and what makes it when it is asked for."""
    splits = result.plan.splits
    tables = fold_tables(splits) | {
        "predictions.csv": lambda: (prediction_rows(result.tested[split]) for split in splits if split.feasible),
        "scores.csv": lambda: [result.scores],
        "gap_steps.csv": lambda: [result.gap_steps],
        "region_scores.csv": lambda: [result.region_scores],
        "breakdowns.csv": lambda: [pd.concat(map(result.breakdown, result.breakdown_columns))],
    }
    tables["model_scores.csv"] = lambda: [result.model_scores]
    if (planned := result.deployment_predictions) is not None:
        tables["deployment_predictions.csv"] = lambda: [planned]
    if len(result.tunings):
        tables["tunings.csv"] = lambda: [result.tunings]
    if result.feature_help:
        tables["importances.csv"] = lambda: [result.importances]
    if result.plan.sites.classes:
        tables["class_counts.csv"] = lambda: [class_counts(splits)]
        tables["confusion.csv"] = lambda: map(confusion, result.scored)
    return tables
