"""The schema of study.toml."""

from holdout_core.study.schema import Data, Deployment, Headline, Holdout, Model, Study
from holdout_core.study.toml import (
    changed,
    parse_study,
    paths_in,
    read_study,
    study_settings,
    study_toml,
    validated,
    with_paths,
)

__all__ = [
    "Data",
    "Deployment",
    "Headline",
    "Holdout",
    "Model",
    "Study",
    "changed",
    "parse_study",
    "paths_in",
    "read_study",
    "study_settings",
    "study_toml",
    "validated",
    "with_paths",
]
