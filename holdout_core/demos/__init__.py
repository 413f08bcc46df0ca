"""Small studies that are ready to run. Importing this loads no data."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Demo:
    title: str
    summary: str
    study: Path

    @property
    def thumbnail(self) -> Path:
        """A small SVG map of the sites, which `python -m scripts.make_thumbnails` makes."""
        return self.study.with_name("thumbnail.svg")


DEMOS: dict[str, Demo] = {
    "houses": Demo(
        "King County house sales",
        "The prices of 2,500 real sales in and around Seattle, tested on five districts.",
        FOLDER / "houses" / "study.toml",
    ),
    "branches": Demo(
        "Retail branches (simulated)",
        "Sales at 360 branches in districts that touch. Neighbours over the border give the answer away.",
        FOLDER / "branches" / "study.toml",
    ),
    "boreholes": Demo(
        "Boreholes (simulated)",
        "Copper at ten depths in 160 boreholes. Other samples of the same hole give the answer away.",
        FOLDER / "boreholes" / "study.toml",
    ),
}
