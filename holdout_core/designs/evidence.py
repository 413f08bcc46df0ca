"""The evidence folds, which follow from the data, the deployment and the seed alone.

The choice of model, the expected error and the intervals rest on them, so no design that a user adds can move those.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from holdout_core.basics.errors import HoldoutError
from holdout_core.designs.design import Design
from holdout_core.designs.fold import Split
from holdout_core.designs.groups import Groups
from holdout_core.designs.matched import Matched
from holdout_core.designs.random import Random
from holdout_core.designs.splits import splits_of
from holdout_core.settings import Holdout
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment


@dataclass(frozen=True)
class Evidence:
    random: Split
    matched: Split  # or whole sites, where the places are too few or too bunched to match

    @property
    def splits(self) -> tuple[Split, Split]:
        return self.random, self.matched


def evidence_for(sites: Sites, deployment: Deployment, listed: Sequence[Split], holdout: Holdout) -> Evidence | None:
    """A split of the study's own serves if it is the very same. None if nothing can be held out."""

    def first_that_can(name: str, *designs: Design) -> Split | None:
        for design in designs:
            same = (split for split in listed if split.kind.model_dump() == design.model_dump())
            try:
                split = next(same, None) or splits_of(name, design, sites, deployment, holdout)[0]
            except HoldoutError:
                continue
            if split.has_score:
                return split
        return None

    random = first_that_can("rows", Random(), Random(folds=2))
    matched = first_that_can("matched", Matched(), Groups(), Groups(folds=2))
    return Evidence(random, matched) if random and matched else None
