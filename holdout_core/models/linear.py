"""Ridge regression, or for classes logistic regression, on standardised features."""

from typing import Any, ClassVar, Literal

from holdout_core.models.model import Model


class Linear(Model):
    kind: Literal["linear"] = "linear"
    summary: ClassVar[str] = "Linear: plain trends, which carry on past the data"
    usual_grid: ClassVar = {"alpha": (0.1, 10, 1000)}

    @property
    def title(self) -> str:
        return "linear model"

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        from holdout_core.models.estimators import Penalised

        return make_pipeline(StandardScaler(), Penalised(classes))

    def _tuned_part(self, estimator: Any) -> Any:
        return estimator[-1]
