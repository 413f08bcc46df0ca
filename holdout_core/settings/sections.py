"""The tables [data], [deployment], [holdout] and [model]."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StringConstraints, ValidationError, ValidatorFunctionWrapHandler, field_validator

from holdout_core.basics.limits import MAX_TREES
from holdout_core.settings.read_options import ReadOptions
from holdout_core.settings.section import Corners, File, Length, Name, Names, Section, Width, Widths

RASTER_SUFFIXES = (".tif", ".tiff")
NameOrBlank = Annotated[str, StringConstraints(strip_whitespace=True)]


class Locations(Section):
    """A second table with a row for each site, joined to the data on the site ID."""

    path: File | None = None
    site: Name | None = None  # its column of IDs, if that is not named as in the data
    read: ReadOptions = ReadOptions()


class Data(Section):
    path: File | None = None
    x: NameOrBlank = ""
    y: NameOrBlank = ""
    crs: Name | None = None
    target: Name | None = None
    features: Names = ()
    site: Name | None = None
    time: Name | None = None
    depth: Name | None = None
    task: Literal["regression", "classification"] | None = None
    breakdown: Names = ()
    unit: str = ""
    catchment_km: Length | None = None
    preprocessed: bool = False
    simulated: bool = False
    credit: str = ""
    read: ReadOptions = ReadOptions()
    locations: Locations | None = None


class DeploymentSettings(Section):
    """Where the model will be used: a file of points or polygons, rasters, a drawn area, or a statement."""

    path: File | tuple[File, ...] | None = None
    area: Corners | None = None
    distance_km: Length | None = None
    among_sites: bool = False
    truth: Name | None = None
    read: ReadOptions = ReadOptions()
    one_of: ClassVar = [("path", "area", "distance_km", "among_sites")]

    @field_validator("path", mode="wrap")
    @classmethod
    def _one_file_or_rasters(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            path = validate(given)
        except ValidationError:
            raise ValueError("give the name of a file, or a list of GeoTIFFs") from None
        if not isinstance(path, tuple):
            return path
        if len(path) == 1:
            return path[0]
        if not path or any(each.suffix.lower() not in RASTER_SUFFIXES for each in path):
            raise ValueError("a list of files is for GeoTIFFs alone, which end in .tif")
        return path

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.path,) if isinstance(self.path, Path) else self.path or ()

    @property
    def is_raster(self) -> bool:
        return any(path.suffix.lower() in RASTER_SUFFIXES for path in self.paths)


class Headline(Section):
    design: Name
    buffer_km: Width = 0.0


class Holdout(Section):
    buffers_km: Widths | None = None
    headline: Headline | None = None
    test_from: date | None = None
    reason: str = ""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


class ModelSettings(Section):
    trees: Annotated[int, Field(ge=1, le=MAX_TREES)] | Literal["auto"] = "auto"
    engine: Literal["sklearn", "fast"] = "sklearn"
    log_target: bool = False
    regional_average: Names = ()
    neighbour_average: Annotated[int, Field(ge=1, le=100)] | None = None
    size_control: bool = False
    use: Name | None = None  # the model to report, in place of the recommended one


class Shape(Section):
    """A polygon in the data's CRS: its corners, or WKT for one with holes or several parts."""

    name: Name | None = None
    points: Corners | None = None
    wkt: str | None = None
    one_of: ClassVar = [("points", "wkt")]
