"""Surveys of a real table, taken as a whole population, so that the truth is known at the rows left over."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.truth.worlds import World
from holdout_core.basics.arrays import Floats, Ints
from holdout_core.reading import table_from_frame
from holdout_core.settings import Data, changed
from holdout_core.sites.checked import Sites, check_sites
from holdout_core.study import read_study

SURVEYS = ("at random", "clusters", "dense cores", "one side")
SURVEY_ROWS = 400
PLANNED_ROWS = 2000
_MOST_ROWS_PER_SITE = 5


@dataclass(frozen=True, eq=False)
class Population:
    name: str
    data: Data
    table: pd.DataFrame
    sites: Sites


def read_population(given: str) -> Population:
    """From `STUDY.toml` or `STUDY.toml:TARGET`. A deployment with true values is the population, if there is one."""
    path, _, target = given.partition(".toml:")
    study = read_study(Path(path + ".toml" if target else path))
    data, deployment = changed(study.data, target=target or study.data.target), study.deployment
    source = deployment.path if deployment and deployment.truth else data.path
    assert isinstance(source, Path)
    table = pd.read_csv(source)
    return Population(f"{source.parent.name}: {data.target}", data, table, check_sites(table_from_frame(table), data))


def survey(population: Population, kind: str, seed: int) -> World:
    """Whole sites are surveyed, each with a few of its rows. The planned rows are at other sites."""
    sites, random = population.sites, np.random.RandomState([seed, SURVEYS.index(kind), len(population.table)])
    points = sites.site_points
    rows_per_site = np.minimum(sites.rows_per_site, _MOST_ROWS_PER_SITE).mean()
    count = min(round(SURVEY_ROWS / rows_per_site), len(points) // 2)

    everywhere: Ints = np.arange(len(points))
    deployed = everywhere
    if kind == "at random":
        surveyed = _some(everywhere, count, random)
    elif kind == "clusters":
        surveyed = _round_centres(points, count, 16, 0.01, random)
    elif kind == "dense cores":
        cores = _round_centres(points, round(0.85 * count), 3, 0.04, random)
        surveyed = np.r_[cores, _some(np.setdiff1d(everywhere, cores), count - len(cores), random)]
    else:
        across = _in_order_across(points, random)
        surveyed, deployed = _some(across[: 2 * len(across) // 3], count, random), across[3 * len(across) // 4 :]

    rows = pd.Series(random.permutation(sites.rows))
    site = sites.site[rows]
    known = rows[np.isin(site, surveyed) & (rows.groupby(site).cumcount() < _MOST_ROWS_PER_SITE)]
    planned = rows[np.isin(site, np.setdiff1d(deployed, surveyed))][:PLANNED_ROWS]
    known_rows, planned_rows = (population.table.iloc[each].reset_index(drop=True) for each in (known, planned))
    return World(population.name, kind, population.data, known_rows, planned_rows)


def _some(sites: Ints, count: int, random: np.random.RandomState) -> Ints:
    return random.permutation(sites)[:count]


def _round_centres(points: Floats, count: int, centres: int, share: float, random: np.random.RandomState) -> Ints:
    """As many sites round each centre, drawn from that share of all the sites which is nearest to it."""
    free, each = np.arange(len(points)), count // centres
    for centre in points[_some(free, centres, random)]:
        nearest = free[np.argsort(np.linalg.norm(points[free] - centre, axis=1), kind="stable")]
        free = np.setdiff1d(free, _some(nearest[: max(each, round(share * len(points)))], each, random))
    return np.setdiff1d(np.arange(len(points)), free)


def _in_order_across(points: Floats, random: np.random.RandomState) -> Ints:
    """The sites from one side to the other, along the line through two of them."""
    start, end = points[_some(np.arange(len(points)), 2, random)]
    return np.argsort(points @ (end - start), kind="stable")
