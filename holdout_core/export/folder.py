"""Writing a run's files: all are made first, and only then take the place of the earlier ones."""

import io
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import check_writable, path_from, staged
from holdout_core.designs.fold import Split
from holdout_core.export.fold_file import splits_to_write
from holdout_core.export.geotiff import OnProgress
from holdout_core.export.ownership import CLASS_FILES, FOLD_FILES, SCORE_FILES, STUDY_MARK, Contents, contents_of
from holdout_core.export.predictions import Writer, prediction_writers
from holdout_core.export.replacing import digest, replace_files, settled, was_written_to
from holdout_core.export.snippets import python_snippet, r_snippet
from holdout_core.export.summary import summary_json
from holdout_core.export.tables import Pieces, fold_rows, fold_tables, result_tables, write_csv
from holdout_core.result import Result
from holdout_core.study import Study, study_toml, with_paths
from holdout_core.study.plan import Plan
from holdout_core.views.report import report_html

PLANNED_TABLE, PLANNED_RASTER = "deployment_predictions.csv", "deployment_predictions.tif"
_MODEL_FILES = ("model_scores.csv", "tunings.csv", "importances.csv", PLANNED_TABLE, PLANNED_RASTER)
_OTHER_FILES = ("table.csv", "gap_steps.csv", "summary.json", "report.html", "study.toml")
FILES_OF_RUN = (*FOLD_FILES, *SCORE_FILES, *CLASS_FILES, *_MODEL_FILES, *_OTHER_FILES)
# What table.csv is called in a folder where a file of the user's has that name.
SPARE_TABLE_NAME = "table_as_read.csv"


def csv_writer(make: Callable[[], Pieces]) -> Writer:
    return lambda file: write_csv(make(), file)


def result_files(
    result: Result, move: Callable[[Path], Path], on_progress: OnProgress | None = None
) -> dict[str, Writer]:
    """Each file's name, and what writes it. `move` gives each input's path as study.toml will have it."""

    def study_file() -> str:
        return STUDY_MARK + "\n" + study_toml(with_paths(result.plan.study, move))

    files = {name: csv_writer(make) for name, make in result_tables(result).items()}
    forecast = result.forecast
    if forecast and forecast.planned and forecast.deployment.raster:
        # The table would hold only a sample of the cells.
        del files[PLANNED_TABLE]
        files[PLANNED_RASTER] = prediction_writers(forecast, on_progress)[".tif"]
    return files | {
        "study.toml": lambda file: file.write(study_file().encode()),
        "report.html": lambda file: file.write(report_html(result).encode()),
        "summary.json": lambda file: file.write(summary_json(result).encode()),
    }


def as_bytes(write: Writer) -> bytes:
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def zip_folds(plan: Plan, splits: Sequence[Split], example: Split, file: IO[bytes]) -> None:
    """A fold file with the table whose rows it counts, and programs that use the folds of `example`."""
    tables = fold_tables(splits)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("table.csv", "folds.csv"):
            with archive.open(name, "w", force_zip64=True) as member:
                write_csv(tables[name](), member)
        archive.writestr("use_folds.py", python_snippet(plan, example))
        archive.writestr("use_folds.R", r_snippet(plan, example))


def check_folder(study: Study, folder: Path, source: Path | None = None, names: Collection[str] = FILES_OF_RUN) -> None:
    """Refuse a folder that cannot be written to, or in which the output would replace a file of the user's."""
    if folder.exists() and not folder.is_dir():
        raise HoldoutError(f'"{folder}" is a file. Give a folder to write to.')
    check_writable(folder)
    with settled(folder) if was_written_to(folder) else nullcontext():
        _names_in(contents_of(study, folder, source), names, source)


def _names_in(contents: Contents, names: Collection[str], source: Path | None) -> dict[str, str]:
    """The name that each file takes in a folder, never one of the user's. The study file that was run is left out."""
    taken = {name: name for name in names}
    if contents.is_users("table.csv"):
        taken["table.csv"] = SPARE_TABLE_NAME
    if source and source.resolve() == (contents.folder / "study.toml").resolve():
        taken.pop("study.toml", None)
    for name in filter(contents.is_users, taken.values()):
        whose = "the input" if name.lower() in contents.inputs else "your own"
        raise HoldoutError(f'The output would replace {whose} "{contents.folder / name}". Write to another folder.')
    return taken


def _write(files: dict[str, Writer], plan: Plan, folder: Path, source: Path | None, fold_file: str) -> list[str]:
    if splits := splits_to_write(plan, fold_file):
        files["folds.csv"] = csv_writer(partial(fold_rows, splits))
    else:
        del files["folds.csv"]
    check_folder(plan.study, folder, source, files)
    with staged(folder / "output") as scratch:
        scratch.mkdir()
        for name, write in files.items():
            with (scratch / name).open("wb") as file:
                write(file)
        # The folder is looked at again, as another command may have written to it meanwhile.
        with settled(folder):
            contents = contents_of(plan.study, folder, source)
            names = _names_in(contents, files, source)
            for name in files:
                if name in names:
                    (scratch / name).rename(scratch / names[name])
                else:
                    (scratch / name).unlink()
            digests = {name: digest(scratch / name) for name in names.values()}
            replace_files(folder, contents.earlier, scratch, contents.kept | digests)
    return list(names.values())


def write_folds(plan: Plan, folder: Path, source: Path | None = None, *, fold_file: str = "all") -> list[str]:
    """Write the files that need no fit, in place of all earlier output, and give their names."""
    files = {name: csv_writer(make) for name, make in fold_tables(plan.splits).items()}
    return _write(files, plan, folder, source, fold_file)


def write_results(
    result: Result,
    folder: str | Path,
    source: Path | None = None,
    *,
    fold_file: str = "all",
    on_progress: OnProgress | None = None,
) -> list[str]:
    """Write every file of a result, in place of all earlier output in the folder.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.
    folder : str or Path
        It is made if need be. Files of your own in it are left alone.
    source : Path, optional
        The study file that was run, which is never replaced.
    fold_file : {"all", "headline", "none"}
        The designs and widths that folds.csv holds. With "none" it is not written.
    on_progress : callable, optional
        If the deployment is a raster, it is called after each window with the share of the cells that is done.

    Returns
    -------
    list of str
        The names of the files written.

    Raises
    ------
    HoldoutError
        If folds.csv would pass its limit, a file of yours would be replaced, or the folder cannot be
        written to. The earlier files are then as they were.

    Examples
    --------
    >>> write_results(evaluate("study.toml"), "results")  # doctest: +SKIP
    """
    folder = Path(folder)
    files = result_files(result, partial(path_from, folder), on_progress)
    return _write(files, result.plan, folder, source, fold_file)
