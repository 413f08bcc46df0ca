"""Which splits go into folds.csv. It has a line for each row in each fold, so it can be far larger than the data."""

import io
from collections.abc import Sequence

import numpy as np

from holdout_core.basics import limits
from holdout_core.basics.arrays import evenly
from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.basics.wording import count, number
from holdout_core.designs.fold import Split
from holdout_core.export.tables import fold_rows, write_csv
from holdout_core.study.plan import Plan

_ANNOUNCED_LINES = 1_000_000
_SAMPLED_LINES = 1_000


def fold_lines(splits: Sequence[Split]) -> int:
    return sum(len(split.sites) * len(split.folds) for split in splits)


def size_sentence(splits: Sequence[Split]) -> str:
    """The lines of a large fold file, and its size judged from a sample of them. Nothing for a small one."""
    lines = fold_lines(splits)
    if lines < _ANNOUNCED_LINES:
        return ""
    longest = max(splits, key=lambda split: len(split.folds))
    first_fold = next(fold_rows([longest]))
    sample, written = first_fold.iloc[evenly(np.arange(len(first_fold)), _SAMPLED_LINES)], io.BytesIO()
    write_csv([sample], written)
    megabytes = lines * written.tell() / len(sample) / 1e6
    size = f"{number(megabytes / 1000, 2)} GB" if megabytes >= 1000 else f"{number(megabytes, 2)} MB"
    return f"folds.csv will have {count(lines, 'line')}, about {size}."


def splits_to_write(plan: Plan, fold_file: str) -> Sequence[Split]:
    """The splits that "all", "headline" or "none" stands for. Refuses a fold file past the limit."""
    choices = {"all": plan.splits, "headline": (plan.headline,), "none": ()}
    if fold_file not in choices:
        raise HoldoutError(f'The fold file cannot be "{fold_file}". {did_you_mean(str(fold_file), choices)}')
    splits = choices[fold_file]
    if fold_lines(splits) <= limits.MAX_FOLD_LINES:
        return splits
    if fold_lines(choices["headline"]) <= limits.MAX_FOLD_LINES:
        way_on = 'write only the headline\'s folds with --fold-file headline (in Python, fold_file="headline")'
    else:
        way_on = 'write every other file with --fold-file none (in Python, fold_file="none")'
    raise HoldoutError(
        f"folds.csv would have {count(fold_lines(splits), 'line')}, one for each row in each fold, and the limit is "
        f"{limits.MAX_FOLD_LINES:,}. Use fewer folds or widths, or {way_on}."
    )
