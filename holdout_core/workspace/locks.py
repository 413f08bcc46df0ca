"""The record of what was settled before any score existed, kept per data and target."""

import math
import secrets
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, StringConstraints, ValidationError, field_validator, model_validator

from holdout_core.basics import wording
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import write_whole
from holdout_core.designs import AnyDesign
from holdout_core.designs.advice import recommend
from holdout_core.designs.design import Design
from holdout_core.models.problem import Problem
from holdout_core.scoring.scores import Scores
from holdout_core.settings import Holdout
from holdout_core.sites.metric import metric_for
from holdout_core.study.plan import Plan
from holdout_core.workspace.coverage import same_settings
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.identity import data_key, deployment_key, folds_key

Key = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16,32}$")]


_NOT_RECORDED = "not recorded"


class Attempt(BaseModel, frozen=True):
    """A model and feature set whose headline score was seen."""

    time: AwareDatetime
    lock: Key
    model: str
    features: tuple[str, ...]
    score: float  # the RMSE, or for classes the Brier score
    settled: bool = True  # as against a preview of a run that went no further

    def covers(self, other: "Attempt") -> bool:
        """Whether the other adds nothing to the record: it is this one again, or its preview."""
        same_model = (self.model, self.features) == (other.model, other.features)
        if math.isclose(self.score, other.score, rel_tol=1e-9):
            return (same_model or other.model == _NOT_RECORDED) and self.settled >= other.settled
        return same_model and self.settled and not other.settled


class Lock(BaseModel, frozen=True):
    format: Literal[1] = 1
    id: Key
    data_key: Key
    locked_at: AwareDatetime
    headline: str
    holdout: Holdout
    designs: dict[str, AnyDesign]
    site: str | None = None
    crs: str
    deployment: str
    folds_key: str
    deployment_key: str
    unlocked_at: AwareDatetime | None = None
    seen_at: AwareDatetime | None = None
    scores: dict[str, float] = {}  # the headline's, as last seen
    attempts: tuple[Attempt, ...] = ()
    recommended: bool = False  # whether the headline is the one that advice, which sees no score, gave

    @model_validator(mode="before")
    @classmethod
    def _score_as_attempt(cls, given: Any) -> Any:
        """A lock from release 0.1 has its last score, and no list of attempts."""
        if not isinstance(given, dict) or "attempts" in given or not isinstance(given.get("scores"), dict):
            return given
        seen = {"time": given.get("seen_at"), "lock": given.get("id"), "model": _NOT_RECORDED, "features": ()}
        scores = [score for name, score in given["scores"].items() if name in ("rmse", "brier")]
        return given | {"attempts": [seen | {"score": score} for score in scores]}

    def with_attempts(self, more: Iterable[Attempt]) -> "Lock":
        attempts = list(self.attempts)
        for new in more:
            if not any(old.covers(new) for old in attempts):
                attempts = [*(old for old in attempts if not new.covers(old)), new]
        return self.model_copy(update={"attempts": tuple(attempts)})

    @field_validator("designs")
    @classmethod
    def _names_no_file(cls, designs: dict[str, Design]) -> dict[str, Design]:
        """A lock can arrive in a zip, and its designs stand in for those that a study leaves out."""
        if any(getattr(design, "path", None) for design in designs.values()):
            raise ValueError("a lock holds its shapes, not a path to them")
        return designs

    @property
    def summary(self) -> str:
        name = "Brier" if "brier" in self.scores else "RMSE"
        scores = [f"{name} {wording.number(attempt.score)}" for attempt in self.attempts]
        return f"{self.headline} on {self.locked_at:%Y-%m-%d %H:%M} UTC ({', '.join(scores) or 'no score'})"


def history(workspace: Workspace, key: str) -> list[Lock]:
    """Every lock on some data and target, oldest first."""
    locks = []
    for path in workspace.locks(key).glob("*.json"):
        try:
            locks.append(Lock.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise HoldoutError(
                f'The lock "locks/{key}/{path.name}" in the workspace is damaged, or from a later release. '
                "Restore it from a backup, upgrade, or move it away to go on without it."
            ) from None
    return sorted(locks, key=lambda lock: lock.locked_at)


def save(workspace: Workspace, lock: Lock) -> Lock:
    path = workspace.locks(lock.data_key) / f"{lock.id}.json"
    write_whole(path, lock.model_dump_json(indent=1, exclude_none=True).encode())
    return lock


def proposed(plan: Plan) -> Lock:
    """The lock that this plan would make now."""
    return Lock(
        id=secrets.token_hex(8),
        data_key=data_key(plan.sites),
        locked_at=datetime.now(UTC),
        headline=plan.headline.label,
        holdout=plan.study.holdout,
        designs=plan.study.designs,
        site=plan.sites.data.site,
        crs=plan.sites.ground.crs,
        deployment=plan.deployment.words if plan.deployment else "",
        folds_key=folds_key(plan.headline),
        deployment_key=deployment_key(plan.deployment),
        recommended=plan.deployment is not None and recommend(plan.splits, plan.deployment)[0] is plan.headline,
    )


def take(workspace: Workspace, plan: Plan, lock_id: str | None = None) -> Lock:
    """Lock a plan. The named lock, or else the latest, serves again if it still stands and says the same."""
    new = proposed(plan)
    with workspace.exclusive():
        locks = history(workspace, new.data_key)
        for old in [lock for lock in locks if lock.id == lock_id] + locks[-1:]:
            if same_settings(old, new) and not old.unlocked_at:
                if new.holdout.reason.strip() in ("", old.holdout.reason):
                    return old
                return save(workspace, old.model_copy(update={"holdout": new.holdout}))
        return save(workspace, new)


def mark_seen(workspace: Workspace, lock: Lock, scores: Scores, problem: Problem, settled: bool) -> Lock:
    """Record a model's scores on the headline, which has none if a fold is infeasible."""
    now, model = datetime.now(UTC), problem.model
    attempt = Attempt(
        time=now, lock=lock.id, model=model.description, features=model.columns, score=scores.error, settled=settled
    )
    attempts = [attempt] if math.isfinite(scores.error) else []
    columns = scores.columns(metric_for(problem.classes))
    known = {name: float(score) for name, score in columns.items() if math.isfinite(score)}

    def seen(lock: Lock) -> Lock:
        return lock.with_attempts(attempts).model_copy(update={"seen_at": lock.seen_at or now, "scores": known})

    return amend(workspace, lock.data_key, lock.id, seen) or seen(lock)


def unlock(workspace: Workspace, key: str, lock_id: str) -> None:
    now = datetime.now(UTC)
    amend(workspace, key, lock_id, lambda lock: lock.model_copy(update={"unlocked_at": lock.unlocked_at or now}))


def amend(workspace: Workspace, key: str, lock_id: str, change: Callable[[Lock], Lock]) -> Lock | None:
    """Change a lock as it is on disk now."""
    with workspace.exclusive():
        for lock in history(workspace, key):
            if lock.id == lock_id:
                amended = change(lock)
                return lock if amended == lock else save(workspace, amended)
    return None


def attempts_in(locks: Iterable[Lock]) -> list[Attempt]:
    return sorted((attempt for lock in locks for attempt in lock.attempts), key=lambda attempt: attempt.time)
