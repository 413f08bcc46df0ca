"""Where a workspace is: the owner's, which the command shares, or a visitor's own."""

import hashlib
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from holdout_core.basics.files import staged, writing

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
            if not _closed_to_others(self.root):
                for name in ("studies", "locks", "fits", "visitors"):
                    (self.root / name).mkdir(mode=0o700, exist_ok=True)
                    _closed_to_others(self.root / name)

    def fits(self, data_key: str) -> Path:
        return self.root / "fits" / data_key

    def locks(self, data_key: str) -> Path:
        return self.root / "locks" / data_key

    @property
    def studies(self) -> Path:
        return self.root / "studies"


def _closed_to_others(folder: Path) -> bool:
    """Close a folder to other users. False if it is not ours to close, as /tmp or a mounted volume may not be."""
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & stat.S_ISVTX:
        return False
    try:
        if mode & 0o077:
            folder.chmod(mode & ~0o077)
    except OSError:
        return False
    return True


def shared_workspace() -> Workspace:
    home = os.environ.get("HOLDOUT_HOME") or user_data_path("spatial-holdout", appauthor=False)
    return Workspace(Path(home).expanduser().absolute())


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step with one that no other user can read."""
    with staged(path) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_text(text, "utf-8")
        scratch.replace(path)


def owner_key() -> str:
    """What a browser must show to open the shared workspace."""
    return _random_once("key")


def home_id() -> str:
    """No secret: it lets a browser tell apart two workspace folders that are served at one address."""
    return _random_once("id")


def _random_once(name: str) -> str:
    shared = shared_workspace()
    shared.make()
    path = shared.root / name

    def stored() -> str:
        return path.read_text("utf-8").strip() if path.exists() else ""

    if not stored():
        with shared.exclusive():
            if not stored():
                write_private(path, secrets.token_hex(24))
    return stored()


def _visitor_folder(token: str) -> Path:
    return shared_workspace().root / "visitors" / hashlib.sha256(token.encode(errors="replace")).hexdigest()


def find_visitor(token: str) -> Workspace | None:
    """The workspace behind a token, if this server issued it and it has not expired."""
    folder = _visitor_folder(token)
    return Workspace(folder) if _is_in_use(folder) else None


def visitor_workspace(token: str | None, keep: bool = False) -> tuple[Workspace, str]:
    """Use the workspace behind a token, or a new one if there is none. With `keep`, it never expires."""
    if not token or not find_visitor(token):
        shared_workspace().make()
        expire_visitors()
        token = secrets.token_urlsafe(24)
    workspace = Workspace(_visitor_folder(token))
    workspace.make()
    with writing(workspace.root):
        os.utime(workspace.root)
        if keep:
            (workspace.root / "kept").touch()
    return workspace, token


def is_kept(workspace: Workspace) -> bool:
    return (workspace.root / "kept").exists()


def _is_in_use(folder: Path) -> bool:
    with suppress(FileNotFoundError):
        return is_kept(Workspace(folder)) or time.time() - folder.stat().st_mtime < VISITOR_DAYS * 86_400
    return False


def expire_visitors() -> None:
    for folder in (shared_workspace().root / "visitors").glob("*"):
        if not _is_in_use(folder):
            shutil.rmtree(folder, ignore_errors=True)
