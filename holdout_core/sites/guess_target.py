"""A first guess at the column to predict. Where it would be a toss-up, there is none."""

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.reading import Table
from holdout_core.reading.table import reads
from holdout_core.sites.column_words import UNIT_WORDS, word_set

_TARGET = word_set("target label response outcome observed")
_BESIDE_TARGET = UNIT_WORDS | word_set("variable var value class y")
# What is usually predicted at places, in order of how surely the word means that.
_OUTCOMES = (
    word_set("sales revenue revenues turnover takings umsatz ventas"),
    word_set("price profit yield preis precio"),
    word_set("toc soc carbon biomass agb gold au concentration presence occurrence abundance production demand"),
    word_set("rent copper cu zinc zn") | _TARGET,
)
OUTCOME_WORDS = frozenset().union(*_OUTCOMES)
# A sales area is no sales, and a price band no price.
_NOT_THE_OUTCOME = word_set("area floor staff tax level band tier range rank rating category type index distance dist")
_CALENDAR = word_set("year yr month mon week weekday day dow doy quarter qtr season hour minute monat jahr tag mes ano")
_SERIAL = word_set("no nr nbr num number code ref")
_FLAGS = word_set("true false yes no y n 0 1")
_TRANSFORMS = word_set("log ln sqrt 10")
# Among more measurements than this, coming last says too little.
_FEW_MEASURES = 3
_MOST_LEVELS = 12


def guess_target(table: Table, names: list[str]) -> str | None:
    """By its name, or else by its place among these columns."""
    for name in names:
        if word_set(name) & _TARGET and word_set(name) <= _TARGET | _BESIDE_TARGET:
            return name
    numbers = [name for name in names if table.kind(name) == "number"]
    ranks = {name: rank for name in numbers if (rank := _rank_by_name(table, name))}
    if ranks:
        best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
        return best[0] if len(best) == 1 else None
    # By custom the answer is the last column, or a yes or no that comes first.
    for name in names[:1] + names[-1:]:
        is_flag = table.labels(name).dropna().str.lower().isin(_FLAGS).all()
        if word_set(name) & _TARGET or word_set(name) == {"class"} or (is_flag and "has" not in word_set(name)):
            return name
    return _last_measurement(table, [name for name in numbers if not _counts_or_names(table, name)])


def derives(name: str, target: str) -> bool:
    """Whether a name holds the target's, as price_per_m2 and log_price do."""
    said = word_set(target)
    stem = (said - UNIT_WORDS - (_TRANSFORMS if said & _TRANSFORMS - {"10"} else frozenset())) or said
    return bool(stem) and stem <= word_set(name)


def _rank_by_name(table: Table, name: str) -> tuple[bool, int, int] | None:
    """Lowest for the likeliest target. None for a name that is no outcome."""
    said = word_set(name)
    # A price per unit area is still a price.
    if not said & OUTCOME_WORDS or (said & _NOT_THE_OUTCOME and not said & {"per", "unit"}):
        return None
    other_words = len(said - UNIT_WORDS) - 1
    is_level = _is_level(table, name)
    if is_level and other_words:
        return None
    return is_level, next(tier for tier, words in enumerate(_OUTCOMES) if said & words), other_words


def _last_measurement(table: Table, names: list[str]) -> str | None:
    if not names or _is_level(table, names[-1]):
        return None
    # Of a measurement and an estimate of it that is named after it, the measurement is the target.
    if measured := [name for name in names[:-1] if derives(names[-1], name)]:
        return measured[0]
    return names[-1] if len(names) <= _FEW_MEASURES else None


def _whole_numbers(table: Table, name: str) -> Floats:
    """A column's values if they are all whole numbers, and otherwise none."""
    values = table.numbers(name) if reads(table.numbers, name) else np.empty(0)
    known = values[~np.isnan(values)]
    return known if (known == known.round()).all() else np.empty(0)


def _is_level(table: Table, name: str) -> bool:
    """A few steps, such as 1 to 4, each used again and again. A yes or no is not one."""
    values = _whole_numbers(table, name)
    steps = np.unique(values)
    if len(steps) < 2 or steps.tolist() == [0, 1]:
        return False
    return bool(np.ptp(steps) < _MOST_LEVELS and len(values) >= 2 * len(steps))


def _counts_or_names(table: Table, name: str) -> bool:
    """A part of a date, or a serial number."""
    said = word_set(name)
    if not len(_whole_numbers(table, name)) or said & {"of", "per"}:
        return False
    return bool(said & (_CALENDAR | _SERIAL)) or name.lower().endswith("id")
