"""Opening data: an upload, a demo, or an earlier study."""

from base64 import b64encode
from dataclasses import dataclass, field
from functools import partial
from html import escape

import streamlit as st

from holdout_core.basics.errors import HoldoutError
from holdout_core.dashboard import intake
from holdout_core.dashboard.labels import READING_PANEL
from holdout_core.dashboard.rasters import is_raster_file
from holdout_core.dashboard.table_files import file_choices
from holdout_core.demos import DEMOS
from holdout_core.reading import SUFFIXES
from holdout_core.settings.read_options import ReadOptions
from holdout_core.settings.sections import RASTER_SUFFIXES
from holdout_core.views import palette
from holdout_core.views.sketch import SKETCH_ROLES, sketches
from holdout_core.workspace import studies
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.studies import Stored
from pages.parts.reading import reading_options
from pages.parts.session import attempt, open_studies, remember
from pages.parts.text import callout, legend, say
from pages.parts.uploads import count_upload, uploads_so_far


@dataclass
class _Upload:
    """The files that were last tried. Reading options are theirs alone."""

    file_ids: list[str] = field(default_factory=list)
    read: ReadOptions = field(default_factory=ReadOptions)
    refused: set[str] = field(default_factory=set)


def _show(stored: Stored, page: str = "sites") -> None:
    remember("study", stored.id)
    count_upload()
    st.session_state.pop("upload", None)
    st.session_state.pop("opening", None)
    st.switch_page(f"pages/{page}.py")


def uploader(workspace: Workspace) -> None:
    # As tall as the sketch beside it.
    st.html('<style>[class*="st-key-upload-"] section { min-height: 160px; align-items: center; }</style>')
    files = st.file_uploader(
        "Your table of sites: a row for each measurement, with its coordinates",
        type=[*SUFFIXES, *RASTER_SUFFIXES, "toml"],
        accept_multiple_files=True,
        key=f"upload-{uploads_so_far()}",
        help="CSV, Excel, Parquet or a map file. If the coordinates are in a second table, give both. "
        "A GeoTIFF given with it becomes the deployment, and its bands the features. "
        "A packed study opens too, as does a study.toml with its files.",
    )
    upload = st.session_state.setdefault("upload", _Upload())
    has_study_file = any(intake.is_study_file(file.name) for file in files)
    # A file that was refused does not stand in the way of the next, unless a study file needs them together.
    if not has_study_file:
        untried = [file for file in files if file.file_id not in upload.refused]
        files = untried or [file for file in files if file.file_id in upload.file_ids] or files[-1:]
    file_ids = [file.file_id for file in files]
    if file_ids != upload.file_ids:
        upload.file_ids, upload.read = file_ids, ReadOptions()
    if not files:
        return
    contents = {file.name: file.getvalue() for file in files}
    try:
        with st.spinner("Reading"):
            stored = intake.take_uploads(workspace, contents, upload.read)
    except HoldoutError as error:
        upload.refused.update(file_ids)
        # A study file is mended by its keys.
        callout("hold", str(error), as_written=has_study_file)
        if len(files) == 1 and not has_study_file and not is_raster_file(files[0].name):
            with intake.on_disk(workspace, contents) as paths:
                choices = file_choices(*paths.values())
            with st.expander(READING_PANEL, expanded=bool(choices.encodings)):
                reading_options(upload.read, partial(setattr, upload, "read"), "upload", choices)
    else:
        _show(stored)


def _picture(svg: str, described: str, height_px: int) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    style = f"display: block; width: 100%; height: {height_px}px; border-radius: .4rem; background: #8a8f9814"
    return f'<img src="{source}" alt="{escape(described)}" style="{style}">'


def idea() -> None:
    with st.container(gap="xsmall"):
        for column, sketch in zip(st.columns(2), sketches(), strict=True):
            with column, st.container(gap="xsmall"):
                st.html(_picture(sketch.svg, f"A sketch. {sketch.title}: {sketch.caption}", 130))
                st.html(f'<p class="say"><b>{sketch.title}:</b> {sketch.caption}</p>')
        keys = [{"label": role.title(), "colour": palette.ROLE[role], "mark": "dot"} for role in SKETCH_ROLES]
        legend(keys, note="A sketch. Lines run to the nearest training site.")


def demos(workspace: Workspace) -> None:
    for column, (name, demo) in zip(st.columns(len(DEMOS), border=True), DEMOS.items(), strict=True):
        with column, st.container(gap="xsmall", height="stretch"):
            st.html(_picture(demo.thumbnail.read_text("utf-8"), "A map of its sites, with one region held out", 110))
            say(demo.title, "strong")
            say(demo.summary, "quiet")
            st.space("stretch")
            with st.container(horizontal=True):
                if st.button("See its story", key=f"story-{name}", icon=":material/play_arrow:"):
                    _show(intake.take_demo(workspace, demo.title, demo.study, locked=True), "explain")
                if st.button("Open", key=f"open-{name}"):
                    _show(intake.take_demo(workspace, demo.title, demo.study, locked=False))


def _delete(stored: Stored) -> None:
    open_studies().close(stored.workspace, stored.id)
    studies.delete(stored)
    if st.session_state.get("kept_study") == stored.id:
        remember("study", "")
    st.toast("The study was deleted.")


def earlier_studies(workspace: Workspace) -> None:
    found = {stored.id: stored for stored in studies.stored_studies(workspace)}
    if not found:
        return

    def label(study_id: str) -> str:
        stored = found[study_id]
        return (
            f"{stored.title} · {'locked' if stored.lock_id else 'not locked'} · {stored.saved_at:%Y-%m-%d %H:%M:%S} UTC"
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = found[st.selectbox("Earlier studies", list(found), format_func=label)]
        if st.button("Reopen"):
            _show(chosen)
        # Its key closes it once that study has gone, so that a second click cannot delete the next.
        with st.container(key=f"delete-{chosen.id}", width="content"), st.popover("Delete", key=f"ask-{chosen.id}"):
            say(f"Delete {chosen.title}, with its copy of the data and its fits? Its locks stay on record.")
            st.button(
                "Delete this study", type="primary", key=f"sure-{chosen.id}", on_click=attempt, args=(_delete, chosen)
            )
