"""One world, put through the product's own path, with each estimate beside the truth."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from benchmarks.truth.worlds import World
from holdout_core.basics.arrays import Floats
from holdout_core.checks.sampling import uneven_sampling
from holdout_core.fitting.fitter import Fitter
from holdout_core.forecasting import forecast_of
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.truth import true_error, true_values
from holdout_core.reading import table_from_frame
from holdout_core.scoring.comparison import compare
from holdout_core.settings import DeploymentSettings, ModelSettings
from holdout_core.sites.checked import check_sites
from holdout_core.sites.deployment import at_planned_sites
from holdout_core.study import Study
from holdout_core.study.candidates import default_among, models_of, usual_models
from holdout_core.study.plan import Plan, make_plan
from holdout_core.trials import Trial

TREES = 50
Line = dict[str, Any]
Done = TypeVar("Done")


def measured(world: World, fitter: Fitter, log_target: bool = False, with_models: bool = False) -> Line:
    """The default forest's figures; and if asked for, those of a choice among the usual models."""
    plan = _plan_of(world, log_target)
    (forest,) = models_of(plan).values()
    trial = Trial(plan, forest)
    forecast = _forecast(trial, fitter)
    true = true_values(plan, plan.planned_features(trial.problem.features))
    assert true is not None
    line = {"source": world.source, "kind": world.kind, "withheld": bool(forecast.out_of_reach)}
    line |= {"uneven": bool(uneven_sampling.run(plan))}
    if not forecast.out_of_reach:
        _finish(fitter.run(_finish(trial.begin(fitter, [plan.headline]))))
        line |= {"headline": trial.evaluation().tested[plan.headline].error, **_estimates(forecast, true)}
        if not plan.sites.classes:
            line |= _of_numbers(forecast, true)
    return line | (_choices(plan, fitter, true) if with_models else {})


def _plan_of(world: World, log_target: bool) -> Plan:
    """With the default designs, widths and headline. Only `true_values` reads the planned rows' target."""
    sites = check_sites(table_from_frame(world.known), world.data)
    study = Study(
        data=world.data,
        model=ModelSettings(trees=TREES, log_target=log_target),
        deployment=DeploymentSettings(path=Path("planned.csv"), truth=world.data.target),
    )
    return make_plan(study, sites, at_planned_sites(table_from_frame(world.planned), sites))


def _forecast(trial: Trial, fitter: Fitter) -> Forecast:
    forecast = _finish(forecast_of(trial, _finish(trial.final_fit(fitter)), fitter))
    assert forecast
    return forecast


def _finish(work: Generator[Any, None, Done]) -> Done:
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def _estimates(forecast: Forecast, true: Floats) -> Line:
    random, matched = forecast.predictor.calibration.corrected
    expected, blind = forecast.expected, replace(forecast, planned=None).expected
    assert forecast.planned and expected and blind
    return {
        "truth": true_error(forecast.sites, forecast.planned.predicted, true),
        "random": random.error,
        "matched": matched.error,
        "expected": expected.error,
        "expected_low": expected.low,
        "expected_high": expected.high,
        "blind": blind.error,
        "blind_low": blind.low,
        "blind_high": blind.high,
    }


def _of_numbers(forecast: Forecast, true: Floats) -> Line:
    """The MAE, the bias and the row intervals, which classes do not have."""
    planned, expected = forecast.planned, forecast.expected
    assert planned and expected
    random, matched = forecast.predictor.calibration.corrected
    predicted = planned.predicted[:, 0]
    half = np.quantile(np.sqrt(random.loss), 0.9)
    line = {
        "true_mae": np.abs(predicted - true).mean(),
        "expected_mae": expected.mae,
        "matched_mae": np.sqrt(matched.loss).mean(),
        "true_bias": (predicted - true).mean(),
        "expected_bias": expected.bias,
        "matched_bias": (matched.predicted - matched.observed).mean(),
    }
    intervals = {"rows": (planned.low, planned.high), "conformal": (predicted - half, predicted + half)}
    for name, (low, high) in intervals.items():
        outside = np.maximum(low - true, 0) + np.maximum(true - high, 0)
        line |= {f"{name}_hold": np.mean(outside == 0), f"{name}_score": np.mean(high - low + 20 * outside)}
    return line


def _choices(plan: Plan, fitter: Fitter, true: Floats) -> Line:
    """The true error of the model that each rule picks, and the error that is expected of the product's pick."""
    assert plan.evidence and plan.deployment
    models = models_of(plan, usual_models(plan.study.data))
    trials = {name: Trial(plan, model) for name, model in models.items()}
    errors = {}
    for name, trial in trials.items():
        planned = plan.planned_features(trial.problem.features)
        assert planned is not None
        final = _finish(trial.final_fit(fitter)).at(planned)
        _finish(fitter.run([final, *_finish(trial.begin(fitter, plan.evidence_splits))]))
        errors[name] = true_error(plan.sites, final.predicted, true)

    default = default_among(models, plan.study.data)
    by_random, by_matched = (
        compare({name: trial.evaluation().tested[split] for name, trial in trials.items()}, default)
        for split in plan.evidence_splits
    )
    forecast = _forecast(trials[by_matched.recommended], fitter)
    return {
        "best_model": min(errors.values()),
        "chosen": errors[by_matched.recommended],
        "lowest_matched": errors[by_matched.best],
        "lowest_random": errors[by_random.best],
        "default_model": errors[default],
        "plain_forest": errors["forest"],
        "chosen_expected": forecast.expected.error if forecast.expected else np.nan,
        "chosen_matched": forecast.predictor.calibration.matched.error,
    }
