"""Uploaded files and demos -> a stored study. A bad upload stores nothing."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import staged, write_whole
from holdout_core.basics.wording import listed
from holdout_core.dashboard.editing import first_designs
from holdout_core.dashboard.rasters import attach_raster, is_raster_file
from holdout_core.export import bundle
from holdout_core.reading import file_bytes, read_table
from holdout_core.run import plan_study
from holdout_core.settings import Data, Locations, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.study import Study, parse_study, paths_in, read_study, with_paths
from holdout_core.study.starter import guessed_again, guessed_data
from holdout_core.workspace import studies
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.studies import Stored, plain_name


@contextmanager
def on_disk(workspace: Workspace, uploads: Mapping[str, bytes]) -> Iterator[dict[str, Path]]:
    """Uploads as files in a scratch folder of the workspace, to be tried before they are kept."""
    workspace.make()
    with staged(workspace.root / "upload") as scratch:
        paths = {plain_name(name): scratch / plain_name(name) for name in uploads}
        for name, content in uploads.items():
            write_whole(paths[plain_name(name)], content, durable=False)
        yield paths


@contextmanager
def refusing(names: Iterable[str]) -> Iterator[None]:
    """A fault says which files it refuses."""
    try:
        yield
    except HoldoutError as error:
        quoted = listed(f'"{plain_name(name)}"' for name in names)
        raise HoldoutError(f"{quoted} could not be used. {error}") from None


def is_study_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def take_uploads(workspace: Workspace, uploads: Mapping[str, bytes], read: ReadOptions) -> Stored:
    """A table, read as `read` says, perhaps with its locations and a raster; a study file with its files; or a zip."""
    study_files = list(filter(is_study_file, uploads))
    if len(study_files) == 1:
        with refusing(study_files):
            return _take_study(workspace, parse_study(uploads[study_files[0]]), uploads)
    if rasters := list(filter(is_raster_file, uploads)):
        return _take_with_raster(workspace, uploads, rasters, read)
    files = {Path(plain_name(name)): content for name, content in uploads.items()}
    if study_files or len(files) != len(uploads) or len(files) not in (1, 2):
        raise HoldoutError(
            "Upload one table, a table and its table of locations, one packed study, "
            "or one study.toml together with its files."
        )
    if len(uploads) == 1:
        [(name, content)] = uploads.items()
        with refusing([name]):
            if bundle.is_bundle(content):
                return bundle.unpack(content, workspace)
    with on_disk(workspace, uploads) as paths:
        first, *others = paths.values()
        data = _guessed_together(first, *others) if others else _guessed_alone(first, read)
    study = with_paths(Study(data=data, designs=first_designs()), lambda path: Path(path.name))
    return studies.create(workspace, str(study.data.path), study, files)


def _take_with_raster(
    workspace: Workspace, uploads: Mapping[str, bytes], rasters: list[str], read: ReadOptions
) -> Stored:
    tables = {name: content for name, content in uploads.items() if name not in rasters}
    if len(rasters) > 1 or not tables:
        raise HoldoutError("Upload one GeoTIFF, with a band for each feature, together with your table of sites.")
    stored = take_uploads(workspace, tables, read)
    try:
        return attach_raster(stored, rasters[0], uploads[rasters[0]])
    except HoldoutError as error:
        studies.delete(stored)
        raise HoldoutError(
            f'"{plain_name(rasters[0])}" could not be used. {error} Or upload the table alone, check its columns, '
            "and give the raster on Design."
        ) from None


def _guessed_alone(path: Path, read: ReadOptions) -> Data:
    with refusing([path.name]):
        return guessed_data(read_table(path, read), path, read)[0]


def _guessed_together(*paths: Path) -> Data:
    """The table of locations is the one with coordinates, or if none are recognised the shorter."""
    placed, length = {}, {}
    for path in paths:
        with refusing([path.name]):
            table = read_table(path)
            placed[path], length[path] = guessed_data(table, path, ReadOptions())[1], len(table)
    with refusing(path.name for path in paths):
        if all(placed.values()):
            raise HoldoutError(
                "Both have coordinates, so neither is clearly the table of locations. "
                'Upload the one with the column to predict, and give the other under "Add locations".'
            )
        rows, locations = sorted(paths, key=lambda path: (placed[path], -length[path]))
        return guessed_again(Data(path=rows, locations=Locations(path=locations)))


def _take_study(workspace: Workspace, study: Study, uploads: Mapping[str, bytes]) -> Stored:
    with on_disk(workspace, uploads) as paths:

        def uploaded(path: Path) -> Path:
            # Only the name counts: a path in an uploaded study never reaches the server's own files.
            if plain_name(path) not in paths:
                raise HoldoutError(f'The study needs the file "{plain_name(path)}". Upload them together.')
            return paths[plain_name(path)]

        study = with_paths(study, uploaded)
        return _store(workspace, plain_name(study.data.path or ""), study)


def _store(workspace: Workspace, title: str, study: Study) -> Stored:
    """With its designs and the table's own spelling of names written out, for the pages to show."""
    filled = plan_study(study, workspace).study
    study = changed(study, data=filled.data, model=filled.model, designs=filled.designs)
    return studies.create(workspace, title, study, {path: file_bytes(path) for path in paths_in(study)})


def take_demo(workspace: Workspace, title: str, path: Path, locked: bool) -> Stored:
    """A fresh copy of a demo; or a `locked` one, which is the first that was locked if there is one."""
    earlier = [each for each in studies.stored_studies(workspace) if each.title == title and each.lock_id]
    if locked and earlier:
        return earlier[-1]
    stored = _store(workspace, title, read_study(path))
    return studies.lock(stored, plan_study(stored.study, workspace)) if locked else stored
