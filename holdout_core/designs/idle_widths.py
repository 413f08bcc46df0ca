"""Widths that remove no more rows than the one before: their folds, and so their scores, are the same."""

from collections.abc import Sequence
from itertools import pairwise

from holdout_core.basics import wording
from holdout_core.designs.fold import Split


def training_rows(split: Split) -> int:
    """Over all folds. A wider buffer only ever takes rows away, so an equal count means the same rows."""
    return sum(fold.counts["train"] for fold in split.folds)


def idle_widths(splits: Sequence[Split]) -> dict[float, float]:
    """Of one design's splits, narrowest first: each idle width, and the narrowest that has the same folds."""
    same_as: dict[float, float] = {}
    for narrow, wide in pairwise(splits):
        if training_rows(wide) == training_rows(narrow):
            same_as[wide.buffer_km] = same_as.get(narrow.buffer_km, narrow.buffer_km)
    return same_as


def idle_sentence(splits: Sequence[Split]) -> str:
    """Names one design's idle widths. Empty if it has none."""
    same_as = idle_widths(splits)
    clauses = []
    for narrow_km in dict.fromkeys(same_as.values()):
        idle = [wording.width(km) for km in same_as if same_as[km] == narrow_km]
        verb = "remove" if len(idle) > 1 else "removes"
        clauses.append(f"{wording.listed(idle)} {verb} no more rows than {wording.width(narrow_km)}")
    return f"{'; '.join(clauses)}: the folds, and so the scores, are the same." if clauses else ""
