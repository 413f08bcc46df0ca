"""A study: all that a result depends on."""

from typing import Literal

from pydantic import Field

from holdout_core.designs import AnyDesign
from holdout_core.models import AnyModel
from holdout_core.settings import Data, DeploymentSettings, Holdout, ModelSettings, Section
from holdout_core.settings.section import Name


class Study(Section):
    format: Literal[1] = 1
    data: Data
    deployment: DeploymentSettings | None = None
    holdout: Holdout = Holdout()
    model: ModelSettings = ModelSettings()
    models: dict[Name, AnyModel] = Field(default_factory=dict)
    designs: dict[Name, AnyDesign] = Field(default_factory=dict)
