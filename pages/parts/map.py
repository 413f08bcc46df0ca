"""A pydeck map, with a script laid over it for panning, drawing and the scale bar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from holdout_core.sites.checked import Sites
from holdout_core.views import palette
from holdout_core.views.deck import deck_of, overlay_of, street_style
from holdout_core.views.deck_row import deck_row
from holdout_core.views.projection import View, checked_view, projection_of
from holdout_core.views.scene import Scene
from pages.parts.text import legend

_SOURCES = {kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


@dataclass(frozen=True)
class Camera:
    """The view that several maps share, until the user pans or zooms one of them."""

    name: str
    home: View

    @property
    def view(self) -> View:
        # A view is only kept for the home that it started from: new data or another region resets it.
        return st.session_state.setdefault("views", {}).get((self.name, self.home), self.home)

    def move(self, view: View | None) -> None:
        st.session_state.setdefault("views", {})[self.name, self.home] = view or self.home


@dataclass(frozen=True)
class Drawing:
    tools: list[str]  # the first is in hand at the start
    shapes: list[dict[str, Any]]
    on_gesture: Callable[[dict[str, Any]], object]


def show_map(
    key: str,
    scene: Scene | Sequence[Scene],
    camera: Camera,
    height: int,
    aspect: float,
    drawing: Drawing | None = None,
    with_legend: bool = True,
) -> None:
    """`aspect` is the least width over height that the map is likely to have.

    Several scenes of one view stand side by side, and `aspect` is then that of each. They get no street map.
    """
    scenes = [scene] if isinstance(scene, Scene) else scene
    scene = scenes[-1]
    answered = st.session_state.setdefault("answered", {})

    def on_gestures() -> None:
        for gesture in st.session_state[f"overlay-{key}"].get("gestures") or ():
            if gesture["id"] <= answered.get(key, 0):
                continue
            answered[key] = gesture["id"]
            if gesture["kind"] in ("view", "fit"):
                camera.move(checked_view(gesture.get("view")))
            elif drawing:
                drawing.on_gesture({name: value for name, value in gesture.items() if name != "id"})

    tiles = _style() if len(scenes) == 1 and on_streets(scene) else None
    deck = deck_of(scene, height, aspect, tiles) if len(scenes) == 1 else deck_row(scenes, height, aspect)
    data = overlay_of(scenes, height, aspect, bool(tiles)) | {
        "done": answered.get(key, 0),
        "tools": drawing.tools if drawing else ["pan"],
        "shapes": drawing.shapes if drawing else [],
        "colours": palette.ROLE,
        "panels": len(scenes),
        "credited": bool(tiles),
    }
    overlay = st.components.v2.component("map_overlay", html=_SOURCES["html"], css=_SOURCES["css"], js=_SOURCES["js"])
    with st.container(gap="xsmall"):
        with st.container(key=f"map-{key}"):
            # A chart keeps its last view state, and a flat one has no longitude: each kind needs a chart of its own.
            with st.container(key=f"{'streets' if tiles else 'flat'}-{key}"):
                st.pydeck_chart(deck, height=height, alt="Map of the sites")
            overlay(key=f"overlay-{key}", data=data, on_gestures_change=on_gestures)
        if with_legend:
            legend(scene.legend, scene.title)


def on_streets(scene: Scene) -> bool:
    """Whether a map of this scene alone is drawn on the street map."""
    return bool(st.session_state.get("street_map")) and scene.projection.middle_lon is not None


def _style() -> str:
    return street_style(st.context.theme.type or "light")


def street_map_switch(sites: Sites) -> None:
    if projection_of(sites).middle_lon is None:
        return
    st.toggle(
        f"Street map (tells `{urlsplit(_style()).hostname or 'this server'}` where you look)",
        st.session_state.get("street_map", False),
        key="street_switch",
        on_change=lambda: st.session_state.update(street_map=st.session_state["street_switch"]),
    )
