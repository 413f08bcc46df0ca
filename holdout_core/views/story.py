"""Why random rows mislead, told from one study's own data to someone who has not met cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from holdout_core.basics import wording
from holdout_core.designs.advice import ALIKE, typical_km
from holdout_core.designs.fold import Fold, Split
from holdout_core.result import Result
from holdout_core.scoring.gap import SAME
from holdout_core.views import maps, models, palette
from holdout_core.views.gap_steps import cause_sentence, waterfall
from holdout_core.views.scene import Scene
from holdout_core.views.score_charts import (
    Estimate,
    bars_chart,
    estimates_chart,
    fit_chart,
    region_chart,
    split_estimate,
)
from holdout_core.views.sentences import (
    LIMITS,
    an_error,
    misses_sentence,
    percent,
    site_noun,
    skill_sentence,
    span,
    worst_sentence,
)
from holdout_core.views.vega import Spec

FAIR_TEST = "A fair test"


@dataclass(frozen=True)
class Slide:
    title: str
    text: str
    picture: Scene | Spec
    aside: Spec | None = None


def story(result: Result) -> dict[str, Callable[[], Slide]]:
    """Each step's short name, and what makes it. The headline must have a score."""
    steps: dict[str, Any] = {
        "The usual score": result.gap and _usual_score,
        "Near neighbours": result.gap and _near_neighbours,
        "The real job": _real_job,
        FAIR_TEST: fair_test,
        "The cause": result.gap and _cause,
        "The models": result.comparison and _models,
        "What to expect": _what_to_expect,
        "The limits": _limits,
        "The truth": result.true_error is not None and _truth,
    }
    return {name: partial(make, result) for name, make in steps.items() if make}


def _usual_score(result: Result) -> Slide:
    gap, sites = result.gap, result.plan.sites
    assert gap
    said = f'We hid rows at random, trained a model on the rest, and had it predict "{sites.data.target}" for them.'
    if len(gap.rows) < len(sites.rows):
        said += f" Both tests in this story are scored on the same {wording.count(len(gap.rows), 'row')}."
    said += f" {misses_sentence(gap.random.tested, gap.rows)} The model has {an_error(gap.random.error, sites)}"
    said += ", where 0 is perfect." if sites.classes else ", a score in which large misses count most."
    return Slide("The score we were going to report", said, fit_chart(gap.random.tested, palette.RANDOM, 460, gap.rows))


def _near_neighbours(result: Result) -> Slide:
    gap = result.gap
    assert gap
    random = gap.random.tested
    distances_km = random.distances_km[random.entries_at(gap.rows)]
    same_place = float(np.mean(distances_km == 0))
    if same_place >= 0.5:
        rows = "every hidden row" if same_place == 1 else f"{np.floor(100 * same_place):.0f}% of the hidden rows"
        said = f"For {rows}, the model had trained on other rows from the very same place."
    else:
        said = f"Half of the hidden rows had a training neighbour within {wording.distance(typical_km(distances_km))}"
        said += f", and {same_place:.0%} had one at the very same place." if same_place >= 0.05 else "."
    if gap.cause:
        return Slide("Why it was easy", f"{said} That helped it, as we shall see.", maps.neighbour_map(random.split))
    said += " That can make a test too easy, so it is worth checking."
    return Slide("Why it might have been easy", said, maps.neighbour_map(random.split))


def _real_job(result: Result) -> Slide:
    plan, title = result.plan, "Where the model will really work"
    random = plan.gap_splits.get("rows")
    tests = (("Random test", random, palette.RANDOM), ("Our test", plan.headline, palette.HEADLINE))
    bars = [Estimate(label, typical_km(split.site_distances_km), colour) for label, split, colour in tests if split]
    if plan.deployment:
        bars.append(Estimate("Real use", typical_km(plan.deployment.distances_km), palette.ROLE["deployment"]))
    distances = bars_chart(bars, "Typical distance to the nearest training site (km)", wording.distance)
    if plan.deployment is None:
        far = wording.distance(typical_km(plan.headline.site_distances_km))
        said = (
            "No place of use was given, so we assume that it will work in a new area, with no site close by. "
            f"Our test puts the nearest training site about {far} away."
        )
        return Slide(title, said, distances)
    far_km = typical_km(plan.deployment.distances_km)
    said = f"It will be used {plan.deployment.words}. "
    said += f"There the nearest known site is typically {wording.distance(far_km)} away."
    if random:
        near_km = typical_km(random.site_distances_km)
        alike = near_km / ALIKE <= far_km <= ALIKE * near_km
        near = f"typically {wording.distance(near_km)} away" if near_km else "typically at the very same place"
        said += " That is much as in the random test." if alike else f" In the random test it was {near}."
    return Slide(
        title, said, distances if plan.deployment.points is None else maps.deployment_map(plan.sites, plan.deployment)
    )


def example_fold(split: Split) -> Fold:
    """The fold with the most test rows, which is the same at every width."""
    return max(split.folds, key=lambda fold: fold.counts["test"])


def fair_test(result: Result, split: Split | None = None) -> Slide:
    """The headline's design at one of its widths."""
    plan = result.plan
    split = split or plan.headline
    widths, fold, score = plan.widths_of(split.design), example_fold(split), result.score(split)
    scene = maps.role_map(split, fold, maps.view_of_fold(split, fold, widths[-1].buffer_km), maps.LARGE)

    said = _what_was_hidden(split)
    if not split.has_score:
        said += " A buffer this wide leaves nothing to train on, so there is no score."
    else:
        far = wording.distance(typical_km(split.site_distances_km))
        said += (
            f" With the nearest training site typically {far} away, the model had {an_error(score.error, plan.sites)}"
        )
        said += f", against the random test's {wording.number(result.gap.random.error)}." if result.gap else "."

    bars = [Estimate("Random test", result.gap.random.error, palette.RANDOM)] if result.gap else []
    for each in widths:
        label = f"{wording.width(each.buffer_km)} buffer" if each.buffer_km else "No buffer"
        colour = palette.HEADLINE if each is split else palette.NO_SKILL
        bars.append(Estimate(label if len(widths) > 1 else "This test", result.score(each).error, colour))
    title = FAIR_TEST if split.kind.guarded else "The chosen test"
    return Slide(title, said, maps.with_names(scene, split, [fold]), estimates_chart(result, bars))


def _what_was_hidden(split: Split) -> str:
    kind, noun = split.kind, site_noun(split.sites)
    if not kind.guarded:
        return "The chosen test hid rows at random." if kind.holds_out == "rows" else "The given folds hid these rows."
    if kind.holds_out == "sites":
        hidden, near = f"each tested {noun} whole", "it"
    elif kind.needs_deployment:
        hidden, near = "sites in such a way that their distances to training come near those in real use", "them"
    elif column := getattr(kind, "column", None):
        hidden, near = f"all the rows of a {column} together", "them"
    else:
        hidden, near = "whole areas" if len(split.feasible) > 1 else "a whole area", "them"
    buffer = f", and kept all within {wording.width(split.buffer_km)} of {near} out of training too"
    return f"So we hid {hidden}{buffer if split.buffer_km else ''}."


def _cause(result: Result) -> Slide:
    said = "We scored the same rows again and again, each time taking one thing more away from training."
    return Slide("Where the gap comes from", f"{said} {cause_sentence(result)}", waterfall(result))


def _models(result: Result) -> Slide:
    said = f"We put {len(result.models)} models to the same test. {models.rank_sentence(result)}".strip()
    return Slide("Which model holds up", f"{said} {models.choice_sentence(result)}", models.rank_chart(result))


def _estimates(result: Result) -> list[Estimate]:
    plan, expected = result.plan, result.expected
    bars = [Estimate("Random test", result.gap.random.error, palette.RANDOM)] if result.gap else []
    bars.append(split_estimate(result, plan.headline, "Fair test" if plan.headline.kind.guarded else "Chosen test"))
    if expected:
        colour = palette.ROLE["deployment"]
        bars.append(Estimate("Expected in use", expected.error, colour, expected.low, expected.high))
    return bars


def _what_to_expect(result: Result) -> Slide:
    plan, sites, score, expected = result.plan, result.plan.sites, result.score(), result.expected
    error, low, high = (expected.error, expected.low, expected.high) if expected else (score.error, *score.range)
    likely = f", most likely between {span(low, high).replace(' to ', ' and ')}" if np.isfinite(low) else ""
    if result.out_of_reach:
        said = f"{result.out_of_reach} So there is no honest number for it."
    elif result.verdict == "hold":
        said = f"This test gives {an_error(score.error, sites)}, but it is on hold and should not be quoted."
    else:
        said = f"{'In use' if expected else 'In places like those tested'}, expect {an_error(error, sites)}{likely}."
    misses = misses_sentence(result.tested[plan.headline], plan.headline.tested_rows)
    said += f" In our test, {misses[0].lower()}{misses[1:]} {skill_sentence(result)}"
    bars = [*_estimates(result), Estimate("No model, just a guess", score.baseline.error, palette.NO_SKILL)]
    return Slide("The honest number", said, estimates_chart(result, bars))


def _limits(result: Result) -> Slide:
    said = f"{worst_sentence(result)} {LIMITS}".strip()
    return Slide("What this does not show", said, region_chart(result, result.plan.headline))


def _truth(result: Result) -> Slide:
    true, sites, expected = result.true_error, result.plan.sites, result.expected
    assert true is not None
    bars = _estimates(result)
    source = "This data is simulated, so we know" if sites.data.simulated else "We also know"
    said = f"{source} the true values at the planned sites. There the model has {an_error(true, sites)}."
    misses = [f"{percent(bar.error / true - 1)} ({bar.label})".lower() for bar in bars] if true else []
    if misses:
        said += f" The estimates were off by {wording.listed(misses)}."
    if expected and np.isfinite(expected.low) and not expected.low <= true <= expected.high:
        said += " The truth lies outside our range, as it will about one time in ten."
    return Slide(
        "The truth", said, estimates_chart(result, [*bars, Estimate("True error", true, palette.ROLE["train"])])
    )


def average_slide(result: Result, column: str, leaky: float, honest: float) -> Slide:
    """The side step: one regional average, made two ways."""
    said = f"Suppose that the model is also told the average {result.plan.sites.data.target} of each {column}. "
    said += "Worked out over all rows, that average already holds the hidden answers"
    if leaky < honest * (1 - SAME / 2):
        said += f", and the error looks like {wording.number(leaky)}."
        said += f" Worked out from training rows only, it is {wording.number(honest)}."
    else:
        said += f". Here that did not flatter the score: {wording.number(leaky)},"
        said += f" against {wording.number(honest)} from training rows only."
    bars = [
        Estimate("Average over all rows", leaky, palette.RANDOM),
        Estimate("Average inside the fold", honest, palette.HEADLINE),
    ]
    return Slide("An average can leak the answer", said, estimates_chart(result, bars))
