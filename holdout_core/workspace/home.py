"""Where a workspace is: the shared one, or a visitor's own."""

import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from holdout_core.files import writing

VISITOR_DAYS = 7


@dataclass(frozen=True)
class Workspace:
    root: Path

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keeps other tabs and commands out while a stored record is read and changed."""
        self.make()
        with writing(self.root), FileLock(self.root / "busy"):
            yield

    def make(self) -> None:
        with writing(self.root):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def fits(self, data_key: str) -> Path:
        return self.root / "fits" / data_key

    def locks(self, data_key: str) -> Path:
        return self.root / "locks" / data_key

    @property
    def studies(self) -> Path:
        return self.root / "studies"


def shared_workspace() -> Workspace:
    home = os.environ.get("HOLDOUT_HOME") or user_data_path("spatial-holdout", appauthor=False)
    return Workspace(Path(home).expanduser().absolute())


def visitor_workspace(token: str | None) -> tuple[Workspace, str]:
    """The workspace behind a token. A token that this server did not issue gets a new one."""
    shared = shared_workspace()
    visitors = shared.root / "visitors"

    def folder(token: str) -> Path:
        return visitors / hashlib.sha256(token.encode(errors="replace")).hexdigest()

    if not token or not _is_in_use(folder(token)):
        shared.make()
        expire_visitors()
        token = secrets.token_urlsafe(24)
    workspace = Workspace(folder(token))
    workspace.make()
    with writing(workspace.root):
        os.utime(workspace.root)
    return workspace, token


def _is_in_use(folder: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - folder.stat().st_mtime < VISITOR_DAYS * 86_400
    return False


def expire_visitors() -> None:
    for folder in (shared_workspace().root / "visitors").glob("*"):
        if not _is_in_use(folder):
            shutil.rmtree(folder, ignore_errors=True)
