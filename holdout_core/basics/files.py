"""Writes that either happen whole or not at all."""

import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from holdout_core.basics.errors import HoldoutError

_DAY_SECONDS = 86_400


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write into the product's error."""
    try:
        yield
    except OSError as error:
        raise HoldoutError(
            f'Could not write "{path.name}": {error.strerror or error}. Free some disk space or choose a '
            "folder that can be written to, then try again. What was saved before is whole."
        ) from error


def check_writable(folder: Path) -> None:
    """Fail now if files could not be made in a folder, which need not exist yet. Nothing is left behind."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists() or path.is_symlink())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise HoldoutError(f'Cannot write in "{folder}": {error.strerror}. Choose another folder.') from error


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch name beside `path`, for a file or a folder, that is cleared away afterwards."""
    scratch = path.with_name(f".partial-{secrets.token_hex(8)}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_leftovers(path.parent, int(time.time() / _DAY_SECONDS))
        try:
            yield scratch
        finally:
            _remove(scratch)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


# Once a day for each folder, since one that holds fits takes thousands of writes.
@lru_cache(maxsize=256)
def _clear_leftovers(folder: Path, _day: int) -> None:
    """Remove what killed runs left half written. Anything younger than a day may still be in use."""
    for path in folder.glob(".partial-" + "[0-9a-f]" * 16):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _DAY_SECONDS:
                _remove(path)


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    """Replace a file in one step. What can be made again need not be `durable` through a power cut."""
    with staged(path) as scratch:
        with scratch.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(path)


def path_from(folder: Path, path: Path) -> Path:
    """A path as a study file in `folder` should write it."""
    # On Windows no relative path leads to another drive.
    with suppress(ValueError):
        return Path(os.path.relpath(path.resolve(), folder.resolve()))
    return path.resolve()
