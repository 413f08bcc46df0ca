"""The checks that need scores."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from holdout_core.basics.wording import count, number
from holdout_core.checks.check import Flaw, check
from holdout_core.scoring.evaluation import units_of
from holdout_core.scoring.ranges import gap_range
from holdout_core.sites.metric import squared_loss
from holdout_core.workspace.coverage import needs_reason, same_settings, same_test

if TYPE_CHECKING:
    from holdout_core.result import Result

# The threshold of applicability is a fence for outliers, so a few points pass it even when nothing has shifted.
_USUAL_SHARE_OUTSIDE = 0.1


@check("changed-after-scores", "warn", "The test has not changed since a score was seen", "result")
def changed_after_scores(result: "Result") -> Iterator[Flaw]:
    lock = result.lock
    seen = [other for other in result.locks if other.seen_at and not same_settings(other, lock)]
    earlier = [other for other in seen if other.seen_at and lock.seen_at and other.seen_at < lock.seen_at]
    moved = [other for other in earlier if not same_test(other, lock)]
    listing = "; ".join(other.summary for other in seen)
    what = "headline's folds" if any(other.folds_key != lock.folds_key for other in moved) else "deployment"
    message = f"The {what} changed after scores on this data were seen. Earlier locks: {listing}."
    if seen and not moved:
        message = f"The headline's test is as it was first locked, but other settings were also scored: {listing}."
        remedy = "Report the headline, whatever the others gave."
        yield Flaw(message, remedy)
    elif moved and not any(needs_reason(lock, other) for other in moved):
        message = f"The deployment was stated after scores on this data were seen. Earlier locks: {listing}."
        yield Flaw(message, "Report this headline, and the earlier scores too.")
    elif moved and lock.holdout.reason.strip():
        yield Flaw(f"{message} Reason given: {lock.holdout.reason.strip()}", "Report the earlier scores too.")
    elif moved:
        remedy = "Say why the test changed (holdout.reason in a study file). The change stays on record."
        yield Flaw(message, remedy, level="hold")


@check("no-skill", "hold", "The model does better than guessing the average", "result")
def no_skill(result: "Result") -> Iterator[Flaw]:
    split = result.plan.headline
    if not split.has_score:
        return
    score, tested = result.score(split), result.tested[split]
    guess = "the share of each class" if split.sites.classes else "the average"
    scores = f"it scores {number(score.error)}, and always guessing {guess} scores {number(score.baseline.error)}"
    remedy = "Look for features that carry over to new places, or try another model."
    # Allowing for rounding, so that a model which is that guess does not pass by luck.
    if score.error >= score.baseline.error * (1 - 1e-9):
        yield Flaw(f"In {split.label}, the model has no skill: {scores}.", remedy)
        return
    guess_loss = squared_loss(tested.no_skill, tested.observed)
    if gap_range(tested.loss, guess_loss, tested.weight, units_of(tested)).high >= 1:
        message = f"In {split.label}, the model may have no skill: {scores}. Chance could explain that lead."
        yield Flaw(message, remedy, level="warn")


@check("outside-applicability", "warn", "Any planned rows with features are like the training rows", "result")
def outside_applicability(result: "Result") -> Iterator[Flaw]:
    found = result.applicability
    if found and found.outside.mean() > _USUAL_SHARE_OUTSIDE:
        yield Flaw(
            f"{found.outside.mean():.0%} of {count(len(found.outside), 'planned row')} are less like the training "
            "rows, in their features, than the holdout's test rows were.",
            "The scores do not speak for those rows. Collect sites like them, or mark their predictions.",
        )
