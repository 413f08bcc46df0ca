"""A user's own scikit-learn estimator."""

from typing import Any

from holdout_core.basics.errors import HoldoutError
from holdout_core.models.model import Model
from holdout_core.sites.checked import Sites


class OwnModel(Model):
    given: Any

    @property
    def title(self) -> str:
        return repr(self.given)

    @property
    def key(self) -> None:
        return None

    def check(self, sites: Sites) -> None:
        from sklearn.base import is_classifier

        given = self.given
        is_estimator = hasattr(given, "__sklearn_tags__") and hasattr(given, "predict") and not isinstance(given, type)
        if not is_estimator or is_classifier(given) != bool(sites.classes):
            wanted = "a classifier, such as LogisticRegression()" if sites.classes else "a regressor, such as Ridge()"
            raise HoldoutError(f"This target needs {wanted}, and {given!r:.80} is not one.")

    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        from sklearn.base import clone

        return clone(self.given)
