"""Which files in an output folder are earlier output, and which are the user's and must be left alone."""

from dataclasses import dataclass
from pathlib import Path

from holdout_core.basics.errors import HoldoutError
from holdout_core.export.replacing import Digests, digest, recorded
from holdout_core.study import Study, paths_in

STUDY_MARK = "# Written by Spatial Holdout, with every default filled in."
FOLD_FILES = ("folds.csv", "fold_counts.csv")
SCORE_FILES = ("predictions.csv", "scores.csv", "region_scores.csv", "breakdowns.csv")
CLASS_FILES = ("class_counts.csv", "confusion.csv")
# The first release kept no record of what it wrote, so its files are known by how they begin.
_BEGINNINGS = dict.fromkeys((*FOLD_FILES, *SCORE_FILES, *CLASS_FILES), '"design","buffer_km",') | {
    "study.toml": STUDY_MARK,
    "summary.json": '{\n "format": 1,\n "verdict"',
    "report.html": "<title>Spatial holdout of ",
}


@dataclass(frozen=True)
class Contents:
    """What an output folder holds."""

    folder: Path
    inputs: frozenset[str]  # the names there that the study reads, in lower case, as many disks ignore case
    earlier: Digests  # earlier output, which the new output replaces
    kept: Digests  # earlier output that is now an input

    def is_users(self, name: str) -> bool:
        return name.lower() in self.inputs or (name not in self.earlier and (self.folder / name).exists())


def contents_of(study: Study, folder: Path, source: Path | None) -> Contents:
    """Refuses a folder in which earlier output has been edited: it can be neither replaced nor left."""
    inputs = [*paths_in(study), *([source] if source else [])]
    # A link is an input under its own name and under its target's.
    places = [place for path in inputs for place in (path.resolve(), path.parent.resolve() / path.name)]
    here = str(folder.resolve()).lower()
    read = frozenset(place.name.lower() for place in places if str(place.parent).lower() == here)
    on_record = recorded(folder)
    written = on_record or _unrecorded(folder)
    kept = {name: on_record[name] for name in on_record if name.lower() in read}
    earlier = {name: written[name] for name in written if name.lower() not in read}
    for name in earlier:
        if digest(folder / name) != earlier[name]:
            raise HoldoutError(
                f'"{folder / name}" has been changed since it was written, and the changes would be lost. '
                "Rename or delete it, or write to another folder."
            )
    return Contents(folder, read, earlier, kept)


def _unrecorded(folder: Path) -> Digests:
    found = [name for name, beginning in _BEGINNINGS.items() if beginning.encode() in _head(folder / name)]
    # Every command wrote both fold files. Without them, these are downloads or copies that the user put here.
    return {name: digest(folder / name) for name in found} if set(FOLD_FILES) <= set(found) else {}


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(500)
