"""Prints the tables of docs/accuracy.md."""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from rich.console import Console
from rich.progress import track

from benchmarks.truth import tables
from benchmarks.truth.coverage import coverage_table
from benchmarks.truth.populations import SURVEYS, read_population, survey
from benchmarks.truth.trial import measured
from benchmarks.truth.worlds import SCENARIOS, World, simulate
from holdout_core.fitting.fitter import Fitter
from holdout_core.fitting.store import RoundStore

# The methods were developed on seeds 0 to 6, and the width of the expected error's range on 1000 to 1009 too.
FIRST_FRESH_SEED = 2000
_RANGE_DRAWS = 2000


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.truth", description=__doc__)
    parser.add_argument(
        "populations",
        nargs="*",
        metavar="STUDY.toml[:TARGET]",
        help="real tables to survey, all with numbers or all with classes; with none, worlds are simulated",
    )
    parser.add_argument("--seeds", type=int, default=4, help="surveys of each kind")
    parser.add_argument("--first-seed", type=int, default=FIRST_FRESH_SEED)
    parser.add_argument("--models", action="store_true", help="also choose among the usual models")
    parser.add_argument("--log-target", action="store_true", help="fit the forest to the target's logarithm")
    parser.add_argument("--ranges", action="store_true", help="only test the ranges of scores and gaps")
    parser.add_argument("--fits", type=Path, help="a folder that keeps the fits for the next run")
    parser.add_argument("--out", type=Path, help="a CSV file with a line for each survey")
    return parser


def _worlds(paths: list[str], seeds: range) -> Iterator[World]:
    if paths:
        populations = [read_population(path) for path in paths]
        return (survey(population, kind, seed) for seed, population, kind in product(seeds, populations, SURVEYS))
    return (simulate(*scenario, seed) for seed, scenario in product(seeds, SCENARIOS))


def main(arguments: list[str] | None = None) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    if given.ranges:
        print(tables.markdown(coverage_table(_RANGE_DRAWS, given.first_seed)))
        return
    if given.models and given.log_target:
        parser.error("--log-target measures the forest alone. Leave out --models.")

    worlds = list(_worlds(given.populations, range(given.first_seed, given.first_seed + given.seeds)))
    with TemporaryDirectory() as folder, Fitter(RoundStore((given.fits or Path(folder)) / "rounds")) as fitter:
        lines = pd.DataFrame(
            measured(world, fitter, given.log_target, given.models)
            for world in track(worlds, "Surveys", console=Console(stderr=True))
        )
    if given.out:
        lines.to_csv(given.out, index=False)
    needs = {tables.error_cells: "truth", tables.number_cells: "true_mae", tables.choice_cells: "chosen"}
    for cells, group in product([cells for cells, column in needs.items() if column in lines], ("kind", "source")):
        print(tables.markdown(tables.by_group(lines, cells, group)), end="\n\n")


if __name__ == "__main__":
    main()
