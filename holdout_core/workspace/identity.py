"""Fingerprints of data, folds and deployment that ignore row order, file names and other columns.

Stored locks are found by these, so their values must stay the same from release to release.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from holdout_core.basics.arrays import Floats
from holdout_core.basics.kept import kept
from holdout_core.designs.fold import Split
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment


def _row_hashes(*columns: Floats) -> NDArray[np.uint64]:
    """Single precision, so that a spreadsheet's trimming of the last digits changes nothing."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        with np.errstate(over="ignore"):
            mixed += (np.nan_to_num(column) + 0.0).astype(np.float32).view(np.uint32)
        # The finishing steps of SplitMix64.
        mixed += np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed


def _short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


@kept()
def _hashes(sites: Sites) -> NDArray[np.uint64]:
    target = sites.target
    if sites.data.target and sites.table.kind(sites.data.target) == "number":
        target = sites.table.numbers(sites.data.target)
    return _row_hashes(np.minimum(sites.x, sites.y), np.maximum(sites.x, sites.y), target)


@kept()
def data_key(sites: Sites) -> str:
    """Names the data and target: the set of coordinates and target values."""
    known = np.isfinite(sites.x) & np.isfinite(sites.y) & (np.isfinite(sites.target) | (not sites.data.target))
    return _short(np.sort(_hashes(sites)[known]).astype("<u8").tobytes())


@kept()
def folds_key(split: Split) -> str:
    hashes = _hashes(split.sites)
    sums = [(int(hashes[fold.train].sum()), int(hashes[fold.test].sum())) for fold in split.feasible]
    return _short(repr(sorted(sums)).encode())


def deployment_key(deployment: Deployment | None) -> str:
    if deployment is None:
        return ""
    if deployment.points is None or deployment.kind == "among":
        return _short(f"{deployment.kind} {deployment.words}".encode())
    where = int(_row_hashes(*deployment.points.round(4).T).sum())
    return _short(f"{deployment.kind} {where}".encode())
