"""Folds or train / test labels made elsewhere, taken as they are, to be audited."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.limits import MAX_FITS
from holdout_core.designs.design import Design, Offer
from holdout_core.designs.groups import group_columns
from holdout_core.designs.held_out import HeldOut, Repeat
from holdout_core.settings.controls import Choice, Control
from holdout_core.settings.section import Name
from holdout_core.sites.checked import Sites, categories

_TRAIN = ("train", "training")
_NEITHER = ("buffer", "unused", "gap")
_HINTS = ("fold", "split")


class Given(Design):
    kind: Literal["given"] = "given"
    column: Name
    title: ClassVar[str] = "your own folds"
    guarded: ClassVar[bool] = False

    @classmethod
    def offers(cls) -> list[Offer]:
        question = "Are my own folds sound? (given)"
        return [Offer(question, "given", lambda sites: cls(column=group_columns(sites, _HINTS)[0]))]

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield Choice("column", "Column of folds, or of train and test", group_columns(sites, _HINTS))

    @property
    def holds_out(self) -> str:
        return "folds"

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites = repeat.sites
        labels = categories(sites.table, self.column).where(sites.usable)
        words = labels.str.casefold()
        left_out = labels.isna().to_numpy()
        trains = words.isin(_TRAIN).to_numpy()
        if trains.any():
            # Only these rows train: a validation set does not, when the test set is scored.
            labels, left_out = words.mask(words.isin(_TRAIN + _NEITHER)), ~trains
        names = sorted(labels.dropna().unique(), key=lambda name: (len(name), name))
        if not 2 <= len(names) + trains.any() <= MAX_FITS:
            raise HoldoutError(
                f'"{self.column}" must hold between 2 and {MAX_FITS:,} fold labels, or "train" and "test". '
                "Choose another column."
            )
        neither = np.flatnonzero(left_out)
        return [HeldOut(name, np.flatnonzero(labels == name), left_out=neither) for name in names]
