"""The size control: lose as many training sites as a buffer does, but at random."""

from dataclasses import replace
from datetime import date

import numpy as np

from holdout_core.designs.buffer import buffered
from holdout_core.designs.fold import BUFFER, Fold, Split


def size_control(split: Split, seed: int, test_from: date | None) -> Split:
    """If this scores as badly as the split, lack of data explains the error, not distance."""
    return replace(split, folds=tuple(_thinned(fold, seed, test_from) for fold in split.folds))


def _thinned(fold: Fold, seed: int, test_from: date | None) -> Fold:
    site = fold.sites.site
    whole = buffered(fold.sites, fold.held, fold.repeat, (0.0,), True, test_from)[0]
    training = np.random.RandomState([seed, fold.repeat]).permutation(np.unique(site[whole.train]))
    removed = training[len(np.unique(site[fold.train])) :]
    roles = whole.roles.copy()
    roles[whole.train[np.isin(site[whole.train], removed)]] = BUFFER
    return replace(fold, roles=roles)
