"""How a design or a model asks for its settings. The dashboard turns each into a widget."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Number:
    key: str
    label: str
    least: float
    most: float
    step: float = 1
    blank: str = ""  # what an empty box means, if it may be empty


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    options: Mapping[Any, str]
    blank: str = ""
    several: bool = False


@dataclass(frozen=True)
class Switch:
    label: str
    on: bool
    if_on: Mapping[str, Any]
    if_off: Mapping[str, Any]


Control = Number | Choice | Switch
