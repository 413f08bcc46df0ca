"""Whole groups at random: wells, labs, campaigns, districts."""

import numpy as np
import pandas as pd

from holdout_core.designs.held_out import Draw, HeldOut, check_folds, deal
from holdout_core.study.kinds import Groups


def choose(design: Groups, draw: Draw) -> list[HeldOut]:
    sites = draw.sites
    group, names, noun = sites.site, sites.site_names, "site"
    if design.column:
        group, names = pd.factorize(sites.table.ids(design.column).where(sites.usable), sort=True)
        noun = "group"
    check_folds(design.folds or 2, len(names), noun)
    # A row with no group might belong to the one under test.
    blank = np.flatnonzero(sites.usable & (group < 0))

    def held(name: str, groups: np.ndarray) -> HeldOut:
        return HeldOut(name, np.flatnonzero(groups[group] & (group >= 0)), left_out=blank)

    if design.column and design.folds == len(names):
        return [held(name, np.arange(len(names)) == each) for each, name in enumerate(names)]
    if design.folds:
        fold_of_group = deal(len(names), design.folds, draw.random())
        return [held(str(fold + 1), fold_of_group == fold) for fold in range(design.folds)]
    assert design.test_share
    order = draw.random().permutation(len(names))
    reached = np.cumsum(np.bincount(group[group >= 0])[order])
    taken = min(int(np.searchsorted(reached / reached[-1], design.test_share)) + 1, len(names) - 1)
    return [held("1", np.isin(np.arange(len(names)), order[:taken]))]
