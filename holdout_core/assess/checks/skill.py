"""Whether the model does better than always guessing the average."""

from collections.abc import Iterator

import numpy as np

from holdout_core.assess.ranges import gap_range
from holdout_core.assess.scores import error_of, units_of
from holdout_core.finding import Finding
from holdout_core.fitting.tally import Predictions, squared_loss
from holdout_core.wording import number


def skill_findings(headline: Predictions | None) -> Iterator[Finding]:
    if headline is None or not headline.split.has_score:
        return
    guess_loss = squared_loss(headline.no_skill, headline.observed)
    baseline = error_of(np.average(guess_loss, weights=headline.weight), headline.split)
    guess = "the share of each class" if headline.split.sites.classes else "the average"
    scores = f"it scores {number(headline.error)}, and always guessing {guess} scores {number(baseline)}"
    remedy = "Look for features that carry over to new places, or try another model."
    # Allowing for rounding, so that a model which is that guess does not pass by luck.
    if headline.error >= baseline * (1 - 1e-9):
        yield Finding("no-skill", "hold", f"In {headline.split.label}, the model has no skill: {scores}.", remedy)
    elif gap_range(headline.loss, guess_loss, headline.weight, units_of(headline))[1] >= 1:
        message = f"In {headline.split.label}, the model may have no skill: {scores}. Chance could explain that lead."
        yield Finding("no-skill", "warn", message, remedy)
