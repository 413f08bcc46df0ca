"""A design's settings -> its folds at each width."""

from datetime import date
from functools import lru_cache
from importlib import import_module

from holdout_core.designs.buffer import buffered
from holdout_core.designs.fold import Split
from holdout_core.designs.held_out import Draw, HeldOut
from holdout_core.errors import HoldoutError
from holdout_core.limits import MAX_FITS
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Use
from holdout_core.study.kinds import Kind


@lru_cache(maxsize=32)
def _chosen(design: Kind, draw: Draw) -> list[HeldOut]:
    return import_module(f"holdout_core.designs.{design.kind}").choose(design, draw)


def held_out(name: str, design: Kind, sites: Sites, use: Use | None, seed: int) -> list[tuple[int, HeldOut]]:
    """The test rows of every fold, each with its repeat."""
    repeats = design.times_dealt
    try:
        # Only designs with no widths of their own look at deployment; the others stay cached when it moves.
        draws = [
            Draw(sites, None if design.takes_widths or not design.guarded else use, seed, n) for n in range(repeats)
        ]
        first = _chosen(design, draws[0])
        if not first:
            raise HoldoutError("it has no regions yet. Add one.")
        check_fits(len(first) * repeats)
        return [(draw.repeat, held) for draw in draws for held in _chosen(design, draw)]
    except HoldoutError as error:
        raise HoldoutError(f'In the design "{name}": {error}') from None


def check_fits(fits: int) -> None:
    if fits > MAX_FITS:
        raise HoldoutError(
            f"{fits:,} fits are past the limit of {MAX_FITS:,} a run. Use fewer folds, widths or repeats. "
            "For leave one out, test a sample of the sites, as with count = 200."
        )


@lru_cache(maxsize=16)
def splits_of(
    name: str,
    design: Kind,
    sites: Sites,
    use: Use | None,
    widths_km: tuple[float, ...],
    seed: int,
    test_from: date | None,
) -> tuple[Split, ...]:
    by_fold = [
        buffered(sites, held, repeat, widths_km, design.guarded, test_from)
        for repeat, held in held_out(name, design, sites, use, seed)
    ]
    return tuple(
        Split(
            name,
            design,
            width_km,
            tuple(widths[at] for widths in by_fold),
            lost=tuple(widths[0].name for widths in by_fold if widths[0].feasible and not widths[at].feasible),
        )
        for at, width_km in enumerate(widths_km)
    )
