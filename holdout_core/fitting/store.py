"""Finished rounds on disk, so that no work is done twice."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from holdout_core.files import write_whole
from holdout_core.ground import Floats

_FORMAT = 1


@dataclass(frozen=True)
class Round:
    predicted: Floats  # a row per predicted row; one column, or one per class
    importances: Floats
    sklearn_version: str


@dataclass(frozen=True)
class RoundStore:
    folder: Path

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def get(self, key: str, shape: tuple[int, int]) -> Round | None:
        """The stored round, or None if it is absent or damaged. The zip format's checksums catch damage."""
        try:
            with self.path(key).open("rb") as file, np.load(file, allow_pickle=False) as stored:
                if stored["about"].tolist()[:2] != [str(_FORMAT), key]:
                    return None
                found = Round(stored["predicted"], stored["importances"], str(stored["about"][2]))
                return found if found.predicted.shape == shape and np.isfinite(found.predicted).all() else None
        # A mangled archive can fail in any of a dozen ways, and each means the same: fit it again.
        except Exception:
            return None

    def put(self, key: str, grown: Round) -> None:
        content = io.BytesIO()
        about = [str(_FORMAT), key, grown.sklearn_version]
        np.savez(content, about=about, predicted=grown.predicted, importances=grown.importances)
        write_whole(self.path(key), content.getvalue(), durable=False)
