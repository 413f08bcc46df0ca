"""A raster on the sites' ground: its bands at the sites, and an even sample of its cells."""

import math

import numpy as np

from holdout_core.basics.arrays import Floats, evenly
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading.raster import Cells, Raster
from holdout_core.sites.ground import Ground

_SAMPLE_CELLS = 20_000


def ground_of(raster: Raster, ground: Ground) -> Ground:
    """A raster with no CRS is taken to be in the sites'. So is any raster, if those are on a local grid."""
    if ground.is_local and raster.crs and Ground(raster.crs).is_degrees:
        raise HoldoutError("The raster is in degrees and the sites are on a local grid. Give the sites' CRS.")
    return ground if ground.is_local or not raster.crs else ground.in_crs(raster.crs)


def bands_at(raster: Raster, ground: Ground, x: Floats, y: Floats) -> Floats:
    """The values of the cell that holds each point of `ground`, band by band. NaN outside the raster."""
    own = ground_of(raster, ground)
    if not own.is_local and not own.same_as(ground):
        x, y = own.from_lonlat(*ground.lonlat(x, y))
    if own.is_degrees:
        # Longitude may run from -180 or from 0.
        middle = raster.centres(np.array([0, raster.height - 1]), np.array([0, raster.width - 1]))[0].mean()
        with np.errstate(invalid="ignore"):
            x = x + 360 * np.round((middle - x) / 360)
    return raster.values_at(*raster.cells_at(x, y))


def even_sample(raster: Raster) -> tuple[Cells, int]:
    """A lattice of the cells that have data, and how many such cells there are in all."""
    total = sum(len(cells.rows) for _, cells in raster.cells_with_data())
    if not total:
        raise HoldoutError("No cell of the raster has data in every band. Leave out the bands that are empty.")
    step = math.ceil(math.sqrt(total / _SAMPLE_CELLS))
    cells = raster.lattice(step)
    # Data in thin lines can slip between the points of a lattice.
    while step > 1 and len(cells.rows) < _SAMPLE_CELLS / 10:
        step -= 1
        cells = raster.lattice(step)
    taken = evenly(np.arange(len(cells.rows)), 2 * _SAMPLE_CELLS)
    return Cells(cells.rows[taken], cells.columns[taken], cells.values[taken]), total
