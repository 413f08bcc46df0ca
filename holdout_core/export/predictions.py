"""A forecast as a file: a table or points for planned rows, and a GeoTIFF for a raster."""

import shutil
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np
import pyarrow as pa
import shapely

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.files import check_writable, staged
from holdout_core.basics.wording import listed
from holdout_core.export.geotiff import OnProgress, write_geotiff
from holdout_core.export.tables import write_csv
from holdout_core.predicting.forecast import Forecast
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment

Writer = Callable[[IO[bytes]], object]


def prediction_writers(forecast: Forecast, on_progress: OnProgress | None = None) -> dict[str, Writer]:
    """What writes each kind of file, by its suffix: ".csv" and ".gpkg", or ".tif". Empty with no predictions.

    A raster's cells are predicted as they are written, and `on_progress` is told the share that is done.
    """
    if forecast.planned is None:
        return {}
    if forecast.deployment.raster:
        return {".tif": _through_disk(".tif", lambda path: write_geotiff(forecast, path, on_progress))}
    return {
        ".csv": lambda file: write_csv([forecast.table], file),
        ".gpkg": _through_disk(".gpkg", lambda path: _write_geopackage(forecast, path)),
    }


def _through_disk(suffix: str, write: Callable[[Path], None]) -> Writer:
    """GDAL writes only to a file that has a name."""

    def writer(file: IO[bytes]) -> None:
        with TemporaryDirectory() as folder:
            path = Path(folder, f"predictions{suffix}")
            write(path)
            with path.open("rb") as written:
                shutil.copyfileobj(written, file)

    return writer


def _write_geopackage(forecast: Forecast, path: Path) -> None:
    import pyogrio

    table, ground = forecast.table.astype({"site": "str"}), forecast.sites.ground
    points = np.where(table["x"].notna(), shapely.points(table["x"], table["y"]), None)
    columns = pa.Table.from_pandas(table, preserve_index=False)
    columns = columns.append_column("geom", pa.array(shapely.to_wkb(points), pa.binary()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        crs = None if ground.is_local else ground.crs
        pyogrio.write_arrow(columns, path, driver="GPKG", geometry_name="geom", geometry_type="Point", crs=crs)


def check_output(path: Path, sites: Sites, deployment: Deployment, other_inputs: Iterable[Path] = ()) -> str:
    """Refuse a file that cannot hold these predictions, is an input, or cannot be written. Gives its suffix."""
    suffix = path.suffix.lower().replace(".tiff", ".tif")
    what, suffixes = ("a raster", [".tif"]) if deployment.raster else ("a table", [".csv", ".gpkg"])
    if suffix not in suffixes:
        raise HoldoutError(f'Predictions for {what} are written as {" or ".join(suffixes)}. Rename "{path.name}".')
    if path.is_dir():
        raise HoldoutError(f'"{path}" is a folder. Name a file to write.')
    locations = sites.data.locations.path if sites.data.locations else None
    inputs = filter(None, (sites.data.path, locations, *deployment.paths, *other_inputs))
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise HoldoutError(f'The predictions would replace the input "{path}". Choose another name.')
    check_writable(path.parent)
    return suffix


def write_predictions(forecast: Forecast, path: str | Path, *, on_progress: OnProgress | None = None) -> None:
    """Write a forecast to a file, whole or not at all.

    Parameters
    ----------
    forecast : Forecast
        What `predict` returned, or a result's `forecast`.
    path : str or Path
        Ends in .csv or .gpkg for a table of planned sites, and in .tif for a raster.
    on_progress : callable, optional
        For a raster, it is called after each window with the share of the cells that is done.

    Raises
    ------
    HoldoutError
        If the suffix is wrong, the file is one of the inputs, or it cannot be written.

    Examples
    --------
    >>> write_predictions(predict(result, "terrain.tif"), "susceptibility.tif")  # doctest: +SKIP
    """
    path = Path(path)
    if forecast.planned is None:
        needed = listed(forecast.lacking, 20) or "coordinates"
        raise HoldoutError(f"There are no predictions to write. Give planned sites or a raster with {needed}.")
    suffix = check_output(path, forecast.sites, forecast.deployment)
    with staged(path) as scratch:
        with scratch.open("wb") as file:
            prediction_writers(forecast, on_progress)[suffix](file)
        scratch.replace(path)
