"""The floor: a bare Streamlit page with one pydeck map, one chart and one table, and an empty page to come from."""

import numpy as np
import pandas as pd
import pydeck
import streamlit as st


def start() -> None:
    st.title("Start")


def bare() -> None:
    st.title("Bare")
    table = pd.DataFrame(np.random.RandomState(0).uniform(size=(500, 2)).round(4), columns=["x", "y"])
    dots = pydeck.Layer("ScatterplotLayer", table, get_position=["x", "y"], get_radius=500)
    with st.container(key="map-bare"):
        st.pydeck_chart(
            pydeck.Deck([dots], initial_view_state=pydeck.ViewState(0.5, 0.5, 7), map_provider=None), height=400
        )
    axes = {name: {"field": name, "type": "quantitative"} for name in table}
    st.vega_lite_chart(table, {"mark": "point", "encoding": axes})
    st.dataframe(table[:10])


st.set_page_config(layout="wide")
st.navigation([st.Page(start, title="Start"), st.Page(bare, title="Bare")], position="top").run()
