"""One fold at each width, side by side, with random rows for comparison."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from holdout_core.basics import wording
from holdout_core.designs.fold import Fold, Split
from holdout_core.study.plan import Plan
from holdout_core.views import maps, palette, width_maps
from holdout_core.views.scene import Scene
from holdout_core.views.tables import mean_counts
from pages.parts.fold_choice import WIDTH_PX, show_overview, step_through_folds
from pages.parts.map import Camera, on_streets, show_map
from pages.parts.text import legend, say

_MOST_ACROSS = 5
_HEIGHT_PX = 290
_LEAST_ROW_PX = 1000  # in a window 1,280 wide

# Writes above a map. It is given the map's split, and the position of the fold on show.
OnTop = Callable[[Split, int | None], None]


@dataclass(frozen=True)
class _Panel:
    key: str
    title: str
    split: Split
    fold: Fold | None
    scene: Scene
    remark: str = ""


@st.fragment
def width_row(plan: Plan, design: str, key: str, on_top: OnTop | None = None) -> None:
    """`key` holds the position of the fold on show. Changing it, or moving the maps, reruns this row alone."""
    splits = plan.widths_of(design)
    with st.container(horizontal=True, wrap=False):
        with st.container(width=WIDTH_PX, gap="xsmall"):
            position = step_through_folds(splits, key)
            camera = Camera("widths", width_maps.row_view(splits, position))
            show_overview(splits[0], position, camera.view, key)
        panels = _panels(plan, splits, position, camera)
        rows = math.ceil(len(panels) / _MOST_ACROSS)
        across = math.ceil(len(panels) / rows)
        with st.container(gap="xsmall"):
            for start in range(0, len(panels), across):
                row = panels[start : start + across]
                with st.container(gap="xsmall"):
                    _show_row(row, f"widths-{start // across}", across, camera, position, on_top)
            note = "Counts are rows."
            if position is None:
                note = "While one region is tested, the others train. Counts are rows in the average fold."
            marks = {mark["label"]: mark for panel in reversed(panels) for mark in panel.scene.legend}
            legend(marks.values(), note=note)


def _panels(plan: Plan, splits: Sequence[Split], position: int | None, camera: Camera) -> list[_Panel]:
    def scene(split: Split, fold: Fold | None) -> Scene:
        return maps.role_map(split, fold, camera.view, links=width_maps.LINKS)

    panels = []
    if plan.random and plan.random not in splits:
        first = plan.random.feasible[0]
        remark = "First fold shown." if len(plan.random.folds) > 1 else ""
        panels.append(_Panel("random", "Random rows", plan.random, first, scene(plan.random, first), remark))
    for number, split in enumerate(splits):
        fold = None if position is None else split.folds[position]
        title = f"{wording.width(split.buffer_km)} buffer" if split.buffer_km else "No buffer"
        if not split.kind.takes_widths:
            title = split.label
        if split is plan.headline:
            title += " · headline"
        remark = width_maps.idle_caption(splits, split, position)
        panels.append(_Panel(str(number), title, split, fold, scene(split, fold), remark))
    return panels


def _show_row(
    panels: Sequence[_Panel], key: str, across: int, camera: Camera, position: int | None, on_top: OnTop | None
) -> None:
    """Titles, then maps, then counts. The maps are one chart, unless each needs a street map of its own."""
    aspect = min(_LEAST_ROW_PX / across / _HEIGHT_PX, 3)
    for panel, column in zip(panels, st.columns(across, gap=None), strict=False):
        with column, st.container(gap=None, key=f"above-{panel.key}"):
            say(panel.title, "strong")
            if on_top:
                on_top(panel.split, position)
    if on_streets(panels[0].scene):
        for panel, column in zip(panels, st.columns(across, gap="xxsmall"), strict=False):
            with column:
                show_map(f"width-{panel.key}", panel.scene, camera, _HEIGHT_PX, aspect, with_legend=False)
    else:
        spare = across - len(panels)
        with st.columns([len(panels), spare] if spare else 1, gap=None)[0]:
            show_map(key, [panel.scene for panel in panels], camera, _HEIGHT_PX, aspect, with_legend=False)
    for panel, column in zip(panels, st.columns(across, gap=None), strict=False):
        with column, st.container(gap=None, key=f"width-{panel.key}"):
            _counts(panel)


def _counts(panel: _Panel) -> None:
    counts = panel.fold.counts if panel.fold else mean_counts(panel.split)
    roles = [role for role in ("train", "buffer", "test", "unused") if role != "unused" or counts[role]]
    cells = "".join(
        f'<span><i style="color:{palette.ROLE[role]}"></i>{counts[role]:,.0f} {role}</span>' for role in roles
    )
    st.html(f'<div class="counts">{cells}</div>')
    say(f"{width_maps.distance_caption(panel.split, panel.fold)} {panel.remark}", "quiet")
