"""Rows at random, stratified on the target: what people do today."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from holdout_core.designs.design import FoldsOrShare, Offer
from holdout_core.designs.held_out import HeldOut, Repeat, check_folds

_STRATA = 10


class Random(FoldsOrShare):
    kind: Literal["random"] = "random"
    title: ClassVar[str] = "random rows"
    guarded: ClassVar[bool] = False

    @classmethod
    def offers(cls) -> list[Offer]:
        return [Offer("What people do today (random rows)", "rows", lambda _: cls())]

    @property
    def scatters_sites(self) -> bool:
        return True

    @property
    def holds_out(self) -> str:
        return "rows"

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites = repeat.sites
        check_folds(self.folds or 2, len(sites.rows), "row")
        # Starting from sorted rows gives a reordered file the same folds, so that it keeps its lock.
        rows = sites.rows[np.lexsort((sites.target[sites.rows], sites.place[sites.rows]))]
        # Repeats of one split take turns through one deal until its rows run out. Five at 20% then test every
        # row, which lets any other design be compared with them on its own rows.
        turns = min(int(1 / (self.test_share or 1) + 1e-9), len(rows))
        deal, turn = divmod(repeat.number, turns)
        rows = replace(repeat, number=deal).random().permutation(rows)
        target = np.nan_to_num(sites.target[rows])
        edges = np.quantile(target, np.arange(1, _STRATA) / _STRATA)
        stratum = target if sites.classes else np.searchsorted(edges, target)
        rows = rows[np.argsort(stratum, kind="stable")]

        if self.folds:
            return [HeldOut(str(fold + 1), rows[fold :: self.folds]) for fold in range(self.folds)]
        assert self.test_share
        phase = (np.arange(len(rows)) * self.test_share + 1e-9) % 1
        return [HeldOut("1", rows[phase // self.test_share == turn][: len(rows) - 1])]
