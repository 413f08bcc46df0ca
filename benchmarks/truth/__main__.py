"""Prints the tables of docs/accuracy.md."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track

from benchmarks.truth import tables
from benchmarks.truth.coverage import coverage_table
from benchmarks.truth.estimates import Estimate, estimates
from benchmarks.truth.king_county import DISTRICTS, districts
from benchmarks.truth.trial import true_losses
from benchmarks.truth.worlds import SCENARIOS, simulate

# The method was developed on seeds 0 to 29.
FIRST_FRESH_SEED = 1000
PARTS = ("worlds", "houses", "ranges")
_REDRAWS = 8
_RANGE_DRAWS = 2000
_PROGRESS = Console(stderr=True)


def simulated_lines(seeds: range, disc_counts: tuple[int, ...]) -> Iterator[dict[str, Any]]:
    worlds = list(product(seeds, SCENARIOS))
    for number, (seed, (sampling, deployment)) in enumerate(track(worlds, "Worlds", console=_PROGRESS)):
        found = list(estimates(simulate(sampling, deployment, seed), disc_counts, deployment == "new district"))
        # The oracle knows how the world was made, but not how its surfaces fell.
        redrawn = (simulate(sampling, deployment, seed, 1 + redraw) for redraw in range(_REDRAWS))
        oracle = np.mean([np.sqrt(true_losses(world).mean()) for world in redrawn])
        for each in (*found, Estimate("oracle", float(oracle), found[0].truth)):
            yield {"world": number, "sampling": sampling, "deployment": deployment, **asdict(each)}


def house_lines(path: Path | None, disc_counts: tuple[int, ...]) -> Iterator[dict[str, Any]]:
    for number, world in enumerate(track(districts(path), "Districts", DISTRICTS, console=_PROGRESS)):
        for each in estimates(world, disc_counts, in_new_district=True):
            yield {"world": number, "sampling": "real", "deployment": "new district", **asdict(each)}


def report(title: str, lines: Iterator[dict[str, Any]], keep: Path | None) -> None:
    table = tables.scored(pd.DataFrame(lines))
    if keep:
        keep.parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(keep, index=False)
    views = (tables.by_estimate, tables.by_scenario, tables.by_study)
    print(f"## {title}", *(tables.markdown(view(table)) for view in views), tables.lead(table), "", sep="\n\n")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.truth", description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--seeds", type=int, default=40, help="simulated worlds per scenario")
    parser.add_argument("--first-seed", type=int, default=FIRST_FRESH_SEED)
    parser.add_argument("--houses", type=Path, help="a CSV of King County sales with the demo's columns")
    parser.add_argument("--no-discs", action="store_true", help="skip the studies of 3 and 5 discs")
    parser.add_argument("--out", type=Path, help="a folder for every single estimate, as CSV")
    given = parser.parse_args(arguments)
    parts, out = [given.only] if given.only else PARTS, given.out
    disc_counts = () if given.no_discs else (3, 5)

    if "worlds" in parts:
        seeds = range(given.first_seed, given.first_seed + given.seeds)
        report("Simulated worlds", simulated_lines(seeds, disc_counts), out and out / "worlds.csv")
    if "houses" in parts:
        report("King County", house_lines(given.houses, disc_counts), out and out / "houses.csv")
    if "ranges" in parts:
        table = coverage_table(_RANGE_DRAWS, given.first_seed)
        print("## Ranges of scores and gaps", tables.markdown(table), sep="\n\n")


if __name__ == "__main__":
    main()
