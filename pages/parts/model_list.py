"""The study's models: listing, adding and removing them."""

from functools import partial
from pathlib import Path

import streamlit as st

from holdout_core.basics import limits, wording
from holdout_core.dashboard import choosing
from holdout_core.export.fold_file import fold_lines
from holdout_core.export.folder import as_bytes, zip_folds
from holdout_core.models import MODELS
from holdout_core.models.given import GivenPredictions
from holdout_core.models.model import Model
from holdout_core.reading import SUFFIXES
from holdout_core.study import Study
from holdout_core.study.candidates import Models, usual_models
from holdout_core.study.plan import Plan
from holdout_core.views.sentences import cost_sentence
from holdout_core.workspace import studies
from pages.parts.session import Controls
from pages.parts.text import say
from pages.parts.uploads import upload_box

_KINDS = {kind.summary: kind for kind in MODELS if kind is not GivenPredictions}


def _add(controls: Controls, plan: Plan, models: Models) -> None:
    controls.edit(lambda study: choosing.with_models(study, plan, models))


def ways_to_add(controls: Controls, plan: Plan) -> None:
    usual = choosing.new_among(plan, usual_models(plan.study.data))
    with st.container(horizontal=True, vertical_alignment="center"):
        if usual:
            alone = len(choosing.listed_models(plan.study)) == 1
            st.button(
                "Add the usual models",
                on_click=_add,
                args=(controls, plan, usual),
                type="primary" if alone else "secondary",
            )
        # A new key closes each one once its model has been added.
        count = len(controls.stored.study.models)
        with st.popover("Add a model", icon=":material/add:", key=f"add-model-{count}"):
            _one_more(controls, plan)
        with st.popover("Add your own predictions", icon=":material/upload:", key=f"add-given-{count}"):
            _given(controls, plan)
    if usual:
        cost = cost_sentence(choosing.cost_of_adding(plan, usual))
        say(f"The usual models add {wording.listed(usual, 6)}: {cost}", "quiet")


def _one_more(controls: Controls, plan: Plan) -> None:
    data, sites = plan.study.data, plan.sites
    kind = _KINDS[st.selectbox("Kind", list(_KINDS), width=520)]
    plain: Model = kind.model_validate({})
    settings: dict[str, object] = {}
    if plain.takes != "places":
        place = (data.x, data.y)
        usual = [name for name in data.features if name not in place]
        offered = [name for name in sites.table.names if name not in (*place, data.target)]
        features = st.multiselect("Features", offered, [name for name in usual if name in offered], width=520)
        settings = {"location": st.toggle("Location is a feature too", data.x in data.features)}
        if features != usual:
            settings["features"] = features
        if st.toggle("Select features inside each training fold"):
            settings["select_features"] = True
    tuned = wording.listed(f"{name} ({', '.join(map(str, values))})" for name, values in kind.usual_grid.items())
    if st.toggle("Tune inside each training fold", help=f"Tries `{tuned}`, on the same design and buffer."):
        settings["grid"] = kind.usual_grid
    if not sites.classes:
        settings["log_target"] = st.toggle("Fit on the logarithm of the target", plan.study.model.log_target)
    usual_name = f"tuned {plain.kind}" if "grid" in settings else plain.kind
    name = st.text_input("Name", placeholder=usual_name, max_chars=40).strip() or usual_name
    model = {name: kind.model_validate(settings)}
    is_new = bool(choosing.new_among(plan, model))
    say(cost_sentence(choosing.cost_of_adding(plan, model)) if is_new else "The study has this model already.", "quiet")
    st.button("Add and fit it", type="primary", on_click=_add, args=(controls, plan, model), disabled=not is_new)


def _given(controls: Controls, plan: Plan) -> None:
    def with_file(study: Study, path: Path) -> Study:
        return choosing.with_models(study, plan, {path.stem.strip()[:40] or "given": GivenPredictions(path=path)})

    answer = "the class, or p_<class> for each class's probability" if plan.sites.classes else "your prediction"
    say("1. Download the folds, and fit your model on the train rows of each.")
    every = st.toggle("Every design and width", help="The headline alone is enough to be ranked, but not to be chosen.")
    splits = plan.splits if every else [plan.headline]
    st.download_button(
        "Folds and table",
        partial(as_bytes, partial(zip_folds, plan, splits, plan.headline)),
        "folds.zip",
        icon=":material/download:",
        on_click="ignore",
        disabled=fold_lines(splits) > limits.MAX_DOWNLOADED_FOLD_LINES,
    )
    say(f'2. Keep the test lines of folds.csv, and add a column "predicted" with {answer}.')
    upload_box("3. Upload that file", SUFFIXES, partial(studies.revise_with_file, controls.stored, change=with_file))


def model_list(controls: Controls, models: Models) -> None:
    """A line for each model. Its key is its name, so that a double click cannot remove the next."""
    for name, model in models.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            remove = partial(choosing.without_model, name=name)
            st.button(
                "Remove",
                key=f"remove-model-{name}",
                on_click=controls.edit,
                args=(remove,),
                type="tertiary",
                icon=":material/close:",
            )
            say(name, "strong fit")
            features = f", from {wording.listed(model.features, 8)}" if model.features else ""
            say(f"{model.description}{features}", "quiet")
