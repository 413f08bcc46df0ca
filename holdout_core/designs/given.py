"""Folds or train / test labels made elsewhere, taken as they are, to be audited."""

import numpy as np

from holdout_core.designs.held_out import Draw, HeldOut
from holdout_core.errors import HoldoutError
from holdout_core.limits import MAX_FITS
from holdout_core.sites.checked import categories
from holdout_core.study.kinds import Given

_TRAIN = ("train", "training")
_NEITHER = ("buffer", "unused", "gap")


def choose(design: Given, draw: Draw) -> list[HeldOut]:
    sites = draw.sites
    labels = categories(sites.table, design.column).where(sites.usable)
    words = labels.str.casefold()
    left_out = labels.isna().to_numpy()
    trains = words.isin(_TRAIN).to_numpy()
    if trains.any():
        # Only these rows train: a validation set does not, when the test set is scored.
        labels, left_out = words.mask(words.isin(_TRAIN + _NEITHER)), ~trains
    names = sorted(labels.dropna().unique(), key=lambda name: (len(name), name))
    if not 2 <= len(names) + trains.any() <= MAX_FITS:
        raise HoldoutError(
            f'"{design.column}" must hold between 2 and {MAX_FITS:,} fold labels, or "train" and "test". '
            "Choose another column."
        )
    neither = np.flatnonzero(left_out)
    return [HeldOut(name, np.flatnonzero(labels == name), left_out=neither) for name in names]
