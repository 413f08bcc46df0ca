"""Scores by target range, by any column, by distance to training, and by class."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.wording import number
from holdout_core.designs.fold import Split
from holdout_core.fitting.predictions import Predictions
from holdout_core.scoring.evaluation import Evaluation
from holdout_core.scoring.scores import Score, parts_of
from holdout_core.sites.checked import Sites, categories

_BANDS = 5
_MOST_GROUPS = 12


def groups_of(sites: Sites, column: str) -> tuple[Ints, list[str]]:
    """A few groups of rows by one column, in their natural order: each row's group, and the groups' names."""
    table, kind = sites.table, sites.table.kind(column)
    if column == sites.data.time or kind == "date":
        dates = pd.Series(table.dates(column)).where(sites.usable)
        periods = (dates.dt.to_period(unit) for unit in ("D", "M", "Q", "Y"))
        period = next((each for each in periods if each.nunique() <= _MOST_GROUPS), None)
        group, names = _bands(dates.dt.year.to_numpy(float), "{:.0f}".format) if period is None else _sorted(period)
    elif kind == "number" and column != sites.data.site and not (sites.classes and column == sites.data.target):
        values = np.where(sites.usable, table.numbers(column), np.nan)
        few = pd.Series(values).nunique() <= 8
        group, names = _sorted(pd.Series(values), "{:g}".format) if few else _bands(values, number)
    else:
        labels = categories(table, column).where(sites.usable)
        common = labels.value_counts().sort_index().nlargest(_MOST_GROUPS).index
        group, names = _sorted(labels.where(labels.isin(common)))
        group[(group < 0) & labels.notna().to_numpy()] = len(names)
        names.append("(all others)")
    return np.where(group < 0, len(names), group), [*names, "(blank)"]


def _sorted(values: pd.Series, written: Callable[[Any], str] = str) -> tuple[Ints, list[str]]:
    group, distinct = pd.factorize(values, sort=True)
    return group.copy(), [written(value) for value in distinct]


def _bands(values: Floats, written: Callable[[float], str]) -> tuple[Ints, list[str]]:
    edges = np.unique(np.nanquantile(values, np.linspace(0, 1, _BANDS + 1), method="lower"))
    names = [written(edge) for edge in edges]
    if len(set(names)) < len(names) or np.isin(edges, range(-999, 1000)).all():
        names = [f"{edge:,.10g}" for edge in edges]
    group = np.where(np.isnan(values), -1, np.searchsorted(edges[1:-1], values, side="right"))
    return group, [f"{low} to {high}" for low, high in zip(names, names[1:] or names, strict=False)]


def breakdown(evaluation: Evaluation, split: Split, column: str) -> dict[str, Score]:
    """A split's score in each group of a column."""
    group, names = groups_of(split.sites, column)
    tested = group[evaluation.tested[split].rows]
    return {names[tested[entries[0]]]: evaluation.part(split, entries) for entries in parts_of(tested)}


def target_by(sites: Sites, column: str) -> pd.DataFrame:
    """How the target varies over a column's groups: its quartiles, or the share of each class."""
    group, names = groups_of(sites, column)
    target = pd.Series(sites.target[sites.rows]).groupby(group[sites.rows])
    if sites.classes:
        table = target.value_counts(normalize=True).rename("share").rename_axis(["group", "class"]).reset_index()
        table["class"] = [sites.classes[int(each)] for each in table["class"]]
    else:
        table = target.quantile([0.25, 0.5, 0.75]).unstack().set_axis(["low", "median", "high"], axis="columns")
        table = table.assign(rows=target.size()).rename_axis("group").reset_index()
    return table.assign(group=[names[each] for each in table["group"]])


def by_distance(every: Sequence[Predictions]) -> pd.DataFrame:
    """For each design, over all its widths, the error in bands of actual distance to training."""
    tables = []
    for design in dict.fromkeys(tested.split.design for tested in every):
        own = [tested for tested in every if tested.split.design == design]
        km, loss = np.concatenate([t.distances_km for t in own]), np.concatenate([t.loss for t in own])
        bands = int(np.clip(len(np.unique(own[0].rows)) // 40, 1, 7))
        edges = np.unique(np.quantile(km, np.linspace(0, 1, bands + 1)[1:-1]))
        table = (
            pd.DataFrame({"km": km, "loss": loss})
            .groupby(np.searchsorted(edges, km))
            .agg(distance_km=("km", "median"), error=("loss", "mean"), n=("loss", "size"))
        )
        tables.append(table.assign(design=design, error=own[0].split.sites.metric.of(table["error"])))
    return pd.concat(tables, ignore_index=True)


def confusion(tested: Predictions, entries: Ints | slice = slice(None)) -> pd.DataFrame:
    """Rows by observed and predicted class. A row that is tested several times counts once in all."""
    classes = tested.split.sites.classes
    cell = tested.observed.argmax(axis=1) * len(classes) + tested.predicted.argmax(axis=1)
    table = pd.MultiIndex.from_product([classes, classes], names=["observed", "predicted"]).to_frame(index=False)
    return table.assign(
        **tested.split.keys(), rows=np.bincount(cell[entries], tested.weight[entries], len(classes) ** 2)
    )[["design", "buffer_km", "observed", "predicted", "rows"]]
