"""A whole study, its file, and its plan."""

from holdout_core.study.schema import Study
from holdout_core.study.toml import parse_study, paths_in, read_study, study_settings, study_toml, with_paths

__all__ = ["Study", "parse_study", "paths_in", "read_study", "study_settings", "study_toml", "with_paths"]
