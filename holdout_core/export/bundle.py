"""One zip that carries a study, its data, locks and results to a colleague."""

import io
import re
import zlib
from functools import partial
from lzma import LZMAError
from pathlib import Path
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import BaseModel

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import write_whole
from holdout_core.basics.limits import MAX_BUNDLE_BYTES, MAX_FILE_BYTES
from holdout_core.export.folder import PLANNED_RASTER, PLANNED_TABLE, result_files
from holdout_core.fitting.store import RoundStore
from holdout_core.reading import file_bytes, refusals
from holdout_core.result import Result
from holdout_core.study import parse_study, paths_in
from holdout_core.workspace import locks, studies
from holdout_core.workspace.home import Workspace

_MANIFEST = "spatial-holdout.json"
# The files with an entry per row or cell are left out: they are large, and the rest remakes them with no refit.
_LEFT_OUT = ("table.csv", "folds.csv", "predictions.csv", PLANNED_TABLE, PLANNED_RASTER)


class _Manifest(BaseModel):
    format: Literal[1] = 1
    title: str
    data_key: locks.Key
    lock_id: locks.Key


def pack(result: Result, workspace: Workspace, title: str, file: IO[bytes]) -> None:
    inputs = paths_in(result.plan.study)
    inside = {path: Path("data", str(number), path.name) for number, path in enumerate(inputs, start=1)}
    store = RoundStore(workspace.fits(result.lock.data_key))
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        manifest = _Manifest(title=title, data_key=result.lock.data_key, lock_id=result.lock.id)
        archive.writestr(_MANIFEST, manifest.model_dump_json())
        for path in inputs:
            archive.writestr(inside[path].as_posix(), file_bytes(path))
        for name, write in result_files(result, inside.__getitem__).items():
            if name not in _LEFT_OUT:
                with archive.open(name, "w") as member:
                    write(member)
        for lock in result.locks:
            archive.writestr(f"locks/{lock.id}.json", lock.model_dump_json(exclude_none=True))
        for path in filter(Path.exists, map(store.path, result.stored_keys)):
            archive.write(path, f"fits/{path.name}", ZIP_STORED)


def is_bundle(content: bytes) -> bool:
    """As against a zipped shapefile or a workbook."""
    return content.startswith(b"PK") and _MANIFEST.encode() in content[:200]


def unpack(content: bytes, workspace: Workspace) -> studies.Stored:
    """Add a bundle's study to a workspace. No name in the archive is ever used as a path unchecked."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            return _unpack(archive, workspace)
    except HoldoutError:
        raise
    except (BadZipFile, KeyError, ValueError, OSError, EOFError, RuntimeError, zlib.error, LZMAError):
        raise HoldoutError(
            "This zip is damaged, or is no study from this or an earlier release. Ask for it again, or upgrade."
        ) from None


def _unpack(archive: ZipFile, workspace: Workspace) -> studies.Stored:
    sizes = [member.file_size for member in archive.infolist()]
    if max(sizes, default=0) > MAX_FILE_BYTES or sum(sizes) > MAX_BUNDLE_BYTES:
        raise HoldoutError(
            f"This zip unpacks to {sum(sizes) / 2**20:,.0f} MB. The limits are {MAX_FILE_BYTES // 2**20} MB a "
            f"file and {MAX_BUNDLE_BYTES // 2**20:,} MB in all. Send the study file and its data instead."
        )

    read = partial(refusals.unpack, archive)
    manifest = _Manifest.model_validate_json(read(_MANIFEST))
    study = parse_study(read("study.toml"))
    files = {path: read(path.as_posix()) for path in paths_in(study)}
    names = archive.namelist()
    theirs = [locks.Lock.model_validate_json(read(name)) for name in names if re.fullmatch(r"locks/\w+\.json", name)]

    with workspace.exclusive():
        ours = {lock.id: lock for lock in locks.history(workspace, manifest.data_key)}
        for lock in theirs:
            if lock.data_key == manifest.data_key:
                # A study that comes back brings what the colleague tried on the same lock.
                locks.save(workspace, ours.get(lock.id, lock).with_attempts(lock.attempts))
    for name in names:
        if found := re.fullmatch(r"fits/([0-9a-f]{32}-[0-9]{1,4}-[0-9]{1,2})\.npz", name):
            path = RoundStore(workspace.fits(manifest.data_key)).path(found[1])
            if not path.exists():
                write_whole(path, read(name), durable=False)
    return studies.create(workspace, manifest.title, study, files, (manifest.data_key,), manifest.lock_id)
