"""Uploaded files and demos -> a stored study. A bad upload stores nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import staged, write_whole
from holdout_core.dashboard.editing import first_designs
from holdout_core.export import bundle
from holdout_core.reading import file_bytes, read_table
from holdout_core.run import plan_study
from holdout_core.settings import changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.study import Study, parse_study, paths_in, read_study, with_paths
from holdout_core.study.starter import guessed_data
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


def take_uploads(workspace: Workspace, uploads: Mapping[str, bytes], read: ReadOptions) -> Stored:
    """One table; a study file with the files that it names; or a packed study."""
    study_files = [name for name in uploads if name.lower().endswith(".toml")]
    if len(study_files) == 1:
        return _take_study(workspace, parse_study(uploads[study_files[0]]), uploads)
    if len(uploads) != 1:
        raise HoldoutError("Upload one table, one packed study, or one study.toml together with its files.")
    [(name, content)] = uploads.items()
    if bundle.is_bundle(content):
        return bundle.unpack(content, workspace)
    name = plain_name(name)
    with on_disk(workspace, uploads) as paths:
        data, _ = guessed_data(read_table(paths[name], read), Path(name), read)
    return studies.create(workspace, name, Study(data=data, designs=first_designs()), {Path(name): content})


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
