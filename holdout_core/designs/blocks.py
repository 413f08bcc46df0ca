"""A grid of squares or hexagons, whose non-empty blocks are dealt to folds."""

import numpy as np

from holdout_core.designs.held_out import Draw, HeldOut, by_fold, check_folds, deal
from holdout_core.ground import Floats, Ints
from holdout_core.study.kinds import Blocks

_DEALS = 100


def choose(design: Blocks, draw: Draw) -> list[HeldOut]:
    sites = draw.sites
    flat = sites.ground.plane(sites.site_points).flatten(sites.site_points)
    in_blocks = np.round((flat - flat.min(axis=0)) / design.size_km, 9)
    across, up = _hexagons(in_blocks) if design.shape == "hexagon" else np.floor(in_blocks).T.astype(np.int64)
    blocks, block = np.unique(across + 1j * up, return_inverse=True)
    check_folds(design.folds, len(blocks), "non-empty block")
    if design.assign == "checkerboard":
        # With two folds this is a chessboard; with more, no two neighbours in a row or column share one.
        return by_fold(sites, (across - up) % design.folds, design.folds)

    classes = len(sites.classes) or 1
    row_class = sites.target[sites.rows].astype(int) if sites.classes else 0
    cells, rows = np.unique(block[sites.site[sites.rows]] * classes + row_class, return_counts=True)

    def imbalance(fold_of_block: Ints) -> tuple[int, int]:
        cell = fold_of_block[cells // classes] * classes + cells % classes
        counts = np.bincount(cell, rows, design.folds * classes).astype(np.int64)
        return int((counts == 0).sum()), int((counts**2).sum())

    random = draw.random()
    best = min((deal(len(blocks), design.folds, random) for _ in range(_DEALS)), key=imbalance)
    return by_fold(sites, best[block], design.folds)


def _hexagons(points: Floats) -> Ints:
    """The axial coordinates of the hexagon, one unit from flat to flat, that holds each point."""
    up = points[:, 1] * 2 / np.sqrt(3)
    across = points[:, 0] - up / 2
    exact = np.array([across, up, -across - up])
    rounded = np.round(exact)
    # The three must sum to zero: the one that rounding moved most gives way.
    rounded[np.abs(rounded - exact).argmax(axis=0), np.arange(len(points))] -= rounded.sum(axis=0)
    return rounded[:2].astype(np.int64)
