"""How a setting is asked for. The dashboard turns each of these into a widget."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(frozen=True)
class Control:
    """A box of text, or for a setting that is true or false a toggle."""

    key: str
    label: str
    _: KW_ONLY
    blank: str = ""  # what an empty box means, if it may be empty
    help: str | None = None


@dataclass(frozen=True)
class Number(Control):
    least: float
    most: float | None = None
    step: float = 1


@dataclass(frozen=True)
class Choice(Control):
    options: Mapping[Any, str] | Iterable[str]  # with their labels, if those differ
    several: bool = False
    open: bool = False  # whether others can be typed


@dataclass(frozen=True)
class Switch(Control):
    """A toggle that sets several keys at once."""

    on: bool
    if_on: Mapping[str, Any]
    if_off: Mapping[str, Any]
