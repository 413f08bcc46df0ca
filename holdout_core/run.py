"""The one path: study -> lock -> folds -> predictions -> results."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from holdout_core.assess.checks.data import data_findings
from holdout_core.assess.scores import CLASS_SCORES, NUMBER_SCORES
from holdout_core.designs.fold import TEST, TRAIN, UNUSED, Fold, Split
from holdout_core.designs.held_out import HeldOut
from holdout_core.designs.plan import Plan, make_plan
from holdout_core.designs.size_control import size_control
from holdout_core.designs.splits import check_fits
from holdout_core.errors import HoldoutError
from holdout_core.fitting.problem import Problem, check_posable, feature_names, pose
from holdout_core.fitting.rounds import Progress, grow, grow_all, likely_cost
from holdout_core.fitting.store import RoundStore
from holdout_core.reading import Table
from holdout_core.result import Result, features_with_planned
from holdout_core.sites.checked import Sites, categories, check_sites, open_sites
from holdout_core.sites.deployment import at_planned_sites, place_deployment
from holdout_core.study import Study, changed
from holdout_core.workspace import locks
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.identity import data_key


@dataclass(frozen=True)
class Step:
    share: float
    seconds_left: float | None
    result: Result | None  # a preview, or at the last step the settled result


def plan_study(study: Study, workspace: Workspace, table: Table | None = None, planned: Table | None = None) -> Plan:
    """A study's folds. Tables that are given stand in for its files."""
    sites = open_sites(study.data) if table is None else check_sites(table, study.data)
    use = place_deployment(study.deployment, sites) if planned is None else at_planned_sites(planned, sites)
    return make_plan(_with_locked_settings(study, sites, workspace), sites, use)


def _with_locked_settings(study: Study, sites: Sites, workspace: Workspace) -> Study:
    """Settings left out come from the latest lock, so that new features cannot move the test."""
    if not (earlier := locks.history(workspace, data_key(sites))):
        return study
    lock, holdout = earlier[-1], study.holdout
    designs = study.designs or lock.designs
    widths_km = holdout.buffers_km or lock.holdout.buffers_km or ()
    if holdout.headline and not holdout.buffers_km:
        widths_km = (*widths_km, holdout.headline.buffer_km)
    old = lock.holdout.headline
    still_there = old and old.design in designs and old.buffer_km in designs[old.design].widths(widths_km)
    holdout = changed(
        holdout,
        buffers_km=widths_km,
        headline=holdout.headline or (old if still_there else None),
        seed=holdout.seed if "seed" in holdout.model_fields_set else lock.holdout.seed,
    )
    return changed(study, holdout=holdout, designs=designs)


def _controls(plan: Plan) -> dict[Split, Split]:
    holdout = plan.study.holdout
    buffered = [split for split in plan.splits if split.buffer_km and split.has_score]
    wanted = buffered if plan.study.model.size_control else []
    return {split: size_control(split, holdout.seed, holdout.test_from) for split in wanted}


def cost_of(plan: Plan) -> tuple[int, float]:
    """The number of fits, and roughly the seconds they take if none is stored."""
    features = len(feature_names(plan.sites, plan.study.model))
    return likely_cost((*plan.splits, *_controls(plan).values()), features, plan.study.model)


def check_runnable(plan: Plan) -> None:
    """Raise now whatever would otherwise stop the run after its lock, or spoil it after the fit."""
    check_posable(plan.sites, plan.study.model)
    if not any(split.feasible for split in plan.splits):
        raise HoldoutError("No fold has both train and test rows. Move the regions, or use narrower widths.")
    data_findings(plan.sites)
    features_with_planned(plan)
    data, table = plan.sites.data, plan.sites.table
    for name in (*data.breakdown, data.depth, data.time):
        if name and (name == data.time or table.kind(name) == "date"):
            table.dates(name)
        elif name and table.kind(name) == "number":
            table.numbers(name)


def run_plan(
    plan: Plan,
    workspace: Workspace,
    lock_id: str | None = None,
    estimator: Any = None,
    scheduler: str | None = None,
    previews: bool = False,
) -> Generator[Step, None, None]:
    """Lock, then fit. Closing the generator cancels the work, and the next run goes on from there."""
    check_runnable(plan)
    problem = pose(plan.sites, plan.study.model, plan.study.holdout.seed, estimator)
    controls = _controls(plan)
    splits = (*plan.splits, *controls.values())
    check_fits(sum(len(split.feasible) for split in splits))
    truth = _at_planned_sites(plan, problem)
    lock = locks.take(workspace, plan, lock_id)
    store = RoundStore(workspace.fits(lock.data_key))

    def result_of(progress: Progress) -> Result:
        tested = {each.split: each for each in progress.predictions or ()}
        result = Result(
            plan,
            {split: tested[split] for split in plan.splits if split in tested},
            {split: tested[control] for split, control in controls.items()},
            lock,
            [],
            preview=not progress.finished,
            stored_keys=progress.stored_keys,
            sklearn_versions=progress.sklearn_versions,
        )
        # The lock records the scores before anyone can see them.
        names = (name for name in (*NUMBER_SCORES, *CLASS_SCORES) if math.isfinite(result.headline.get(name, np.nan)))
        seen = locks.mark_seen(workspace, lock, {name: float(result.headline[name]) for name in names})
        result = replace(result, lock=seen, locks=locks.history(workspace, lock.data_key))
        if truth and progress.finished:
            *_, last = grow(*truth, store, scheduler)
            assert last.predictions
            return replace(result, planned=last.predictions[0], stored_keys=result.stored_keys + last.stored_keys)
        return result

    with closing(grow(problem, splits, store, scheduler)) as steps:
        for progress in steps:
            if progress.finished:
                break
            shown = previews and progress.predictions
            yield Step(progress.share, progress.seconds_left, result_of(progress) if shown else None)
    yield Step(1, 0, result_of(progress))


def _at_planned_sites(plan: Plan, problem: Problem) -> tuple[Problem, tuple[Split]] | None:
    """The fit on all rows that predicts the planned sites, when the study names their true values."""
    deployment, sites = plan.study.deployment, plan.sites
    if not (deployment and deployment.truth):
        return None
    features, planned = features_with_planned(plan)
    if not len(planned) or plan.use is None or (table := plan.use.table) is None:
        raise HoldoutError("deployment.truth needs a table of planned sites with every feature. Add them.")
    if sites.classes:
        codes = pd.Index(sites.classes).get_indexer(categories(table, deployment.truth))
        true = np.where(codes < 0, np.nan, codes)
    else:
        true = table.numbers(deployment.truth)
    target = np.r_[sites.target, true]
    if not len(planned := planned[np.isfinite(target[planned])]):
        raise HoldoutError(f'The deployment column "{deployment.truth}" holds no values of the target.')
    roles = np.full(len(target), UNUSED, np.int8)
    roles[sites.rows], roles[planned] = TRAIN, TEST
    fold = Fold(sites, HeldOut("planned", planned), 0, roles, len(sites.rows))
    return replace(problem, features=features, target=target), (Split("planned", plan.headline.kind, 0, (fold,)),)


def regional_average_both_ways(plan: Plan, column: str, workspace: Workspace) -> tuple[float, float]:
    """The headline's score with a column's mean target as a feature: from all rows, then from each fold's."""
    sites, model = plan.sites, plan.study.model
    column = sites.table.find(column)
    averaged = tuple(dict.fromkeys((*model.regional_average, column)))
    honest = pose(sites, changed(model, regional_average=averaged), plan.study.holdout.seed)

    features, at = honest.features, honest.features.names.index(column)
    values = features.values.copy()
    # For classes, the share of the last one.
    target = pd.Series(np.where(np.isnan(sites.target), np.nan, honest.observed(np.arange(len(sites)))[:, -1]))
    values[:, at] = target.groupby(values[:, at]).transform("mean")
    levels = {name: labels for name, labels in features.levels.items() if name != column}
    leaky = replace(
        honest,
        features=replace(features, values=values, levels=levels),
        model=changed(model, regional_average=tuple(name for name in averaged if name != column)),
    )

    store = RoundStore(workspace.fits(data_key(sites)))
    return grow_all(leaky, (plan.headline,), store)[0].error, grow_all(honest, (plan.headline,), store)[0].error
