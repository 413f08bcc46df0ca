"""The one buffer step: test rows and widths -> a role for every row."""

from datetime import date

import numpy as np

from holdout_core.basics.arrays import Floats, Mask
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.designs.fold import Fold
from holdout_core.designs.held_out import HeldOut
from holdout_core.designs.roles import BUFFER, TEST, TRAIN, UNUSED
from holdout_core.sites.checked import Sites
from holdout_core.sites.ground import EDGE_KM


# Kept by fold, so that moving one region on the map leaves the others' work in place.
@kept(64)
def buffered(
    sites: Sites, held: HeldOut, repeat: int, widths_km: tuple[float, ...], guarded: bool, test_from: date | None
) -> tuple[Fold, ...]:
    """The fold at each width."""
    # Each role outranks the one before it, so the rules combine by taking the maximum.
    fixed = np.zeros(len(sites), np.int8)
    if guarded:
        tested_site = np.zeros(len(sites.site_names), np.int8)
        tested_site[sites.site[held.rows]] = BUFFER
        fixed = tested_site[sites.site]
        beyond_km = _beyond_km(sites, held, max(widths_km) + held.own_gap_km)[sites.place]
    fixed[held.left_out] = UNUSED
    fixed[held.rows] = TEST
    fixed[~sites.usable] = UNUSED

    may_train = fixed < TEST
    if test_from:
        early, late = before_and_from(sites, test_from)
        fixed[(fixed == TEST) & ~late] = UNUSED
        may_train &= early

    folds = []
    for width_km in widths_km:
        roles = np.maximum(fixed, beyond_km <= width_km + held.own_gap_km + EDGE_KM) if guarded else fixed
        if test_from:
            roles[(roles == TRAIN) & ~early] = UNUSED
        folds.append(Fold(sites.layout, held, repeat, roles, int(np.count_nonzero(may_train))))
    return tuple(folds)


def _beyond_km(sites: Sites, held: HeldOut, within_km: float) -> Floats:
    if held.region:
        return held.region.beyond_km(within_km)
    if not len(held.rows):
        return np.full(len(sites.places), np.inf)
    return sites.ground.nearest(sites.places, sites.places[np.unique(sites.place[held.rows])], within_km)[0]


def before_and_from(sites: Sites, test_from: date) -> tuple[Mask, Mask]:
    """The rows dated before a day, and those dated on or after it. A row with no date is in neither."""
    if not sites.data.time:
        raise HoldoutError('test_from needs dates. Name their column, as in time = "month" under [data].')
    dates, first_day = sites.table.dates(sites.data.time), np.datetime64(test_from)
    return dates < first_day, dates >= first_day
