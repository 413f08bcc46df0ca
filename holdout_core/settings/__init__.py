"""The tables of a study file, apart from its designs and models, which bring their own."""

from holdout_core.settings.section import Section, changed, validated
from holdout_core.settings.sections import Data, DeploymentSettings, Headline, Holdout, ModelSettings, Shape

__all__ = [
    "Data",
    "DeploymentSettings",
    "Headline",
    "Holdout",
    "ModelSettings",
    "Section",
    "Shape",
    "changed",
    "validated",
]
