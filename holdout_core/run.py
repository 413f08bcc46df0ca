"""The one path: study -> lock -> folds -> predictions -> results."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import TypeVar

from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.basics.limits import MAX_FITS
from holdout_core.basics.wording import listed
from holdout_core.checks import plan_findings
from holdout_core.cost import compared_splits, cost_of
from holdout_core.designs.buffer import before_and_from
from holdout_core.fitting.fitter import Fitter, Progress
from holdout_core.fitting.store import RoundStore
from holdout_core.forecasting import forecast_of
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.predictor import FinalFit
from holdout_core.predicting.truth import true_values
from holdout_core.result import Result
from holdout_core.scoring.breakdowns import groups_of
from holdout_core.scoring.comparison import Comparison, compare
from holdout_core.scoring.evaluation import Evaluation
from holdout_core.settings import changed
from holdout_core.sites.checked import Sites, open_sites
from holdout_core.sites.deployment import Deployment, place_deployment, raster_in
from holdout_core.study import Study
from holdout_core.study.candidates import Models, default_among, models_of
from holdout_core.study.plan import Plan, make_plan
from holdout_core.trials import Trial
from holdout_core.workspace import locks
from holdout_core.workspace.coverage import left_to_lock, with_given_as_locked
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.identity import data_key

Done = TypeVar("Done")
_TUNING = "Tuning inside each training fold"
_PREDICTING = "Predicting where the model will be used"


@dataclass(frozen=True)
class Step:
    share: float
    seconds_left: float | None
    result: Result | None  # a preview, or at the last step the settled result
    doing: str = "Fitting each fold"


def plan_study(
    study: Study, workspace: Workspace, sites: Sites | None = None, deployment: Deployment | None = None
) -> Plan:
    """A study's folds. Sites and a deployment that are given stand in for its files."""
    sites = sites or open_sites(study.data, raster_in(study.deployment))
    deployment = deployment or place_deployment(study.deployment, sites)
    if deployment:
        check_bands_were_read(study, sites, deployment)
    earlier = locks.history(workspace, data_key(sites))
    inherited = left_to_lock(study, earlier[-1], deployment is not None) if earlier else {}
    designs = with_given_as_locked(inherited.get("designs", study.designs), earlier, sites)
    holdout = changed(study.holdout, **{key: value for key, value in inherited.items() if key != "designs"})
    plan = make_plan(changed(study, holdout=holdout, designs=designs), sites, deployment)
    return replace(plan, inherited=tuple(inherited))


def check_bands_were_read(study: Study, sites: Sites, deployment: Deployment) -> None:
    unread = [name for name in study.data.features if deployment.has(name) and not sites.table.has(name)]
    if unread and deployment.raster:
        raise HoldoutError(
            f"The table lacks {listed(unread, 20)}, and the raster has no such data at any site. Check the CRS of "
            "both, or add the columns to the table."
        )


def check_runnable(plan: Plan, models: Models | None = None) -> dict[str, Trial]:
    """Raise now whatever would otherwise stop the run after its lock, or spoil it after the fit."""
    filled = models_of(plan, models)
    trials = {}
    for name, model in filled.items():
        try:
            trials[name] = Trial(plan, model)
        except HoldoutError as error:
            fault = f'In the model "{name}": {error}' if len(filled) > 1 else str(error)
            raster = plan.deployment.raster if plan.deployment else None
            if raster and not model.columns:
                fault += f" The raster's bands are {listed(raster.names, 20)}."
            raise HoldoutError(fault) from None
    if not any(split.feasible for split in plan.splits):
        remedy = "Move the regions, or use narrower widths"
        if test_from := plan.study.holdout.test_from:
            early, late = before_and_from(plan.sites, test_from)
            if not (early.any() and late.any()):
                remedy = f"No row is dated {'from' if early.any() else 'before'} {test_from}. Choose another test_from"
        raise HoldoutError(f"No fold has both train and test rows. {remedy}.")
    _check_choice(trials, _overruled(plan, models))
    if (fits := cost_of(plan, models).fits) > MAX_FITS and (
        len(filled) > 1 or any(m.is_nested for m in filled.values())
    ):
        raise HoldoutError(
            f"{fits:,} fits, with those inside the training folds, are past the limit of {MAX_FITS:,} a run. Use "
            "fewer models, a smaller grid, fewer features to select from, or fewer folds and widths."
        )
    plan_findings(plan, filled.values())
    for trial in trials.values():
        if not trial.is_given:
            true_values(plan, plan.planned_features(trial.problem.features))
    data = plan.sites.data
    for name in filter(None, (*data.breakdown, data.depth, data.time)):
        groups_of(plan.sites, name)
    return trials


def _overruled(plan: Plan, models: Models | None) -> str | None:
    """The study's own choice, unless the models that stand in for the study's have none of that name."""
    use = plan.study.model.use
    return use if models is None or use in models else None


def _check_choice(trials: dict[str, Trial], overruled: str | None) -> None:
    if overruled and overruled not in trials:
        raise HoldoutError(f'model.use names "{overruled}", which is no model here. {did_you_mean(overruled, trials)}')
    if not any(trials[name].can_be_reported for name in ([overruled] if overruled else trials)):
        raise HoldoutError(
            "Given predictions can be the model that is reported only if they cover every design and width. "
            "Predict on all the folds, or report a model that is fitted here."
        )


def run_plan(
    plan: Plan,
    workspace: Workspace,
    lock_id: str | None = None,
    models: Models | None = None,
    scheduler: str | None = None,
    previews: bool = False,
) -> Generator[Step, None, None]:
    """Lock, then fit. Closing the generator cancels the work, and the next run goes on from there."""
    trials = check_runnable(plan, models)
    lock = locks.take(workspace, plan, lock_id)
    overruled = _overruled(plan, models)
    compared = compared_splits(plan)
    further = [*compared, *plan.evidence_splits, *plan.gap_splits.values(), *plan.controls.values()]

    def on_record(settled: bool) -> Result:
        """The lock records the scores before anyone can see them."""
        evaluations = {name: trial.evaluation() for name, trial in trials.items()}
        comparison = _comparison(plan, trials, evaluations)
        reportable = [name for name, trial in trials.items() if trial.can_be_reported]
        chosen = overruled or (comparison.recommended if comparison else reportable[0])
        # The chosen one last, since the lock keeps the latest scores as its own.
        for name in sorted(evaluations, key=lambda name: name == chosen):
            scores = evaluations[name].pooled(plan.headline).own
            seen = locks.mark_seen(workspace, lock, scores, evaluations[name].problem, settled)
        history = locks.history(workspace, lock.data_key)
        return Result(plan, evaluations, chosen, seen, history, comparison, preview=not settled)

    with Fitter(RoundStore(workspace.fits(lock.data_key)), scheduler) as fitter:
        alone, means = len(trials) == 1, []
        for trial in trials.values():
            means += yield from _steps(trial.begin(fitter, further if alone else compared), _TUNING)
        previews = previews and alone
        for progress in fitter.run(means):
            shown = previews and progress.share < 1 and all(mean.rounds for mean in means)
            previews = previews and not shown
            yield Step(progress.share, progress.seconds_left, on_record(settled=False) if shown else None)
        result = on_record(settled=True)

        chosen = trials[result.chosen]
        means = yield from _steps(chosen.begin(fitter, further), _TUNING)
        shuffles = chosen.shuffles() if models or plan.study.models else {}
        means += [mean for shuffle in shuffles.values() for mean in shuffle.means]
        yield from _steps(fitter.run(means), "Finishing with the chosen model")
        finals, forecasts = yield from _steps(_at_deployment(trials, result.chosen, fitter), _PREDICTING)

    result = replace(
        result,
        models=result.models | {result.chosen: chosen.evaluation()},
        finals=finals,
        forecasts=forecasts,
        feature_help={name: shuffle.rises() for name, shuffle in shuffles.items()},
        stored_keys=tuple(fitter.keys),
        sklearn_versions=tuple(sorted(fitter.sklearn_versions)),
    )
    yield Step(1, 0, result)


def predict_at(
    plan: Plan, deployment: Deployment, workspace: Workspace, models: Models | None = None, chosen: str | None = None
) -> Generator[Step, None, Forecast]:
    """The study's model at any deployment, with evidence folds of its own. No lock is made or changed.

    `chosen` names the model, if a run has already chosen it.
    """
    trials = check_runnable(plan, models)
    chosen = chosen or _overruled(plan, models)
    _check_gives_features(deployment, [trials[chosen]] if chosen else list(trials.values()))
    with Fitter(RoundStore(workspace.fits(data_key(plan.sites)))) as fitter:
        if not chosen and len(trials) > 1:
            means = []
            for trial in trials.values():
                means += yield from _steps(trial.begin(fitter, [plan.deciding]), _TUNING)
            yield from _steps(fitter.run(means), "Choosing the model")
            comparison = _comparison(plan, trials, {name: trial.evaluation() for name, trial in trials.items()})
            chosen = comparison.recommended if comparison else None
        model = trials[chosen or next(iter(trials))].problem.model
        trial = Trial(plan, model, deployment)
        if trial.is_given:
            raise HoldoutError(f"The chosen model is the {model.title}, which cannot predict here. Use another.")
        _check_gives_features(deployment, [trial])
        final = yield from _steps(trial.final_fit(fitter), _TUNING)
        forecast = yield from _steps(forecast_of(trial, final, fitter), _PREDICTING)
    if forecast is None:
        raise HoldoutError("No site can be held out, so the predictions cannot be tested. Add sites.")
    return forecast


def _check_gives_features(deployment: Deployment, trials: list[Trial]) -> None:
    """Raise unless one of these models, at least, has all its features there."""
    if deployment.table is None:
        raise HoldoutError("An area has no rows to predict at. Give a table of planned sites, or a raster.")
    needed = [trial.problem.features.names for trial in trials if not trial.is_given]
    lacking = min(([name for name in names if not deployment.has(name)] for names in needed), key=len, default=[])
    if lacking and deployment.raster:
        raise HoldoutError(
            f"The raster lacks {listed(lacking, 20)}, which the model needs. Its bands are "
            f"{listed(deployment.raster.names, 20)}. Name each band, or each one-band file, after its feature."
        )
    if lacking:
        raise HoldoutError(f"The planned sites lack {listed(lacking, 20)}, which the model needs. Add those columns.")


def finished(steps: Generator[Step, None, Done], on_step: Callable[[Step], object] = lambda step: None) -> Done:
    """Take every step, and give what the work gives."""
    try:
        while True:
            on_step(next(steps))
    except StopIteration as end:
        return end.value


def _steps(work: Generator[Progress, None, Done], doing: str) -> Generator[Step, None, Done]:
    """Passes on the progress of some work as steps, and gives what the work gives."""
    try:
        while True:
            progress = next(work)
            yield Step(progress.share, progress.seconds_left, None, doing)
    except StopIteration as end:
        return end.value


def _at_deployment(
    trials: dict[str, Trial], chosen: str, fitter: Fitter
) -> Generator[Progress, None, tuple[dict[str, FinalFit], dict[str, Forecast]]]:
    """For the chosen model; and for the others too, where there are true values to set them against."""
    finals, forecasts = {}, {}
    for name, trial in trials.items():
        deployment = trial.plan.study.deployment
        if not trial.is_given and (name == chosen or (deployment and deployment.truth)):
            finals[name] = yield from trial.final_fit(fitter)
            if forecast := (yield from forecast_of(trial, finals[name], fitter)):
                forecasts[name] = forecast
    return finals, forecasts


def _comparison(plan: Plan, trials: dict[str, Trial], evaluations: dict[str, Evaluation]) -> Comparison | None:
    """Among the models that could be reported, if the study has several."""
    tested = {
        name: evaluation.tested[plan.deciding]
        for name, evaluation in evaluations.items()
        if plan.deciding.has_score and plan.deciding in evaluation.tested and trials[name].can_be_reported
    }
    if not tested or len(trials) < 2:
        return None
    return compare(tested, default_among({name: trials[name].problem.model for name in tested}, plan.study.data))


def with_locks_as_stored(result: Result, workspace: Workspace) -> Result:
    """A kept result, with whatever other tabs and commands have put on record since."""
    stored = locks.history(workspace, result.lock.data_key)
    return result if stored == result.locks else replace(result, locks=stored)
