"""The models of a study, each with its defaults filled in."""

from collections.abc import Mapping

from holdout_core.models.average import Average
from holdout_core.models.boosting import Boosting
from holdout_core.models.forest import Forest
from holdout_core.models.kriging import Kriging
from holdout_core.models.linear import Linear
from holdout_core.models.model import Model
from holdout_core.models.neighbours import Neighbours
from holdout_core.settings import Data, changed
from holdout_core.study.plan import Plan

Models = Mapping[str, Model]
ONLY_FOREST: Models = {"forest": Forest()}


def models_of(plan: Plan, own: Models | None = None) -> dict[str, Model]:
    """`own` stand in for the study's."""
    study, find = plan.study, plan.sites.table.find

    def filled_in(model: Model) -> Model:
        spelt = {
            key: tuple(map(find, getattr(model, key)))
            for key in {"features", "regional_average"} & model.model_fields_set
        }
        return changed(model, **spelt).filled_in(study.model, study.data)

    return {name: filled_in(model) for name, model in (own or study.models or ONLY_FOREST).items()}


def has_location(model: Model, data: Data) -> bool:
    return data.x in model.features and data.y in model.features


def default_among(models: Models, data: Data) -> str:
    """The one that a close contest goes to: a forest, with location if one has it, or else the first listed."""
    forests = [name for name, model in models.items() if isinstance(model, Forest)]
    return next(iter([name for name in forests if has_location(models[name], data)] or forests or models))


def usual_models(data: Data) -> dict[str, Model]:
    """A sensible set to compare, with and without location."""
    place = {data.x, data.y}
    located = place <= set(data.features)
    if not set(data.features) - place:
        return {"forest": Forest(), "boosting": Boosting(), "neighbours": Neighbours(), "kriging": Kriging()}
    models: dict[str, Model] = {
        "forest": Forest(),
        f"forest {'without' if located else 'with'} location": Forest(location=not located),
        "boosting with location": Boosting(location=True),
        "linear": Linear(location=False),
        "neighbours": Neighbours(),
    }
    if by := tuple(name for name in (data.depth, data.time) if name):
        models["average"] = Average(features=by)
    return models
