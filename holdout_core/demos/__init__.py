"""Small studies that are ready to run. Importing this loads no data."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Demo:
    title: str
    summary: str
    study: Path


DEMOS: dict[str, Demo] = {
    "branches": Demo(
        "Retail branches (simulated)",
        "Monthly sales at 150 branches, to be predicted for 40 more in a new district.",
        FOLDER / "branches" / "study.toml",
    ),
    "boreholes": Demo(
        "Boreholes (simulated)",
        "Copper at ten depths in 160 boreholes, to be predicted for 60 planned holes.",
        FOLDER / "boreholes" / "study.toml",
    ),
    "houses": Demo(
        "King County house sales",
        "The prices of 2,500 real sales in and around Seattle, tested on five districts.",
        FOLDER / "houses" / "study.toml",
    ),
}
