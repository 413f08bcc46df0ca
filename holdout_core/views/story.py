"""Why random rows mislead, told from one study's own data to someone who has not met cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from holdout_core.basics import wording
from holdout_core.designs.advice import typical_km
from holdout_core.designs.fold import Fold, Split
from holdout_core.result import Result
from holdout_core.views import maps, palette
from holdout_core.views.scene import Scene
from holdout_core.views.score_charts import (
    Estimate,
    bars_chart,
    estimates_chart,
    fit_chart,
    region_chart,
    split_estimate,
)
from holdout_core.views.sentences import LIMITS, SAME, amount, percent, span, worst_sentence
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
    plan = result.plan
    steps: dict[str, Any] = {
        "The usual score": plan.random and _usual_score,
        "Why it was easy": plan.random and _why_easy,
        "The real job": _real_job,
        FAIR_TEST: fair_test,
        "The honest number": _honest_number,
        "The limits": _limits,
        "The truth": result.true_error is not None and _truth,
    }
    return {name: partial(make, result) for name, make in steps.items() if make}


def _error_words(result: Result, error: float) -> str:
    sites = result.plan.sites
    return f"an error score of {amount(error, sites)}" if sites.classes else f"a typical miss of {amount(error, sites)}"


def _usual_score(result: Result) -> Slide:
    random, sites = result.plan.random, result.plan.sites
    assert random
    score = result.score(random)
    said = f"We hid some rows at random, trained a model on the rest, and had it predict their {sites.data.target}."
    if sites.classes:
        said += (
            f" It named the right class {score.own.accuracy:.0%} of the time. Its error score was "
            f"{wording.number(score.error)}, where 0 is perfect and guessing gets "
            f"{wording.number(score.baseline.error, 2)}."
        )
    else:
        said += f" Its typical miss was {amount(score.error, sites)}."
        said += " Each dot is a hidden row: the nearer the dashed line, the better."
    return Slide(
        "The score we were going to report", said, fit_chart(result.tested[random], palette.RANDOM, 460, rug=False)
    )


def _why_easy(result: Result) -> Slide:
    random = result.plan.random
    assert random
    distances_km = result.tested[random].distances_km
    same_place = float(np.mean(distances_km == 0))
    if same_place >= 0.5:
        rows = "every hidden row" if same_place == 1 else f"{np.floor(100 * same_place):.0f}% of the hidden rows"
        said = f"For {rows}, the model had trained on other rows from the very same place."
    else:
        said = f"Half of the hidden rows had a training neighbour within {wording.distance(typical_km(distances_km))}"
        said += f", and {same_place:.0%} had one at the very same place." if same_place >= 0.05 else "."
    if result.score().gap >= SAME:
        return Slide(
            "Why it was easy",
            f"{said} Near places are alike, so it could all but copy the answer.",
            maps.neighbour_map(random),
        )
    said += " That often makes a test too easy, so it is worth checking."
    return Slide("Why it might have been easy", said, maps.neighbour_map(random))


def _real_job(result: Result) -> Slide:
    plan, title = result.plan, "Where the model will really work"
    tests = (("Random test", plan.random, palette.RANDOM), ("Our test", plan.headline, palette.HEADLINE))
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
    if plan.random:
        near_km = typical_km(plan.random.site_distances_km)
        said += (
            " The random test never asked it to reach that far."
            if far_km > 2 * near_km
            else " That is much as in the random test."
        )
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

    hidden = "whole sites" if split.kind.scatters_sites else "a whole area"
    said = f"So we hid {hidden} at a time" if split.kind.guarded else "The chosen test hid these rows"
    said += (
        f", with a {wording.width(split.buffer_km)} ring round it kept out of training too." if split.buffer_km else "."
    )
    if not split.has_score:
        said += " A ring this wide leaves nothing to train on, so there is no score."
    else:
        far = wording.distance(typical_km(split.site_distances_km))
        said += (
            f" With the nearest training site typically {far} away, the model had {_error_words(result, score.error)}."
        )
        if np.isfinite(score.gap) and not score.on_same_rows:
            own, theirs = wording.number(score.shared_error), wording.number(score.random.error)
            said += f" On the rows that both tests hid, it was {own}, against the random test's {theirs}."
        elif np.isfinite(score.gap) and split is not plan.random:
            said += f" On these same rows the random test gave {wording.number(score.random.error)}"
            overall = result.score(plan.random or split).error
            differs = abs(overall - score.random.error) > SAME * overall
            said += f" (the {wording.number(overall)} of step 1 was over all rows)." if differs else "."

    bars = [Estimate("Random test", score.random.error, palette.RANDOM)] if score.on_same_rows else []
    for each in widths:
        label = f"{wording.width(each.buffer_km)} ring" if each.buffer_km else "No ring"
        bars.append(Estimate(label, result.score(each).error, palette.HEADLINE if each is split else palette.NO_SKILL))
    title = FAIR_TEST if split.kind.guarded else "The chosen test"
    return Slide(title, said, maps.with_names(scene, split, [fold]), estimates_chart(result, bars))


def _estimates(result: Result, same_rows: bool) -> list[Estimate]:
    plan, expected = result.plan, result.expected
    bars = [split_estimate(result, plan.headline, "Fair test" if plan.headline.kind.guarded else "Chosen test")]
    if plan.headline is plan.random:
        bars = [split_estimate(result, plan.headline, "Random test")]
    elif same_rows and result.score().on_same_rows:
        bars.insert(0, Estimate("Random test, same rows", result.score().random.error, palette.RANDOM))
    elif plan.random:
        bars.insert(
            0,
            Estimate(
                "Random test, its own rows" if same_rows else "Random test",
                result.score(plan.random).error,
                palette.RANDOM,
            ),
        )
    if expected:
        bars.append(
            Estimate("Expected in use", expected.error, palette.ROLE["deployment"], expected.low, expected.high)
        )
    return bars


def _honest_number(result: Result) -> Slide:
    plan, score, expected = result.plan, result.score(), result.expected
    error, low, high = (expected.error, expected.low, expected.high) if expected else (score.error, *score.range)
    likely = f", most likely between {span(low, high).replace(' to ', ' and ')}" if np.isfinite(low) else ""
    if result.out_of_reach:
        said = f"{result.out_of_reach} So there is no honest number for it."
    elif result.verdict == "hold":
        said = f"This test gives {_error_words(result, error)}, but it is on hold and should not be quoted."
    else:
        said = (
            f"{'In use' if expected else 'In places like those tested'}, expect {_error_words(result, error)}{likely}."
        )
    if plan.headline is plan.random:
        said += " It is the random test itself: no place was held out."
    elif score.gap >= SAME:
        said += f" On the same rows, the fair test's error is {score.gap:.0%} above the random test's."
    elif np.isfinite(score.gap):
        said += " The random test was not optimistic here."
    if len(plan.headline.feasible) > 1 and plan.headline is not plan.random:
        said += f" {worst_sentence(plan.headline, score)}"
    bars = [
        *_estimates(result, same_rows=True),
        Estimate("No model, just the average", score.baseline.error, palette.NO_SKILL),
    ]
    return Slide("The honest number", said, estimates_chart(result, bars))


def _limits(result: Result) -> Slide:
    return Slide("What this does not show", LIMITS, region_chart(result, result.plan.headline))


def _truth(result: Result) -> Slide:
    true, sites, expected = result.true_error, result.plan.sites, result.expected
    assert true is not None
    bars = _estimates(result, same_rows=False)
    source = "This data is simulated, so we know" if sites.data.simulated else "We also know"
    said = f"{source} the true values at the planned sites. There the model has {_error_words(result, true)}."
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
