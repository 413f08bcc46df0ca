"""The target at the nearest places, weighted by distance on the ground."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from holdout_core.models.model import Input, Model


class Neighbours(Model):
    kind: Literal["neighbours"] = "neighbours"
    n_neighbors: Annotated[int, Field(ge=1, le=1000)] = 10
    summary: ClassVar[str] = "Neighbours: the average of the nearest places, with no features"
    usual_grid: ClassVar = {"n_neighbors": (3, 10, 30)}

    @property
    def title(self) -> str:
        return f"average of the {self.n_neighbors} nearest places"

    @property
    def takes(self) -> Input:
        return "places"

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        from holdout_core.models.estimators import NearestPlaces

        return NearestPlaces(classes, self.n_neighbors)
