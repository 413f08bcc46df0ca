"""A model at a deployment: its evidence folds, its final fit, and its predictions at the planned rows."""

from collections.abc import Generator
from dataclasses import replace

from holdout_core.fitting.fitter import Fitter, Progress
from holdout_core.models.forest import Forest
from holdout_core.predicting.calibration import Calibration
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.predictor import FinalFit, Predictor
from holdout_core.trials import Trial

_BORROWED_TREES = 50


def forecast_of(trial: Trial, final: FinalFit, fitter: Fitter) -> Generator[Progress, None, Forecast | None]:
    """None with no deployment. Whatever the trial has fitted already is not fitted again."""
    deployment, splits = trial.deployment, trial.evidence_splits
    if deployment is None or not splits:
        return None
    forest_trial = trial if trial.problem.model.gives_spread else _borrowed_forest(trial)
    forest = final if forest_trial is trial else FinalFit(forest_trial.problem, final.sites)
    means = []
    for each in dict.fromkeys((trial, forest_trial)):
        means += yield from each.begin(fitter, splits)
    features = deployment.features(forest.problem.features)
    at_planned = (
        [fit.at(features.select(fit.problem.features.names)) for fit in dict.fromkeys((final, forest))]
        if features
        else []
    )
    yield from fitter.run([*means, *at_planned])

    own, theirs = trial.evaluation().tested, forest_trial.evaluation().tested
    random, matched = (
        replace(own[each], spread=theirs[each].spread, importances=theirs[each].importances) for each in splits
    )
    predictor = Predictor(final, forest, Calibration(random, matched, deployment, trial.problem.model.log_target))
    if features is None:
        return Forecast(predictor, None)
    spread = at_planned[-1].spread
    assert spread is not None
    return Forecast(predictor, predictor.finished(features, at_planned[0].predicted, spread))


def _borrowed_forest(trial: Trial) -> Trial:
    """A forest on the same features, or on location for a model that has none, to show which rows are hard."""
    model, plan = trial.problem.model, trial.plan
    forest = Forest(
        features=model.features if model.columns else (str(plan.sites.data.x), str(plan.sites.data.y)),
        regional_average=model.regional_average,
        neighbour_average=model.neighbour_average,
        log_target=model.log_target,
        trees=_BORROWED_TREES,
    )
    return Trial(plan, forest, None if trial.deployment is plan.deployment else trial.deployment)
