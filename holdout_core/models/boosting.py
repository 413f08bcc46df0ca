"""scikit-learn's histogram gradient boosting."""

from typing import Any, ClassVar, Literal

from holdout_core.models.model import Input, Model


class Boosting(Model):
    kind: Literal["boosting"] = "boosting"
    summary: ClassVar[str] = "Gradient boosting: often the most accurate on large tables"
    usual_grid: ClassVar = {"max_leaf_nodes": (4, 12, 31)}

    @property
    def title(self) -> str:
        return "gradient boosting"

    @property
    def takes(self) -> Input:
        return "trees"

    def round_seconds(self, rows: int) -> float:
        return 0.15 + 2e-6 * rows * max(1, len(self.columns))

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        # Early stopping would judge on random rows, which is the very test that flatters.
        boosting = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
        return boosting(early_stopping=False, random_state=seed)
