"""Charts, tables, and the row of one small map per width."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import pandas as pd
import streamlit as st

from holdout_core.basics import wording
from holdout_core.designs.fold import Fold, Split
from holdout_core.views import maps, palette
from holdout_core.views.sentences import fold_noun
from holdout_core.views.tables import Figure, fold_label, mean_counts, smallest_gap_km
from holdout_core.views.vega import Spec
from pages.parts.map import Camera, show_map
from pages.parts.text import legend, say

ALL_FOLDS = -1
_MOST_ACROSS = 4


def show_chart(spec: Spec, font_px: int = 0) -> None:
    size = {"labelFontSize": font_px, "titleFontSize": font_px + 1} if font_px else {}
    config = {
        "axis": size,
        "legend": size,
        "text": {
            "fontSize": max(14, font_px + 1),
            "color": "#fafafa" if st.context.theme.type == "dark" else "#31333f",
        },
    }
    fitted = {
        "autosize": {"type": "fit", "contains": "padding"},
        "config": config,
        "usermeta": {"embedOptions": {"actions": False}},
    }
    st.vega_lite_chart(spec=spec | fitted, width="stretch", height=spec["height"])


def grid_cells(count: int, across: int, gap: Literal["small", "medium", "large"] = "small") -> Iterator[Any]:
    """Enough columns for `count` things, a row at a time."""
    for _ in range(0, count, across):
        yield from st.columns(across, gap=gap)


def picture_height() -> int:
    """As tall as the window allows, for a projector."""
    script = """export default ({ setStateValue }) => {
        if (innerHeight > 800) setStateValue("height", innerHeight)
    }"""
    window = st.components.v2.component("window", js=script)(key="window", on_height_change=lambda: None)
    return min(760, int(window.get("height") or 720) - 240)


def show_table(table: pd.DataFrame, **options: Any) -> None:
    """A column of figures goes out as numbers, so that it sorts rightly, with its text laid over them."""
    figures = [name for name, cells in table.items() if isinstance(cells.iloc[0], Figure)]
    shown = table.assign(**{name: [float(cell.value) for cell in table[name]] for name in figures}).style
    for name in figures:
        shown.format({cell.value: cell.text for cell in table[name]}.get, subset=[name], na_rep="–")
    headings = {name: st.column_config.Column(help=_HEADINGS.get(name)) for name in figures}
    st.dataframe(shown, hide_index=True, column_config=headings, placeholder="–", **options)


_HEADINGS = {
    "RMSE": "Root mean squared error: the typical miss, with large misses counting more.",
    "MAE": "Mean absolute error: the average miss.",
    "Brier score": "Mean squared miss of the predicted probabilities. 0 is best.",
    "Bias": "Mean of predicted minus measured.",
    "Random rows": "The score of the random design on these same rows.",
    "Over random": "How much higher the error is than with random rows, on the same rows.",
    "No skill": "The score of always predicting the training mean.",
    "Size control": "The score when as many training sites are removed at random as the buffer removes.",
    "Mismatch": "W: how far these distances to training are from deployment's, on average. Smaller is closer.",
    "Distance": "The median distance from a test site to the nearest training site.",
    "Training kept": "The share of the possible training rows that the buffer leaves.",
    "Smallest gap": "The shortest distance from a test row to a training row.",
}


def choose_fold(split: Split, key: str, whole: bool = False) -> int | None:
    """A fold's position, or None for all at once. Only regions can all be drawn at once, unless `whole`."""
    noun = fold_noun(split)
    labels = {ALL_FOLDS: f"All {noun}s"} if (noun == "region" or whole) and len(split.folds) > 1 else {}
    labels |= {at: fold_label(split, fold) for at, fold in enumerate(split.folds)}
    position = st.selectbox(
        noun.title(), list(labels), format_func=labels.__getitem__, key=key, width=240, persist_state="page"
    )
    return None if position == ALL_FOLDS else position


def camera_on(splits: Sequence[Split], position: int | None, whole: Camera) -> Camera:
    """Close up on a chosen region."""
    if position is None or not splits[0].folds[position].held.region:
        return whole
    return Camera(whole.name, maps.view_of_fold(splits[0], splits[0].folds[position], splits[-1].buffer_km))


def _counts(split: Split, fold: Fold | None) -> None:
    counts = mean_counts(split) if fold is None else fold.counts
    roles = [role for role in ("train", "buffer", "test", "unused") if role != "unused" or counts[role]]
    cells = "".join(
        f'<span><i style="color:{palette.ROLE[role]}"></i>{counts[role]:,.0f} {role}</span>' for role in roles
    )
    st.html(f'<div class="counts">{cells}</div>')
    if fold is not None and not fold.feasible:
        say(f"Cannot be scored: {fold.reason}", "quiet")
    elif split.lost:
        say(f"No training rows for {wording.listed(dict.fromkeys(split.lost))}", "quiet")
    else:
        kept = f" · {split.kept_share:.0%} of training kept" if fold is None else ""
        say(f"Smallest gap {wording.distance(fold.min_gap_km if fold else smallest_gap_km(split))}{kept}", "quiet")


def width_columns(
    splits: Sequence[Split],
    position: int | None,
    headline: Split,
    camera: Camera,
    on_top: Callable[[Split], None] | None = None,
) -> None:
    """One small map for each width, all on one view, with its counts."""
    across = max(2, min(len(splits), _MOST_ACROSS))
    keys: dict[str, dict[str, str]] = {}
    for start in range(0, len(splits), across):
        for number, (column, split) in enumerate(zip(st.columns(across), splits[start:], strict=False), start=start):
            fold = None if position is None else split.folds[position]
            drawn = fold if fold or split.folds[0].held.region else split.folds[0]
            scene = maps.role_map(split, drawn, camera.view)
            keys |= {key["label"]: key for key in scene.legend}
            with column, st.container(gap="xsmall", key=f"width-{number}"):
                name = f"{wording.width(split.buffer_km)} buffer" if split.buffer_km else "No buffer"
                say(name + (" · headline" if split is headline else ""), "strong")
                if on_top:
                    on_top(split)
                show_map(f"width-{number}", scene, camera, 270, 4 / across, with_legend=False)
                _counts(split, fold)
    note = "Counts are rows."
    if position is None:
        each = (
            "While one region is tested, the others train."
            if splits[0].folds[0].held.region
            else "The maps show the first fold."
        )
        note = f"{each} Counts are rows in the average fold."
    legend(keys.values(), note=note)
