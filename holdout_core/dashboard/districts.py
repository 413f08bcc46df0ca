"""Predicting at a file other than the study's deployment. It changes neither the study nor its lock."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import write_whole
from holdout_core.predicting.forecast import Forecast
from holdout_core.result import Result
from holdout_core.run import Step, finished, predict_at
from holdout_core.settings import DeploymentSettings
from holdout_core.sites.deployment import place_deployment
from holdout_core.workspace.studies import Stored, plain_name


def keep_district(stored: Stored, name: str, content: bytes) -> Path:
    """The file goes when the study does."""
    path = stored.folder / "districts" / hashlib.sha256(content).hexdigest()[:12] / plain_name(name)
    write_whole(path, content)
    return path


def districts_of(stored: Stored) -> list[Path]:
    """Oldest first."""
    return sorted(stored.folder.glob("districts/*/*"), key=lambda path: path.stat().st_mtime_ns)


def forecast_for(stored: Stored, result: Result, path: Path, show: Callable[[Step], object]) -> Forecast:
    """`show` is given each step of the work."""
    try:
        deployment = place_deployment(DeploymentSettings(path=path), result.plan.sites)
        assert deployment
        return finished(predict_at(result.plan, deployment, stored.workspace, chosen=result.chosen), show)
    except HoldoutError as error:
        raise HoldoutError(f'"{path.name}" cannot be predicted. {error}') from None
