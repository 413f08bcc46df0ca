"""What every table of a study shares, and errors that name the key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar, Union

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic.functional_serializers import PlainSerializer
from pydantic_core import ErrorDetails

from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.basics.limits import MAX_WIDTHS
from holdout_core.settings.read_options import ReadOptions


class Section(BaseModel):
    """Frozen and hashable, so that work can be cached by its settings."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)
    one_of: ClassVar[list[tuple[str, ...]]] = []  # sets of keys, of each of which exactly one must be given

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f'"{key}" is not a key here. {did_you_mean(str(key), cls.model_fields)}')
        return given

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        for keys in self.one_of:
            given = [key for key in keys if getattr(self, key) not in (None, False)]
            if len(given) > 1:
                raise ValueError(f"{' and '.join(given)} cannot go together. Keep one")
            if not given:
                raise ValueError(f"give one of {', '.join(keys)}")
        return self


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
File = Annotated[Path, AfterValidator(_possible_path), PlainSerializer(Path.as_posix)]
Names = Annotated[tuple[Name, ...], AfterValidator(lambda names: tuple(dict.fromkeys(names)))]
Width = Annotated[float, Field(ge=0, le=LONGEST_KM)]
Length = Annotated[float, Field(gt=0, le=LONGEST_KM)]
Widths = Annotated[tuple[Width, ...], AfterValidator(_tidy_widths)]
Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
Corners = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3)]
Settings = TypeVar("Settings", bound=BaseModel)


def one_kind_of(kinds: tuple[type[Section], ...]) -> Any:
    """The type of a table whose `kind` key says which of these it is."""
    return Annotated[Union[kinds], Field(discriminator="kind")]  # noqa: UP007


def validated(section: type[Settings], given: Mapping[str, Any]) -> Settings:
    """Check settings against the schema. A value of None leaves its key out."""
    try:
        return section.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        raise HoldoutError(_explain(error.errors()[0])) from None


def changed(section: Settings, **settings: Any) -> Settings:
    """A checked copy with some settings changed."""
    kept = {key: getattr(section, key) for key in section.model_fields_set}
    return validated(type(section), kept | settings)


def _explain(fault: ErrorDetails) -> str:
    # Pydantic also lists which member of a union it tried, which is no key of the file.
    steps = [step for step in fault["loc"] if not str(step).startswith(("constrained-", "literal[", "func"))]
    if steps[:1] in (["designs"], ["models"]):
        del steps[2:3]
    key = "".join(f" (item {step + 1})" if isinstance(step, int) else f".{step}" for step in steps)[1:]
    context = fault.get("ctx", {})
    match fault["type"]:
        case "missing":
            return f"{key} is missing. Add it to the study."
        case "union_tag_not_found":
            return f'{key} has no kind. Add one, such as kind = "{"forest" if steps[0] == "models" else "discs"}".'
        case "union_tag_invalid":
            kinds = context["expected_tags"].replace("'", "").split(", ")
            return (
                f'{key}: "{context["tag"]}" is no kind of {str(steps[0])[:-1]}. {did_you_mean(context["tag"], kinds)}'
            )
        case "extra_forbidden":
            return f"{key} is not a key. {did_you_mean(str(steps[-1]), ReadOptions.model_fields)}"
        case "value_error":
            said = str(context["error"])
            return f"{key or 'The study'}: {said}{'' if said.endswith(('.', '?')) else '.'}"
        case _ if key == "format":
            return f"This study has format {fault['input']!r}, and this release reads format 1. Upgrade it."
    wanted = fault["msg"].replace("Input", "It").replace("valid tuple", "list in [ ]")
    return f"{key} is {fault['input']!r:.80}. {wanted}."
