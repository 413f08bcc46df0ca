"""A table and its column roles -> checked sites."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats, Ints, Mask, evenly
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.basics.limits import MAX_CLASSES
from holdout_core.basics.wording import count, listed, round_number
from holdout_core.reading import Table, read_table
from holdout_core.reading.joined import in_locations
from holdout_core.reading.raster import Raster
from holdout_core.reading.raster_table import WithBands
from holdout_core.reading.table import PADDED_CODE
from holdout_core.settings import Data, Locations
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.coordinates import check_coordinates
from holdout_core.sites.ground import Ground
from holdout_core.sites.guess import guess_task
from holdout_core.sites.locations import join_locations, unmatched_findings
from holdout_core.sites.metric import Metric, as_predicted, metric_for
from holdout_core.sites.raster_cells import bands_at
from holdout_core.sites.zones import check_zones, mixed_zones


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the rows are. What is kept on some sites refers to this, and never back to the sites."""

    ground: Ground
    place: Ints
    places: Floats
    site: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Sites:
    """Arrays with an entry per row, unless a comment says otherwise.

    Sites and places are numbered in sorted order, so that no fold depends on the order of rows.
    """

    table: Table
    data: Data  # with the table's own spelling of each name, the CRS and task filled in, and no features
    ground: Ground
    x: Floats
    y: Floats
    usable: Mask
    place: Ints  # -1 where unusable
    places: Floats  # a point per distinct place
    site: Ints  # -1 where unusable
    site_names: pd.Index  # one per site
    target: Floats  # for classes, the position in `classes`; NaN where missing
    classes: tuple[str, ...]
    findings: tuple[Finding, ...]
    index: pd.Index | None = None  # of the DataFrame, if the table came as one

    def __len__(self) -> int:
        return len(self.x)

    def subset(self, rows: Ints) -> "Sites":
        """Only these rows are usable. They keep their positions, so folds made on them index the whole table."""
        usable = np.zeros(len(self), bool)
        usable[rows] = self.usable[rows]
        place, site = np.full((2, len(self)), -1)
        places, place[usable] = np.unique(self.place[usable], return_inverse=True)
        names, site[usable] = np.unique(self.site[usable], return_inverse=True)
        return replace(
            self, usable=usable, place=place, places=self.places[places], site=site, site_names=self.site_names[names]
        )

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.ground, self.place, self.places, self.site)

    @property
    def metric(self) -> Metric:
        return metric_for(len(self.classes))

    def observed(self, rows: Ints) -> Floats:
        return as_predicted(self.target[rows], len(self.classes))

    @cached_property
    def rows(self) -> Ints:
        """The usable rows."""
        return np.flatnonzero(self.usable)

    @cached_property
    def rows_per_site(self) -> Ints:
        return np.bincount(self.site[self.rows])

    @cached_property
    def place_row(self) -> Ints:
        """One row at each place."""
        row = np.empty(len(self.places), np.int64)
        row[self.place[self.rows]] = self.rows
        return row

    @cached_property
    def site_points(self) -> Floats:
        """The middle of each site's distinct places."""
        pairs = np.unique(self.site[self.rows] * len(self.places) + self.place[self.rows])
        site, place = np.divmod(pairs, len(self.places))
        sums = [np.bincount(site, self.places[place, axis]) for axis in range(3)]
        return np.column_stack(sums) / np.bincount(site)[:, None]

    @cached_property
    def neighbour_km(self) -> Floats:
        """Each site's distance to the nearest other site."""
        if len(self.site_names) < 2:
            raise HoldoutError("All rows are at one site, so none can be held out. Check the site column.")
        return self.ground.nearest_other_km(self.site_points)

    @cached_property
    def extent_km(self) -> float:
        """The diagonal of the box round the sites, leaving out strays."""
        some = evenly(self.places, 40_000)
        low, high = np.quantile(self.ground.plane(some).flatten(some), [0.005, 0.995], axis=0)
        return float(np.hypot(*(high - low)))

    def round_km(self, share: float) -> float:
        """A round distance near some share of the extent."""
        return round_number(max(self.extent_km, 0.01) * share)

    def site_means(self, values: Floats) -> Floats:
        """The mean of a value, or of columns of them, over each site's rows. NaN where it has none."""
        means = pd.DataFrame(values[self.rows]).groupby(self.site[self.rows]).mean()
        return means.to_numpy().reshape(len(means), *values.shape[1:])

    def rows_of_sites(self, chosen: Mask) -> Ints:
        return self.rows[chosen[self.site[self.rows]]]

    def site_of_row(self) -> pd.Series:
        """Each row's site as it is written out. An unusable row keeps the ID that it has."""
        if self.data.site:
            return self.table.ids(self.data.site)
        return pd.Series(pd.Categorical.from_codes(self.site, self.site_names))


def check_exists(path: Path, noun: str = "file") -> None:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise HoldoutError(f'There is no {noun} "{path.name}". A path in a study starts from the study file\'s folder.')


def open_table(path: Path | None, options: ReadOptions) -> Table:
    if path is None:
        raise HoldoutError('data.path is missing. Name the table, as in path = "sites.csv".')
    check_exists(path)
    return read_table(path, options)


def open_locations(locations: Locations) -> Table:
    if locations.path is None:
        raise HoldoutError('data.locations.path is missing. Name the table, as in path = "collars.csv".')
    with in_locations():
        return open_table(locations.path, locations.read)


def open_data(
    data: Data, rows: Table | None = None, locations: Table | None = None, raster: Raster | None = None
) -> Table:
    """A study's table, with its locations joined on and the bands that it lacks read from a raster.

    Tables that are given stand in for the files.
    """
    rows = rows or open_table(data.path, data.read)
    if data.locations:
        locations = locations or open_locations(data.locations)

    def joined(rows: Table) -> Table:
        return join_locations(rows, locations, data) if data.locations and locations else rows

    table = joined(rows)
    if raster is None or all(map(table.has, raster.names)):
        return table
    placed = check_sites(table, Data(x=data.x, y=data.y, crs=data.crs))
    values = bands_at(raster, placed.ground, placed.x, placed.y)
    lacking = np.array([not table.has(name) for name in raster.names]) & np.isfinite(values).any(axis=0)
    if not lacking.any():
        return table
    return joined(WithBands(rows, list(compress(raster.names, lacking)), values[:, lacking], placed.usable))


def open_sites(data: Data, raster: Raster | None = None) -> Sites:
    return check_sites(open_data(data, raster=raster), data)


def check_sites(table: Table, data: Data) -> Sites:
    data = _as_in_table(table, data)
    assert data.crs
    x, y = table.coordinates(data.x), table.coordinates(data.y)
    findings = check_coordinates(x, y, data.x, data.y, data.crs)
    findings += check_zones(table, data.x) + unmatched_findings(table)
    ground = Ground(data.crs).anchored_among(x, y)
    points = ground.points(x, y)
    target, classes = _target(table, data)

    lacking = {"usable coordinates": ~np.isfinite(points).all(axis=1)}
    if data.site:
        lacking[f'a site ID in "{data.site}"'] = table.ids(data.site).isna().to_numpy()
    if data.target:
        lacking[f'a value of "{data.target}"'] = np.isnan(target)
    usable = ~np.logical_or.reduce(list(lacking.values()))
    if not usable.any():
        what = listed(what for what, rows in lacking.items() if rows.any())
        raise HoldoutError(f"No row can be used: they lack {what}. Check the columns chosen, and the CRS.")
    findings += [_unused(table, what, np.flatnonzero(rows)) for what, rows in lacking.items() if rows.any()]

    place = np.full(len(table), -1)
    place[usable], places = distinct_points(points[usable])
    site = place
    if data.site:
        site, site_names = pd.factorize(table.ids(data.site).where(usable), sort=True)
    else:
        site_names = pd.RangeIndex(1, len(places) + 1)
    return Sites(table, data, ground, x, y, usable, place, places, site, site_names, target, classes, tuple(findings))


def distinct_points(points: Floats) -> tuple[Ints, Floats]:
    """Which distinct point each is, and those points in sorted order. They are told apart to 0.01 mm."""
    keys = np.round(points, 8)
    order = np.argsort(keys[:, 0])
    # Sorting on three keys is slow, so only the rows that tie on the first are sorted on the others.
    same = keys[order[1:], 0] == keys[order[:-1], 0]
    tied = np.r_[same, False] | np.r_[False, same]
    order[tied] = order[tied][np.lexsort(keys[order[tied]].T[::-1])]
    first = np.r_[True, (np.diff(keys[order], axis=0) != 0).any(axis=1)]
    which = np.empty(len(points), np.int64)
    which[order] = np.cumsum(first) - 1
    return which, points[order[first]]


def _as_in_table(table: Table, data: Data) -> Data:
    if not (data.x and data.y):
        raise HoldoutError(
            "Which columns hold the coordinates? Choose x (longitude or easting) and y (latitude or northing). "
            "If they are in another file, add it as the table of locations."
        )
    roles = ("x", "y", "target", "site", "time", "depth")
    found: dict[str, object] = {role: table.find(name) for role in roles if (name := getattr(data, role))}
    found |= {"features": (), "breakdown": tuple(dict.fromkeys(map(table.find, data.breakdown)))}
    if found["x"] == found["y"]:
        raise HoldoutError(f'x and y are both the column "{data.x}". Choose two columns.')
    found["crs"] = data.crs or table.crs
    if not found["crs"]:
        if zones := mixed_zones(table, data.x):
            raise HoldoutError(zones.question)
        raise HoldoutError('data.crs is missing. Use "EPSG:4326" for degrees, or "km", "m" or "ft" for a grid.')
    if data.target:
        found["task"] = data.task or guess_task(table, data.target)
    return data.model_copy(update=found)


def _target(table: Table, data: Data) -> tuple[Floats, tuple[str, ...]]:
    if not data.target:
        return np.full(len(table), np.nan), ()
    if data.task == "regression":
        return table.numbers(data.target), ()
    codes, classes = pd.factorize(categories(table, data.target), sort=True)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise HoldoutError(
            f'The target "{data.target}" has {count(len(classes), "class", "classes")}, and between 2 and '
            f'{MAX_CLASSES} are needed. Choose another column, or set task = "regression" for numbers.'
        )
    return np.where(codes < 0, np.nan, codes), tuple(classes)


def categories(table: Table, name: str) -> pd.Series:
    """A column as labels. In a column of numbers, 1 and 1.0 are one label, and a code such as 01 stays as written."""
    if table.kind(name) != "number":
        return table.labels(name)
    codes, values = pd.factorize(table.numbers(name))
    labels = [repr(value).removesuffix(".0") for value in values.tolist()]
    plain, written = pd.Series(pd.Categorical.from_codes(codes, labels)).astype("str"), table.labels(name)
    return plain.mask(written.str.fullmatch(PADDED_CODE) & plain.notna(), written)


def lines_of(table: Table, rows: Ints) -> str:
    """Where the first few of some rows stand in the file, and how many more there are."""
    return listed([*map(table.line, rows[:3].tolist()), *rows[3:]], most=3)


def _unused(table: Table, what: str, rows: Ints) -> Finding:
    return Finding(
        "unused-rows",
        "warn" if len(rows) > 0.05 * len(table) else "note",
        f"Left out of every fold for lack of {what}: {count(len(rows), 'row')} ({lines_of(table, rows)}).",
        "Fill in the cells if the rows should count.",
    )
