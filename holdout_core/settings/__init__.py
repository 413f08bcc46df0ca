"""The tables of a study file, apart from its designs and models, which bring their own."""

from holdout_core.settings.section import Section, changed, validated
from holdout_core.settings.sections import Data, DeploymentSettings, Headline, Holdout, Locations, ModelSettings, Shape

__all__ = [
    "Data",
    "DeploymentSettings",
    "Headline",
    "Holdout",
    "Locations",
    "ModelSettings",
    "Section",
    "Shape",
    "changed",
    "validated",
]
