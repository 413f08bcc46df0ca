"""Whole groups at random: wells, labs, campaigns, districts."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from holdout_core.designs.design import FoldsOrShare, Offer
from holdout_core.designs.held_out import HeldOut, Repeat, check_folds, deal
from holdout_core.settings.controls import Choice, Control
from holdout_core.settings.section import Name
from holdout_core.sites.checked import Sites


class Groups(FoldsOrShare):
    kind: Literal["groups"] = "groups"
    column: Name | None = None
    title: ClassVar[str] = "whole groups"

    @classmethod
    def offers(cls) -> list[Offer]:
        def by_column(sites: Sites) -> Groups:
            column = group_columns(sites)[0]
            return cls(column=column, folds=max(2, min(5, sites.table.ids(column).nunique())), buffers_km=(0,))

        return [
            Offer("New sites among the old (whole sites)", "sites", lambda _: cls()),
            Offer("Another lab or campaign (groups)", "groups", by_column),
        ]

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield from super().controls(sites)
        yield Choice("column", "Hold out whole", group_columns(sites), blank="Sites")

    @property
    def scatters_sites(self) -> bool:
        return self.column is None

    @property
    def holds_out(self) -> str:
        return "groups" if self.column else "sites"

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites = repeat.sites
        group, names, noun = sites.site, sites.site_names, "site"
        if self.column:
            written = sites.table.ids(self.column).where(sites.usable)
            # "North" and "north" are one group, or each would train for the other.
            group, names = pd.factorize(written.groupby(written.str.casefold()).transform("min"), sort=True)
            noun = "group"
        check_folds(self.folds or 2, len(names), noun)
        # A row with no group might belong to the one under test.
        blank = np.flatnonzero(sites.usable & (group < 0))

        def held(name: str, groups: np.ndarray) -> HeldOut:
            return HeldOut(name, np.flatnonzero(groups[group] & (group >= 0)), left_out=blank)

        if self.column and self.folds == len(names):
            return [held(name, np.arange(len(names)) == each) for each, name in enumerate(names)]
        if self.folds:
            fold_of_group = deal(len(names), self.folds, repeat.random())
            return [held(str(fold + 1), fold_of_group == fold) for fold in range(self.folds)]
        assert self.test_share
        order = repeat.random().permutation(len(names))
        reached = np.cumsum(np.bincount(group[group >= 0])[order])
        taken = min(int(np.searchsorted(reached / reached[-1], self.test_share)) + 1, len(names) - 1)
        return [held("1", np.isin(np.arange(len(names)), order[:taken]))]


def group_columns(sites: Sites, hints: tuple[str, ...] = ("lab", "campaign", "district")) -> list[str]:
    """The columns that could name groups: first those whose names hold a hint, then those of text."""
    data, table = sites.data, sites.table
    names = [name for name in table.names if name not in (data.x, data.y, data.target, data.site)] or [data.x]
    return sorted(names, key=lambda name: (not any(hint in name.lower() for hint in hints), table.kind(name) != "text"))
