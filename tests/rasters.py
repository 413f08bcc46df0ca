"""Tiny GeoTIFFs, and simulated sites on them."""

import numpy as np
import pandas as pd
import rasterio
from rasterio.transform import Affine

UTM = "EPSG:32717"
WEST, NORTH, CELL = 700_000, 9_560_000, 100


def saved_raster(path, bands, crs=UTM, transform=None, scale=None, **profile):
    """`bands` maps each name, or None, to its rows of values."""
    values = np.array(list(bands.values()), profile.setdefault("dtype", "float32"))
    count, height, width = values.shape
    transform = transform or Affine(CELL, 0, WEST, 0, -CELL, NORTH)
    with rasterio.open(path, "w", "GTiff", width, height, count, crs, transform, **profile) as file:
        file.write(values)
        file.descriptions = list(bands)
        if scale:
            file.scales, file.offsets = [scale[0]] * count, [scale[1]] * count
    return path


def bands_of(path):
    with rasterio.open(path) as file:
        return dict(zip(file.descriptions, file.read(), strict=True))


def terrain(height=12, width=16):
    random = np.random.default_rng(0)
    return {name: random.integers(1, 40, (height, width)).astype(float) for name in ("slope", "wet")}


def sites_on(bands, count=40):
    """Near the centres of some cells, with a target that follows the slope, and no features."""
    slope = bands["slope"]
    cells = np.random.default_rng(1).choice(slope.size, count, replace=False)
    rows, columns = np.unravel_index(cells, slope.shape)
    x, y = WEST + CELL * (columns + 0.4), NORTH - CELL * (rows + 0.6)
    return pd.DataFrame({"x": x, "y": y, "depth": 2 * slope[rows, columns] + cells % 3}), (rows, columns)
