"""A fold: a role for every row. A split: the folds of one design at one width."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats, Ints, evenly
from holdout_core.designs.design import Design
from holdout_core.designs.held_out import HeldOut
from holdout_core.designs.roles import ROLES, TEST, TRAIN
from holdout_core.designs.splitter import Splitter
from holdout_core.sites.checked import Layout, Sites
from holdout_core.sites.ground import Neighbours, chord_km

_MOST_SURVEYED = 5000


@dataclass(frozen=True, eq=False)
class Fold:
    layout: Layout
    held: HeldOut
    repeat: int
    roles: NDArray[np.int8]
    could_train: int  # the rows that would train if there were no buffer

    @property
    def name(self) -> str:
        return self.held.name

    @property
    def train(self) -> Ints:
        return np.flatnonzero(self.roles == TRAIN)

    @cached_property
    def test(self) -> Ints:
        return np.flatnonzero(self.roles == TEST)

    @cached_property
    def counts(self) -> dict[str, int]:
        return {role: int(np.count_nonzero(self.roles == code)) for code, role in enumerate(ROLES)}

    @property
    def reason(self) -> str:
        """Why the fold is infeasible, or nothing."""
        return next((f"no {role} rows" for role in ("test", "train") if not self.counts[role]), "")

    @property
    def feasible(self) -> bool:
        return not self.reason

    def _near_training(self) -> Ints:
        """By the triangle inequality, only training places in a ball round the test rows can be nearest."""
        places, tested = self.layout.places, self.layout.place[self.test]
        trains = np.zeros(len(places), bool)
        trains[self.layout.place[self.roles == TRAIN]] = True
        from_middle = chord_km(places, places[tested].mean(axis=0))
        reach = from_middle.min(where=trains, initial=np.inf) + 2 * from_middle[tested].max()
        return np.flatnonzero(trains & (from_middle <= reach + 1e-6))

    @cached_property
    def nearest_training(self) -> tuple[Floats, Ints]:
        """For each test row, the distance to the nearest training row, and that row's place."""
        places, near = self.layout.places, self._near_training()
        tested, which = np.unique(self.layout.place[self.test], return_inverse=True)
        distance_km, index = self.layout.ground.nearest(places[tested], places[near])
        return distance_km[which], near[index][which]

    @property
    def distances_km(self) -> Floats:
        return self.nearest_training[0]

    @cached_property
    def _survey(self) -> tuple[Floats, float]:
        """The distances of the test sites, or of an even sample of very many; and the exact smallest gap."""
        layout, rows = self.layout, self.test
        if len(rows) <= _MOST_SURVEYED:
            distances_km = self.distances_km
            gap_km = distances_km.min()
        else:
            tested = np.flatnonzero(np.bincount(layout.site[rows]))
            rows = rows[np.isin(layout.site[rows], evenly(tested, _MOST_SURVEYED))]
            training = Neighbours(layout.ground, layout.places[self._near_training()])
            distances_km = training.nearest(layout.places[layout.place[rows]])[0]
            # The sample bounds the gap, and a bounded search of all the test rows is quick.
            gap_km = training.nearest(layout.places[layout.place[self.test]], distances_km.min())[0].min()
        site = layout.site[rows]
        order = np.lexsort((distances_km, site))
        return distances_km[order][np.r_[True, np.diff(site[order]) != 0]], float(gap_km)

    @property
    def min_gap_km(self) -> float:
        return self._survey[1] if self.feasible else np.nan

    @property
    def site_distances_km(self) -> Floats:
        """From test sites to the nearest training row."""
        return self._survey[0]


@dataclass(frozen=True, eq=False)
class Split:
    """One design at one width. It can be passed as `cv=` to scikit-learn.

    Attributes
    ----------
    design : str
        The design's name in the study.
    buffer_km : float
        The width of its buffer.
    folds : tuple of Fold
        Each has `name`, `train` and `test` (positions in the table), and `counts` (rows in each role).

    Examples
    --------
    >>> from holdout_core import plan_folds
    >>> hill = {"kind": "discs", "regions": [{"x": 0, "y": 0, "radius_km": 4}]}
    >>> sites = pd.DataFrame({"x": [0, 6, 19], "y": 0})
    >>> split = plan_folds(sites, x="x", y="y", crs="km", buffers_km=[5], designs={"hill": hill}).cv()
    >>> split, split.folds[0].counts
    (Split('hill', buffer_km=5, 1 folds), {'train': 1, 'buffer': 1, 'test': 1, 'unused': 0})
    """

    sites: Sites
    design: str
    kind: Design
    buffer_km: float
    folds: tuple[Fold, ...]
    # Regions that this width cannot score, though a narrower one can. Leaving them out would flatter it.
    lost: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Split({self.design!r}, buffer_km={self.buffer_km:g}, {len(self.folds)} folds)"

    @property
    def is_regional(self) -> bool:
        """Whether each fold holds out an area or a group, and so is one piece of evidence."""
        return self.kind.guarded and not self.kind.scatters_sites

    @property
    def label(self) -> str:
        if self.kind.takes_widths:
            return f"{self.design} at {wording.width(self.buffer_km)}"
        if self.kind.kind != "random" or "random" in self.design.lower():
            return self.design
        return "random rows" if self.design == "rows" else f"{self.design} (random rows)"

    @cached_property
    def feasible(self) -> tuple[Fold, ...]:
        return tuple(fold for fold in self.folds if fold.feasible)

    @cached_property
    def tested_rows(self) -> Ints:
        """Each row that a feasible fold tests, once."""
        return np.unique(np.concatenate([fold.test for fold in self.feasible]))

    @property
    def has_score(self) -> bool:
        return bool(self.feasible) and not self.lost

    @property
    def kept_share(self) -> float:
        """Of the rows that could train, the share that the buffer leaves, over the folds with test rows."""
        folds = [fold for fold in self.folds if fold.counts["test"]]
        return sum(fold.counts["train"] for fold in folds) / max(1, sum(fold.could_train for fold in folds))

    @cached_property
    def site_distances_km(self) -> Floats:
        return np.concatenate([np.empty(0), *(fold.site_distances_km for fold in self.feasible)])

    def keys(self, fold: Fold | None = None) -> dict[str, Any]:
        """The columns that name this split, or one of its folds, in every table."""
        keys: dict[str, Any] = {"design": self.design, "buffer_km": self.buffer_km}
        return keys | {"repeat": fold.repeat, "fold": fold.name} if fold else keys

    def counts(self) -> pd.DataFrame:
        """A DataFrame with a line for each fold: its rows in each role, and its smallest gap."""
        return pd.DataFrame(
            self.keys(fold)
            | fold.counts
            | {"min_gap_km": fold.min_gap_km, "feasible": fold.feasible, "reason": fold.reason}
            for fold in self.folds
        )

    @property
    def _splitter(self) -> Splitter:
        lost = wording.listed(self.lost or (fold.name for fold in self.folds))
        fault = "" if self.has_score else f"{self.label} has no train or no test rows for {lost}. Use a narrower width."
        index = pd.RangeIndex(len(self.sites)) if self.sites.index is None else self.sites.index
        return Splitter(self.label, index, tuple(fold.roles for fold in self.feasible), fault)

    def __reduce__(self) -> tuple[Any, ...]:
        # A fitted search keeps its `cv`, and is often saved and passed on. The table must not go with it.
        return Splitter, tuple(vars(self._splitter).values())

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds that `split` gives for the same arguments."""
        return self._splitter.get_n_splits(X)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """The positions of the train and test rows of each feasible fold.

        Parameters
        ----------
        X : array-like, optional
            Every row of the table, in order; or a DataFrame of some rows, which are known by its index.
        y, groups : optional
            Ignored.

        Yields
        ------
        train, test : ndarray of int
        """
        return self._splitter.split(X)
