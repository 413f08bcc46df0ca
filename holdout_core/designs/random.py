"""Rows at random, stratified on the target: what people do today."""

import numpy as np

from holdout_core.designs.held_out import Draw, HeldOut, check_folds
from holdout_core.study.kinds import Random

_STRATA = 10


def choose(design: Random, draw: Draw) -> list[HeldOut]:
    sites = draw.sites
    check_folds(design.folds or 2, len(sites.rows), "row")
    # Starting from sorted rows gives a reordered file the same folds, so that it keeps its lock.
    rows = sites.rows[np.lexsort((sites.target[sites.rows], sites.place[sites.rows]))]
    rows = draw.random().permutation(rows)
    target = np.nan_to_num(sites.target[rows])
    edges = np.quantile(target, np.arange(1, _STRATA) / _STRATA)
    stratum = target if sites.classes else np.searchsorted(edges, target)
    rows = rows[np.argsort(stratum, kind="stable")]

    if design.folds:
        return [HeldOut(str(fold + 1), rows[fold :: design.folds]) for fold in range(design.folds)]
    assert design.test_share
    tested = int(np.clip(round(design.test_share * len(rows)), 1, len(rows) - 1))
    return [HeldOut("1", rows[((np.arange(tested) + 0.5) * len(rows) / tested).astype(int)])]
