"""A split's design and buffer again, inside the training rows of one of its folds."""

from dataclasses import replace

import numpy as np

from holdout_core.basics.arrays import Ints, evenly
from holdout_core.basics.errors import HoldoutError
from holdout_core.designs.clusters import Clusters
from holdout_core.designs.design import Design
from holdout_core.designs.fold import Split
from holdout_core.designs.groups import Groups
from holdout_core.designs.splits import splits_of
from holdout_core.settings import Holdout, changed
from holdout_core.sites.deployment import Deployment

MOST_INNER_FOLDS = 5


def inner_split(split: Split, rows: Ints, deployment: Deployment | None, seed: int) -> Split | None:
    """Folds that use these rows and no others. None if no fold can both train and test there.

    Where the design itself leaves nothing to test, as with a single region, clusters stand in for it.
    """
    sites = split.sites.subset(rows)
    # A few single sites would be too little to choose by.
    own = Groups() if split.kind.holds_out == "sites" else split.kind
    designs: tuple[Design, ...] = (own, Clusters(folds=3), Clusters(folds=2))
    for design in designs:
        try:
            once = changed(design, repeats=1, buffers_km=(split.buffer_km,))
            inner = splits_of(split.design, once, sites, deployment, Holdout(seed=seed))[0]
        except HoldoutError:
            continue
        if inner.feasible:
            some = evenly(np.arange(len(inner.feasible)), MOST_INNER_FOLDS)
            return replace(inner, folds=tuple(inner.feasible[each] for each in some))
    return None
