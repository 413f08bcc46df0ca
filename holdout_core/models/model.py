"""What a model is: its settings, and the scikit-learn estimator that they give."""

from abc import abstractmethod
from typing import Any, ClassVar

from holdout_core.settings import ModelSettings, Section
from holdout_core.settings.section import Names
from holdout_core.sites.checked import Sites


class Model(Section):
    """A kind gives `estimator` and `title`, and overrides what differs for it.

    scikit-learn takes a second to load, so a kind imports it inside `estimator`.
    """

    features: Names = ()
    log_target: bool = False
    regional_average: Names = ()
    neighbour_average: int | None = None

    # Trees get numbered labels and rescaled single-precision arrays. Others get a DataFrame, with labels one-hot.
    is_trees: ClassVar[bool] = False

    @classmethod
    def with_defaults(cls, settings: ModelSettings, **own: Any) -> "Model":
        """A model whose settings, apart from its own, come from the study's [model] table."""
        return cls(**{key: value for key, value in settings if key in cls.model_fields} | own)

    @abstractmethod
    def estimator(self, classes: bool, seed: int, number: int) -> Any:
        """An unfitted classifier or regressor, for the round with this number."""

    @property
    @abstractmethod
    def title(self) -> str: ...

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

    def check(self, sites: Sites) -> None:
        """Raise if this model cannot be fitted to these sites."""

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
        return ", ".join(words)
