"""What is wrong with where the sites are."""

from collections.abc import Iterator

import numpy as np

from holdout_core.basics.arrays import Ints, evenly
from holdout_core.basics.wording import count, distance, listed, width
from holdout_core.checks.check import Flaw, check
from holdout_core.checks.rounding import is_multiple, rounding_step
from holdout_core.sites.checked import Sites, lines_of
from holdout_core.sites.features import Features
from holdout_core.sites.ground import EDGE_KM, chord_km

# Rows of one site that lie further than this from its middle are in another place.
_SAME_SITE_KM = 0.1


def _marked(rows: Ints) -> tuple[int, ...]:
    return tuple(evenly(rows, 2000).tolist())


def _at_rows(sites: Sites, rows: Ints, fault: str, remedy: str) -> Flaw:
    """A fault of some rows, with their lines in the file and their marks on the map."""
    return Flaw(f"{fault}: {count(len(rows), 'row')} ({lines_of(sites.table, rows)}).", remedy, _marked(rows))


def _names(sites: Sites, rows: Ints) -> str:
    return listed(sites.site_names[np.unique(sites.site[rows])], most=3)


@check("coordinate-quality", "warn", "The coordinates are fine enough for the sites' spacing", "data")
def coarse_coordinates(sites: Sites, features: Features) -> Iterator[Flaw]:
    if len(sites.places) < 10:
        return
    x, y = sites.x[sites.rows], sites.y[sites.rows]
    step = min(rounding_step(x), rounding_step(y))
    unit_km = float(sites.ground.distance_km(*sites.ground.points([x[0]] * 2, [y[0], y[0] * (1 - 1e-6) - 1e-9])))
    step_km = step * unit_km / abs(y[0] * 1e-6 + 1e-9)
    remedy = "Use the full coordinates if they exist, or keep every buffer well above that distance."
    if step_km >= 0.5 and step_km >= np.median(sites.ground.nearest_other_km(sites.places)) / 4:
        message = f"Coordinates are rounded to about {distance(step_km)}, which is coarse for sites this close."
        yield Flaw(message, remedy)
    elif sites.ground.is_degrees and step <= 1e-4:
        coarse = sites.rows[is_multiple(x, 0.1) & is_multiple(y, 0.1) & ((x != 0) | (y != 0))]
        # A millionth of the rows would be this round by chance.
        if len(coarse) > 1e-4 * len(x):
            fault = "Coordinates rounded to a tenth of a degree (11 km), where the rest are fine"
            yield _at_rows(sites, coarse, fault, remedy)


@check("coordinate-quality", "warn", "No site is at 0, 0 or far from the rest", "data")
def stray_places(sites: Sites, features: Features) -> Iterator[Flaw]:
    at_zero = sites.usable & (sites.x == 0) & (sites.y == 0) & (not sites.ground.is_local)
    remedy = "Correct those coordinates, or blank them to leave the rows out."
    if len(rows := np.flatnonzero(at_zero)):
        yield _at_rows(sites, rows, "At 0, 0, which usually means no position", remedy)
    if len(sites.places) < 10:
        return
    from_middle = chord_km(sites.places, np.median(sites.places, axis=0))
    far = from_middle > 8 * np.quantile(from_middle, 0.9, method="lower")
    if len(rows := np.flatnonzero(far[sites.place] & sites.usable & ~at_zero)):
        fault = f"Far from all other sites, {distance(from_middle[far].min())} or more from their middle"
        yield _at_rows(sites, rows, fault, remedy)


@check("duplicate-sites", "warn", "No site is in two places, and no two are in one", "data")
def duplicate_sites(sites: Sites, features: Features) -> Iterator[Flaw]:
    if not sites.data.site:
        return
    site, place = sites.site[sites.rows], sites.place[sites.rows]
    from_middle = chord_km(sites.places[place], sites.site_points[site])
    if len(spread := np.unique(site[from_middle > _SAME_SITE_KM])):
        rows = sites.rows[np.isin(site, spread)]
        yield Flaw(
            f"In more than one place, up to about {distance(2 * from_middle.max())} apart: "
            f"{count(len(spread), 'site')} ({_names(sites, rows)}).",
            "If these are different sites, give each its own ID. A site's rows never train and test together.",
            _marked(rows),
        )
    # Where a place has two sites, some row there differs from whichever row stands for the place.
    if len(shared := np.unique(place[site != sites.site[sites.place_row][place]])):
        rows = sites.rows[np.isin(place, shared)]
        yield Flaw(
            f"Two or more site IDs at the same coordinates: {count(len(shared), 'place')} "
            f"(sites {_names(sites, rows)}).",
            "If they are one site, give them one ID. The buffer step keeps them on one side either way.",
            _marked(rows),
            "note",
        )


@check("overlapping-catchments", "warn", "No catchments of a stated radius overlap", "data")
def overlapping_catchments(sites: Sites, features: Features) -> Iterator[Flaw]:
    radius_km = sites.data.catchment_km
    if not radius_km or len(sites.site_names) < 2:
        return
    if (overlap := sites.neighbour_km < 2 * radius_km - EDGE_KM).any():
        yield Flaw(
            f"{overlap.sum():,} of {count(len(overlap), 'site')} have a {width(radius_km)} catchment that "
            "overlaps another's.",
            f"A buffer of {width(2 * radius_km)} or more keeps test and training catchments apart.",
            _marked(sites.rows_of_sites(overlap)),
        )
