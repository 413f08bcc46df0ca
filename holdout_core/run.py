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
from holdout_core.errors import HoldoutError
from holdout_core.fitting.problem import Problem, check_posable, feature_names, pose
from holdout_core.fitting.rounds import Progress, grow, grow_all, likely_cost
from holdout_core.fitting.store import RoundStore
from holdout_core.reading import Table
from holdout_core.result import Result, features_with_planned
from holdout_core.sites.checked import categories, check_sites, open_sites
from holdout_core.sites.deployment import at_planned_sites, place_deployment
from holdout_core.study import Study, changed
from holdout_core.study.kinds import Clusters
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
    earlier = locks.history(workspace, data_key(sites))
    inherited = _left_to_lock(study, earlier[-1], use is not None) if earlier else {}
    designs = inherited.get("designs", study.designs)
    holdout = changed(study.holdout, **{key: value for key, value in inherited.items() if key != "designs"})
    plan = make_plan(changed(study, holdout=holdout, designs=designs), sites, use)
    return replace(plan, inherited=tuple(inherited))


def _left_to_lock(study: Study, lock: locks.Lock, deployed: bool) -> dict[str, Any]:
    """The settings that a study leaves out, as the latest lock has them, so that new features cannot move the test."""
    holdout = study.holdout
    found: dict[str, Any] = {}
    if "seed" not in holdout.model_fields_set and lock.holdout.seed != holdout.seed:
        found["seed"] = lock.holdout.seed
    # A deployment that is stated for the first time brings its own defaults.
    first_deployment = deployed and not lock.deployment_key

    designs = dict(study.designs) if study.designs or first_deployment else lock.designs
    for name, design in study.designs.items():
        locked = lock.designs.get(name)
        if isinstance(design, Clusters) and isinstance(locked, Clusters) and design.space == "features":
            designs[name] = changed(design, features=design.features or locked.features)
    if designs != study.designs:
        found["designs"] = designs
    if first_deployment:
        return found

    widths_km = holdout.buffers_km or lock.holdout.buffers_km or ()
    if not holdout.buffers_km:
        found["buffers_km"] = (*widths_km, holdout.headline.buffer_km) if holdout.headline else widths_km
    old = lock.holdout.headline
    if (
        not holdout.headline
        and old
        and old.design in designs
        and old.buffer_km in designs[old.design].widths(widths_km)
    ):
        found["headline"] = old
    return found


def _controlled(plan: Plan) -> list[Split]:
    """The splits that get a size control."""
    return [split for split in plan.splits if plan.study.model.size_control and split.buffer_km and split.has_score]


def cost_of(plan: Plan) -> tuple[int, float]:
    """The number of fits, and roughly the seconds they take if none is stored."""
    features = len(feature_names(plan.sites, plan.study.model))
    return likely_cost((*plan.splits, *_controlled(plan)), features, plan.study.model)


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
    holdout = plan.study.holdout
    controls = {split: size_control(split, holdout.seed, holdout.test_from) for split in _controlled(plan)}
    splits = (*plan.splits, *controls.values())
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
        scores = {name: float(result.headline[name]) for name in names}
        seen = locks.mark_seen(workspace, lock, scores, problem.description, problem.features.names, progress.finished)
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


def with_locks_as_stored(result: Result, workspace: Workspace) -> Result:
    """A kept result, with whatever other tabs and commands have put on record since."""
    stored = locks.history(workspace, result.lock.data_key)
    return result if stored == result.locks else replace(result, locks=stored)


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
    assert plan.use.points is not None and plan.use.point_of_row is not None
    points = np.r_[problem.points, plan.use.points[plan.use.point_of_row]]
    site = np.r_[problem.site, np.full(len(table), -1)]
    return replace(problem, features=features, target=target, points=points, site=site), (
        Split("planned", plan.headline.kind, 0, (fold,)),
    )


def regional_average_both_ways(result: Result, column: str, workspace: Workspace) -> tuple[float, float]:
    """The headline's score with a column's mean target as a feature: from all rows, then from each fold's."""
    plan = result.plan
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
    leaky_error, error = (grow_all(problem, (plan.headline,), store)[0].error for problem in (leaky, honest))
    locks.mark_seen(workspace, result.lock, {result.score_name: error}, honest.description, features.names, True)
    return leaky_error, error
