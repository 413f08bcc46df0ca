import numpy as np
import pytest
import rasterio
from pyproj import Transformer
from rasterio.transform import Affine

from holdout_core import HoldoutError
from holdout_core.reading.raster import open_raster
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.ground import Ground
from holdout_core.sites.raster_cells import bands_at, even_sample
from tests.rasters import CELL, NORTH, UTM, WEST, saved_raster


def opened(*paths, **options):
    return open_raster(paths, ReadOptions(**options))


def test_scale_and_offset_are_applied_and_no_data_is_not_scaled(tmp_path):
    path = saved_raster(tmp_path / "a.tif", {"heat": [[10, 7, -9999]]}, dtype="int16", nodata=7, scale=(0.5, 100))
    assert opened(path).lattice(1).values.tolist() == [[105]]
    assert opened(path, keep_codes=True).lattice(1).columns.tolist() == [0, 2]
    assert opened(path, keep_codes=True, missing=["10"]).lattice(1).columns.tolist() == [2]


def test_bands_are_named_by_the_file_where_it_has_one_of_several_or_no_name(tmp_path):
    slope = saved_raster(tmp_path / "slope.tif", {None: [[1]]})
    wet = saved_raster(tmp_path / "wet.tif", {"Layer_1": [[2]]})
    assert (opened(slope).names, opened(wet).names) == (("slope",), ("Layer_1",))
    assert opened(slope, wet).names == ("slope", "wet")
    assert opened(slope, wet).lattice(1).values.tolist() == [[1, 2]]


def test_values_are_read_at_points_in_any_window(tmp_path):
    raster = opened(saved_raster(tmp_path / "a.tif", {"n": np.arange(300 * 600).reshape(300, 600)}))
    rows, columns = np.array([299, 0, 255, 256, 300, 5]), np.array([599, 0, 256, 255, 0, -1])
    x, y = WEST + CELL * (columns + 0.9), NORTH - CELL * (rows + 0.1)
    expected = [*(rows * 600 + columns)[:4], np.nan, np.nan]
    np.testing.assert_array_equal(bands_at(raster, Ground(UTM), x, y)[:, 0], expected)
    np.testing.assert_array_equal(bands_at(raster, Ground("EPSG:4326"), *Ground(UTM).lonlat(x, y))[:, 0], expected)


@pytest.mark.parametrize("crs", ["+proj=igh +datum=WGS84", "+proj=sinu +R=6371007.181", "EPSG:24877", "EPSG:3857"])
def test_a_raster_may_be_in_any_crs(tmp_path, crs):
    x, y = Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform(-79, -4)
    path = saved_raster(tmp_path / "a.tif", {"n": [[1, 2, 3]]}, crs, Affine(100, 0, x - 150, 0, -100, y + 50))
    assert bands_at(opened(path), Ground("EPSG:4326"), np.array([-79.0]), np.array([-4.0])).tolist() == [[2]]


def test_longitudes_may_run_from_zero(tmp_path):
    path = saved_raster(tmp_path / "a.tif", {"n": [[1, 2, 3, 4]]}, "EPSG:4326", Affine(90, 0, 0, 0, -90, 45))
    assert bands_at(opened(path), Ground("EPSG:4326"), np.array([10.0, -10]), np.zeros(2)).tolist() == [[1], [4]]


def test_the_sample_finds_data_in_thin_lines(tmp_path):
    values = np.full((300, 300), np.nan)
    values[::2] = 1
    sample, total = even_sample(opened(saved_raster(tmp_path / "a.tif", {"n": values})))
    assert total == 45_000
    assert (sample.rows.min(), sample.rows.max()) == (0, 298)
    assert len(sample.rows) <= 40_000


def test_a_sidecar_is_not_read(tmp_path):
    path = saved_raster(tmp_path / "a.tif", {"n": [[1, 2]]})
    band = "<Description>other</Description><NoDataValue>1</NoDataValue>"
    (tmp_path / "a.tif.aux.xml").write_text(f'<PAMDataset><PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>')
    assert (opened(path).names, len(opened(path).lattice(1).rows)) == (("n",), 2)


def test_what_cannot_be_used_is_refused(tmp_path):
    good = saved_raster(tmp_path / "a.tif", {"n": np.arange(10_000).reshape(100, 100)})
    shifted = saved_raster(tmp_path / "b.tif", {"n": np.ones((100, 100))}, transform=Affine(CELL, 0, 0, 0, -CELL, 9))
    (tmp_path / "virtual.tif").write_text(
        '<VRTDataset rasterXSize="1" rasterYSize="1"><VRTRasterBand dataType="Byte" band="1"/></VRTDataset>'
    )
    (tmp_path / "cut.tif").write_bytes(good.read_bytes()[:9000])
    grid = UTM, Affine(1, 0, WEST, 0, -1, NORTH)
    rasterio.open(tmp_path / "big.tif", "w", "GTiff", 9000, 9000, 1, *grid, "uint8", tiled=True, sparse_ok=True).close()
    refusals = {
        "one grid": [good, shifted],
        "Several bands are called": [good, good],
        "is no GeoTIFF": [tmp_path / "virtual.tif"],
        "is damaged": [tmp_path / "cut.tif"],
        "81,000,000 cells": [tmp_path / "big.tif"],
        "No cell": [saved_raster(tmp_path / "empty.tif", {"n": [[1]], "m": [[np.nan]]})],
    }
    for said, paths in refusals.items():
        with pytest.raises(HoldoutError, match=said):
            even_sample(opened(*paths))
