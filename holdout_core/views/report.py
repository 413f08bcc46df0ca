"""report.html: one page with no script and nothing to fetch, drawn by the dashboard's own charts."""

import logging
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from holdout_core.basics.errors import HoldoutError
from holdout_core.checks import CHECKS
from holdout_core.designs.advice import ASSUMPTION
from holdout_core.predicting.forecast import Forecast
from holdout_core.result import Result
from holdout_core.sites.coordinates import crs_name
from holdout_core.views import forecast as forecasts
from holdout_core.views import maps, models, sentences, tables
from holdout_core.views.forecast_maps import map_names, planned_map, planned_view
from holdout_core.views.gap_steps import finding_sentences, step_table
from holdout_core.views.picture import picture_of
from holdout_core.views.plan_charts import distance_chart
from holdout_core.views.scene import Scene
from holdout_core.views.story import story
from holdout_core.views.svg import svgs_of
from holdout_core.views.vega import Spec

_MOST_LINES = 60
_MOST_RANKED = 10
_WIDTH_PX = 680
_NO_PICTURE = Markup('<p class="quiet">This picture could not be drawn on the machine that wrote the report.</p>')


def _draw(figures: list[dict[str, Any]]) -> None:
    """Give each figure its picture. The words and tables are worth having without them."""
    try:
        svgs = svgs_of([figure["spec"] for figure in figures], _WIDTH_PX)
    except HoldoutError as error:
        logging.getLogger(__name__).warning("report.html has its words and tables, but no pictures. %s", error)
        for figure in figures:
            figure.update(svg=_NO_PICTURE, legend=[])
    else:
        for figure, svg in zip(figures, svgs, strict=True):
            figure.update(svg=Markup(svg))


def _planned(forecast: Forecast, figure: Callable[[Scene | Spec], dict[str, Any]]) -> dict[str, Any]:
    view, ranked = planned_view(forecast), forecasts.ranked_sites(forecast, _MOST_RANKED)
    said = (
        sentences.forecast_sentence,
        forecasts.miss_sentence,
        forecasts.interval_sentence,
        forecasts.applicability_sentence,
    )
    return {
        "said": " ".join(filter(None, (sentence(forecast) for sentence in said))),
        "maps": {name: figure(planned_map(forecast, name, view)) for name in map_names(forecast)},
        "applicability": forecasts.applicability_table(forecast),
        "ranked": None if forecast.deployment.raster else figure(forecasts.ranked_chart(forecast, ranked)),
        "ranked_caption": forecasts.ranked_caption(forecast, ranked),
        "reliability": figure(forecasts.reliability_chart(forecast)) if forecast.sites.classes else None,
        "reliability_caption": forecasts.RELIABILITY,
    }


def report_html(result: Result) -> str:
    plan, sites = result.plan, result.plan.sites
    figures: list[dict[str, Any]] = []

    def figure(picture: Scene | Spec) -> dict[str, Any]:
        scene = picture if isinstance(picture, Scene) else None
        spec = picture_of(picture, _WIDTH_PX, 300) if isinstance(picture, Scene) else picture
        figures.append({"spec": spec | {"height": min(spec["height"], 340)}, "legend": scene.legend if scene else []})
        figures[-1]["title"] = scene.title if scene else ""
        return figures[-1]

    slides = [make() for make in story(result).values()] if plan.headline.has_score else []
    found = {finding.code for finding in result.findings}
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((files("holdout_core.views") / "report.html").read_text("utf-8"))
    compared = [*filter(None, [plan.random]), *plan.widths_of(plan.headline.design)]
    tuned = [name for name, each in result.models.items() if each.tunings and plan.headline.has_score]
    render = partial(
        template.render,
        # Not the result itself: a template's context is a cycle, which would hold the table in memory.
        level=result.verdict,
        findings=result.findings,
        headline=plan.headline.label,
        seed=plan.study.holdout.seed,
        versions=result.versions,
        data_key=result.lock.data_key,
        data=plan.study.data,
        about=f"{sentences.rows_at_sites(sites)}, in {crs_name(sites.ground.crs)}",
        model=result.evaluation.problem.model,
        verdict=sentences.verdict_sentence(result),
        opening=finding_sentences(result),
        choice=f"{models.choice_sentence(result)} {models.sureness_sentence(result)}".strip(),
        models=models.model_table(result) if result.comparison else None,
        importance=models.importance_sentence(result),
        importances=figure(models.importance_chart(result)) if result.feature_help else None,
        tunings={name: models.tuning_table(result, name) for name in tuned},
        planned=_planned(result.forecast, figure) if result.forecast and result.forecast.planned else None,
        steps=step_table(result) if result.gap else None,
        slides=[(slide, [figure(slide.picture), *([figure(slide.aside)] if slide.aside else [])]) for slide in slides],
        score_label=sentences.score_label(sites),
        scores=tables.score_table(result),
        passed=[each.title for each in CHECKS if each.code not in found],
        fold_map=figure(
            maps.with_names(maps.fold_map(plan.headline, maps.whole_view(sites)), plan.headline, plan.headline.folds)
        ),
        counts=tables.count_table(plan.headline),
        widths=tables.width_table(plan),
        deployment=f"The model will be used {plan.deployment.words}." if plan.deployment else ASSUMPTION,
        distances=figure(distance_chart(plan, compared)) if any(split.feasible for split in compared) else None,
        matches=tables.match_table(plan) if plan.deployment else None,
        regions=tables.region_table(result, plan.headline),
        locks=tables.lock_table(result.locks, result.lock.id),
        attempts=tables.attempt_table(result.locks, result.lock.id),
        inherited=sentences.inherited_sentence(plan),
        limits=sentences.LIMITS,
        most_lines=_MOST_LINES,
    )
    _draw(figures)
    return render()
