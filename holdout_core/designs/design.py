"""What a design is: its settings, what it needs, and a rule that chooses test rows."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from holdout_core.basics.limits import MAX_FITS
from holdout_core.designs.held_out import HeldOut, Repeat
from holdout_core.settings.controls import Control, Number, Switch
from holdout_core.settings.section import Section, Widths
from holdout_core.sites.checked import Sites

Folds = Annotated[int, Field(ge=2, le=MAX_FITS)]
Count = Annotated[int, Field(ge=1, le=MAX_FITS)]
Share = Annotated[float, Field(gt=0, lt=1)]
FOLDS_CONTROL = Number("folds", "Folds", 2, MAX_FITS)
SHARE_CONTROL = Number("test_share", "Test share", 0.01, 0.99, 0.05)


@dataclass(frozen=True)
class Offer:
    """A design as the dashboard first adds it."""

    question: str
    name: str
    make: Callable[[Sites], "Design"]


class Design(Section):
    """A table under [designs]. A kind gives `choose` and `offers`, and overrides what differs for it."""

    kind: str
    buffers_km: Widths | None = None
    repeats: Count = 1

    title: ClassVar[str]  # a word or two, beside the design's name
    # Unguarded designs skip the buffer step: they show what people do today.
    guarded: ClassVar[bool] = True

    @abstractmethod
    def choose(self, repeat: Repeat) -> list[HeldOut]:
        """The test rows of each fold."""

    @classmethod
    @abstractmethod
    def offers(cls) -> list[Offer]: ...

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield from ()

    def filled_in(self, sites: Sites, features: tuple[str, ...]) -> Self:
        """With whatever it takes from outside written into it, so that a lock records that too."""
        return self

    @property
    def needs_deployment(self) -> bool:
        return False

    @property
    def takes_widths(self) -> bool:
        """A design that follows deployment's distances sets its own."""
        return self.guarded and not self.needs_deployment

    @property
    def is_random(self) -> bool:
        """Whether a repeat gives other folds."""
        return False

    @property
    def scatters_sites(self) -> bool:
        """Whether test sites lie among training sites, so that a site, not a fold, is a unit of evidence."""
        return False

    @property
    def holds_out(self) -> str:
        """What a fold hides, in the plural: "rows", "sites", "regions", "groups" or "folds"."""
        return "regions"

    @property
    def times_dealt(self) -> int:
        return self.repeats if self.is_random else 1

    def fewest_folds(self, sites: Sites) -> int:
        """In one repeat, as far as the settings tell before any fold is made."""
        return getattr(self, "folds", None) or 1

    def widths(self, study_widths: tuple[float, ...]) -> tuple[float, ...]:
        if not self.takes_widths:
            return (0.0,)
        return self.buffers_km or ((0.0,) if self.scatters_sites else study_widths)


class FoldsOrShare(Design):
    """Things dealt at random, into folds or into one split."""

    folds: Folds | None = None
    test_share: Share | None = None
    one_of: ClassVar = [("folds", "test_share")]

    @model_validator(mode="before")
    @classmethod
    def _five_folds(cls, given: Any) -> Any:
        return {"folds": 5, **given} if isinstance(given, dict) and "test_share" not in given else given

    @property
    def is_random(self) -> bool:
        return True

    def controls(self, sites: Sites) -> Iterator[Control]:
        yield FOLDS_CONTROL if self.folds else SHARE_CONTROL
        one_split, folds = {"test_share": 0.2, "folds": None}, {"test_share": None, "folds": 5}
        yield Switch("test_share", "One split instead of folds", not self.folds, one_split, folds)


def with_names(regions: tuple[Any, ...]) -> tuple[Any, ...]:
    """Regions with no name are numbered, and no two may share one."""
    named = [region.model_copy(update={"name": region.name or str(n)}) for n, region in enumerate(regions, start=1)]
    for name, times in Counter(region.name for region in named).items():
        if times > 1:
            raise ValueError(f'{times} regions are called "{name}". Give each its own name')
    return tuple(named)
