"""A user's own scikit-learn estimator."""

from typing import Any, Literal

from holdout_core.basics.errors import HoldoutError
from holdout_core.models.model import Input, Model
from holdout_core.sites.checked import Sites


class OwnModel(Model):
    kind: Literal["own"] = "own"
    given: Any
    raw_columns: bool | None = None  # left out: if it has a step that picks or encodes columns

    @property
    def takes(self) -> Input:
        raw = self._prepares_columns if self.raw_columns is None else self.raw_columns
        return "raw" if raw else "table"

    @property
    def _prepares_columns(self) -> bool:
        from sklearn.compose import ColumnTransformer
        from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

        parts = self.given.get_params().values() if _is_estimator(self.given) else ()
        return any(
            isinstance(part, ColumnTransformer | OneHotEncoder | OrdinalEncoder | TargetEncoder) for part in parts
        )

    @property
    def title(self) -> str:
        return repr(self.given)

    @property
    def key(self) -> None:
        return None

    def check(self, sites: Sites) -> None:
        from sklearn.base import is_classifier

        given = self.given
        if not _is_estimator(given) or is_classifier(given) != bool(sites.classes):
            wanted = "a classifier, such as LogisticRegression()" if sites.classes else "a regressor, such as Ridge()"
            raise HoldoutError(f"This target needs {wanted}, and {given!r:.80} is not one.")
        super().check(sites)

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        from sklearn.base import clone

        return clone(self.given)


def _is_estimator(given: Any) -> bool:
    return hasattr(given, "__sklearn_tags__") and hasattr(given, "predict") and not isinstance(given, type)
