"""What a check is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from holdout_core.basics.finding import Finding, Level

Stage = Literal["data", "plan", "result"]


@dataclass(frozen=True)
class Flaw:
    """What a check found: the evidence, and what to do."""

    message: str
    remedy: str
    rows: tuple[int, ...] = ()  # to mark on a map
    level: Level | None = None  # if not the check's own


@dataclass(frozen=True)
class Check:
    code: str
    level: Level
    title: str  # what is so when it finds nothing
    stage: Stage
    function: Callable[..., Iterable[Flaw | Finding]]

    def run(self, *subject: Any) -> list[Finding]:
        flaws = self.function(*subject)
        return [Finding(self.code, each.level or self.level, each.message, each.remedy, each.rows) for each in flaws]


def check(code: str, level: Level, title: str, stage: Stage) -> Callable[..., Check]:
    """Makes a check of a function. By its stage, that takes the sites and their features, the plan, or the result."""
    return lambda function: Check(code, level, title, stage, function)
