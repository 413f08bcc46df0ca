"""A grid of squares or hexagons, whose non-empty blocks are dealt to folds."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, model_validator

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.designs.design import FOLDS_CONTROL, Design, Folds, Offer
from holdout_core.designs.held_out import HeldOut, Repeat, by_fold, check_folds, deal
from holdout_core.settings.controls import Choice, Control, Number
from holdout_core.settings.section import LONGEST_KM, Length
from holdout_core.sites.checked import Sites
from holdout_core.sites.ground import Plane

_DEALS = 100


class Blocks(Design):
    kind: Literal["blocks"] = "blocks"
    size_km: Annotated[Length, Field(ge=1e-4)]
    shape: Literal["square", "hexagon"] = "square"
    folds: Folds = 5
    assign: Literal["balanced", "checkerboard"] = "balanced"
    title: ClassVar[str] = "grid"

    @model_validator(mode="before")
    @classmethod
    def _fewest_colours(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("assign") == "checkerboard":
            return {"folds": 3 if given.get("shape") == "hexagon" else 2, **given}
        return given

    @classmethod
    def offers(cls) -> list[Offer]:
        return [Offer("Gaps across the whole map (blocks)", "blocks", lambda sites: cls(size_km=sites.round_km(0.1)))]

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield FOLDS_CONTROL
        yield Number("size_km", "Block size (km)", 1e-4, float(LONGEST_KM), 1.0)
        yield Choice("shape", "Shape", {"square": "Squares", "hexagon": "Hexagons"})
        yield Choice(
            "assign", "Blocks go to folds", {"balanced": "Evenly, at random", "checkerboard": "As a chessboard"}
        )

    @property
    def is_random(self) -> bool:
        return self.assign == "balanced"

    def _grid(self, sites: Sites) -> tuple[Plane, Floats, Ints]:
        """The plane that the grid lies on, its origin there, and the column and row of each site's block."""
        plane = sites.ground.plane(sites.site_points)
        flat = plane.flatten(sites.site_points)
        origin = flat.min(axis=0)
        in_blocks = np.round((flat - origin) / self.size_km, 9)
        cells = _hexagons(in_blocks) if self.shape == "hexagon" else np.floor(in_blocks).T.astype(np.int64)
        return plane, origin, cells

    def outlines(self, sites: Sites) -> Floats:
        """A closed ring of points round each block that holds a site."""
        plane, origin, cells = self._grid(sites)
        across, up = np.unique(cells, axis=1)
        if self.shape == "hexagon":
            middles = np.column_stack([across + up / 2, up * np.sqrt(3) / 2])
            angles = np.radians(np.arange(30, 391, 60))
            corners = np.column_stack([np.cos(angles), np.sin(angles)]) / np.sqrt(3)
        else:
            middles = np.column_stack([across, up]) + 0.5
            corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) - 0.5
        # A long edge is curved on a map, so it gets points along it.
        steps = min(8, math.ceil(self.size_km / 200))
        edges = np.linspace(corners[:-1], corners[1:], steps, endpoint=False, axis=1)
        ring = np.vstack([*edges, corners[:1]])
        return plane.lift(origin + (middles[:, None] + ring) * self.size_km)

    def choose(self, repeat: Repeat) -> list[HeldOut]:
        sites = repeat.sites
        across, up = self._grid(sites)[2]
        blocks, block = np.unique(across + 1j * up, return_inverse=True)
        check_folds(self.folds, len(blocks), "non-empty block")
        if self.assign == "checkerboard":
            # With two folds this is a chessboard; with more, no two neighbours in a row or column share one.
            return by_fold(sites, (across - up) % self.folds, self.folds)

        classes = len(sites.classes) or 1
        row_class = sites.target[sites.rows].astype(int) if sites.classes else 0
        cells, rows = np.unique(block[sites.site[sites.rows]] * classes + row_class, return_counts=True)

        def imbalance(fold_of_block: Ints) -> tuple[int, int]:
            cell = fold_of_block[cells // classes] * classes + cells % classes
            counts = np.bincount(cell, rows, self.folds * classes).astype(np.int64)
            return int((counts == 0).sum()), int((counts**2).sum())

        random = repeat.random()
        best = min((deal(len(blocks), self.folds, random) for _ in range(_DEALS)), key=imbalance)
        return by_fold(sites, best[block], self.folds)


def _hexagons(points: Floats) -> Ints:
    """The axial coordinates of the hexagon, one unit from flat to flat, that holds each point."""
    up = points[:, 1] * 2 / np.sqrt(3)
    across = points[:, 0] - up / 2
    exact = np.array([across, up, -across - up])
    rounded = np.round(exact)
    # The three must sum to zero: the one that rounding moved most gives way.
    rounded[np.abs(rounded - exact).argmax(axis=0), np.arange(len(points))] -= rounded.sum(axis=0)
    return rounded[:2].astype(np.int64)
