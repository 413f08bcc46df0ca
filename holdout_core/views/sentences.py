"""Results in words. The words follow the data."""

import math

from holdout_core.basics import wording
from holdout_core.designs.fold import Split
from holdout_core.result import Result
from holdout_core.scoring.scores import PooledScore, Score
from holdout_core.sites.checked import Sites
from holdout_core.study.plan import Plan

# A gap smaller than this is no gap worth a word.
SAME = 0.05
LIMITS = (
    "A holdout speaks for regions like the ones that were tested. It does not repair a biased choice of "
    "sites, and it is no evidence that location causes anything."
)


def score_label(sites: Sites) -> str:
    """The main score's name with its unit, for an axis or a column."""
    return "Error score (Brier, 0 is best)" if sites.classes else f"Typical miss (RMSE, {unit_of(sites)})"


def unit_of(sites: Sites) -> str:
    return sites.data.unit or f"units of {sites.data.target}"


def amount(value: float, sites: Sites) -> str:
    return f"{wording.number(value)} {'' if sites.classes else sites.data.unit}".strip()


def percent(share: float) -> str:
    return "–" if not math.isfinite(share) else f"{round(share * 100):+d}%".replace("-", "−").replace("+0%", "0%")


def span(low: float, high: float) -> str:
    return f"{wording.number(low)} to {wording.number(high)}" if math.isfinite(low) else "–"


def rows_at_sites(sites: Sites) -> str:
    return f"{wording.count(len(sites), 'row')} at {wording.count(len(sites.site_names), 'site')}"


def cost_sentence(fits: int, seconds: float) -> str:
    return f"{wording.count(fits, 'fit')}, about {wording.duration(seconds)} (less if fitted before)."


def inherited_sentence(plan: Plan) -> str:
    """Which settings came from the latest lock. Empty if none did."""
    names = {"designs": "the designs", "buffers_km": "the widths", "headline": "the headline", "seed": "the seed"}
    if not plan.inherited:
        return ""
    taken = wording.listed(names[key] for key in names if key in plan.inherited)
    return f"Taken from the latest lock on this data, since the study leaves them open: {taken}."


def fold_noun(split: Split) -> str:
    return "region" if split.folds[0].held.region else "fold"


def result_sentence(result: Result) -> str:
    """Random rows against the headline, on the same rows."""
    split, sites, score, name = result.plan.headline, result.plan.sites, result.score(), result.metric.label
    if not split.has_score:
        return f"The headline, {split.label}, has no score: a fold has no train or no test rows."
    if split is result.plan.random:
        return f"The headline is random rows, whose {name} is {amount(score.error, sites)}. No place was held out."
    if not math.isfinite(score.gap):
        return f"The {name} is {amount(score.error, sites)} for {split.label}. The study has no random rows to compare."
    gap, (low, high) = score.gap, score.gap_range
    if gap >= SAME:
        opening, change = (
            "Random rows flatter this model" if low > 0 else "Random rows seem to flatter this model",
            f"{gap:.0%} higher",
        )
    else:
        opening, change = (
            "Random rows were not optimistic here",
            "about the same" if gap > -SAME else f"{-gap:.0%} lower",
        )
    ranged = f" (90% range {percent(low)} to {percent(high)})" if math.isfinite(low) else ""
    return (
        f"{opening}. On the same {wording.count(score.shared_n, 'row')}, the {name} is "
        f"{amount(score.random.error, sites)} with random rows and {amount(score.shared_error, sites)} "
        f"with {split.label}: {change}{ranged}."
    )


def skill_sentence(split: Split, score: PooledScore) -> str:
    """The headline against no skill, and its worst region."""
    if not split.has_score:
        return ""
    sites = split.sites
    guess = "the share of each class" if sites.classes else "the average"
    baseline = score.baseline.error
    verdict = ", so the model adds little or nothing there" if score.error > 0.97 * baseline else ""
    said = f"Always guessing {guess} would score {amount(baseline, sites)}{verdict}."
    return f"{said} {worst_sentence(split, score)}" if len(split.feasible) > 1 else said


def worst_sentence(split: Split, score: PooledScore) -> str:
    fold, worst = score.worst
    return f"The worst {fold_noun(split)} is {fold.name}, at {amount(worst.error, split.sites)}."


def expected_sentence(result: Result) -> str:
    """The one number to quote, or why there is none. Empty without a deployment."""
    deployment, expected, sites = result.plan.deployment, result.expected, result.plan.sites
    if result.out_of_reach:
        return f"{result.out_of_reach} No error can be quoted for it."
    if deployment is None or expected is None:
        return ""
    ranged = (
        f"90% range {span(expected.low, expected.high)}"
        if math.isfinite(expected.low)
        else "too few regions for a range"
    )
    score = "a Brier score" if sites.classes else "an RMSE"
    return f"Used {deployment.words}, expect {score} of about {amount(expected.error, sites)} ({ranged})."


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
    return "RMSE is the typical miss."


def score_beside_random(score: Score, sites: Sites) -> tuple[str, str]:
    """The main score, and how it stands against random rows."""
    if score.reason:
        return "No score", score.reason
    said = (
        f"{abs(score.gap):.0%} {'above' if score.gap > 0 else 'below'} random rows" if abs(score.gap) >= 0.005 else ""
    )
    if said and not score.on_same_rows:
        said += f", on {score.shared_n:,} of them"
    return f"{sites.metric.label} {wording.number(score.error)}", said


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
