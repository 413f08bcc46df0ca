"""Giving a column a role, and keeping the features consistent with it."""

from typing import Any

from holdout_core.settings import changed
from holdout_core.study import Study


def _with_data(study: Study, **settings: Any) -> Study:
    return changed(study, data=changed(study.data, **settings))


def with_role(study: Study, role: str, column: str | None) -> Study:
    """A column that becomes the target, the ID or a coordinate stops being a feature."""
    data = study.data
    features = [name for name in data.features if role == "depth" or name != column]
    if role in ("x", "y") and uses_location(study):
        features = [column if name == getattr(data, role) and column else name for name in features]
    task = None if role == "target" else data.task
    return _with_data(study, features=features, task=task, **{role: column})


def uses_location(study: Study) -> bool:
    return study.data.x in study.data.features or study.data.y in study.data.features


def with_features(study: Study, features: list[str], location: bool) -> Study:
    place = [name for name in (study.data.x, study.data.y) if name]
    others = [name for name in features if name not in place]
    return _with_data(study, features=others + place if location else others)
