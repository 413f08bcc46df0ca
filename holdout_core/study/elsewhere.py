"""The planned sites or raster that `predict` is given, in place of the study's own deployment."""

from collections.abc import Sequence
from pathlib import Path

from holdout_core.settings import DeploymentSettings, changed, validated
from holdout_core.settings.read_options import ReadOptions
from holdout_core.study import Study

# What cells mean holds for any file of a study. How a file is laid out does not.
_CARRIED_OVER = {"missing", "keep_codes", "detection_limits", "date_order"}


def settings_for(study: Study, paths: Sequence[Path], sheet: str | None = None) -> DeploymentSettings:
    """The study's own deployment file is read as the study says, and any other by the same meanings of cells."""
    own, paths = study.deployment, [path.absolute() for path in paths]
    if own and [path.resolve() for path in own.paths] == [path.resolve() for path in paths]:
        read = own.read
    else:
        read = ReadOptions(**(own if own and own.paths else study.data).read.model_dump(include=_CARRIED_OVER))
    return validated(DeploymentSettings, {"path": paths, "read": changed(read, sheet=sheet or read.sheet)})
