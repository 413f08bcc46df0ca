"""Finished rounds on disk, so that no work is done twice."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from holdout_core.basics.arrays import Floats
from holdout_core.basics.files import write_whole

_FORMAT = 1
MOST_STORED_BYTES = 2 * 2**30
# A small file counts as this much, which bounds the number of files too.
_LEAST_BYTES = 16 * 2**10


@dataclass(frozen=True)
class Round:
    predicted: Floats  # a row per predicted row; one column, or one per class
    importances: Floats
    sklearn_version: str
    spread: Floats | None = None  # for each predicted row, the variance among the trees, if it was asked for


@dataclass
class RoundStore:
    """One table's folder, among those of a workspace. Together they are kept to a limit."""

    folder: Path
    _room_bytes: int = 0  # what may still be written before the limit is checked again

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def get(self, key: str, shape: tuple[int, int]) -> Round | None:
        """The stored round, or None if it is absent or damaged. The zip format's checksums catch damage."""
        try:
            with self.path(key).open("rb") as file, np.load(file, allow_pickle=False) as stored:
                if stored["about"].tolist()[:2] != [str(_FORMAT), key]:
                    return None
                os.utime(self.path(key))
                found = Round(stored["predicted"], stored["importances"], str(stored["about"][2]), stored.get("spread"))
                return found if found.predicted.shape == shape and np.isfinite(found.predicted).all() else None
        # A mangled archive can fail in any of a dozen ways, and each means the same: fit it again.
        except Exception:
            return None

    def put(self, key: str, grown: Round) -> None:
        content = io.BytesIO()
        about = [str(_FORMAT), key, grown.sklearn_version]
        arrays: dict[str, Any] = {
            "predicted": grown.predicted,
            "importances": grown.importances,
            "spread": grown.spread,
        }
        # Among many classes, most of a row's votes are zero.
        save = np.savez_compressed if grown.predicted.shape[1] > 2 else np.savez
        save(content, about=about, **{name: array for name, array in arrays.items() if array is not None})
        write_whole(self.path(key), content.getvalue(), durable=False)
        self._room_bytes -= max(content.tell(), _LEAST_BYTES)
        if self._room_bytes < 0:
            _drop_least_used(self.folder.parent, int(0.9 * MOST_STORED_BYTES))
            self._room_bytes = MOST_STORED_BYTES // 10


def _drop_least_used(fits: Path, most_bytes: int) -> None:
    found = []
    # Another run may be clearing the same files.
    for path in fits.glob("*/*.npz"):
        with suppress(FileNotFoundError):
            stat = path.stat()
            found.append((stat.st_mtime_ns, max(stat.st_size, _LEAST_BYTES), path))
    total = 0
    for _, size, path in sorted(found, reverse=True):
        total += size
        if total > most_bytes:
            path.unlink(missing_ok=True)
