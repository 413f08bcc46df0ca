"""One world, put through the product's own path, and the truth to hold its estimates against."""

from dataclasses import dataclass

from benchmarks.truth.worlds import World
from holdout_core.basics.arrays import Floats
from holdout_core.designs.design import Design
from holdout_core.designs.discs import Discs
from holdout_core.designs.random import Random
from holdout_core.fitting.fitter import Fitter
from holdout_core.fitting.predictions import Predictions
from holdout_core.models.forest import Forest
from holdout_core.models.problem import Problem, make_problem
from holdout_core.predicting.predictor import FinalFit
from holdout_core.reading import table_from_frame
from holdout_core.settings import ModelSettings
from holdout_core.sites.checked import Sites, check_sites
from holdout_core.sites.deployment import at_planned_sites
from holdout_core.study import Study
from holdout_core.study.plan import Plan, make_plan

TREES = 50


@dataclass(frozen=True, eq=False)
class Run:
    """A study with no widths and no headline of its own, fitted."""

    plan: Plan
    every: tuple[Predictions, ...]

    @property
    def headline(self) -> Predictions:
        return next(each for each in self.every if each.split is self.plan.headline)


def _problem(world: World, sites: Sites) -> Problem:
    return make_problem(sites, Forest(features=world.data.features, trees=TREES), 0)


def runs_of(world: World, disc_counts: tuple[int, ...]) -> dict[str, Run]:
    """The default designs; and random rows with a few discs, as someone who draws regions would have."""
    sites = check_sites(table_from_frame(world.known), world.data)
    deployment = at_planned_sites(table_from_frame(world.planned.drop(columns=world.data.target)), sites)
    model = ModelSettings(trees=TREES)
    designs: dict[str, dict[str, Design]] = {"default": {}}
    for count in disc_counts:
        discs = Discs(count=count, radius_km=world.disc_radius_km)
        designs[f"{count} discs"] = {"rows": Random(folds=5), "discs": discs}
    plans = {
        name: make_plan(Study(data=world.data, model=model, designs=each), sites, deployment)
        for name, each in designs.items()
    }
    # Grown together, so that folds which the studies share are fitted once.
    splits = tuple(dict.fromkeys(split for plan in plans.values() for split in plan.splits))
    with Fitter() as fitter:
        grown = fitter.cross_validate(_problem(world, sites), splits).values()
    return {name: Run(plan, tuple(each for each in grown if each.split in plan.splits)) for name, plan in plans.items()}


def true_losses(world: World) -> Floats:
    """The squared error, at each planned row, of the forest fitted on all known rows."""
    sites = check_sites(table_from_frame(world.known), world.data)
    deployment = at_planned_sites(table_from_frame(world.planned), sites)
    problem = _problem(world, sites)
    planned = deployment.features(problem.features)
    assert planned
    final = FinalFit(problem, sites).at(planned)
    with Fitter() as fitter:
        list(fitter.run([final]))
    predicted = final.predicted[:, 0]
    return (predicted - world.planned[world.data.target].to_numpy()) ** 2
