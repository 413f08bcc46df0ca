"""One world, put through the product's own path, and the truth to hold its estimates against."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.truth.worlds import World
from holdout_core.designs.plan import Plan, make_plan
from holdout_core.fitting.forest import grow_round
from holdout_core.fitting.prepare import prepare
from holdout_core.fitting.problem import pose
from holdout_core.fitting.rounds import grow_all
from holdout_core.fitting.tally import Predictions
from holdout_core.ground import Floats
from holdout_core.reading import table_from_frame
from holdout_core.sites.checked import check_sites
from holdout_core.sites.deployment import at_planned_sites
from holdout_core.sites.features import features_of
from holdout_core.study import Model, Study
from holdout_core.study.kinds import Design, Discs, Random

TREES = 50


@dataclass(frozen=True, eq=False)
class Run:
    """A study with no widths and no headline of its own, fitted."""

    plan: Plan
    every: tuple[Predictions, ...]

    @property
    def headline(self) -> Predictions:
        return next(each for each in self.every if each.split is self.plan.headline)


def runs_of(world: World, disc_counts: tuple[int, ...]) -> dict[str, Run]:
    """The default designs; and random rows with a few discs, as someone who draws regions would have."""
    sites = check_sites(table_from_frame(world.known), world.data)
    use = at_planned_sites(table_from_frame(world.planned.drop(columns=world.data.target)), sites)
    model = Model(trees=TREES)
    designs: dict[str, dict[str, Design]] = {"default": {}}
    for count in disc_counts:
        discs = Discs(count=count, radius_km=world.disc_radius_km)
        designs[f"{count} discs"] = {"rows": Random(folds=5), "discs": discs}
    plans = {
        name: make_plan(Study(data=world.data, model=model, designs=each), sites, use) for name, each in designs.items()
    }
    # Grown together, so that folds which the studies share are fitted once.
    splits = tuple(dict.fromkeys(split for plan in plans.values() for split in plan.splits))
    grown = grow_all(pose(sites, model, 0), splits)
    return {name: Run(plan, tuple(each for each in grown if each.split in plan.splits)) for name, plan in plans.items()}


def true_losses(world: World) -> Floats:
    """The squared error, at each planned row, of the forest fitted on all known rows."""
    sites = check_sites(table_from_frame(world.known), world.data)
    use = at_planned_sites(table_from_frame(world.planned), sites)
    problem = replace(pose(sites, Model(trees=TREES), 0), features=features_of(sites, sites.data.features, planned=use))
    prepared = prepare(problem, sites.rows, len(sites) + np.arange(len(world.planned)))
    predicted = grow_round(prepared, 0, "sklearn", 0, 0, TREES).predicted[:, 0]
    return (predicted - world.planned[world.data.target].to_numpy()) ** 2
