"""A Gaussian process on place. Each prediction uses only the nearest places, so there is no limit on sites."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from holdout_core.models.model import Input, Model


class Kriging(Model):
    kind: Literal["kriging"] = "kriging"
    n_neighbors: Annotated[int, Field(ge=1, le=200)] = 24
    summary: ClassVar[str] = "Kriging: a smooth surface through the places, with no features"
    usual_grid: ClassVar = {"nu": (0.5, 1.5)}

    @property
    def title(self) -> str:
        return f"ordinary kriging from the {self.n_neighbors} nearest places"

    @property
    def takes(self) -> Input:
        return "places"

    def round_seconds(self, rows: int) -> float:
        return 0.25 + 2e-5 * rows

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        from holdout_core.models.local_kriging import LocalKriging

        return LocalKriging(classes, self.n_neighbors)
