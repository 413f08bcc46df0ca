"""What every table of a study shares."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from holdout_core.errors import did_you_mean
from holdout_core.limits import MAX_WIDTHS


class Section(BaseModel):
    """Frozen and hashable, so that work can be cached by its settings."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f'"{key}" is not a key here. {did_you_mean(str(key), cls.model_fields)}')
        return given

    def _one_of(self, *keys: str, required: bool = True) -> None:
        given = [key for key in keys if getattr(self, key) not in (None, False)]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} cannot go together. Keep one")
        if required and not given:
            raise ValueError(f"give one of {', '.join(keys)}")


def _tidy_widths(widths: tuple[float, ...]) -> tuple[float, ...]:
    widths = tuple(sorted({abs(width) for width in widths}))
    if not 1 <= len(widths) <= MAX_WIDTHS:
        raise ValueError(f"there are {len(widths)} widths. List between 1 and {MAX_WIDTHS}")
    return widths


def _possible_path(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("no file name has a null character. Write paths with /")
    return path


# Further than any two places on Earth are apart.
LONGEST_KM = 40_000
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
File = Annotated[Path, AfterValidator(_possible_path)]
Names = Annotated[tuple[Name, ...], AfterValidator(lambda names: tuple(dict.fromkeys(names)))]
Width = Annotated[float, Field(ge=0, le=LONGEST_KM)]
Length = Annotated[float, Field(gt=0, le=LONGEST_KM)]
Widths = Annotated[tuple[Width, ...], AfterValidator(_tidy_widths)]
Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
Corners = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3)]
