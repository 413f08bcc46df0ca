"""What a model is: its settings, and the scikit-learn estimator that they give."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.settings import Data, ModelSettings, Section, changed
from holdout_core.settings.section import Name, Names
from holdout_core.sites.checked import Sites

Setting = bool | int | float | str
# "trees": numbered labels and rescaled single-precision arrays. "table": a DataFrame with gaps filled and labels
# one-hot. "raw": a DataFrame of the columns as they were read. "places": each row's point on the ground, in km.
Input = Literal["trees", "table", "raw", "places"]


class Model(Section):
    """A table under [models]. A kind gives `estimator` and `title`, and overrides what differs for it.

    scikit-learn takes a second to load, so a kind imports it inside `estimator`.
    """

    kind: str
    features: Names = ()
    location: bool | None = None  # adds the coordinates to the features, or takes them out
    log_target: bool = False
    regional_average: Names = ()
    neighbour_average: Annotated[int, Field(ge=1, le=100)] | None = None
    grid: dict[Name, Annotated[tuple[Setting, ...], Field(min_length=1)]] = Field(default_factory=dict)
    select_features: bool = False

    summary: ClassVar[str] = ""  # a line for the dashboard
    usual_grid: ClassVar[dict[str, tuple[Setting, ...]]] = {}  # what the dashboard tunes

    def filled_in(self, defaults: ModelSettings, data: Data) -> Self:
        """With what it leaves out taken from the study's [model] table and features."""
        inherited = {key: value for key, value in defaults if key in type(self).model_fields}
        own = {key: getattr(self, key) for key in self.model_fields_set}
        model = changed(self, **inherited | {"features": data.features} | own)
        features, place = model.features, (data.x, data.y)
        if self.location is not None:
            features = (*(name for name in features if name not in place), *(place if self.location else ()))
        if self.takes == "places":
            return changed(model, features=(), regional_average=(), neighbour_average=None)
        if self.takes == "raw":
            return changed(model, features=features, regional_average=(), neighbour_average=None)
        return changed(model, features=features)

    @abstractmethod
    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        """An unfitted classifier or regressor, for the round with this number."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def takes(self) -> Input:
        return "table"

    def tuned(self, estimator: Any, settings: Mapping[str, Setting]) -> Any:
        """The estimator with one setting from each list of `grid`."""
        self._tuned_part(estimator).set_params(**settings)
        return estimator

    def _tuned_part(self, estimator: Any) -> Any:
        return estimator

    @property
    def for_tuning(self) -> Self:
        """The model that inner folds fit, which may be a quicker one."""
        return self

    @property
    def key(self) -> str | None:
        """Changes whenever the estimator does. None if nothing can be trusted to, so that no fit is stored."""
        return self.title + self.model_dump_json(exclude=set(Model.model_fields))

    @property
    def rounds(self) -> tuple[int, ...]:
        """The trees of each round, whose weighted mean is the prediction. A model fitted once has one, of none."""
        return (0,)

    @property
    def settles(self) -> bool:
        """Whether the rounds may stop once the score is steady."""
        return False

    @property
    def gives_spread(self) -> bool:
        """Whether its estimator has `estimators_`, whose disagreement shows where it knows least."""
        return False

    def round_seconds(self, rows: int) -> float:
        """A rough cost of one round, on one core of a recent machine."""
        return 0.02 + 2e-7 * rows * max(1, len(self.columns))

    def python_seconds(self, rows: int) -> float:
        """The part of that during which no other thread could fit."""
        return self.round_seconds(rows)

    def check(self, sites: Sites) -> None:
        """Raise if this model cannot be fitted to these sites."""
        if not self.columns and not self.neighbour_average and self.takes != "places":
            raise HoldoutError("There are no features. List the columns to predict from (data.features).")
        if self.select_features and not self.columns:
            raise HoldoutError("select_features needs features to select from. Turn it off.")
        if self.grid:
            known = self._tuned_part(self.estimator(bool(sites.classes), 0, 0)).get_params()
            for name in self.grid:
                if name not in known or name in ("n_estimators", "random_state", "n_jobs"):
                    raise HoldoutError(f'grid cannot tune "{name}". {did_you_mean(name, set(known) - {name})}')

    @property
    def is_nested(self) -> bool:
        """Whether something is chosen inside each training fold."""
        return bool(self.grid) or self.select_features

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.features, *self.regional_average)))

    @property
    def description(self) -> str:
        """The model with every setting that moves its score, for the record of attempts."""
        words = [self.title]
        if sum(self.rounds) and not self.settles:
            words.append(f"{sum(self.rounds)} trees")
        if self.log_target:
            words.append("on the logarithm")
        if self.regional_average:
            words.append(f"average by {' and '.join(self.regional_average)}")
        if self.neighbour_average:
            words.append(f"average of the {self.neighbour_average} nearest sites")
        words += [f"{name} tuned over {' / '.join(map(str, values))}" for name, values in self.grid.items()]
        if self.select_features:
            words.append("features selected in each fold")
        return ", ".join(words)
