"""A file of predictions made elsewhere -> the same records that a fit here gives."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.basics.wording import count, listed
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.roles import ROLES, TEST
from holdout_core.fitting.predictions import Predictions
from holdout_core.models.given import GivenPredictions
from holdout_core.reading import Table
from holdout_core.sites.checked import Sites, categories, lines_of, open_table

_KEYS = ("design", "buffer_km", "fold", "row")


def given_predictions(model: GivenPredictions, splits: Sequence[Split], headline: Split) -> dict[Split, Predictions]:
    """For the headline, and for each other split that the file has lines for. Each of those must be whole."""
    table = open_table(model.path, model.read)
    if lacking := [name for name in _KEYS if not table.has(name)]:
        raise HoldoutError(
            f"It has no column {listed(lacking)}. Keep design, buffer_km, repeat, fold and row from folds.csv."
        )
    predicted = _predicted(table, headline.sites)
    keys = pd.DataFrame(
        {"design": _names(table, "design"), "km": table.numbers("buffer_km"), "fold": _names(table, "fold")}
    )
    keys["repeat"] = table.numbers("repeat") if table.has("repeat") else 0.0
    row = table.numbers("row")
    _refuse(table, keys.isna().any(axis="columns").to_numpy() | np.isnan(row), "A design, width, fold or row is blank")
    _refuse(table, keys.assign(row=row).duplicated().to_numpy(), "A row is predicted a second time in one fold")

    lines: dict[Split, dict[Fold, Ints]] = {headline: {}}
    for (design, km, name, repeat), own in keys.groupby(list(keys), sort=False).indices.items():
        split = _split_named(splits, design, km)
        fold = next((fold for fold in split.folds if _is_named(fold.name, name) and fold.repeat == repeat), None)
        if fold is None:
            raise HoldoutError(f'{split.label} has no fold "{name}" in repeat {repeat:g} ({lines_of(table, own)}).')
        _check_tested(table, split, fold, row, own)
        lines.setdefault(split, {})[fold] = own[np.argsort(row[own])]
    for split, by_fold in lines.items():
        _check_whole(split, {fold: row[own] for fold, own in by_fold.items()})
    return {
        split: Predictions(split, predicted[np.concatenate([by_fold[fold] for fold in split.feasible])])
        for split, by_fold in lines.items()
        if split.feasible
    }


def _refuse(table: Table, faulty: np.ndarray, what: str) -> None:
    if faulty.any():
        raise HoldoutError(f"{what}: {lines_of(table, np.flatnonzero(faulty))}. Correct the file.")


def _names(table: Table, column: str) -> pd.Series:
    return table.ids(column).reset_index(drop=True)


def _is_named(name: str, written: str) -> bool:
    """The fold file puts an apostrophe before text that a spreadsheet would run, and pandas may write 1 as 1.0."""
    return written in (name, f"'{name}", f"{name}.0")


def _split_named(splits: Sequence[Split], design: str, km: float) -> Split:
    widths = [split for split in splits if _is_named(split.design, design)]
    if not widths:
        raise HoldoutError(f'There is no design "{design}". {did_you_mean(design, {split.design for split in splits})}')
    for split in widths:
        if np.isclose(split.buffer_km, km, rtol=1e-6, atol=0):
            return split
    raise HoldoutError(f'"{design}" has no width of {km:g} km. Predict again on the folds as they are now.')


def _check_tested(table: Table, split: Split, fold: Fold, row: Floats, own: Ints) -> None:
    strays = own[~np.isin(row[own], fold.test)]
    if len(strays):
        first = row[strays[0]]
        role = f"a {ROLES[fold.roles[int(first)]]} row" if first in range(len(fold.roles)) else "no row of the table"
        raise HoldoutError(
            f"Row {first:g} is {role} in fold {fold.name} of {split.label} ({lines_of(table, strays)}). Give only "
            f'the rows whose role is "{ROLES[TEST]}", numbered as in folds.csv.'
        )


def _check_whole(split: Split, given: dict[Fold, Floats]) -> None:
    for fold in split.feasible:
        missing = np.setdiff1d(fold.test, given.get(fold, ()))
        if len(missing):
            raise HoldoutError(
                f"Fold {fold.name} of {split.label} lacks {count(len(missing), 'test row')}: row {listed(missing)}. "
                "Predict every test row of the headline, and of any other design and width that you give."
            )


def _predicted(table: Table, sites: Sites) -> Floats:
    shares = [f"p_{name}" for name in sites.classes]
    if len(shares) == 2 and sum(map(table.has, shares)) == 1:
        one = table.numbers(next(filter(table.has, shares)))
        predicted = np.c_[one, 1 - one] if table.has(shares[0]) else np.c_[1 - one, one]
    elif any(map(table.has, shares)):
        predicted = np.column_stack([table.numbers(name) for name in shares])
    elif not table.has("predicted"):
        raise HoldoutError(f'It has no column "predicted"{f", nor {listed(shares)}" if shares else ""}. Add it.')
    elif shares:
        named = pd.Index(sites.classes).get_indexer(categories(table, "predicted"))
        _refuse(table, named < 0, f"A prediction is none of the classes (probabilities go in {listed(shares)})")
        predicted = np.eye(len(shares))[named]
    else:
        predicted = table.numbers("predicted")[:, None]
    _refuse(table, ~(np.abs(predicted) < 1e30).all(axis=1), "A prediction is blank, or is no usable number")
    if shares:
        unsound = (predicted < 0).any(axis=1) | (np.abs(predicted.sum(axis=1) - 1) > 0.02)
        _refuse(table, unsound, "The probabilities are not between 0 and 1, or do not add up to 1")
    return predicted
