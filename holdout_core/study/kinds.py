"""The keys of each kind of design. Its rule is in the file of the same name in `designs/`."""

from collections import Counter
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from holdout_core.limits import MAX_FITS
from holdout_core.study.section import Coordinate, Corners, File, Length, Name, Names, Section, Widths

Folds = Annotated[int, Field(ge=2, le=MAX_FITS)]
Count = Annotated[int, Field(ge=1, le=MAX_FITS)]
Share = Annotated[float, Field(gt=0, lt=1)]


class Kind(Section):
    kind: str
    buffers_km: Widths | None = None
    repeats: Count = 1

    # Unguarded designs skip the buffer step: they show what people do today.
    guarded: ClassVar[bool] = True

    @property
    def takes_widths(self) -> bool:
        return self.guarded

    @property
    def is_random(self) -> bool:
        """Whether a repeat gives other folds."""
        return False

    @property
    def times_dealt(self) -> int:
        return self.repeats if self.is_random else 1

    @property
    def scatters_sites(self) -> bool:
        """Whether test sites lie among training sites, so that a site, not a fold, is a unit of evidence."""
        return False

    def fewest_folds(self, site_count: int) -> int:
        """In one repeat, as far as the settings tell before any fold is made."""
        return (
            getattr(self, "folds", None) or getattr(self, "count", None) or len(getattr(self, "regions", None) or "1")
        )

    def widths(self, study_widths: tuple[float, ...]) -> tuple[float, ...]:
        if not self.takes_widths:
            return (0.0,)
        return self.buffers_km or ((0.0,) if self.scatters_sites else study_widths)


class _FoldsOrShare(Kind):
    folds: Folds | None = None
    test_share: Share | None = None

    @model_validator(mode="before")
    @classmethod
    def _five_folds(cls, given: Any) -> Any:
        return {"folds": 5, **given} if isinstance(given, dict) and "test_share" not in given else given

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        self._one_of("folds", "test_share")
        return self

    @property
    def is_random(self) -> bool:
        return True


class Random(_FoldsOrShare):
    kind: Literal["random"] = "random"
    guarded: ClassVar[bool] = False

    @property
    def scatters_sites(self) -> bool:
        return True


class Groups(_FoldsOrShare):
    kind: Literal["groups"] = "groups"
    column: Name | None = None

    @property
    def scatters_sites(self) -> bool:
        return self.column is None


class Clusters(Kind):
    kind: Literal["clusters"] = "clusters"
    folds: Folds | Literal["elbow"] = 5
    test_share: Share | None = None
    space: Literal["ground", "features"] = "ground"
    features: Names | None = None  # those that make up the space. Left out: the data's, when the test is locked.

    def fewest_folds(self, site_count: int) -> int:
        return 1 if self.test_share else 2 if self.folds == "elbow" else self.folds


class Disc(Section):
    name: Name | None = None
    x: Coordinate
    y: Coordinate
    radius_km: Length


class Shape(Section):
    """A polygon in the data's CRS: its corners, or WKT for one with holes or several parts."""

    name: Name | None = None
    points: Corners | None = None
    wkt: str | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        self._one_of("points", "wkt")
        return self


def _named(regions: tuple[Any, ...]) -> tuple[Any, ...]:
    named = [r.model_copy(update={"name": r.name or str(n)}) for n, r in enumerate(regions, start=1)]
    for name, times in Counter(region.name for region in named).items():
        if times > 1:
            raise ValueError(f'{times} regions are called "{name}". Give each its own name')
    return tuple(named)


class Discs(Kind):
    kind: Literal["discs"] = "discs"
    regions: Annotated[tuple[Disc, ...], AfterValidator(_named)] | None = None
    count: Count | None = None
    radius_km: Length | None = None

    @model_validator(mode="after")
    def _listed_or_spread(self) -> Self:
        self._one_of("regions", "count")
        self._one_of("regions", "radius_km")
        return self


class Polygons(Kind):
    kind: Literal["polygons"] = "polygons"
    path: File | None = None
    sheet: Name | None = None  # the file's layer or sheet
    regions: Annotated[tuple[Shape, ...], AfterValidator(_named)] | None = None

    @model_validator(mode="after")
    def _file_or_inline(self) -> Self:
        self._one_of("path", "regions")
        return self


class Blocks(Kind):
    kind: Literal["blocks"] = "blocks"
    size_km: Annotated[Length, Field(ge=1e-4)]
    shape: Literal["square", "hexagon"] = "square"
    folds: Folds = 5
    assign: Literal["balanced", "checkerboard"] = "balanced"

    @model_validator(mode="before")
    @classmethod
    def _fewest_colours(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("assign") == "checkerboard":
            return {"folds": 3 if given.get("shape") == "hexagon" else 2, **given}
        return given

    @property
    def is_random(self) -> bool:
        return self.assign == "balanced"


class LeaveOneOut(Kind):
    kind: Literal["leave_one_out"] = "leave_one_out"
    count: Count | None = None
    match: bool = False

    def fewest_folds(self, site_count: int) -> int:
        return self.count or site_count

    @property
    def takes_widths(self) -> bool:
        return not self.match

    @property
    def is_random(self) -> bool:
        return self.count is not None


class Matched(Kind):
    kind: Literal["matched"] = "matched"
    folds: Folds = 10
    max_share: Share = 0.5

    @property
    def takes_widths(self) -> bool:
        return False


class Given(Kind):
    kind: Literal["given"] = "given"
    column: Name
    guarded: ClassVar[bool] = False


Design = Annotated[
    Random | Groups | Clusters | Discs | Polygons | Blocks | LeaveOneOut | Matched | Given, Field(discriminator="kind")
]
