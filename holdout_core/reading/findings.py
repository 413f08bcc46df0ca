"""What to tell the user about cells that were not taken as written."""

from collections.abc import Mapping

from holdout_core.basics.finding import Finding, Level
from holdout_core.basics.wording import count, listed
from holdout_core.reading.numbers import Numbers
from holdout_core.reading.refusals import option

_READ_AS = {"half": "half the limit", "limit": "the limit", "zero": "zero", "missing": "missing"}
# Past about this share, the value put in place of a non-detect starts to shape a column's statistics.
_MANY = 0.15


def detection_finding(columns: Mapping[str, Numbers], rule: str) -> Finding | None:
    kinds = (
        ("below", "below a detection limit", _READ_AS[rule]),
        ("undetected", "not detected, with no limit given", "zero" if rule == "zero" else "missing"),
        ("above", "above an upper limit", "missing" if rule == "missing" else "the limit"),
    )
    sentences = []
    for field, what, read_as in kinds:
        if counts := {name: n for name, column in columns.items() if (n := getattr(column, field))}:
            sentences.append(f"{_cells(counts)} {what}, and read as {read_as}.")
    if not sentences:
        return None
    share = max((c.below + c.undetected + c.above) / len(c.values) for c in columns.values())
    level: Level = "warn" if share > _MANY else "note"
    remedy = f'To change this, set {option("detection_limits")} to "half", "limit", "zero" or "missing".'
    return Finding("below-detection", level, " ".join(sentences), remedy)


def no_data_finding(columns: Mapping[str, Numbers]) -> Finding | None:
    counts = {name: column.coded for name, column in columns.items() if column.coded}
    if not counts:
        return None
    codes = sorted({code for column in columns.values() for code in column.codes})
    written = listed(f"{code:.10g}".replace("inf", "infinity") for code in codes)
    return Finding(
        "no-data-code",
        "note",
        f"{_cells(counts)} read as missing: {written} {'lies' if len(codes) == 1 else 'lie'} far outside "
        "the other values, as a code for no data does.",
        f"If such values are real, turn on {option('keep_codes')}.",
    )


def letter_case_finding(columns: Mapping[str, Mapping[str, str]]) -> Finding | None:
    """`columns` has, for each column, its rarer spellings with the one that each is read as."""
    changes = [f'"{rare}" as "{usual}" in "{name}"' for name, each in columns.items() for rare, usual in each.items()]
    if not changes:
        return None
    return Finding(
        "letter-case",
        "note",
        f"Labels that differ only in letter case are read as one: {listed(changes)}.",
        f"If the case tells them apart, list the column in {option('text_columns')}.",
    )


def _cells(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    names = listed(f'"{name}"' + (f" ({n:,})" if len(counts) > 1 else "") for name, n in counts.items())
    return f"{count(total, 'cell')} in {names} {'is' if total == 1 else 'are'}"
