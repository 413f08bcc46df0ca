"""Predictions that were made elsewhere, on the exported folds."""

from typing import Any, ClassVar, Literal, Self

from holdout_core.basics.errors import HoldoutError
from holdout_core.models.model import Model
from holdout_core.settings import Data, ModelSettings
from holdout_core.settings.read_options import ReadOptions
from holdout_core.settings.section import File
from holdout_core.sites.checked import Sites


class GivenPredictions(Model):
    kind: Literal["given"] = "given"
    path: File
    read: ReadOptions = ReadOptions()
    summary: ClassVar[str] = "Your own: predictions made elsewhere on these folds"

    @property
    def title(self) -> str:
        return f"predictions in {self.path.name}"

    def filled_in(self, defaults: ModelSettings, data: Data) -> Self:
        return self

    def check(self, sites: Sites) -> None:
        if self.is_nested or self.log_target:
            raise HoldoutError(
                "Given predictions are taken as they are. Leave out grid, select_features and log_target."
            )

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        raise HoldoutError(f"The {self.title} were made elsewhere, so that model cannot be fitted here. Use another.")
