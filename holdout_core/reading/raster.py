"""GeoTIFFs on one grid, read a window at a time. rasterio is imported only when one is opened."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from holdout_core.basics.arrays import Floats, Ints
from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.limits import MAX_RASTER_BANDS, MAX_RASTER_CELLS, MAX_RASTER_VALUES
from holdout_core.basics.wording import listed
from holdout_core.reading.cells import tidy_name
from holdout_core.reading.layer import safe_crs
from holdout_core.reading.number_text import read_number
from holdout_core.settings.read_options import ReadOptions

TILE = 256
# GDAL looks at no file but the one that is named: no sidecar, which could name further files or hosts.
GDAL_OPTIONS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
    "GDAL_GEOREF_SOURCES": "INTERNAL",
    "GDAL_CACHEMAX": 256 * 2**20,
}
# A strip or tile is unpacked whole.
_MAX_BLOCK_BYTES = 512 * 2**20
# What stands for no data in files that do not declare it.
_USUAL_CODES = (-9999, -32768, -99999)
_HUGE = 1e30


class Window(NamedTuple):
    rows: slice
    columns: slice

    @property
    def bounds(self) -> tuple[tuple[int, int], ...]:
        """As rasterio takes them."""
        return tuple((each.start, each.stop) for each in self)


@dataclass(frozen=True)
class Cells:
    """Some cells of a raster, and a column of `values` for each band."""

    rows: Ints
    columns: Ints
    values: Floats


@dataclass(frozen=True)
class Raster:
    """One GeoTIFF, or several on the same grid. It holds no file open."""

    paths: tuple[Path, ...]
    names: tuple[str, ...]  # of the bands, file after file
    width: int
    height: int
    transform: Any  # an Affine: (column, row) of a corner -> (x, y)
    crs: str | None  # None if the file states none that is on the map
    crs_as_written: str | None
    no_data_codes: tuple[float, ...]  # beside those that the files declare

    def centres(self, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
        return _apply(self.transform, columns + 0.5, rows + 0.5)

    def cells_at(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """The row and column that hold each point, or -1 for both."""
        with np.errstate(invalid="ignore"):
            columns, rows = np.floor(_apply(~self.transform, x, y))
        inside = (columns >= 0) & (columns < self.width) & (rows >= 0) & (rows < self.height)
        return np.where(inside, rows, -1).astype(int), np.where(inside, columns, -1).astype(int)

    @property
    def windows(self) -> list[Window]:
        return [
            Window(slice(top, min(top + TILE, self.height)), slice(left, min(left + TILE, self.width)))
            for top in range(0, self.height, TILE)
            for left in range(0, self.width, TILE)
        ]

    def read(self, windows: Iterable[Window]) -> Iterator[Floats]:
        """Each window by row, column and band, scaled as the file says. No-data is NaN."""
        with ExitStack() as stack:
            files = [stack.enter_context(_open(path)) for path in self.paths]
            for window in windows:
                bands = [
                    _read(file, path, window, self.no_data_codes) for file, path in zip(files, self.paths, strict=True)
                ]
                yield np.moveaxis(np.concatenate(bands), 0, -1)

    def values_at(self, rows: Ints, columns: Ints) -> Floats:
        """A line for each of these cells, and a column for each band. NaN at a row of -1."""
        windows, tiles_across = self.windows, len(range(0, self.width, TILE))
        tile = np.where(rows < 0, -1, rows // TILE * tiles_across + columns // TILE)
        order = np.flatnonzero(tile >= 0)
        order = order[np.argsort(tile[order])]
        tiles, starts = np.unique(tile[order], return_index=True)
        values = np.full((len(rows), len(self.names)), np.nan)
        for read, some in zip(self.read(windows[each] for each in tiles), np.split(order, starts[1:]), strict=False):
            values[some] = read[rows[some] % TILE, columns[some] % TILE]
        return values

    def cells_with_data(self, step: int = 1) -> Iterator[tuple[Window, Cells]]:
        """Window by window, the cells that have data in every band: all, or one in `step` each way."""
        windows = self.windows
        for window, values in zip(windows, self.read(windows), strict=True):
            rows, columns = np.nonzero(~np.isnan(values).any(axis=-1))
            values, rows, columns = values[rows, columns], rows + window.rows.start, columns + window.columns.start
            # The middle cell of each square, or of as much of it as a narrow raster has.
            taken = (rows % step == min(step, self.height) // 2) & (columns % step == min(step, self.width) // 2)
            yield window, Cells(rows[taken], columns[taken], values[taken])

    def lattice(self, step: int) -> Cells:
        """The cells with data, one in `step` each way, row after row."""
        parts = [(cells.rows, cells.columns, cells.values) for _, cells in self.cells_with_data(step)]
        rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((columns, rows))
        return Cells(rows[order], columns[order], values[order])


def open_raster(paths: Sequence[Path], options: ReadOptions) -> Raster:
    """From the files' headers alone, so that a refusal is quick."""
    first, *others = rasters = [_described(path, is_one_of_several=len(paths) > 1) for path in paths]
    for other in others:
        if not _same_grid(first, other):
            raise HoldoutError(
                f'"{first.paths[0].name}" and "{other.paths[0].name}" differ in their CRS, extent or cell size. '
                "Resample them to one grid."
            )
    names = tuple(name for raster in rasters for name in raster.names)
    keys = [name.casefold() for name in names]
    if repeated := [f'"{name}"' for at, name in enumerate(names) if keys[at] in keys[:at]]:
        raise HoldoutError(f"Several bands are called {listed(repeated)}. Give each a name of its own.")
    cells = first.width * first.height
    if cells > MAX_RASTER_CELLS or len(names) > MAX_RASTER_BANDS or cells * len(names) > MAX_RASTER_VALUES:
        raise HoldoutError(
            f"The raster has {cells:,} cells and {len(names):,} bands. The limits are {MAX_RASTER_CELLS:,} cells, "
            f"{MAX_RASTER_BANDS} bands and {MAX_RASTER_VALUES:,} values in all. Crop it, or make its cells larger."
        )
    named = [number.value for text in options.missing if (number := read_number(text)) and not number.bound]
    codes = (*named, *(() if options.keep_codes else _USUAL_CODES))
    return replace(first, paths=tuple(paths), names=names, no_data_codes=codes)


def _described(path: Path, is_one_of_several: bool) -> Raster:
    with _open(path) as file, _reading(path):
        _check_usable(file, path)
        names = [tidy_name(file.descriptions[band - 1] or "") or f"band_{band}" for band in _bands(file)]
        if len(names) == 1 and (is_one_of_several or not file.descriptions[0]):
            names = [tidy_name(path.stem)]
        written = file.crs.to_wkt(version="WKT2_2019") if file.crs else None
        code = file.crs.to_authority(confidence_threshold=100) if file.crs else None
        crs = safe_crs(":".join(code) if code else written)
        if written and not crs and (file.crs.is_geographic or file.crs.is_projected):
            raise HoldoutError(f'The CRS of "{path.name}" cannot be used. Reproject it to one with an EPSG code.')
        return Raster((path,), tuple(names), file.width, file.height, file.transform, crs, written, ())


def _check_usable(file: Any, path: Path) -> None:
    if file.transform.is_identity or file.transform.is_degenerate:
        raise HoldoutError(f'"{path.name}" does not say where it lies. Export it from your GIS as a GeoTIFF.')
    if any("complex" in kind for kind in file.dtypes):
        raise HoldoutError(f'"{path.name}" holds complex numbers. Export their amplitude instead.')
    rows, columns = file.block_shapes[0]
    if rows * columns * file.count * np.dtype(file.dtypes[0]).itemsize > _MAX_BLOCK_BYTES:
        raise HoldoutError(f'"{path.name}" is stored in pieces too large to read. Save it as a tiled GeoTIFF.')


def _same_grid(one: Raster, other: Raster) -> bool:
    """To a hundredth of a cell, at the corners."""
    if (one.width, one.height, one.crs) != (other.width, other.height, other.crs):
        return False
    corners = np.array([[0, one.width, 0], [0, 0, one.height]], float)
    return np.allclose(_apply(~one.transform, *_apply(other.transform, *corners)), corners, rtol=0, atol=0.01)


def _apply(transform: Any, first: np.ndarray, second: np.ndarray) -> tuple[Floats, Floats]:
    a, b, c, d, e, f = transform[:6]
    return a * first + b * second + c, d * first + e * second + f


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    import rasterio
    from rasterio.errors import CRSError, RasterioError

    try:
        with rasterio.Env(**GDAL_OPTIONS):
            yield
    except (RasterioError, CRSError, UnicodeError):
        raise HoldoutError(f'"{path.name}" is damaged, or is no GeoTIFF. Export it again from your GIS.') from None


def _open(path: Path) -> Any:
    import rasterio
    from rasterio.errors import NotGeoreferencedWarning

    # GDAL would take a name such as /vsicurl/... for an address, so only a file on this disk is passed on.
    if not path.is_file():
        raise HoldoutError(f'There is no raster "{path.name}". Check its path.')
    with _reading(path), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        return closing(rasterio.open(path.resolve(), driver="GTiff"))


def _bands(file: Any) -> list[int]:
    """An alpha band only says which cells have data."""
    return [band for band, use in zip(file.indexes, file.colorinterp, strict=True) if use.name != "alpha"]


def _read(file: Any, path: Path, window: Window, no_data_codes: tuple[float, ...]) -> Floats:
    bands = np.array(_bands(file))
    with _reading(path):
        stored = file.read(bands.tolist(), window=window.bounds, masked=True)
    values = stored.astype(float).filled(np.nan)
    values[np.isin(values, no_data_codes) | (np.abs(values) >= _HUGE)] = np.nan
    scales, offsets = (np.array(each)[bands - 1, None, None] for each in (file.scales, file.offsets))
    return values * scales + offsets
