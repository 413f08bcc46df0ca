"""The gap steps as a sentence, a waterfall and a table."""

import math

import pandas as pd

from holdout_core.basics import wording
from holdout_core.result import Result
from holdout_core.scoring.gap import SAME, SMALL_STEP, Gap, GapStep
from holdout_core.views import palette, sentences
from holdout_core.views.sentences import percent, score_label, site_noun
from holdout_core.views.tables import figure, table_of
from holdout_core.views.vega import Spec, amount, category, chart, layer


def step_label(step: GapStep) -> str:
    split = step.tested.split
    if step.name == "rows":
        return "Random rows"
    if step.name == "sites":
        return f"Whole {site_noun(split.sites)} held out"
    if step.name == "buffer":
        return f"{wording.width(split.buffer_km)} buffer"
    if split.kind.needs_deployment:
        return "Distances as in use"
    return f"Whole {split.kind.holds_out.removesuffix('s')} held out" if split.kind.guarded else "Given folds"


def _lost(step: GapStep) -> str:
    """What training loses at a step, and so what the model had leaned on."""
    split = step.tested.split
    if step.name == "sites":
        several = len(split.sites.rows) > len(split.sites.site_names)
        return f"other rows of the same {site_noun(split.sites)}" if several else "other sites at the same place"
    if step.name == "buffer":
        return f"sites within the {wording.width(split.buffer_km)} buffer"
    if column := getattr(split.kind, "column", None):
        return f"other rows with the same {column}"
    return "neighbours in the same region" if split.kind.holds_out == "regions" else "nearby sites"


def main_cause(result: Result) -> str:
    """Names the main cause of the gap, as surely as the ranges allow. Empty for a preview, or with no steps."""
    gap = result.gap
    if gap is None or result.preview or not math.isfinite(gap.rise):
        return ""
    if gap.rise < SAME:
        return "This test shows no gap to explain."
    if gap.cause is None:
        return "No cause is clear."
    part = "Most" if gap.share_of(gap.cause) > 0.5 else "The largest part" if gap.cause is gap.largest else "Part"
    return f"{part} of the gap comes from {_lost(gap.cause)}."


def other_causes(result: Result) -> str:
    """What the steps that are not the main cause add."""
    gap = result.gap
    if gap is None or result.preview or not gap.rise >= SAME:
        return ""
    said = " ".join(filter(None, (_other_step(gap, step) for step in gap.steps[1:] if step is not gap.cause)))
    return said if math.isfinite(gap.range.low) else f"{said} The test is too small to tell.".strip()


def cause_sentence(result: Result) -> str:
    return f"{main_cause(result)} {other_causes(result)}".strip()


def _other_step(gap: Gap, step: GapStep) -> str:
    is_buffer = step.name == "buffer"
    subject = f"The {step_label(step)}" if is_buffer else f"Losing {_lost(step)}"
    if step.rise < SMALL_STEP:
        return f"{subject} adds {'little' if step.rise >= 0.005 else 'nothing'}." if is_buffer else ""
    added = sentences.amount(gap.added_by(step), step.tested.split.sites)
    return f"{subject} adds {added}{'' if step.is_clear else ', which may be chance'}."


def _rise_words(step: GapStep, preview: bool) -> str:
    if not math.isfinite(step.rise):
        return ""
    return f"  ({percent(step.rise)}{'' if step.is_clear or preview else ', no clear effect'})"


def waterfall(result: Result) -> Spec:
    """The error under random rows, what each step adds to it, and where guessing would stand."""
    gap = result.gap
    assert gap
    colours = [palette.RANDOM] + [palette.HEADLINE if step.is_clear else palette.NO_SKILL for step in gap.steps[1:]]
    table = pd.DataFrame(
        {
            "label": [step_label(step) for step in gap.steps],
            "start": [0, *(step.error for step in gap.steps[:-1])],
            "error": [step.error for step in gap.steps],
            "colour": [palette.OTHER] * len(colours) if result.preview else colours,
            "text": [wording.number(step.error) + _rise_words(step, result.preview) for step in gap.steps],
        }
    )
    guess = result.score().baseline.error
    table.loc[len(table)] = ["No model, just a guess", 0, guess, palette.NO_SKILL + "55", wording.number(guess)]
    table["end"] = table[["start", "error"]].max(axis="columns")
    # Room on the right for the longest words.
    scale = {"domain": [0, (table["end"].max() or 1) * 1.75], "nice": False}
    title = f"{score_label(result.plan.sites)} on the same {wording.count(len(gap.rows), 'row')}"
    x = amount("error", title, scale=scale, axis={"tickCount": 4, "grid": False})
    y = category("label", axis={"labelLimit": 280, "ticks": False, "labelPadding": 8, "labelOverlap": False})
    tint = category("colour", scale=None)
    return chart(
        layer({"type": "bar", "height": {"band": 0.7}}, table, x=x, x2={"field": "start"}, y=y, color=tint),
        # A step that adds nothing still shows where it stands.
        layer({"type": "tick", "thickness": 2}, table, x=x, y=y, color=tint),
        layer({"type": "text", "align": "left", "dx": 7}, table, x=x | {"field": "end"}, y=y, text=category("text")),
        height=56 + 30 * len(table),
    )


def step_table(result: Result) -> pd.DataFrame:
    assert result.gap

    def effect(step: GapStep) -> str:
        low, high = step.rise_range
        if not math.isfinite(low):
            return ""
        return f"{percent(low)} to {percent(high)}{'' if step.is_clear else ': no clear effect'}"

    return table_of(
        {
            "Step": step_label(step),
            result.metric.label: figure(step.error),
            "Rise": figure(step.rise, percent),
            "90% range of the rise": effect(step),
        }
        for step in result.gap.steps
    )


def finding_sentences(result: Result) -> list[str]:
    """All that the terminal and the report open with."""
    said = [
        sentences.result_sentence(result),
        cause_sentence(result),
        f"{sentences.skill_sentence(result)} {sentences.worst_sentence(result)}".strip(),
        sentences.expected_sentence(result),
        sentences.truth_sentence(result),
    ]
    return [sentence for sentence in said if sentence]
