"""The row of maps that shows one fold at each width, and the overview that places it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from holdout_core.basics import wording
from holdout_core.designs.advice import typical_km
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.roles import BUFFER
from holdout_core.views import maps
from holdout_core.views.projection import View, view_of
from holdout_core.views.shown_places import SMALL, flat_places, shown_in
from holdout_core.views.tables import smallest_gap_km

LINKS = 40  # the most lines to training on a map of the row
_MOST_WEIGHED = 20  # folds, in choosing the one to open on


def opening_fold(splits: Sequence[Split]) -> int:
    """The position of a fold that shows the buffer well: it can be scored, and loses the most places."""
    place, folds = splits[0].sites.place, splits[-1].folds[:_MOST_WEIGHED]
    merits = [(fold.feasible, len(np.unique(place[fold.roles == BUFFER])), len(fold.test)) for fold in folds]
    return merits.index(max(merits))


def row_view(splits: Sequence[Split], position: int | None) -> View:
    """One view for every width of a fold, or of all the folds at once."""
    if position is None:
        return maps.whole_view(splits[0].sites)
    feasible = [split for split in splits if split.folds[position].feasible]
    widest = (feasible or splits)[-1]
    fold = widest.folds[position]
    view = maps.view_of_fold(widest, fold, splits[-1].buffer_km)
    # Test sites that lie all over the map have no one ring to frame.
    return maps.close_up(widest, fold, view) if feasible and not fold.held.region else view


def distance_caption(split: Split, fold: Fold | None) -> str:
    """How far the test sites of a fold, or of all the folds, are from training."""
    if fold is not None and not fold.feasible:
        return f"Cannot be scored: {fold.reason}"
    if fold is None and not split.has_score:
        lost = wording.listed(dict.fromkeys(split.lost))
        return f"No training rows for {lost}" if lost else "No region has both train and test rows"
    typical = wording.distance(typical_km((fold or split).site_distances_km))
    smallest = wording.distance(fold.min_gap_km if fold else smallest_gap_km(split))
    return f"Typically {typical} to training. Smallest gap {smallest}."


def idle_caption(splits: Sequence[Split], split: Split, position: int | None) -> str:
    """Says so if a width trains on the same rows as the one before, in the folds on show."""
    number = splits.index(split)
    if not number:
        return ""
    before = splits[number - 1]
    shown = range(len(split.folds)) if position is None else [position]
    same = all(split.folds[at].counts == before.folds[at].counts for at in shown)
    return f"Same rows as {wording.width(before.buffer_km)}." if same else ""


def overview_of(split: Split, position: int | None, framed: View) -> dict[str, Any]:
    """A sample of all the places, each with the position of a fold that tests it, or -1."""
    sites = split.sites
    repeat = split.folds[position or 0].repeat
    fold_of_place = np.full(len(sites.places), -1)
    positions = [at for at, fold in enumerate(split.folds) if fold.repeat == repeat]
    # The fold on show comes last, to keep the places that it shares with others.
    for at in sorted(positions, key=lambda at: at == position):
        fold_of_place[sites.place[split.folds[at].test]] = at
    whole = view_of(flat_places(sites))
    one_of_each = np.unique(fold_of_place, return_index=True)[1]
    places = shown_in(sites, whole, SMALL, one_of_each).places
    return {
        "whole": asdict(whole),
        "framed": None if position is None else asdict(framed),
        "places": flat_places(sites)[places].round(4).tolist(),
        "folds": fold_of_place[places].tolist(),
        "chosen": position,
    }
