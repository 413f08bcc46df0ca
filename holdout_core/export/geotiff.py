"""A forecast as a GeoTIFF on the grid of the raster that it is for."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats
from holdout_core.predicting.forecast import Forecast
from holdout_core.predicting.predictor import Planned
from holdout_core.predicting.raster_forecast import by_window, raster_of
from holdout_core.reading.raster import GDAL_OPTIONS, TILE

OnProgress = Callable[[float], object]


def class_numbers(classes: tuple[str, ...]) -> Floats:
    """What stands for each class in the band `predicted`: itself if all are numbers, or else its place from 0.

    >>> class_numbers(("10", "20")), class_numbers(("False", "True"))
    (array([10., 20.]), array([0., 1.]))
    """
    own = pd.to_numeric(pd.Series(classes), errors="coerce").to_numpy(float)
    with np.errstate(over="ignore"):
        are_distinct = len(np.unique(own.astype(np.float32))) == len(own)
    return own if np.isfinite(own).all() and are_distinct else np.arange(len(classes), dtype=float)


def _bands(planned: Planned, classes: tuple[str, ...]) -> dict[str, np.ndarray]:
    if classes:
        bands = {"predicted": class_numbers(classes)[planned.predicted.argmax(axis=1)]}
        bands |= {f"p_{name}": planned.predicted[:, each] for each, name in enumerate(classes)}
    else:
        bands = {"predicted": planned.predicted[:, 0], "low": planned.low, "high": planned.high}
    return bands | {
        "dissimilarity": planned.applicability.dissimilarity,
        "applicable": ~planned.applicability.outside,
        "distance_km": planned.distances_km,
    }


def write_geotiff(forecast: Forecast, path: Path, on_progress: OnProgress | None = None) -> None:
    """`on_progress` is told the share of the cells that is done, after each window."""
    import rasterio

    assert forecast.planned
    raster, sites = raster_of(forecast), forecast.sites
    names = list(_bands(forecast.planned, sites.classes))
    crs = raster.crs_as_written or (None if sites.ground.is_local else sites.ground.crs)
    grid = {"width": raster.width, "height": raster.height, "transform": raster.transform}
    storage = {"tiled": True, "blockxsize": TILE, "blockysize": TILE, "interleave": "band", "bigtiff": "if_safer"}
    with (
        rasterio.Env(**GDAL_OPTIONS),
        rasterio.open(
            path,
            "w",
            driver="GTiff",
            crs=crs,
            count=len(names),
            dtype="float32",
            nodata=np.nan,
            compress="deflate",
            **grid,
            **storage,
        ) as file,
    ):
        file.descriptions = names
        if sites.classes:
            numbered = zip(class_numbers(sites.classes), sites.classes, strict=True)
            file.update_tags(1, classes="; ".join(f"{number:g} = {name}" for number, name in numbered))
        if sites.data.simulated:
            file.update_tags(TIFFTAG_IMAGEDESCRIPTION="Predicted from simulated data.")
        done = 0
        for window, cells in by_window(forecast):
            rows, columns = window
            values = np.full((len(names), rows.stop - rows.start, columns.stop - columns.start), np.nan, np.float32)
            if cells:
                bands = list(_bands(cells.planned, sites.classes).values())
                values[:, cells.rows - rows.start, cells.columns - columns.start] = bands
                done += len(cells.rows)
            file.write(values, window=window.bounds)
            if on_progress:
                on_progress(done / forecast.deployment.cells)
