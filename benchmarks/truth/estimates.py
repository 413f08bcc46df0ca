"""Every estimate of one world's error, each beside the truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.truth.trial import Run, runs_of, true_losses
from benchmarks.truth.worlds import World
from holdout_core.designs.advice import out_of_reach, typical_km
from holdout_core.predicting.expected import expected_error
from holdout_core.reading import table_from_frame
from holdout_core.settings import DeploymentSettings
from holdout_core.sites.deployment import Deployment, at_planned_sites, place_deployment

OURS = "expected error"
KNNDM = "kNNDM"
FEW_PLANNED = 20


@dataclass(frozen=True)
class Estimate:
    name: str
    error: float
    truth: float
    low: float = np.nan
    high: float = np.nan
    # Whether this is the product's own figure, and whether the product would have withheld it.
    ours: bool = False
    withheld: bool = False


def estimates(world: World, disc_counts: tuple[int, ...], in_new_district: bool) -> Iterator[Estimate]:
    losses = true_losses(world)
    truth = float(np.sqrt(losses.mean()))
    runs = runs_of(world, disc_counts)
    default = runs.pop("default")
    sites, deployment = default.plan.sites, default.plan.deployment
    assert deployment

    for name, error in _plain_scores(default).items():
        yield Estimate(name, error, truth)
    yield _ours(OURS, default, deployment, truth)
    yield _ours("planned features unknown", default, replace(deployment, table=None), truth)
    yield _ours("headline alone", replace(default, every=(default.headline,)), deployment, truth)
    for name, run in runs.items():
        yield _ours(f"{name} and random rows", run, deployment, truth)
        yield _ours(f"{name} at one width, alone", replace(run, every=(run.headline,)), deployment, truth)

    # These two keep the folds that were chosen for the whole deployment, to save fitting them again.
    few = at_planned_sites(table_from_frame(world.planned[:FEW_PLANNED]), sites)
    yield _ours(f"{FEW_PLANNED} planned sites", default, few, float(np.sqrt(losses[:FEW_PLANNED].mean())))
    if in_new_district:
        stated = place_deployment(DeploymentSettings(distance_km=typical_km(deployment.distances_km)), sites)
        assert stated
        yield _ours("only a distance stated", default, stated, truth)


def _plain_scores(run: Run) -> dict[str, float]:
    def scores(design: str) -> list[float]:
        return [each.error for each in run.every if each.split.design == design and each.split.has_score]

    clusters = scores("clusters")
    by_width = {"k-means": 0, "k-means, 1st width": 1, "k-means, 2nd width": 2, "k-means, widest": -1}
    return {
        "random rows": scores("rows")[0],
        "whole sites": scores("sites")[0],
        # A world with fewer widths than that gives its widest.
        **{name: clusters[min(at, len(clusters) - 1)] for name, at in by_width.items()},
        KNNDM: scores("matched")[0],
        "recommended headline": run.headline.error,
    }


def _ours(name: str, run: Run, deployment: Deployment, truth: float) -> Estimate:
    found = expected_error(run.headline, run.every, deployment, run.plan.features)
    withheld = bool(out_of_reach([each.split for each in run.every], deployment))
    return Estimate(name, found.error, truth, found.low, found.high, ours=True, withheld=withheld)
