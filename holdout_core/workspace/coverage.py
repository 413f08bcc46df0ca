"""What a lock covers: the settings that it fixes, what counts as the same test, and what a study inherits from it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from holdout_core.designs.clusters import Clusters
from holdout_core.designs.design import Design
from holdout_core.designs.given import EACH, Given
from holdout_core.designs.groups import Groups
from holdout_core.designs.matched import Matched
from holdout_core.settings import Holdout, changed
from holdout_core.sites.checked import Sites
from holdout_core.study import Study

if TYPE_CHECKING:
    from holdout_core.workspace.locks import Lock

# The designs and the deployment are covered whole. Features, the model and the reason are not covered.
_COVERED = {
    "data": {"path", "x", "y", "crs", "target", "task", "site", "time", "read", "locations"},
    "holdout": set(Holdout.model_fields) - {"reason"},
}


def covers(section: str, key: str) -> bool:
    return key in _COVERED.get(section, ())


def covered_part(study: Study) -> dict[str, Any]:
    """What cannot change while a study is locked."""
    return study.model_dump(include={**_COVERED, "designs": True, "deployment": True})


def with_designs_fixed(study: Study) -> Study:
    """A study locked by release 0.1 does not list the features that its clusters were made from."""
    clusters = {name: design for name, design in study.designs.items() if isinstance(design, Clusters)}
    fixed = {name: design.with_features(study.data.features) for name, design in clusters.items()}
    return changed(study, designs=study.designs | fixed)


def with_given_as_locked(designs: Mapping[str, Design], locks: Iterable["Lock"], sites: Sites) -> dict[str, Design]:
    """Release 0.1 took TRUE and FALSE as two folds. While a lock that it made stands, they stay so."""
    standing = [design for lock in locks if not lock.unlocked_at for design in lock.designs.values()]

    def as_locked(design: Design) -> Design:
        if isinstance(design, Given) and design in standing and design.is_ambiguous(sites):
            return changed(design, train=EACH)
        return design

    return {name: as_locked(design) for name, design in designs.items()}


def same_test(lock: "Lock", other: "Lock") -> bool:
    return (lock.folds_key, lock.deployment_key) == (other.folds_key, other.deployment_key)


def same_settings(lock: "Lock", other: "Lock") -> bool:
    def settings(lock: "Lock") -> object:
        # Locks from release 0.1 lack the features of clusters, and do not say that given folds take turns.
        designs = {name: design.model_dump(exclude={"features"}) for name, design in lock.designs.items()}
        for design in designs.values():
            if design.get("train") == EACH:
                design["train"] = None
        return lock.holdout.model_dump(include=_COVERED["holdout"]), designs

    return same_test(lock, other) and settings(lock) == settings(other)


def needs_reason(lock: "Lock", earlier: "Lock") -> bool:
    """Whether the test has moved since a lock, by more than the first stating of a deployment and its advice."""
    if earlier.deployment_key or not lock.deployment_key:
        return not same_test(lock, earlier)
    if lock.folds_key == earlier.folds_key:
        return False
    assert lock.holdout.headline
    design = lock.designs[lock.holdout.headline.design].model_dump()
    usual = [each.model_dump() for each in (Matched(), Groups(), Clusters(), *earlier.designs.values())]
    own, others = ((each.holdout.seed, each.holdout.test_from, each.site, each.crs) for each in (lock, earlier))
    return not (lock.recommended and own == others and design in usual)


def left_to_lock(study: Study, lock: "Lock", deployed: bool) -> dict[str, Any]:
    """The settings that a study leaves out, as the latest lock has them, so that new features cannot move the test."""
    holdout = study.holdout
    found: dict[str, Any] = {}
    if "seed" not in holdout.model_fields_set and lock.holdout.seed != holdout.seed:
        found["seed"] = lock.holdout.seed
    # A deployment that is stated for the first time brings its own defaults.
    first_deployment = deployed and not lock.deployment_key

    designs = dict(study.designs) if study.designs or first_deployment else lock.designs
    for name, design in study.designs.items():
        locked = lock.designs.get(name)
        if isinstance(design, Clusters) and isinstance(locked, Clusters):
            designs[name] = design.with_features(locked.features)
    if designs != study.designs:
        found["designs"] = designs
    if first_deployment:
        return found

    widths_km = holdout.buffers_km or lock.holdout.buffers_km or ()
    if not holdout.buffers_km:
        found["buffers_km"] = (*widths_km, holdout.headline.buffer_km) if holdout.headline else widths_km
    old = lock.holdout.headline
    still_planned = old and old.design in designs and old.buffer_km in designs[old.design].widths(widths_km)
    if still_planned and not holdout.headline:
        found["headline"] = old
    return found
