"""The error to expect at deployment, with a 90% range. docs/accuracy.md gives the method and its record.

The constants here were chosen on the development seeds of `benchmarks/truth`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.designs.advice import match_of, typical_km
from holdout_core.fitting.predictions import Predictions
from holdout_core.predicting.expected_range import log_half_width
from holdout_core.predicting.expected_weights import feature_factor, row_weights
from holdout_core.scoring.evaluation import units_of
from holdout_core.scoring.ranges import FEWEST_UNITS
from holdout_core.sites.deployment import Deployment
from holdout_core.sites.features import Features

# The deployed model trains on every row, and a fold on a share of them. Loss is taken to fall as this power
# of the rows, though not from a share below the least, where a wrong power would flatter too much.
_LEARNING_POWER = 0.2
_LEAST_SHARE = 0.25
# Rows that are easy for one design are easy for another, but not quite in proportion.
_EASE_POWER = 0.75
_MOST_EASE = 4.0
# Keeps ratios of distances finite when deployment is at the sites themselves.
_METRE_KM = 0.001


@dataclass(frozen=True)
class Expected:
    """An RMSE, or for classes a Brier score. `low` and `high` are NaN with too few regions."""

    error: float
    low: float
    high: float
    mae: float  # NaN for classes
    bias: float  # predicted minus true; NaN for classes


@dataclass(frozen=True, eq=False)
class _Evidence:
    """Tested rows, from one split or several."""

    rows: Ints
    loss: Floats
    distances_km: Floats
    weight: Floats  # sums to one

    def mean(self, values: Floats) -> float:
        return float(self.weight @ values)


def expected_error(
    headline: Predictions, every: Sequence[Predictions], deployment: Deployment, features: Features
) -> Expected:
    """The error at deployment of the model fitted on all rows, from every split that has a score."""
    sites = headline.split.sites
    scored = [headline, *(each for each in every if each is not headline and each.split.has_score)]
    row_weight = row_weights(sites, deployment)

    # Usually random rows: it tests the whole table, and shows the error at next to no distance.
    closest = min(scored, key=lambda each: (-round(each.weight.sum()), each.distances_km.mean()))
    near = _evidence(closest, row_weight)
    near_loss = closest.mean_by_row(near.loss)

    guarded = [each for each in scored if each.split.kind.guarded] or [headline]
    far = _blend(
        [_for_all_rows(_evidence(each, row_weight), near_loss, near.mean(near.loss)) for each in guarded],
        [_influence(each, deployment) for each in guarded],
    )
    far_share = _share_of_far_tests(near, far, deployment)
    evidence = _blend([near, far], [1 - far_share, far_share])

    factor = feature_factor(sites, features, deployment, near_loss, row_weight)
    loss = evidence.mean(evidence.loss) * factor
    half = np.nan
    if loss > 0 and len(np.unique(units_of(headline))) >= FEWEST_UNITS:
        half = log_half_width(sites, deployment, evidence.rows, evidence.loss, evidence.weight, factor)
    losses = loss * np.exp([0, -half, half])
    mae = bias = np.nan
    if not sites.classes:
        miss, weight = (headline.predicted - headline.observed)[:, 0], headline.weight * row_weight[headline.rows]
        mae = np.average(np.abs(miss), weights=weight) * np.sqrt(loss / (np.average(miss**2, weights=weight) or 1))
        bias = np.average(miss, weights=weight)
    return Expected(*map(float, (*sites.metric.of(losses), mae, bias)))


def _trained_shares(tested: Predictions) -> Floats:
    """For each entry, the share of the rows in use that its fold trained on."""
    counts = [fold.counts for fold in tested.split.feasible]
    return np.array([n["train"] / (n["train"] + n["buffer"] + n["test"]) for n in counts])[tested.fold]


def _evidence(tested: Predictions, row_weight: Floats) -> _Evidence:
    weight = tested.weight * row_weight[tested.rows]
    loss = tested.loss * np.maximum(_trained_shares(tested), _LEAST_SHARE) ** _LEARNING_POWER
    return _Evidence(tested.rows, loss, tested.distances_km, weight / weight.sum())


def _influence(tested: Predictions, deployment: Deployment) -> Floats:
    """Each entry's influence: more where distances are like deployment's, and the fold kept its training rows."""
    # The added share stops a split that matches almost exactly, by luck, from silencing the others.
    mismatch_km = match_of(tested.split, deployment).w_km + 0.05 * deployment.distances_km.mean() + _METRE_KM
    return _trained_shares(tested) ** 2 / mismatch_km


def _for_all_rows(part: _Evidence, near_loss: Floats, near_mean: float) -> _Evidence:
    """Scale a split's losses up if it happened to test easy rows, and down if hard ones."""
    shared = np.isfinite(near_loss[part.rows])
    here = np.average(near_loss[part.rows][shared], weights=part.weight[shared]) if shared.any() else 0
    ease = np.clip(near_mean / here, 1 / _MOST_EASE, _MOST_EASE) if here else 1
    return replace(part, loss=part.loss * ease**_EASE_POWER)


def _blend(parts: Sequence[_Evidence], influences: Sequence[Floats | float]) -> _Evidence:
    weight = np.concatenate([part.weight * influence for part, influence in zip(parts, influences, strict=True)])
    return _Evidence(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.loss for part in parts]),
        np.concatenate([part.distances_km for part in parts]),
        weight / weight.sum(),
    )


def _share_of_far_tests(near: _Evidence, far: _Evidence, deployment: Deployment) -> float:
    """How far deployment lies along the way from the near tests (0) to the far ones (1).

    It stops at 1. Going on past the furthest test made the estimate too high, since error levels off.
    """
    scale_km = typical_km(deployment.distances_km) / 2 + _METRE_KM
    start, end = (part.mean(part.distances_km / (part.distances_km + scale_km)) for part in (near, far))
    wanted = np.mean(deployment.distances_km / (deployment.distances_km + scale_km))
    return float(np.clip((wanted - start) / (end - start), 0, 1)) if end > start else 1.0
