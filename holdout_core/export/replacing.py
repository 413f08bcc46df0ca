"""Putting one set of files in the place of an earlier set, in a folder that may hold the user's files too.

No system renames several files in one step. So all the earlier files leave before any new one arrives, and
the two sets are never seen together. If a step fails, the earlier files are put back: at once, or after a
forced kill by the next command that writes there.
"""

import hashlib
import json
import shutil
import signal
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import writing

# The names and digests of the files that were written here. It tells them from the user's own.
RECORD = ".holdout-files.json"
_LOCK = ".holdout-lock"
_ASIDE = ".holdout-earlier"
_ARRIVING = ".arriving.json"
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]

Digests = dict[str, str]


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def recorded(folder: Path, record: str = RECORD) -> Digests:
    """The digests that a record gives for the files that are in the folder now."""
    try:
        digests = dict(json.loads((folder / record).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}
    return {path.name: digests[path.name] for path in folder.iterdir() if path.name in digests and path.is_file()}


@contextmanager
def settled(folder: Path) -> Iterator[None]:
    """Keep other commands out of a folder, once any replacement that was cut short there is undone."""
    with writing(folder), FileLock(folder / _LOCK, mode=0o666):
        _put_back(folder)
        yield


def was_written_to(folder: Path) -> bool:
    return (folder / RECORD).exists() or (folder / _ASIDE).exists()


def replace_files(folder: Path, earlier: Collection[str], scratch: Path, digests: Digests) -> None:
    """Replace the `earlier` files of a settled folder with those in `scratch`, and record `digests`."""
    record = json.dumps(digests, indent=1, sort_keys=True).encode()
    (scratch / RECORD).write_bytes(record)
    arriving = {path.name: digests.get(path.name) or digest(path) for path in scratch.iterdir()}
    leaving = [name for name in (*earlier, RECORD) if (folder / name).exists()]
    aside = folder / _ASIDE
    with _uninterrupted():
        aside.mkdir()
        try:
            for name in sorted(leaving, key=_arrival_order, reverse=True):
                _move(folder / name, aside / name)
            (aside / _ARRIVING).write_bytes(json.dumps(arriving).encode())
            for name in sorted(arriving, key=_arrival_order):
                _move(scratch / name, folder / name)
            # From this step on, there is nothing to undo.
            aside.replace(scratch / _ASIDE)
        finally:
            _put_back(folder)


def _arrival_order(name: str) -> tuple[bool, str]:
    """The verdict arrives last and leaves first, so that a folder with summary.json is always whole."""
    return name == "summary.json", name


def _move(path: Path, to: Path) -> None:
    try:
        path.replace(to)
    except PermissionError as error:
        raise HoldoutError(
            f'Could not replace "{path.name}": {error.strerror}. If it is open in another program, such as Excel, '
            "close it and try again. The earlier files are as they were."
        ) from error


def _put_back(folder: Path) -> None:
    aside = folder / _ASIDE
    if not aside.is_dir():
        return
    arrived = recorded(folder, f"{_ASIDE}/{_ARRIVING}")
    for name in sorted(arrived, key=_arrival_order, reverse=True):
        if digest(folder / name) == arrived[name]:
            (folder / name).unlink()
    (aside / _ARRIVING).unlink(missing_ok=True)
    for name in sorted((path.name for path in aside.iterdir()), key=_arrival_order):
        # A file that has appeared under the name since is the user's.
        if not (folder / name).exists():
            (aside / name).replace(folder / name)
    shutil.rmtree(aside)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl+C, `kill` and a closed terminal take effect after the block. Only the main thread can arrange that."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handlers = {each: signal.signal(each, lambda number, _: received.append(number)) for each in _STOP_SIGNALS}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler or signal.SIG_DFL)
        for number in received:
            signal.raise_signal(number)
