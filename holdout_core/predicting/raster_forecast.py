"""A forecast at every cell of a raster, a window at a time; or at a coarse grid of them, for a map."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.kept import kept
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.predictor import Planned
from holdout_core.reading.raster import Cells, Raster, Window
from holdout_core.reading.raster_table import band_table
from holdout_core.sites.deployment import as_the_sites_write_them
from holdout_core.sites.features import read_like
from holdout_core.sites.raster_cells import ground_of

_MAP_CELLS_ACROSS = 400


@dataclass(frozen=True, eq=False)
class PredictedCells:
    """An entry for each of some cells that have data."""

    rows: Ints  # in the raster
    columns: Ints
    points: Floats  # their centres, on the ground
    planned: Planned


@dataclass(frozen=True, eq=False)
class CoarseGrid(PredictedCells):
    """One cell in `step` each way, so that `rows // step` and `columns // step` place them in a picture."""

    step: int
    cell_km: float  # from one to the next, in the middle of the raster


def raster_of(forecast: Forecast) -> Raster:
    assert forecast.deployment.raster
    return forecast.deployment.raster


def by_window(forecast: Forecast) -> Iterator[tuple[Window, PredictedCells | None]]:
    """None for a window with no data."""
    for window, cells in raster_of(forecast).cells_with_data():
        yield window, _at(forecast, cells)


@kept()
def coarse_grid(forecast: Forecast, most_across: int = _MAP_CELLS_ACROSS) -> CoarseGrid:
    """The values that the GeoTIFF has, at no more than about `most_across` cells each way."""
    raster = raster_of(forecast)
    step = math.ceil(max(raster.width, raster.height) / most_across)
    # Data in thin lines can slip between the points of a lattice.
    while (found := _at(forecast, raster.lattice(step))) is None:
        step -= 1
    ground = ground_of(raster, forecast.sites.ground)
    rows, columns = raster.height // 2 + np.array([0, 0, 1]), raster.width // 2 + np.array([0, 1, 0])
    middle, *beside = ground.points(*raster.centres(rows, columns))
    cell_km = step * float(ground.distance_km(np.array(beside), middle).max())
    return CoarseGrid(found.rows, found.columns, found.points, found.planned, step, cell_km)


def on_the_ground(forecast: Forecast) -> tuple[Floats, Planned]:
    """What a map shows: a point for each predicted row, or for each cell of the coarse grid, and the predictions."""
    deployment = forecast.deployment
    if deployment.raster:
        return coarse_grid(forecast).points, coarse_grid(forecast).planned
    assert forecast.planned and deployment.points is not None
    return deployment.points[deployment.point_of_row[deployment.rows]], forecast.planned


def _at(forecast: Forecast, cells: Cells) -> PredictedCells | None:
    raster, sites, known = raster_of(forecast), forecast.sites, forecast.predictor.forest.problem.features
    ground = ground_of(raster, sites.ground)
    x, y = raster.centres(cells.rows, cells.columns)
    points = ground.points(x, y)
    # The corners of a map of the world may be nowhere on the ground.
    placed = np.isfinite(points).all(axis=1)
    if not placed.any():
        return None
    coordinates = {}
    if sites.data.x in known.names or sites.data.y in known.names:
        coordinates = as_the_sites_write_them(x[placed], y[placed], ground, sites)
    features = read_like(known, band_table(raster.names, cells.values[placed]), coordinates)
    features = replace(features, points=points[placed], site=np.full(len(features), -1))
    return PredictedCells(cells.rows[placed], cells.columns[placed], features.points, forecast.predictor.at(features))
