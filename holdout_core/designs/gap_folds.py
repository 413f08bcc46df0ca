"""The folds of the gap steps: from random rows to the headline, each takes one thing more from training."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from holdout_core.basics.arrays import Ints
from holdout_core.designs.buffer import buffered
from holdout_core.designs.design import Design
from holdout_core.designs.fold import Split
from holdout_core.designs.groups import Groups
from holdout_core.designs.random import Random
from holdout_core.designs.splits import splits_of
from holdout_core.settings import Holdout

StepName = Literal["rows", "sites", "regions", "buffer"]
_FOLDS = 5
# With fewer of the tested rows sharing a site, whole sites are random rows over again.
_LEAST_SHARED = 0.1


def gap_splits(headline: Split, listed: Sequence[Split], holdout: Holdout) -> dict[StepName, Split]:
    """The split of each step, with the headline last. Each tests all the headline's rows.

    One of the study's own splits serves where it can. There are no steps if the headline is random rows.
    """
    if not headline.has_score or isinstance(headline.kind, Random):
        return {}
    sites, rows = headline.sites, headline.tested_rows

    def dealt(design: Design, name: str) -> Split | None:
        alike = [split for split in listed if type(split.kind) is type(design) and split.kind.scatters_sites]
        own = next((split for split in alike if not split.buffer_km and _tests_all(split, rows)), None)
        made = own or splits_of(name, design, sites, None, holdout)[0]
        return made if _tests_all(made, rows) else None

    random = dealt(Random(folds=min(_FOLDS, len(sites.rows))), "rows")
    if random is None:
        return {}
    steps: dict[StepName, Split] = {"rows": random}
    unbuffered = _without_buffer(headline, listed, holdout)
    if headline.kind.holds_out == "sites":
        steps["sites"] = unbuffered
    else:
        shared = np.mean(sites.rows_per_site[sites.site[rows]] > 1) >= _LEAST_SHARED
        if shared and headline.kind.guarded:
            by_site = dealt(Groups(folds=min(_FOLDS, len(sites.site_names))), "sites")
            if by_site:
                steps["sites"] = by_site
        steps["regions"] = unbuffered
    if headline.buffer_km:
        steps["buffer"] = headline
    return steps


def _tests_all(split: Split, rows: Ints) -> bool:
    return split.has_score and bool(np.isin(rows, split.tested_rows).all())


def _without_buffer(headline: Split, listed: Sequence[Split], holdout: Holdout) -> Split:
    for split in listed:
        if split.design == headline.design and not split.buffer_km:
            return split
    folds = [
        buffered(headline.sites, fold.held, fold.repeat, (0.0,), True, holdout.test_from)[0]
        for fold in headline.feasible
    ]
    return replace(headline, buffer_km=0.0, folds=tuple(folds))
