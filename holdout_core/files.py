"""Writes that either happen whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from holdout_core.errors import HoldoutError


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


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch name beside `path`, for a file or a folder, that is cleared away afterwards."""
    scratch = path.with_name(f".partial-{secrets.token_hex(8)}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
        finally:
            if scratch.is_dir():
                shutil.rmtree(scratch)
            scratch.unlink(missing_ok=True)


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
