"""Writing a run's files: all are made first, and only then take the place of the earlier ones."""

import gzip
import io
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import IO, Any

from holdout_core.designs.plan import Plan
from holdout_core.errors import HoldoutError
from holdout_core.export.summary import summary_json
from holdout_core.export.tables import Pieces, fold_tables, result_tables, write_csv
from holdout_core.files import path_from, staged
from holdout_core.result import Result
from holdout_core.study import Study, paths_in, study_toml, with_paths
from holdout_core.views.report import report_html

Writer = Callable[[IO[bytes]], object]
_MARK = "# Written by Spatial Holdout, with every default filled in.\n"
_CLASS_FILES = ("class_counts.csv", "confusion.csv")
_FOLD_FILES = ("folds.csv", "fold_counts.csv")
_SCORE_FILES = ("predictions.csv", "scores.csv", "region_scores.csv", "breakdowns.csv", "summary.json", "report.html")


def csv_writer(make: Callable[[], Pieces]) -> Writer:
    return lambda file: write_csv(make(), file)


def filled_study(study: Study, move: Callable[[Path], Path]) -> str:
    return _MARK + study_toml(with_paths(study, move))


def result_files(result: Result, move: Callable[[Path], Path]) -> dict[str, Writer]:
    """Each file's name, and what writes it. `move` gives each input's path as study.toml will have it."""
    texts: dict[str, Callable[[], str]] = {
        "study.toml": lambda: filled_study(result.plan.study, move),
        "report.html": lambda: report_html(result),
        "summary.json": lambda: summary_json(result),
    }
    files = {name: csv_writer(make) for name, make in result_tables(result).items()}
    return files | {name: partial(lambda make, file: file.write(make().encode()), make) for name, make in texts.items()}


def as_bytes(write: Writer, compressed: bool = False) -> bytes:
    content = io.BytesIO()
    if compressed:
        with gzip.open(content, "wb", compresslevel=1) as file:
            packed: Any = file
            write(packed)
    else:
        write(content)
    return content.getvalue()


def check_folder(study: Study, folder: Path, source: Path | None = None) -> None:
    """Refuse a folder in which the output would replace something that the user wrote."""
    if folder.exists() and not folder.is_dir():
        raise HoldoutError(f'"{folder}" is a file. Give a folder to write to.')
    _spare_inputs(study, folder)
    other = folder / "study.toml"
    if other.is_file() and not _is_source(other, source) and not other.read_bytes().startswith(_MARK[:-1].encode()):
        raise HoldoutError(f'The output would replace your own "{other}". Write to another folder.')


def _spare_inputs(study: Study, folder: Path) -> None:
    # Letter case aside, as many disks have it.
    outputs = {str(folder.resolve() / name).lower() for name in (*_FOLD_FILES, *_SCORE_FILES, *_CLASS_FILES)}
    for path in paths_in(study):
        if outputs & {str(path.resolve()).lower(), str(path.parent.resolve() / path.name).lower()}:
            raise HoldoutError(f'The output would replace the input "{path.name}". Write to another folder.')


def _is_source(path: Path, source: Path | None) -> bool:
    return source is not None and path.resolve() == source.resolve()


def _write(files: dict[str, Writer], folder: Path, outdated: Iterable[str] = ()) -> None:
    with staged(folder / "output") as scratch:
        scratch.mkdir()
        for name, write in files.items():
            with (scratch / name).open("wb") as file:
                write(file)
        for name in outdated:
            (folder / name).unlink(missing_ok=True)
        for name in files:
            (scratch / name).replace(folder / name)


def write_folds(plan: Plan, folder: Path) -> None:
    _spare_inputs(plan.study, folder)
    _write({name: csv_writer(make) for name, make in fold_tables(plan.splits).items()}, folder)


def write_results(result: Result, folder: str | Path, source: Path | None = None) -> None:
    """Write every file of a result. The study file that it was run from, `source`, is never replaced."""
    folder = Path(folder)
    check_folder(result.plan.study, folder, source)
    files = result_files(result, partial(path_from, folder))
    if _is_source(folder / "study.toml", source):
        del files["study.toml"]
    _write(files, folder, outdated=set(_CLASS_FILES) - set(files))
