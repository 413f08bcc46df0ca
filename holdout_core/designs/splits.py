"""A design's settings -> its folds at each width."""

from dataclasses import replace

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.basics.limits import MAX_FITS
from holdout_core.designs.buffer import buffered
from holdout_core.designs.design import Design
from holdout_core.designs.fold import Fold, Split
from holdout_core.designs.held_out import HeldOut, Repeat
from holdout_core.settings import Holdout
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment


def check_fits(fits: int) -> None:
    if fits > MAX_FITS:
        raise HoldoutError(
            f"{fits:,} fits are past the limit of {MAX_FITS:,} a run. Use fewer folds, widths or repeats. "
            "For leave one out, test a sample of the sites, as with count = 200."
        )


def splits_of(name: str, design: Design, sites: Sites, deployment: Deployment | None, holdout: Holdout) -> list[Split]:
    """A split for each of a design's widths. The sites may be any subset."""
    widths_km = design.widths(holdout.buffers_km or (0.0,))
    # Only a design that needs the deployment sees it, so the others stay kept when it moves.
    needed = deployment if design.needs_deployment else None
    try:
        by_fold = _folds(sites, design, needed, widths_km, Holdout(seed=holdout.seed, test_from=holdout.test_from))
    except HoldoutError as error:
        raise HoldoutError(f'In the design "{name}": {error}') from None
    splits = []
    for width_km, folds in zip(widths_km, zip(*by_fold, strict=True), strict=True):
        lost = [fold.name for fold, own in zip(folds, by_fold, strict=True) if own[0].feasible and not fold.feasible]
        splits.append(Split(sites, name, design, width_km, folds, tuple(lost)))
    return splits


@kept(16)
def _folds(
    sites: Sites, design: Design, deployment: Deployment | None, widths_km: tuple[float, ...], holdout: Holdout
) -> list[tuple[Fold, ...]]:
    """Each fold of each repeat, at every width."""
    chosen = _chosen(sites, design, deployment, holdout.seed)
    check_fits(len(chosen) * len(widths_km))
    return [buffered(sites, held, repeat, widths_km, design.guarded, holdout.test_from) for repeat, held in chosen]


@kept(16)
def _chosen(sites: Sites, design: Design, deployment: Deployment | None, seed: int) -> list[tuple[int, HeldOut]]:
    if design.needs_deployment and deployment is None:
        raise HoldoutError(
            "it matches the distances of deployment, and none is placed yet. Say where the model will be used: "
            "draw its area or give its file (in a study file, under [deployment])."
        )
    first = Repeat(sites, seed, 0, deployment.distances_km) if deployment else Repeat(sites, seed, 0)
    chosen = [(n, held) for n in range(design.times_dealt) for held in design.choose(replace(first, number=n))]
    if not chosen:
        raise HoldoutError("it has no regions yet. Add one.")
    return chosen
