"""The checks behind the findings. docs/findings.md has an entry for each code."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from holdout_core.basics.finding import Finding, worst_first
from holdout_core.basics.kept import kept
from holdout_core.checks import data, folds, leaks, places, results, sampling
from holdout_core.checks.check import Check, Stage
from holdout_core.models.model import Model
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import features_of
from holdout_core.study.candidates import models_of
from holdout_core.study.plan import Plan

if TYPE_CHECKING:
    from holdout_core.result import Result

_FILES = (results, folds, sampling, data, places, leaks)
CHECKS = [each for file in _FILES for each in vars(file).values() if isinstance(each, Check)]


def _run(stage: Stage, *subject: Any) -> list[Finding]:
    return worst_first(finding for each in CHECKS if each.stage == stage for finding in each.run(*subject))


@kept()
def data_findings(sites: Sites, features: tuple[str, ...]) -> list[Finding]:
    return _run("data", sites, features_of(sites, features))


@kept()
def fold_findings(plan: Plan) -> list[Finding]:
    return _run("plan", plan)


def plan_findings(plan: Plan, models: Iterable[Model] | None = None) -> list[Finding]:
    """All that can be found before any fit: in the folds, and in the features of the study and of every model."""
    data = plan.study.data
    models = models_of(plan).values() if models is None else models
    of_models = (name for model in models for name in model.features if name not in (data.x, data.y))
    features = tuple(dict.fromkeys((*data.features, *of_models)))
    return worst_first([*fold_findings(plan), *data_findings(plan.sites, features)])


def result_findings(result: "Result") -> list[Finding]:
    models = [evaluation.problem.model for evaluation in result.models.values()]
    return worst_first([*_run("result", result), *plan_findings(result.plan, models)])
