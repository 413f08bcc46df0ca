"""The size control: lose as many training sites as a buffer does, but at random."""

from dataclasses import replace

import numpy as np

from holdout_core.designs.buffer import buffered
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.roles import BUFFER
from holdout_core.settings import Holdout
from holdout_core.sites.checked import Sites


def size_control(split: Split, holdout: Holdout) -> Split:
    """If this scores as badly as the split, lack of data explains the error, not distance."""
    return replace(split, folds=tuple(_thinned(split.sites, fold, holdout) for fold in split.folds))


def _thinned(sites: Sites, fold: Fold, holdout: Holdout) -> Fold:
    site = sites.site
    whole = buffered(sites, fold.held, fold.repeat, (0.0,), True, holdout.test_from)[0]
    training = np.random.RandomState([holdout.seed, fold.repeat]).permutation(np.unique(site[whole.train]))
    removed = training[len(np.unique(site[fold.train])) :]
    roles = whole.roles.copy()
    roles[whole.train[np.isin(site[whole.train], removed)]] = BUFFER
    return replace(fold, roles=roles)
