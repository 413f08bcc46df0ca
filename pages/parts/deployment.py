"""Asking where the model will be used."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from holdout_core.basics import wording
from holdout_core.dashboard.rasters import is_raster_file, with_other_deployment, with_raster
from holdout_core.dashboard.regions import corners_text, with_typed_area
from holdout_core.dashboard.suggestions import better_designs, with_suggestion
from holdout_core.reading import SUFFIXES
from holdout_core.settings import DeploymentSettings, changed
from holdout_core.settings.sections import RASTER_SUFFIXES
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment, place_deployment
from holdout_core.study import Study
from holdout_core.study.plan import Plan
from holdout_core.workspace import studies
from pages.parts.session import Controls
from pages.parts.text import callout, say
from pages.parts.uploads import upload_box

_CHOICES = {
    "": "Not sure yet",
    "among": "Among the existing sites",
    "area": "Across an area",
    "planned": "At planned sites, or over a raster",
    "distance": "In a new area, some way off",
}
_FILES = {
    "area": "A polygon file",
    "planned": "A table with the same coordinate columns, and the features if you know them; or a GeoTIFF",
}


def file_box(
    controls: Controls,
    label: str,
    change: Callable[[Study, Path, str | None], Study],
    suffixes: Sequence[str] = SUFFIXES,
) -> None:
    """A file that `change` refuses is not kept."""

    def take(name: str, content: bytes) -> None:
        sheet = st.session_state[f"{label}-sheet"].strip() or None
        studies.revise_with_file(controls.stored, name, content, lambda study, path: change(study, path, sheet))

    st.text_input("Sheet or layer, if the file has several", key=f"{label}-sheet", placeholder="The first that fits")
    upload_box(label, suffixes, take, controls.locked)


def ask_deployment(controls: Controls, sites: Sites, placed: Deployment | None) -> str:
    """Gives the choice, which may still lack its area or file."""
    stored, locked = controls.stored, controls.locked
    waiting = f"{stored.id}/deployment"
    if placed:
        # The wait is over, so an undo shows the study as it then is.
        st.session_state[waiting] = ""
    choice = placed.kind if placed else st.session_state.get(waiting, "")

    def choose(study: Study, choice: str) -> Study:
        st.session_state[waiting] = choice if choice in _FILES else ""
        stated = {
            "among": DeploymentSettings(among_sites=True),
            "distance": DeploymentSettings(distance_km=sites.round_km(0.1)),
        }
        return with_other_deployment(study, stated.get(choice))

    def from_file(study: Study, path: Path, sheet: str | None) -> Study:
        if is_raster_file(path.name):
            return with_raster(study, path)
        deployment = DeploymentSettings(
            path=path, read=changed(study.data.read, sheet=sheet, header_line=None, encoding=None, separator=None)
        )
        place_deployment(deployment, sites)
        return with_other_deployment(study, deployment)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.bound(
            st.selectbox,
            "Where will the model be used?",
            choice,
            choose,
            options=list(_CHOICES),
            format_func=_CHOICES.get,
            disabled=locked,
        )
        deployment = stored.study.deployment
        if deployment and deployment.distance_km:
            controls.bound(
                st.number_input,
                "Distance (km)",
                deployment.distance_km,
                lambda study, km: changed(study, deployment={"distance_km": km}),
                min_value=0.001,
                step=1.0,
                format="%g",
                width=130,
                disabled=locked,
            )
        elif choice in _FILES:
            with st.popover("File", icon=":material/upload:", disabled=locked):
                file_box(controls, _FILES[choice], from_file, [*SUFFIXES, *RASTER_SUFFIXES])
                if choice == "area":
                    controls.bound(
                        st.text_input,
                        "Or type its corners",
                        corners_text(deployment),
                        lambda study, text: with_typed_area(study, sites, text),
                        placeholder="x y, x y, x y",
                    )
    if choice and placed is None:
        say("Draw it on the map, or give a file." if choice == "area" else "Give their file.", "quiet")
    return choice


def offer_designs(controls: Controls, plan: Plan) -> None:
    """The designs that are more like the deployment than the study's own, each one click away."""
    suggestions = better_designs(plan)
    if not suggestions:
        return
    best = suggestions[0]
    width = f" with a {wording.width(best.buffer_km)} buffer" if best.buffer_km else ""
    lead = "Least unlike the deployment" if plan.out_of_reach else "Recommended"
    callout("note", f"{lead}: {best.title}{width}.", best.evidence)
    with st.container(horizontal=True, gap="xsmall"):
        for suggestion in suggestions:
            st.button(
                f"{'Add' if suggestion is best else 'Or'} {suggestion.title}",
                key=f"once-add-{suggestion.name}",
                type="secondary" if suggestion is best else "tertiary",
                icon=":material/add:",
                on_click=controls.edit,
                args=(partial(with_suggestion, plan=plan, suggestion=suggestion),),
                help=f"Adds it, as the headline. {suggestion.evidence}",
            )
