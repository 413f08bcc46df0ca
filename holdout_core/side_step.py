"""Explain's side step: one regional average, made from all rows and made inside each fold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from holdout_core.fitting.fitter import Fitter
from holdout_core.fitting.store import RoundStore
from holdout_core.models.given import GivenPredictions
from holdout_core.models.problem import make_problem
from holdout_core.result import Result
from holdout_core.scoring.scores import Scores
from holdout_core.settings.section import changed
from holdout_core.study.candidates import ONLY_FOREST, models_of
from holdout_core.workspace import locks
from holdout_core.workspace.home import Workspace


def regional_average_both_ways(result: Result, column: str, workspace: Workspace) -> tuple[float, float]:
    """The headline's score with a column's mean target as a feature: from all rows, then from each fold's."""
    plan, sites, model = result.plan, result.plan.sites, result.evaluation.problem.model
    column = sites.table.find(column)
    # A forest stands in for a model that takes no such feature, or that would have to be tuned again.
    if model.takes in ("raw", "places") or model.is_nested or isinstance(model, GivenPredictions):
        model = models_of(plan, ONLY_FOREST)["forest"]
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
