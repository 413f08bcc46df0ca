"""Results in words. The words follow the data."""

import math
import re

from holdout_core.basics import wording
from holdout_core.basics.arrays import Ints
from holdout_core.cost import Cost
from holdout_core.designs.fold import Split
from holdout_core.fitting.predictions import Predictions
from holdout_core.predicting.forecast import Forecast
from holdout_core.result import Result
from holdout_core.scoring.evaluation import scores_at
from holdout_core.scoring.gap import SAME, usual_misses
from holdout_core.sites.checked import Sites
from holdout_core.study.plan import Plan

LIMITS = (
    "A holdout speaks for regions like the ones that were tested. It does not repair a biased choice of "
    "sites, and it is no evidence that location causes anything."
)
_SITE_NOUNS = (
    *("well", "borehole", "hole", "core", "pit", "profile", "plot", "field", "farm", "station", "sensor"),
    *("branch", "shop", "store", "home", "house", "parcel", "school", "lake"),
)


def site_noun(sites: Sites) -> str:
    """What the table calls a site, if the name of its column says so in a plain word."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", sites.data.site or "")
    return next((word.lower() for word in words if word.lower() in _SITE_NOUNS), "site")


def score_label(sites: Sites) -> str:
    """The main score's name with its unit, for an axis or a column."""
    return "Brier score (0 is best)" if sites.classes else f"RMSE ({unit_of(sites)})"


def unit_of(sites: Sites) -> str:
    return sites.data.unit or f"units of {sites.data.target}"


def amount(value: float, sites: Sites) -> str:
    return f"{wording.number(value)} {'' if sites.classes else sites.data.unit}".strip()


def an_error(value: float, sites: Sites) -> str:
    return f"{'a Brier score' if sites.classes else 'an RMSE'} of {amount(value, sites)}"


def percent(share: float) -> str:
    return "–" if not math.isfinite(share) else f"{round(share * 100):+d}%".replace("-", "−").replace("+0%", "0%")


def span(low: float, high: float) -> str:
    return f"{wording.number(low)} to {wording.number(high)}" if math.isfinite(low) else "–"


def rows_at_sites(sites: Sites) -> str:
    return f"{wording.count(len(sites.rows), 'row')} at {wording.count(len(sites.site_names), 'site')}"


def cost_sentence(cost: Cost) -> str:
    return f"{wording.count(cost.fits, 'fit')}, about {wording.duration(cost.seconds)} (less if fitted before)."


def inherited_sentence(plan: Plan) -> str:
    """Which settings came from the latest lock. Empty if none did."""
    names = {"designs": "the designs", "buffers_km": "the widths", "headline": "the headline", "seed": "the seed"}
    if not plan.inherited:
        return ""
    taken = wording.listed(names[key] for key in names if key in plan.inherited)
    return f"Taken from the latest lock on this data, since the study leaves them open: {taken}."


def fold_noun(split: Split) -> str:
    return "region" if split.folds[0].held.region else "fold"


def headline_words(split: Split) -> str:
    """Completes "the error is so much ...", in words that need no design's name."""
    kind, noun = split.kind, site_noun(split.sites)
    if not kind.guarded:
        return "with random rows" if kind.holds_out == "rows" else "on the given folds"
    if kind.holds_out == "sites":
        said = f"when each {noun} is held out whole"
    elif kind.needs_deployment:
        said = "at distances matched to the deployment"
    elif column := getattr(kind, "column", None):
        said = f"when each {column} is held out whole"
    else:
        said = "in held-out regions" if len(split.feasible) > 1 else "in the held-out region"
    return f"{said}, with a {wording.width(split.buffer_km)} buffer" if split.buffer_km else said


def guess_words(sites: Sites) -> str:
    return "the share of each class" if sites.classes else "the average"


def result_sentence(result: Result) -> str:
    """Random rows against the headline, on the same rows. A preview gives the numbers, and concludes nothing."""
    split, sites, gap, name = result.plan.headline, result.plan.sites, result.gap, result.metric.label
    if not split.has_score:
        return f"The headline, {split.label}, has no score: a fold has no train or no test rows."
    held_out = f"{amount(result.score().error, sites)} {headline_words(split)}"
    if gap is None:
        return f"The {name} is {held_out}.{' No place was held out.' if split.kind.holds_out == 'rows' else ''}"
    numbers = (
        f"the same {wording.count(len(gap.rows), 'row')}, the {name} is {amount(gap.random.error, sites)} with "
        f"random rows and {held_out}"
    )
    if result.preview:
        return f"So far, on {numbers}."
    if not math.isfinite(gap.rise):
        return f"On {numbers}."
    if gap.rise >= SAME:
        opening = "Random rows flatter this model" if gap.range.low > 0 else "Random rows may flatter this model"
        change = f"{gap.rise:.0%} higher"
    else:
        opening = "Random rows were not optimistic here"
        change = "about the same" if gap.rise > -SAME else f"{-gap.rise:.0%} lower"
    low, high = gap.range
    ranged = f" (90% range {percent(low)} to {percent(high)})" if math.isfinite(low) else ""
    return f"{opening}. On {numbers}: {change}{ranged}."


def skill_sentence(result: Result) -> str:
    """The headline against always guessing."""
    split, score = result.plan.headline, result.score()
    if not split.has_score:
        return ""
    guess = f"guessing {guess_words(split.sites)} would score {amount(score.baseline.error, split.sites)}"
    if result.preview or not score.baseline.error:
        return f"Always {guess}."
    lead = 1 - score.error / score.baseline.error
    doubtful = any(finding.code == "no-skill" for finding in result.findings)
    where = f"at a new {site_noun(split.sites)}" if split.kind.holds_out == "sites" else "in a new place"
    where = where if split.kind.guarded else "on this test"
    if lead < -0.01:
        return f"The model is worse than guessing {where}: always {guess}."
    if lead < (0.1 if doubtful else 0.03):
        return f"The model has little or no skill {where}: always {guess}."
    doubt = ", though on this test chance could explain its lead" if doubtful else ""
    return f"Always {guess}. The model's error is {lead:.0%} below that{doubt}."


def worst_sentence(result: Result) -> str:
    split = result.plan.headline
    if result.preview or not split.has_score or len(split.feasible) < 2 or not split.is_regional:
        return ""
    fold, worst = result.score().worst
    if fold.name.isdecimal():
        best = min(score.error for _, score in result.score().folds)
        ends = f"{wording.number(best)} to {amount(worst.error, split.sites)}"
        return f"Over the {len(split.feasible)} {fold_noun(split)}s, the {result.metric.label} runs from {ends}."
    return f"The hardest to predict is {fold.name}, with {an_error(worst.error, split.sites)}."


def misses_sentence(tested: Predictions, rows: Ints) -> str:
    """The size of the errors in words that need no statistics."""
    sites = tested.split.sites
    if not sites.classes:
        half, most = usual_misses(tested, rows)
        return f"Half the misses are under {amount(half, sites)}, and nine in ten under {amount(most, sites)}."
    shares = sites.observed(rows).mean(axis=0)
    return (
        f"The model names the right class {scores_at(tested, rows).accuracy:.0%} of the time. Always saying "
        f'"{sites.classes[shares.argmax()]}" would be right {shares.max():.0%} of the time.'
    )


def truth_sentence(result: Result) -> str:
    """Empty unless the study gives the true values at the planned sites."""
    if result.true_error is None:
        return ""
    return (
        f"Against the true values at the planned sites, the model has {an_error(result.true_error, result.plan.sites)}."
    )


def expected_sentence(result: Result) -> str:
    """The one number to quote, or why there is none. Empty without a deployment."""
    if result.forecast:
        return forecast_sentence(result.forecast)
    return f"{result.out_of_reach} No error can be quoted for it." if result.out_of_reach else ""


def forecast_sentence(forecast: Forecast) -> str:
    expected = forecast.expected
    if expected is None:
        return f"{forecast.out_of_reach} No error can be quoted for it."
    ranged = (
        f"90% range {span(expected.low, expected.high)}" if math.isfinite(expected.low) else "too few sites for a range"
    )
    score = "a Brier score" if forecast.sites.classes else "an RMSE"
    error = amount(expected.error, forecast.sites)
    return f"Used {forecast.deployment.words}, expect {score} of about {error} ({ranged})."


def verdict_sentence(result: Result) -> str:
    levels = [finding.level for finding in result.findings]
    if result.verdict == "hold":
        return f"Hold: {wording.count(levels.count('hold'), 'finding')} must be settled before this score is reported."
    if result.out_of_reach:
        return "Pass as a test of these sites only: it says nothing about the deployment."
    warnings = f" It has {wording.count(levels.count('warn'), 'warning')}." if "warn" in levels else ""
    return f"Pass: nothing found stands against reporting the headline.{warnings}"


def fold_size_sentence(split: Split) -> str:
    """With the share reached, which whole sites or clusters can push well past the share asked for."""
    shares = [fold.counts["test"] / len(split.sites.rows) for fold in split.folds]
    ends = " to ".join(dict.fromkeys(f"{100 * share:.2g}%" for share in (min(shares), max(shares))))
    said = f"{wording.count(len(shares), 'fold')}, testing {ends} of the rows{' each' if len(shares) > 1 else ''}."
    if abs(max(shares) - (getattr(split.kind, "test_share", None) or max(shares))) > 0.05:
        said += " Groups and clusters are kept whole, so the share asked for cannot be met exactly."
    return said


def score_meaning(sites: Sites) -> str:
    if sites.classes:
        return "The Brier score is the squared miss of the predicted probabilities: 0 is best."
    return "RMSE is the root mean squared error, in which large misses count most."


def control_sentence(result: Result, splits: list[Split]) -> str:
    """What the size control says of a design's widest buffer. Empty if it was not run."""
    widest = next((split for split in reversed(splits) if split in result.plan.controls), None)
    if widest is None or splits[0] is widest:
        return ""
    narrow, wide, control = (
        result.score(splits[0]).error,
        result.score(widest).error,
        result.score(widest).control_error,
    )
    if wide < narrow * (1 + SAME):
        cause = "The buffer raises the error little, so there is nothing to explain."
    else:
        cause = f"So the rise comes mostly from {'distance' if wide - control > control - narrow else 'lack of data'}."
    return (
        f"At {wording.width(widest.buffer_km)} the error is {wording.number(wide)}. Losing as many training sites at "
        f"random gives {wording.number(control)}. {cause}"
    )
