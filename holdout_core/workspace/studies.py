"""The studies that the dashboard keeps: each a folder with one record and copies of its files."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import staged, write_whole
from holdout_core.settings import changed, validated
from holdout_core.study import Study, paths_in, with_paths
from holdout_core.study.plan import Plan
from holdout_core.workspace import locks
from holdout_core.workspace.coverage import covered_part, with_designs_fixed
from holdout_core.workspace.history import History, State
from holdout_core.workspace.home import Workspace

_RECORD = "study.json"
_LONGEST_TITLE = 200
_LOCKED = "This study is locked. Unlock it on the Design page to change its test."


class _Record(BaseModel):
    format: Literal[1] = 1
    title: str
    saved_at: AwareDatetime
    data_keys: tuple[locks.Key, ...] = ()
    lock_id: locks.Key | None = None
    study: dict[str, Any]
    history: History = History()


@dataclass(frozen=True)
class Stored:
    workspace: Workspace
    id: str
    title: str
    study: Study
    data_keys: tuple[str, ...] = ()  # all that it has been locked on; the last is its lock's
    lock_id: str | None = None
    saved_at: datetime | None = None
    history: History = field(default_factory=History)

    @property
    def folder(self) -> Path:
        return self.workspace.studies / self.id

    @property
    def state(self) -> State:
        return State.of(self.study, self.folder)

    @property
    def files(self) -> set[Path]:
        """Those that the study names now, and those that undo or redo would need."""
        return {*paths_in(self.study), *(self.folder / name for name in self.history.files)}


def plain_name(name: str | Path) -> str:
    """The last part of a path from any system, with nothing that could lead out of a folder."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", PureWindowsPath(name).name).strip(". ")
    return safe.encode(errors="replace")[-150:].decode(errors="ignore") or "file"


def _place_of(name: str | Path, content: bytes) -> Path:
    return Path("files", hashlib.sha256(content).hexdigest()[:12], plain_name(name))


def create(
    workspace: Workspace,
    title: str,
    study: Study,
    files: Mapping[Path, bytes],
    data_keys: tuple[str, ...] = (),
    lock_id: str | None = None,
) -> Stored:
    """Store a study. Each path in it must be a key of `files`: none is ever opened."""
    for path in paths_in(study):
        if path not in files:
            raise HoldoutError(f'The study needs the file "{plain_name(path)}". Upload them together.')
    stored = Stored(workspace, secrets.token_hex(8), title, study, data_keys, lock_id)
    stored = replace(stored, study=with_paths(study, lambda path: stored.folder / _place_of(path, files[path])))
    workspace.make()
    with staged(stored.folder) as scratch:
        for path in paths_in(study):
            write_whole(scratch / _place_of(path, files[path]), files[path])
        write_whole(scratch / _RECORD, _record(stored))
        scratch.rename(stored.folder)
    return stored


def _record(stored: Stored) -> bytes:
    record = _Record(
        title=stored.title,
        saved_at=datetime.now(UTC),
        data_keys=stored.data_keys,
        lock_id=stored.lock_id,
        study=stored.state.settings,
        history=stored.history,
    )
    return record.model_dump_json().encode()


def load(workspace: Workspace, study_id: str) -> Stored | None:
    if not re.fullmatch(r"[0-9a-f]{16}", study_id):
        return None
    folder = workspace.studies / study_id
    try:
        record = _Record.model_validate_json((folder / _RECORD).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise HoldoutError(
            "This stored study is damaged, or from a later release. Upgrade, or upload it again."
        ) from None
    study = with_paths(validated(Study, record.study), lambda path: folder / path)
    return Stored(
        workspace, study_id, record.title, study, record.data_keys, record.lock_id, record.saved_at, record.history
    )


def stored_studies(workspace: Workspace) -> list[Stored]:
    """Those that can be opened, latest first."""
    found = []
    for folder in workspace.studies.glob("*"):
        with suppress(HoldoutError):
            found.append(load(workspace, folder.name))
    return sorted(filter(None, found), key=lambda stored: str(stored.saved_at), reverse=True)


def _amend(stored: Stored, change: Callable[[Stored], Stored]) -> Stored:
    """Change the record as it is on disk now, which another tab may have changed."""
    with stored.workspace.exclusive():
        current = load(stored.workspace, stored.id)
        if current is None:
            raise HoldoutError("This study has been deleted. Open another.")
        amended = change(current)
        write_whole(stored.folder / _RECORD, _record(amended))
        for path in current.files - amended.files:
            path.unlink(missing_ok=True)
        return amended


def revise(stored: Stored, change: Callable[[Study], Study]) -> Stored:
    def revised(current: Stored) -> Stored:
        if current.lock_id:
            current = replace(current, study=with_designs_fixed(current.study))
        study = change(current.study)
        if current.lock_id and covered_part(study) != covered_part(current.study):
            raise HoldoutError(_LOCKED)
        if study.model_dump() == current.study.model_dump():
            return replace(current, study=study)
        return replace(current, study=study, history=current.history.after_edit(current.state))

    return _amend(stored, revised)


def undo(stored: Stored) -> Stored:
    """Take back the latest edit, from whichever tab it came."""
    return _step(stored, History.undone)


def redo(stored: Stored) -> Stored:
    return _step(stored, History.redone)


def _step(stored: Stored, step: Callable[[History, State], tuple[State, History]]) -> Stored:
    def stepped(current: Stored) -> Stored:
        if current.lock_id:
            raise HoldoutError(_LOCKED)
        state, history = step(current.history, current.state)
        return replace(current, study=state.study(current.folder), history=history)

    return _amend(stored, stepped)


def revise_with_file(stored: Stored, name: str, content: bytes, change: Callable[[Study, Path], Study]) -> Stored:
    """The file is kept only if the study then names it."""
    path = stored.folder / _place_of(name, content)

    def with_file(study: Study) -> Study:
        write_whole(path, content)
        return change(study, path)

    try:
        return revise(stored, with_file)
    finally:
        # As it is on disk: another tab may have added the same file.
        with stored.workspace.exclusive():
            if (current := load(stored.workspace, stored.id)) and path not in current.files:
                path.unlink(missing_ok=True)


def lock(stored: Stored, plan: Plan) -> Stored:
    taken = locks.take(stored.workspace, plan)

    def locked(current: Stored) -> Stored:
        if current.study != stored.study:
            raise HoldoutError("This study was changed in another tab. Look it over, then lock it again.")
        keys = (*(key for key in current.data_keys if key != taken.data_key), taken.data_key)
        return replace(current, study=plan.study, data_keys=keys, lock_id=taken.id)

    return _amend(stored, locked)


def unlock(stored: Stored) -> Stored:
    stored = load(stored.workspace, stored.id) or stored
    if stored.lock_id:
        locks.unlock(stored.workspace, stored.data_keys[-1], stored.lock_id)

    def unlocked(current: Stored) -> Stored:
        # A reason excuses one change, not the next, so undo cannot bring it back either.
        study = changed(current.study, holdout=changed(current.study.holdout, reason=""))
        return replace(current, study=study, lock_id=None, history=current.history.without_reasons())

    return _amend(stored, unlocked)


def delete(stored: Stored) -> None:
    """Remove a study, its files, and the fits that no other study uses. Locks stay: they are the record."""
    workspace = stored.workspace
    with workspace.exclusive():
        # Another tab may have locked and fitted it since.
        with suppress(HoldoutError):
            stored = load(workspace, stored.id) or stored
        with staged(stored.folder) as scratch, suppress(FileNotFoundError):
            stored.folder.rename(scratch)
        in_use = {key for other in stored_studies(workspace) for key in other.data_keys}
        for key in set(stored.data_keys) - in_use:
            shutil.rmtree(workspace.fits(key), ignore_errors=True)


def rename(stored: Stored, title: str) -> Stored:
    title = " ".join(title.split())
    if not 1 <= len(title) <= _LONGEST_TITLE:
        raise HoldoutError(f"A study's name needs between 1 and {_LONGEST_TITLE} characters. Type another.")
    return _amend(stored, lambda current: replace(current, title=title))


def duplicate(stored: Stored) -> Stored:
    """An unlocked copy with files of its own. Locks belong to the data, so those on record hold for the copy too."""
    workspace = stored.workspace
    with workspace.exclusive():
        current = load(workspace, stored.id)
        if current is None:
            raise HoldoutError("This study has been deleted. Open another.")
        files = {path: path.read_bytes() for path in paths_in(current.study)}
    taken = {other.title for other in stored_studies(workspace)}
    marks = ("copy" if number == 1 else f"copy {number}" for number in range(1, len(taken) + 2))
    title = next(title for mark in marks if (title := f"{current.title} ({mark})") not in taken)
    study = current.study
    if study.holdout.reason:
        study = changed(study, holdout=changed(study.holdout, reason=""))
    return create(workspace, title, study, files, current.data_keys)
