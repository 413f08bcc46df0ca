"""study.toml <-> Study, with errors that name the key."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from holdout_core.errors import HoldoutError, did_you_mean
from holdout_core.read_options import ReadOptions
from holdout_core.study.schema import Study

Settings = TypeVar("Settings", bound=BaseModel)
_MAX_STUDY_BYTES = 20 * 2**20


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
    if steps[:1] == ["designs"]:
        del steps[2:3]
    key = "".join(f" (item {step + 1})" if isinstance(step, int) else f".{step}" for step in steps)[1:]
    context = fault.get("ctx", {})
    match fault["type"]:
        case "missing":
            return f"{key} is missing. Add it to the study."
        case "union_tag_not_found":
            return f'{key} has no kind. Add one, such as kind = "discs".'
        case "union_tag_invalid":
            kinds = context["expected_tags"].replace("'", "").split(", ")
            return f'{key}: "{context["tag"]}" is no kind of design. {did_you_mean(context["tag"], kinds)}'
        case "extra_forbidden":
            return f"{key} is not a key. {did_you_mean(str(steps[-1]), ReadOptions.model_fields)}"
        case "value_error":
            said = str(context["error"])
            return f"{key or 'The study'}: {said}{'' if said.endswith(('.', '?')) else '.'}"
        case _ if key == "format":
            return f"This study has format {fault['input']!r}, and this release reads format 1. Upgrade it."
    wanted = fault["msg"].replace("Input", "It").replace("valid tuple", "list in [ ]")
    return f"{key} is {fault['input']!r:.80}. {wanted}."


def with_paths(study: Study, move: Callable[[Path], Path]) -> Study:
    """The study with every path in it passed through `move`."""

    def moved(section: Any) -> Any:
        path = getattr(section, "path", None)
        return section if path is None else section.model_copy(update={"path": move(path)})

    designs = {name: moved(design) for name, design in study.designs.items()}
    return study.model_copy(
        update={"data": moved(study.data), "deployment": moved(study.deployment), "designs": designs}
    )


def paths_in(study: Study) -> list[Path]:
    sections = [study.data, study.deployment, *study.designs.values()]
    return list(dict.fromkeys(path for section in sections if (path := getattr(section, "path", None))))


def parse_study(content: bytes) -> Study:
    """The study in a file's bytes, with its paths as written."""
    if len(content) > _MAX_STUDY_BYTES:
        raise HoldoutError("The study file is over 20 MB. Keep large shapes in a file of their own.")
    try:
        given = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise HoldoutError("The study file is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise HoldoutError(
            f"The study file is not valid TOML: {error}. Put text in straight quotes, and write paths with /."
        ) from None
    return validated(Study, given)


def read_study(path: Path) -> Study:
    """The study in a file, with its paths taken from the file's folder."""
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_STUDY_BYTES + 1)
    except OSError as error:
        raise HoldoutError(
            f'Cannot open the study "{path}": {error.strerror}. `holdout init TABLE` writes one.'
        ) from None
    return with_paths(parse_study(content), lambda inner: path.absolute().parent / inner)


def study_settings(study: Study, every_default: bool = True) -> dict[str, Any]:
    """The study as plain values. Without `every_default`, what was left out stays out."""
    settings = study.model_dump(exclude_none=True, exclude_unset=not every_default)
    for name, design in study.designs.items():
        settings["designs"][name] = {"kind": design.kind, **settings["designs"][name]}
    return {"format": study.format, **_plain(settings)}


def study_toml(study: Study) -> str:
    return tomli_w.dumps(study_settings(study))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return value.as_posix() if isinstance(value, Path) else value
