"""The earlier and the undone states of a stored study, for undo and redo."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from holdout_core.settings import validated
from holdout_core.study import Study, paths_in, study_settings, with_paths

MOST_STEPS = 100
# The record is read on every click, and a study with large outlines takes far more room than most.
MOST_BYTES = 2 * 2**20


class State(BaseModel):
    """A study's settings, and the files that they name. Paths start from the study's folder."""

    settings: dict[str, Any]
    files: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, folder: Path) -> Self:
        study = with_paths(study, lambda path: path.relative_to(folder))
        files = tuple(path.as_posix() for path in paths_in(study))
        return cls(settings=study_settings(study, every_default=False), files=files)

    def study(self, folder: Path) -> Study:
        return with_paths(validated(Study, self.settings), lambda path: folder / path)

    def without_reason(self) -> "State":
        holdout = {key: value for key, value in self.settings.get("holdout", {}).items() if key != "reason"}
        return State(settings=self.settings | {"holdout": holdout}, files=self.files)


class History(BaseModel):
    """In each list, the state nearest to the present comes first."""

    past: tuple[State, ...] = ()
    future: tuple[State, ...] = ()

    @property
    def files(self) -> set[str]:
        return {name for state in self.past + self.future for name in state.files}

    def after_edit(self, before: State) -> "History":
        """The oldest states go when there are too many. The latest stays, whatever its size."""
        past, size = [before], len(before.model_dump_json())
        for state in self.past[: MOST_STEPS - 1]:
            size += len(state.model_dump_json())
            if size > MOST_BYTES:
                break
            past.append(state)
        return History(past=tuple(past))

    def undone(self, present: State) -> tuple[State, "History"]:
        """The state to show, and the history round it. With nothing to undo, both stay."""
        if not self.past:
            return present, self
        return self.past[0], History(past=self.past[1:], future=(present, *self.future))

    def redone(self, present: State) -> tuple[State, "History"]:
        if not self.future:
            return present, self
        return self.future[0], History(past=(present, *self.past), future=self.future[1:])

    def without_reasons(self) -> "History":
        return History(
            past=tuple(map(State.without_reason, self.past)), future=tuple(map(State.without_reason, self.future))
        )
