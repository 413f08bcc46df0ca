"""What a design is given, and what it chooses."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.wording import count
from holdout_core.sites.checked import Sites


class Region(Protocol):
    """A shape on the map, from whose edge the buffer is measured."""

    def beyond_km(self, within_km: float) -> Floats:
        """How far outside each place is: 0 or less inside, and perhaps infinite past `within_km`."""

    def outlines(self, buffer_km: float = 0) -> list[Floats]:
        """Closed rings of points round the shape, grown by a buffer."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The test rows of one fold. They are the same at every width."""

    name: str
    rows: Ints
    region: Region | None = None
    own_gap_km: float = 0.0  # a buffer that the design itself sets
    # Rows that the design does not let train. Those that it does not test either are unused.
    left_out: Ints = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True)
class Repeat:
    """One repeat of a design on some sites."""

    sites: Sites
    seed: int
    number: int
    # From each point of deployment to its nearest site, for a design that needs it.
    deployment_km: Floats = field(default_factory=lambda: np.empty(0))

    def random(self) -> np.random.RandomState:
        # NumPy keeps this older generator's stream fixed from release to release.
        return np.random.RandomState([self.seed, self.number])


def check_folds(folds: int, most: int, noun: str) -> None:
    if folds > most:
        raise HoldoutError(
            f"{folds:,} folds were asked for, but {count(most, noun)} can give at most {most:,}. "
            + ("Ask for fewer." if most > 1 else "Choose another design or column.")
        )


def by_fold(sites: Sites, fold_of_site: Ints, folds: int) -> list[HeldOut]:
    """Folds 1, 2, ... from each site's fold number."""
    return [HeldOut(str(fold + 1), sites.rows_of_sites(fold_of_site == fold)) for fold in range(folds)]


def deal(count: int, folds: int, random: np.random.RandomState) -> Ints:
    """A fold for each of some things, at random and evenly."""
    return random.permutation(count) % folds
