"""Rows at random, stratified on the target: what people do today."""

from dataclasses import replace

import numpy as np

from holdout_core.designs.held_out import Draw, HeldOut, check_folds
from holdout_core.study.kinds import Random

_STRATA = 10


def choose(design: Random, draw: Draw) -> list[HeldOut]:
    sites = draw.sites
    check_folds(design.folds or 2, len(sites.rows), "row")
    # Starting from sorted rows gives a reordered file the same folds, so that it keeps its lock.
    rows = sites.rows[np.lexsort((sites.target[sites.rows], sites.place[sites.rows]))]
    # Repeats of one split take turns through one deal until its rows run out. Five at 20% then test every
    # row, which lets any other design be compared with them on its own rows.
    deal, turn = divmod(draw.repeat, min(int(1 / (design.test_share or 1) + 1e-9), len(rows)))
    rows = replace(draw, repeat=deal).random().permutation(rows)
    target = np.nan_to_num(sites.target[rows])
    edges = np.quantile(target, np.arange(1, _STRATA) / _STRATA)
    stratum = target if sites.classes else np.searchsorted(edges, target)
    rows = rows[np.argsort(stratum, kind="stable")]

    if design.folds:
        return [HeldOut(str(fold + 1), rows[fold :: design.folds]) for fold in range(design.folds)]
    assert design.test_share
    phase = (np.arange(len(rows)) * design.test_share + 1e-9) % 1
    return [HeldOut("1", rows[phase // design.test_share == turn][: len(rows) - 1])]
