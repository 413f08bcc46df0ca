"""Folds or train / test labels made elsewhere, taken as they are, to be audited."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.limits import MAX_FITS
from holdout_core.basics.wording import listed
from holdout_core.designs.design import Design, Offer
from holdout_core.designs.groups import group_columns
from holdout_core.designs.held_out import HeldOut, Repeat
from holdout_core.reading.table import reads
from holdout_core.settings.controls import Choice, Control
from holdout_core.settings.section import Name
from holdout_core.sites.checked import Sites, categories

_TRAIN = ("train", "training")
_NEITHER = ("buffer", "unused", "gap")
_HINTS = ("fold", "split")
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "wahr", "vrai", "verdadero"), "true"),
    **dict.fromkeys(("false", "f", "no", "n", "0", "falsch", "faux", "falso"), "false"),
}
EACH = "each"
# TOML and Python let the user write train = true.
Label = Annotated[Name, BeforeValidator(lambda given: str(given) if isinstance(given, bool) else given)]


class Given(Design):
    kind: Literal["given"] = "given"
    column: Name
    train: Label | None = None  # the value that trains, or "each" for folds that take turns
    title: ClassVar[str] = "your own folds"
    guarded: ClassVar[bool] = False

    @classmethod
    def offers(cls) -> list[Offer]:
        question = "Are my own folds sound? (given)"
        return [Offer(question, "given", lambda sites: cls(column=group_columns(sites, _HINTS)[0]))]

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield Choice("column", "Column of folds, or of train and test", group_columns(sites, _HINTS))
        values = self._values(sites) if reads(partial(categories, sites.table), self.column) else []
        if self.train or (len(values) == 2 and not any(value.casefold() in _TRAIN for value in values)):
            options = {value: f"Rows marked {value}" for value in values[:20]} | {EACH: "Each in turn, as folds"}
            yield Choice(
                "train", "Which rows train?", options, blank="Choose" if self.is_ambiguous(sites) else "As marked"
            )

    def is_ambiguous(self, sites: Sites) -> bool:
        """TRUE and FALSE, or 1 and 0, do not say which rows train."""
        return self.train is None and {_plain(value) for value in self._values(sites)} == {"true", "false"}

    def _labels(self, sites: Sites) -> pd.Series:
        return categories(sites.table, self.column).where(sites.usable)

    def _values(self, sites: Sites) -> list[str]:
        return sorted(self._labels(sites).dropna().unique())

    def _training_words(self, sites: Sites) -> tuple[str, ...]:
        values = self._values(sites)
        held = listed(f'"{value}"' for value in values)
        if self.is_ambiguous(sites):
            raise HoldoutError(
                f'"{self.column}" holds {held}, which does not say which rows train. Choose the value that does, '
                f'as in train = "{values[-1]}". For two folds that take turns, set train = "{EACH}".'
            )
        if self.train is None or self.train == EACH:
            return _TRAIN
        words = tuple(value.casefold() for value in values if _plain(value) == _plain(self.train))
        if not words:
            raise HoldoutError(f'No row of "{self.column}" is "{self.train}". Choose which of {held} trains.')
        return words

    @property
    def holds_out(self) -> str:
        return "folds"

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites = repeat.sites
        labels, training_words = self._labels(sites), self._training_words(sites)
        words = labels.str.casefold()
        left_out = labels.isna().to_numpy()
        trains = words.isin(training_words).to_numpy()
        if trains.any():
            # Only these rows train: a validation set does not, when the test set is scored.
            labels, left_out = words.mask(words.isin(training_words + _NEITHER)), ~trains
        names = sorted(labels.dropna().unique(), key=lambda name: (len(name), name))
        if not 2 <= len(names) + trains.any() <= MAX_FITS:
            raise HoldoutError(
                f'"{self.column}" must hold between 2 and {MAX_FITS:,} fold labels, or "train" and "test". '
                "Choose another column."
            )
        neither = np.flatnonzero(left_out)
        return [HeldOut(name, np.flatnonzero(labels == name), left_out=neither) for name in names]


def _plain(value: str) -> str:
    """A spreadsheet may save 1 as TRUE."""
    return _FLAGS.get(value.casefold(), value.casefold())
