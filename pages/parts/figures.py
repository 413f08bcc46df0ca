"""Charts and tables."""

from collections.abc import Iterator
from typing import Any, Literal

import pandas as pd
import streamlit as st

from holdout_core.views.tables import Figure
from holdout_core.views.vega import Spec


def show_chart(spec: Spec, font_px: int = 0) -> None:
    size = {"labelFontSize": font_px, "titleFontSize": font_px + 1} if font_px else {}
    config = {
        "axis": size,
        "axisBand": {"labelFlush": False},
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
    "RMSE": "Root mean squared error: like the average miss, but large misses count more.",
    "MAE": "Mean absolute error: the average miss.",
    "Brier score": "Mean squared miss of the predicted probabilities. 0 is best.",
    "Bias": "Mean of predicted minus measured.",
    "Random rows": "The score of the random design on these same rows.",
    "Over random": "How much higher the error is than with random rows, on the same rows.",
    "No skill": "The score of always predicting the training mean.",
    "Against the chosen": "How much higher the error is than the chosen model's, on the headline's rows.",
    "As in use": "The error on folds matched to the deployment, on which the choice rests. Predict adjusts it.",
    "True error": "Against the true values at the planned sites.",
    "Size control": "The score when as many training sites are removed at random as the buffer removes.",
    "Mismatch": "W: how far these distances to training are from deployment's, on average. Smaller is closer.",
    "Distance": "The median distance from a test site to the nearest training site.",
    "Training kept": "The share of the possible training rows that the buffer leaves.",
    "Smallest gap": "The shortest distance from a test row to a training row.",
}
