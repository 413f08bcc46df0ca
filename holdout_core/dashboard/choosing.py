"""What the Models page does to a study. No change here touches the lock."""

from dataclasses import replace

from holdout_core.cost import Cost, compared_splits, cost_of_model
from holdout_core.dashboard.editing import free_name
from holdout_core.models.model import Model
from holdout_core.run import check_runnable
from holdout_core.settings import changed
from holdout_core.study import Study
from holdout_core.study.candidates import ONLY_FOREST, Models, models_of
from holdout_core.study.plan import Plan


def listed_models(study: Study) -> Models:
    return study.models or ONLY_FOREST


def new_among(plan: Plan, models: Models) -> Models:
    """Those that the study does not have yet, under any name."""

    def settings(model: Model) -> object:
        # What `location` does shows in the features.
        return model.model_dump(exclude={"location"})

    has = list(map(settings, models_of(plan).values()))
    return {name: models[name] for name, model in models_of(plan, models).items() if settings(model) not in has}


def cost_of_adding(plan: Plan, models: Models) -> Cost:
    return sum((cost_of_model(model, compared_splits(plan)) for model in models_of(plan, models).values()), Cost())


def with_models(study: Study, plan: Plan, models: Models) -> Study:
    """Adds those that are new. Raises if one cannot be fitted or scored on the plan's folds."""
    plan = replace(plan, study=changed(plan.study, models=study.models, model=study.model))
    listed = dict(listed_models(study))
    for name, model in new_among(plan, models).items():
        listed[free_name(name, listed)] = model
    check_runnable(plan, listed)
    return changed(study, models=listed)


def without_model(study: Study, name: str) -> Study:
    models = {key: model for key, model in study.models.items() if key != name}
    use = study.model.use if study.model.use in models else None
    if not any(model.kind != "given" for model in models.values()) and models:
        # Predictions on some of the folds cannot stand alone.
        models = {free_name("forest", models): ONLY_FOREST["forest"]} | models
    return changed(study, models=models, model=changed(study.model, use=use))
