"""The scores that stand above the row of widths, each labelled as one fold's or the pooled one."""

from dataclasses import dataclass

from holdout_core.basics import wording
from holdout_core.designs.fold import Split
from holdout_core.result import Result
from holdout_core.scoring.scores import Score
from holdout_core.views.sentences import fold_noun, percent


@dataclass(frozen=True)
class ScoreLine:
    label: str
    value: str
    beside: str = ""


def score_lines(result: Result, design: str, split: Split, position: int | None) -> list[ScoreLine]:
    """For one of a design's splits; or, for the random split beside them, on that design's test rows."""
    own = split.design == design
    scored = split if own else result.plan.widths_of(design)[0]
    noun = fold_noun(scored)
    scores: dict[str, Score] = {}
    if position is not None:
        scores[f"This {noun}"] = result.evaluation.by_fold(scored)[position]
    if position is None or len(scored.folds) > 1:
        scores["All pooled"] = result.score(scored)

    def line(label: str, score: Score) -> ScoreLine:
        if score.reason:
            return ScoreLine(label, "No score")
        if own:
            compared = score.on_same_rows and split is not result.plan.random
            return ScoreLine(label, wording.number(score.error), percent(score.gap) if compared else "")
        partly = "" if score.on_same_rows else f"on {score.shared_n:,} of {score.n:,}"
        return ScoreLine(label, wording.number(score.random.error), partly)

    return [line(label, score) for label, score in scores.items()]


def scores_caption(result: Result, design: str) -> str:
    """What the numbers above the maps are."""
    said = f"Each score is the {result.metric.label}"
    if result.plan.random is None or result.plan.random.design == design:
        return f"{said}."
    return f"{said}. Random rows are scored on this design's test rows; a percentage is the rise over them."
