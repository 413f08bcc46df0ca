"""study.toml <-> Study."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli_w

from holdout_core.basics.errors import HoldoutError
from holdout_core.settings import validated
from holdout_core.study.schema import Study

_MAX_STUDY_BYTES = 20 * 2**20


def with_paths(study: Study, move: Callable[[Path], Path]) -> Study:
    """The study with every path in it passed through `move`."""

    def moved(section: Any) -> Any:
        path = getattr(section, "path", None)
        if locations := getattr(section, "locations", None):
            section = section.model_copy(update={"locations": moved(locations)})
        if isinstance(path, tuple):
            return section.model_copy(update={"path": tuple(map(move, path))})
        return section if path is None else section.model_copy(update={"path": move(path)})

    designs = {name: moved(design) for name, design in study.designs.items()}
    models = {name: moved(model) for name, model in study.models.items()}
    return study.model_copy(
        update={"data": moved(study.data), "deployment": moved(study.deployment), "designs": designs, "models": models}
    )


def paths_in(study: Study) -> list[Path]:
    sections = [study.data, study.data.locations, study.deployment, *study.designs.values(), *study.models.values()]
    paths: list[Path] = []
    for path in filter(None, (getattr(section, "path", None) for section in sections)):
        paths += path if isinstance(path, tuple) else [path]
    return list(dict.fromkeys(paths))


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
    # What a model leaves out stays out, so that it goes on following [model] and the features.
    settings.pop("models", None)
    for name, model in study.models.items():
        own = model.model_dump(exclude_none=True, exclude_unset=True)
        settings.setdefault("models", {})[name] = {"kind": model.kind, **own}
    return {"format": study.format, **settings}


def study_toml(study: Study) -> str:
    return tomli_w.dumps(study_settings(study))
