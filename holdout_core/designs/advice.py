"""Which widths to try, and which design resembles deployment. Nothing here sees a score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from holdout_core.basics import wording
from holdout_core.basics.arrays import Floats
from holdout_core.basics.kept import kept
from holdout_core.designs.buffer import buffered
from holdout_core.designs.design import Design
from holdout_core.designs.fold import Split
from holdout_core.designs.idle_widths import idle_widths, training_rows
from holdout_core.designs.matched import Matched
from holdout_core.designs.splits import splits_of
from holdout_core.designs.variogram import variograms
from holdout_core.settings import Holdout
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment

# A width that leaves less than this share of the possible training rows is never recommended.
THIN_SHARE = 0.5
# Typical distances within this factor of deployment's resemble it.
ALIKE = 2.0
# Past this factor, a holdout says next to nothing about deployment.
UNLIKE = 4.0
ASSUMPTION = "No deployment is given, so this assumes that the model will be used in a new area beside the sites."


@dataclass(frozen=True)
class Match:
    """How closely a split resembles deployment."""

    split: Split
    deployment: Deployment
    typical_km: float
    ratio: float  # of its typical distance to deployment's

    @property
    def w_km(self) -> float:
        """W, the mismatch: the area between the cumulative curves of the two sets of distances."""
        return _mismatch_km(self.split, self.deployment)


@kept()
def _mismatch_km(split: Split, deployment: Deployment) -> float:
    from scipy.stats import wasserstein_distance

    return wasserstein_distance(split.site_distances_km, deployment.distances_km)


def typical_km(distances_km: Floats) -> float:
    return float(np.median(distances_km))


def match_of(split: Split, deployment: Deployment) -> Match:
    distances_km = split.site_distances_km
    # A metre is added to both, so that two sets of zeros are alike.
    ratio = (typical_km(distances_km) + 0.001) / (typical_km(deployment.distances_km) + 0.001)
    return Match(split, deployment, typical_km(distances_km), ratio)


def ranked(splits: Sequence[Split], deployment: Deployment) -> list[Match]:
    """The splits that can be scored, most like deployment first."""
    matches = [match_of(split, deployment) for split in splits if split.has_score]
    return sorted(matches, key=lambda match: round(match.w_km, 9))


def out_of_reach(splits: Sequence[Split], deployment: Deployment) -> str:
    """Says so if deployment is much further from the sites than any of these holdouts is from training."""
    furthest = max(
        (match_of(split, deployment) for split in splits if split.has_score),
        key=lambda match: match.ratio,
        default=None,
    )
    if furthest is None or furthest.ratio * UNLIKE >= 1:
        return ""
    far_km = typical_km(deployment.distances_km)
    return (
        f"No holdout that is matched to the deployment comes near it: it is typically {wording.distance(far_km)} from "
        f"the nearest site, and such folds are only {wording.distance(furthest.typical_km)} from training."
    )


def trains_on_little(split: Split) -> bool:
    """Whether the average test row is predicted from under half the rows, as when a dense core is held out."""
    shares = [fold.counts["train"] / (fold.could_train + fold.counts["test"]) for fold in split.feasible]
    return bool(np.average(shares, weights=[fold.counts["test"] for fold in split.feasible]) < THIN_SHARE)


def recommend(splits: Sequence[Split], deployment: Deployment | None) -> tuple[Split, str]:
    """The headline to take, and why, in a sentence."""
    scored = [split for split in splits if split.has_score]
    guarded = [split for split in scored if split.kind.guarded]
    sound = [split for split in guarded if split.kept_share >= THIN_SHARE]
    if not sound:
        fallback = max(guarded or scored or splits, key=lambda split: split.kept_share)
        return fallback, "No design here holds out whole sites and keeps half the training rows. Add one."

    if deployment is None:
        design = min(sound, key=lambda split: (split.kind.scatters_sites, not split.kind.takes_widths)).design
        widths = [split for split in splits if split.design == design]
        middle_km = widths[max(min(1, len(widths) - 1), (len(widths) - 1) // 2)].buffer_km
        best = min((s for s in sound if s.design == design), key=lambda s: abs(s.buffer_km - middle_km))
        why = ", a middle width that keeps enough training rows" if len(widths) > 1 else ""
        return best, f"Report {best.label}{why}. {ASSUMPTION}"

    matches = ranked([split for split in sound if not trains_on_little(split)] or sound, deployment)
    # A buffer can bring a design's distances nearer still, but it costs training rows, and the score then runs high.
    matched = [each for each in matches if isinstance(each.split.kind, Matched) and 1 / UNLIKE <= each.ratio <= ALIKE]
    match = (matched or matches)[0]
    if out_of_reach(splits, deployment):
        far = wording.distance(typical_km(deployment.distances_km))
        return (
            match.split,
            f"No design here comes near the deployment's {far}. The least unlike is {match.split.label}.",
        )
    evidence = (
        f"its test sites are typically {wording.distance(match.typical_km)} from training, and deployment is "
        f"{wording.distance(typical_km(deployment.distances_km))} from the nearest site"
    )
    among = 1 / ALIKE <= match.ratio <= ALIKE and not match.split.buffer_km
    if among and match.typical_km <= 1.25 * typical_km(match.split.sites.neighbour_km):
        why = "Deployment lies among the sites, so whole sites held out at random are the honest match."
        return match.split, f"{why} Report {match.split.label}: {evidence}."
    how = "the closest match" if match is matches[0] else "whose folds are made to follow the deployment"
    return match.split, f"Report {match.split.label}, {how}: {evidence}."


def suggest_widths(
    sites: Sites,
    features: tuple[str, ...],
    deployment: Deployment | None,
    designs: Mapping[str, Design],
    holdout: Holdout,
) -> tuple[tuple[float, ...], str]:
    """A short list of round widths, and where they come from.

    Each removes more rows than the one before, in those of the designs that take the study's widths.
    """
    wanted, said = _wanted_widths(sites, features, deployment)
    judged = {name: design for name, design in designs.items() if design.widths(wanted) != design.widths((0.0,))}

    def splits_at(widths_km: tuple[float, ...]) -> list[list[Split]]:
        at_these = holdout.model_copy(update={"buffers_km": widths_km})
        return [splits_of(name, design, sites, deployment, at_these) for name, design in judged.items()]

    by_design = splits_at(wanted)
    if not any(map(idle_widths, by_design)):
        return wanted, said
    widths_km = _widened(wanted, [_sound_ladder(splits, holdout) for splits in by_design])
    if len(widths_km) == 1:
        return widths_km, "No round width removes rows in every design and still leaves half of the training rows."
    return widths_km, f"{said} Those that would remove no more rows than the one before were widened or dropped."


def _sound_ladder(splits: Sequence[Split], holdout: Holdout) -> dict[float, int]:
    """A design's training rows at its widths, and at each further round width that leaves it enough of them."""
    first, own_km = splits[0], [split.buffer_km for split in splits]
    widest_km = max(first.sites.extent_km / 2, own_km[-1])
    round_km = map(wording.round_number, np.geomspace(own_km[1], widest_km, 60))
    ladder_km = tuple(sorted({*own_km, *round_km}))
    by_fold = [
        buffered(first.sites, fold.held, fold.repeat, ladder_km, True, holdout.test_from) for fold in first.folds
    ]
    ladder = {}
    for km, folds in zip(ladder_km, zip(*by_fold, strict=True), strict=True):
        split = replace(first, buffer_km=km, folds=folds)
        if km in own_km or (split.kept_share >= THIN_SHARE and len(split.feasible) == len(first.feasible)):
            ladder[km] = training_rows(split)
    return ladder


def _widened(wanted: tuple[float, ...], ladders: Sequence[dict[float, int]]) -> tuple[float, ...]:
    """Each wanted width, moved up until it removes more rows in every design that a buffer changes at all."""
    changing = [ladder for ladder in ladders if min(ladder.values()) < ladder[0]]
    shared_km = sorted(set.intersection(*map(set, changing))) if changing else []
    widths_km = [0.0]
    for wanted_km in wanted[1:]:
        removing = [km for km in shared_km if all(ladder[km] < ladder[widths_km[-1]] for ladder in changing)]
        widths_km += [km for km in removing if km >= wanted_km][:1]
    return tuple(widths_km)


def _wanted_widths(
    sites: Sites, features: tuple[str, ...], deployment: Deployment | None
) -> tuple[tuple[float, ...], str]:
    """From the deployment, the sites' extent and the variogram, whatever the designs."""
    widest_km = sites.extent_km / 4
    wanted, why = [0.02 * sites.extent_km, 0.05 * sites.extent_km], "2% and 5% of the sites' extent"
    if deployment is not None:
        far_km = typical_km(deployment.distances_km)
        if sites.extent_km / 1000 < far_km / 2 <= widest_km:
            wanted, why = ([far_km / 2, min(far_km, widest_km)], "half and all of deployment's typical distance")
    said = f"Beside 0, they are near {why}."

    if found := variograms(sites, features):
        ranges = [each for each in found if each.range_km]
        if not ranges:
            said += f" The variogram has no range to find: {found[-1].why_none}."
        elif range_km := ranges[-1].range_km:
            said += f" The variogram of {ranges[-1].of} levels off near {wording.distance(range_km)}"
            if max(wanted) * 1.5 < range_km <= widest_km:
                wanted.append(range_km)
                said += ", which gives the widest"
            said += "."
    return tuple(sorted({0.0, *(wording.round_number(km) for km in wanted if km > 0)})), said
