"""What a map shows, apart from how it is drawn: by pydeck on screen, or by Vega-Lite in the report."""

from dataclasses import dataclass, field, replace

from holdout_core.basics.arrays import Floats
from holdout_core.views.projection import Projection, View


@dataclass(frozen=True)
class Dots:
    label: str  # in the legend; none if empty
    colour: str
    flat: Floats
    tips: list[str] = field(default_factory=list)
    radius_px: float = 3
    hollow: bool = False


@dataclass(frozen=True)
class Lines:
    label: str
    colour: str
    paths: list[Floats]
    width_px: float = 1.5


@dataclass(frozen=True)
class Fills:
    """Shaded areas, drawn under dots and lines."""

    label: str
    colour: str
    polygons: list[list[Floats]]  # each an outer ring, then its holes


@dataclass(frozen=True)
class Surface:
    """A picture laid on the map, for more points than could be drawn as dots."""

    png: str  # as a data address
    bounds: Floats  # the lower left corner, then the upper right
    colours: dict[str, str]  # by their labels in the legend


@dataclass(frozen=True)
class Scene:
    projection: Projection
    view: View
    dots: list[Dots]
    lines: list[Lines] = field(default_factory=list)
    names: list[tuple[str, Floats]] = field(default_factory=list)
    title: str = ""  # of the legend
    simulated: bool = False
    thinned: str = ""  # says how many places are drawn, if not all
    fills: list[Fills] = field(default_factory=list)
    surface: Surface | None = None

    def seen_from(self, view: View) -> "Scene":
        return replace(self, view=view)

    @property
    def legend(self) -> list[dict[str, str]]:
        dots = [(d.label, d.colour, "ring" if d.hollow else "dot") for d in self.dots if len(d.flat)]
        lines = [(line.label, line.colour, "line") for line in self.lines if line.paths]
        fills = [(fill.label, fill.colour, "area") for fill in self.fills if fill.polygons]
        shades = [(*key, "area") for key in self.surface.colours.items()] if self.surface else []
        return [
            {"label": label, "colour": colour, "mark": mark}
            for label, colour, mark in dict.fromkeys(shades + dots + fills + lines)
            if label
        ]
