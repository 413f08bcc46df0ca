"""The mean target of the training rows that are alike in some columns."""

from typing import Any, ClassVar, Literal

from holdout_core.models.model import Input, Model
from holdout_core.sites.checked import Sites


class Average(Model):
    kind: Literal["average"] = "average"
    summary: ClassVar[str] = "Average by some columns: the plain rule that a model should beat"
    usual_grid: ClassVar = {"bands": (3, 8, 20)}

    @property
    def title(self) -> str:
        return "average by its features"

    @property
    def takes(self) -> Input:
        return "raw"

    def check(self, sites: Sites) -> None:
        # With no columns it is the mean of all the training rows.
        if self.columns or self.is_nested:
            super().check(sites)

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        from holdout_core.models.estimators import GroupAverage

        return GroupAverage(classes)
