"""The folds of a study that has not been run, with all that is needed to make them again."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from holdout_core.designs.fold import Split
from holdout_core.export.folder import zip_folds
from holdout_core.reading import file_bytes
from holdout_core.study import paths_in, study_toml, with_paths
from holdout_core.study.plan import Plan


def zip_design(plan: Plan, splits: Sequence[Split], example: Split, file: IO[bytes]) -> None:
    """What `zip_folds` writes, then study.toml and the files that it names. `file` must also be readable."""
    zip_folds(plan, splits, example, file)
    inside = {path: Path("data", str(number), path.name) for number, path in enumerate(paths_in(plan.study), start=1)}
    with ZipFile(file, "a", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("study.toml", study_toml(with_paths(plan.study, inside.__getitem__)))
        for path, name in inside.items():
            archive.writestr(name.as_posix(), file_bytes(path))
