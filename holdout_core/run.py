"""The one path: study -> lock -> folds -> predictions -> results."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from holdout_core.basics.errors import HoldoutError
from holdout_core.checks import plan_findings
from holdout_core.fitting.fitter import Fitter, likely_cost
from holdout_core.fitting.predictions import CrossValidation
from holdout_core.fitting.store import RoundStore
from holdout_core.models.forest import Forest
from holdout_core.models.model import Model
from holdout_core.models.problem import Problem, make_problem
from holdout_core.predicting.planned import final_fit, true_error, true_values
from holdout_core.result import Result
from holdout_core.scoring.breakdowns import groups_of
from holdout_core.scoring.evaluation import Evaluation
from holdout_core.scoring.scores import Scores
from holdout_core.settings import changed
from holdout_core.sites.checked import Sites, open_sites
from holdout_core.sites.deployment import Deployment, place_deployment
from holdout_core.study import Study
from holdout_core.study.plan import Plan, make_plan
from holdout_core.workspace import locks
from holdout_core.workspace.coverage import left_to_lock
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.identity import data_key


@dataclass(frozen=True)
class Step:
    share: float
    seconds_left: float | None
    result: Result | None  # a preview, or at the last step the settled result


def plan_study(
    study: Study, workspace: Workspace, sites: Sites | None = None, deployment: Deployment | None = None
) -> Plan:
    """A study's folds. Sites and a deployment that are given stand in for its files."""
    sites = sites or open_sites(study.data)
    deployment = deployment or place_deployment(study.deployment, sites)
    earlier = locks.history(workspace, data_key(sites))
    inherited = left_to_lock(study, earlier[-1], deployment is not None) if earlier else {}
    designs = inherited.get("designs", study.designs)
    holdout = changed(study.holdout, **{key: value for key, value in inherited.items() if key != "designs"})
    plan = make_plan(changed(study, holdout=holdout, designs=designs), sites, deployment)
    return replace(plan, inherited=tuple(inherited))


def model_of(plan: Plan, kind: type[Model] = Forest, **own: Any) -> Model:
    return kind.with_defaults(plan.study.model, features=plan.study.data.features, **own)


def cost_of(plan: Plan) -> tuple[int, float]:
    """The number of fits, and roughly the seconds they take if none is stored."""
    return likely_cost(model_of(plan), (*dict.fromkeys((*plan.splits, *plan.gap_splits.values())), *plan.controlled))


def check_runnable(plan: Plan, model: Model | None = None) -> Problem:
    """Raise now whatever would otherwise stop the run after its lock, or spoil it after the fit."""
    problem = make_problem(plan.sites, model or model_of(plan), plan.study.holdout.seed)
    if not any(split.feasible for split in plan.splits):
        raise HoldoutError("No fold has both train and test rows. Move the regions, or use narrower widths.")
    plan_findings(plan)
    true_values(plan, plan.planned_features(problem.features))
    data = plan.sites.data
    for name in filter(None, (*data.breakdown, data.depth, data.time)):
        groups_of(plan.sites, name)
    return problem


def run_plan(
    plan: Plan,
    workspace: Workspace,
    lock_id: str | None = None,
    model: Model | None = None,
    scheduler: str | None = None,
    previews: bool = False,
) -> Generator[Step, None, None]:
    """Lock, then fit. Closing the generator cancels the work, and the next run goes on from there."""
    problem = check_runnable(plan, model)
    lock = locks.take(workspace, plan, lock_id)
    running = CrossValidation(problem, (*plan.splits, *plan.gap_splits.values(), *plan.controls.values()))
    means = list(running.means.values())

    def result_so_far(settled: bool) -> Result:
        evaluation = Evaluation(plan, problem, running.predictions())
        # The lock records the scores before anyone can see them.
        seen = locks.mark_seen(workspace, lock, evaluation.pooled(plan.headline).own, problem, settled)
        history = locks.history(workspace, lock.data_key)
        return Result(plan, {"model": evaluation}, "model", seen, history, preview=not settled)

    with Fitter(RoundStore(workspace.fits(lock.data_key)), scheduler) as fitter:
        for progress in fitter.run(means):
            shown = previews and progress.share < 1 and all(mean.rounds for mean in means)
            previews = previews and not shown
            yield Step(progress.share, progress.seconds_left, result_so_far(settled=False) if shown else None)
        result = result_so_far(settled=True)

        planned = plan.planned_features(problem.features)
        true = true_values(plan, planned)
        if planned and true is not None:
            final = final_fit(problem, plan.sites, planned, running.means.get(plan.headline, means[0]).rounds)
            yield from (Step(1, None, None) for _ in fitter.run([final]))
            result = replace(result, true_error=true_error(plan.sites, final.predicted, true))
    yield Step(
        1, 0, replace(result, stored_keys=tuple(fitter.keys), sklearn_versions=tuple(sorted(fitter.sklearn_versions)))
    )


def with_locks_as_stored(result: Result, workspace: Workspace) -> Result:
    """A kept result, with whatever other tabs and commands have put on record since."""
    stored = locks.history(workspace, result.lock.data_key)
    return result if stored == result.locks else replace(result, locks=stored)


def regional_average_both_ways(result: Result, column: str, workspace: Workspace) -> tuple[float, float]:
    """The headline's score with a column's mean target as a feature: from all rows, then from each fold's."""
    plan, sites, model = result.plan, result.plan.sites, result.evaluation.problem.model
    column = sites.table.find(column)
    others = [name for name in model.regional_average if name != column]
    honest = make_problem(sites, changed(model, regional_average=[*others, column]), plan.study.holdout.seed)

    features, at = honest.features, honest.features.names.index(column)
    values = features.values.copy()
    # For classes, the share of the last one.
    target = pd.Series(np.where(np.isnan(sites.target), np.nan, sites.observed(np.arange(len(sites)))[:, -1]))
    values[:, at] = target.groupby(values[:, at]).transform("mean")
    levels = {name: labels for name, labels in features.levels.items() if name != column}
    leaky_features = replace(features, values=values, levels=levels)
    leaky = replace(honest, features=leaky_features, model=changed(model, regional_average=others))

    with Fitter(RoundStore(workspace.fits(result.lock.data_key))) as fitter:
        errors = [fitter.cross_validate(problem, [plan.headline])[plan.headline].error for problem in (leaky, honest)]
    locks.mark_seen(workspace, result.lock, Scores(errors[1]), honest, settled=True)
    return errors[0], errors[1]
