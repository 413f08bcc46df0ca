"""report.html: one page with no script and nothing to fetch, drawn by the dashboard's own charts."""

import re
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from holdout_core.designs.advice import ASSUMPTION
from holdout_core.result import Result
from holdout_core.sites.coordinates import crs_name
from holdout_core.views import maps, sentences, tables
from holdout_core.views.picture import picture_of
from holdout_core.views.plan_charts import distance_chart
from holdout_core.views.scene import Scene
from holdout_core.views.story import story
from holdout_core.views.vega import Spec

_MOST_LINES = 60
_CONFIG = {
    "font": "sans-serif",
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#eceef0"},
    "legend": {"labelFontSize": 11},
    "text": {"fontSize": 12},
    "view": {"stroke": None},
}
# Each part of the record, the findings that belong to it, and what to say when there are none.
_RECORD = {
    "Coordinate quality": ("coordinate-quality", "No coarse, stray or 0, 0 coordinates were found."),
    "Duplicate sites": ("duplicate-sites", "No site is in two places, and no two sites are in one."),
    "Overlapping catchments": ("overlapping-catchments", "No catchments overlap."),
}


def svg_of(spec: Spec, width_px: int, number: int = 0) -> str:
    import vl_convert

    sized = {"width": width_px, "autosize": {"type": "fit", "contains": "padding"}} if "width" not in spec else {}
    svg = vl_convert.vegalite_to_svg(spec | sized | {"config": _CONFIG}, allowed_base_urls=[])
    # Every chart numbers its clip paths from 1, and they share one page.
    return re.sub(r'(<clipPath id="|clip-path="url\(#)clip', rf"\1chart{number}-clip", svg)


def report_html(result: Result) -> str:
    plan, sites = result.plan, result.plan.sites
    drawn: list[str] = []

    def figure(picture: Scene | Spec, width_px: int = 680) -> dict[str, Any]:
        scene = picture if isinstance(picture, Scene) else None
        spec = picture_of(picture, width_px, 300) if isinstance(picture, Scene) else picture
        drawn.append(svg_of(spec | {"height": min(spec["height"], 340)}, width_px, len(drawn)))
        return {"svg": Markup(drawn[-1]), "legend": scene.legend if scene else []}

    slides = [make() for make in story(result).values()] if plan.headline.has_score else []
    checks = {
        title: [finding.message for finding in result.findings if finding.code == code] or [clean]
        for title, (code, clean) in _RECORD.items()
    }
    if not sites.data.catchment_km:
        checks["Overlapping catchments"] = ["Not checked: no catchment radius was given."]
    if not sites.data.site:
        checks["Duplicate sites"] = ["With no site column, rows at equal coordinates are taken as one site."]

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string((files("holdout_core.views") / "report.html").read_text("utf-8"))
    compared = [*filter(None, [plan.random]), *plan.widths_of(plan.headline.design)]
    return template.render(
        result=result,
        data=sites.data,
        about=f"{sentences.rows_at_sites(sites)}, in {crs_name(sites.ground.crs)}",
        model=plan.study.model,
        verdict=sentences.verdict_sentence(result),
        opening=[
            sentences.result_sentence(result),
            sentences.expected_sentence(result),
            sentences.skill_sentence(plan.headline, result.headline),
        ],
        slides=[(slide, [figure(slide.picture), *([figure(slide.aside)] if slide.aside else [])]) for slide in slides],
        score_label=sentences.score_label(sites),
        scores=tables.score_table(result),
        checks=checks,
        fold_map=figure(maps.with_names(maps.fold_map(plan.headline, maps.whole_view(sites)), plan.headline.folds)),
        counts=tables.count_table(plan.headline),
        widths=tables.width_table(plan),
        use=f"The model will be used {plan.use.words}." if plan.use else ASSUMPTION,
        distances=figure(distance_chart(plan, compared)) if any(split.feasible for split in compared) else None,
        matches=tables.match_table(plan) if plan.use else None,
        regions=tables.region_table(result, plan.headline),
        locks=tables.lock_table(result.locks, result.lock.id),
        attempts=tables.attempt_table(result.locks, result.lock.id),
        inherited=sentences.inherited_sentence(plan),
        limits=sentences.LIMITS,
        most_lines=_MOST_LINES,
    )
