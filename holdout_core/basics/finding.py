"""One coded statement from a check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Level = Literal["hold", "warn", "note"]
LEVELS: tuple[Level, ...] = ("hold", "warn", "note")


@dataclass(frozen=True)
class Finding:
    """`message` gives the evidence and `remedy` what to do. `rows` are those to mark on a map."""

    code: str
    level: Level
    message: str
    remedy: str
    rows: tuple[int, ...] = field(default=(), repr=False)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda finding: LEVELS.index(finding.level))
