"""`holdout predict`, its API, and rasters as deployments."""

import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely
import tomli_w
from sklearn.linear_model import LinearRegression

from holdout_core import HoldoutError, evaluate, plan_folds, predict, write_predictions, write_results
from holdout_core.checks import plan_findings
from holdout_core.dashboard.open_studies import OpenStudies
from holdout_core.dashboard.rasters import attach_raster, with_other_deployment
from holdout_core.export import bundle
from holdout_core.predicting.raster_forecast import coarse_grid
from holdout_core.sites.ground import Ground
from holdout_core.study import read_study
from holdout_core.workspace import locks, studies
from holdout_core.workspace.home import shared_workspace
from holdout_core.workspace.identity import data_key, deployment_key
from tests.rasters import CELL, NORTH, UTM, WEST, bands_of, saved_raster, sites_on, terrain

ROLES = {"x": "x", "y": "y", "crs": UTM, "target": "depth", "features": ["slope", "wet"]}
QUICK = {"trees": 5, "buffers_km": [0], "designs": {"sites": {"kind": "groups", "folds": 2}}}
BANDS = terrain()
SITES, CELLS = sites_on(BANDS)
WITH_FEATURES = SITES.assign(**{name: values[CELLS] for name, values in BANDS.items()})
PLANNED = pd.DataFrame({"x": [WEST + 330, None, WEST + 910], "y": NORTH - 520, "slope": [5, 9, 30], "wet": 3})


def saved_study(folder, table=SITES, deployment=None, **data):
    table.to_csv(folder / "sites.csv", index=False)
    study = {"data": {"path": "sites.csv", **ROLES, **data}, "model": {"trees": 5}, "designs": QUICK["designs"]}
    if deployment:
        study["deployment"] = {"path": deployment}
    (folder / "study.toml").write_text(tomli_w.dumps(study | {"holdout": {"buffers_km": [0]}}))
    return folder / "study.toml"


def test_a_raster_in_another_crs_gives_a_geotiff_on_its_grid(tmp_path, no_report):
    bands = terrain(12, 300)
    sites, cells = sites_on(bands)
    bands["wet"][0, 270] = -1
    path = saved_raster(tmp_path / "terrain.tif", bands, nodata=-1)
    sites["x"], sites["y"] = Ground(UTM).lonlat(sites["x"], sites["y"])
    roles = ROLES | {"crs": "EPSG:4326", "features": ["slope", "wet", "x"]}
    result = evaluate(sites, deployment=path, **roles, **QUICK)
    shares = []
    names = write_results(result, tmp_path / "out", on_progress=shares.append)

    assert result.plan.deployment.words == "across a raster of 3,599 cells"
    assert "deployment_predictions.csv" not in names
    assert pd.read_csv(tmp_path / "out/table.csv")["slope"].tolist() == bands["slope"][cells].tolist()
    assert shares == [12 * 256 / 3599, 1]
    with rasterio.open(tmp_path / "out/deployment_predictions.tif") as out, rasterio.open(path) as given:
        assert (out.crs, out.transform, out.shape) == (given.crs, given.transform, given.shape)
        assert np.isnan(out.nodata) and out.profile["tiled"] and out.compression
    written = bands_of(tmp_path / "out/deployment_predictions.tif")
    assert list(written) == ["predicted", "low", "high", "dissimilarity", "applicable", "distance_km"]
    # So small a raster is its own sample, and that was predicted by the workers.
    for name, values in written.items():
        assert np.argwhere(np.isnan(values)).tolist() == [[0, 270]]
        np.testing.assert_allclose(values[~np.isnan(values)], result.forecast.table[name].astype(float), 1e-5, 1e-6)
    assert np.corrcoef(written["predicted"][1:].ravel(), bands["slope"][1:].ravel())[0, 1] > 0.8

    grid = coarse_grid(result.forecast, 100)
    assert (grid.step, len(grid.points), grid.cell_km) == (3, 400, pytest.approx(0.3, rel=0.01))
    np.testing.assert_allclose(grid.planned.predicted[:, 0], written["predicted"][grid.rows, grid.columns], 1e-5)

    packed = io.BytesIO()
    bundle.pack(result, shared_workspace(), "terrain", packed)
    assert [name for name in ZipFile(packed).namelist() if name.endswith(".tif")] == ["data/1/terrain.tif"]


def test_the_command_maps_classes_from_one_band_files_and_locks_nothing(tmp_path, holdout):
    files = [saved_raster(tmp_path / f"{name}.tif", {None: values}) for name, values in BANDS.items()]
    study = saved_study(tmp_path, SITES.assign(depth=SITES["depth"] > 40))
    done = holdout("predict", study, *files, "--out", tmp_path / "map.tif")
    assert done.code == 0, done.said
    assert "across a raster of 192 cells, expect a Brier score" in done.said
    assert "Outside the area of applicability" in done.said
    written = bands_of(tmp_path / "map.tif")
    assert list(written)[:3] == ["predicted", "p_False", "p_True"]
    np.testing.assert_array_equal(written["predicted"], written["p_True"] > written["p_False"])
    assert (written["predicted"] == (BANDS["slope"] > 19)).mean() > 0.8
    plan = plan_folds(saved_study(tmp_path, SITES.assign(depth=SITES["depth"] > 40), ["slope.tif", "wet.tif"]))
    assert plan.deployment.raster.paths == tuple(files)
    assert locks.history(shared_workspace(), data_key(plan.sites)) == []


def test_a_result_predicts_with_its_own_estimator_and_keeps_its_lock(tmp_path):
    result = evaluate(WITH_FEATURES, estimator=LinearRegression(), **ROLES, **QUICK)
    forecast = predict(result, PLANNED)
    line = LinearRegression().fit(WITH_FEATURES[["slope", "wet"]], SITES["depth"])
    np.testing.assert_allclose(forecast.table["predicted"][::2], line.predict(PLANNED[["slope", "wet"]])[::2], 1e-5)
    assert locks.history(shared_workspace(), result.lock.data_key) == result.locks

    write_predictions(forecast, tmp_path / "planned.csv")
    assert pd.read_csv(tmp_path / "planned.csv")["predicted"].isna().tolist() == [False, True, False]
    write_predictions(forecast, tmp_path / "planned.gpkg")
    about, table = pyogrio.read_arrow(tmp_path / "planned.gpkg")
    assert about["crs"] == UTM
    points = [shapely.Point(WEST + 330, NORTH - 520), None, shapely.Point(WEST + 910, NORTH - 520)]
    assert shapely.from_wkb(table["geom"].to_pylist()).tolist() == points
    assert table["predicted"].to_pylist()[::2] == forecast.table["predicted"][::2].tolist()


def test_on_a_local_grid_the_files_have_no_crs(tmp_path):
    plan = plan_folds(WITH_FEATURES, **ROLES | {"crs": "m"}, **QUICK)
    write_predictions(predict(plan, PLANNED), tmp_path / "planned.gpkg")
    assert pyogrio.read_info(tmp_path / "planned.gpkg")["crs"] is None
    write_predictions(predict(plan, saved_raster(tmp_path / "grid.tif", BANDS, crs=None)), tmp_path / "map.tif")
    with rasterio.open(tmp_path / "map.tif") as file:
        assert file.crs is None


def test_mistakes_are_refused_before_any_fit(tmp_path, holdout, grown):
    study = saved_study(tmp_path, WITH_FEATURES)
    PLANNED.to_csv(tmp_path / "planned.csv", index=False)
    PLANNED.drop(columns="wet").to_csv(tmp_path / "dry.csv", index=False)
    saved_raster(tmp_path / "dry.tif", {"slope": BANDS["slope"]})
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    for file, out, said in [
        ("planned.csv", "out.tif", "written as .csv or .gpkg"),
        ("dry.tif", "out.csv", "written as .tif"),
        ("planned.csv", "planned.csv", "replace the input"),
        ("planned.csv", "sites.csv", "replace the input"),
        ("dry.csv", "out.csv", "planned sites lack wet"),
        ("dry.tif", "out.tif", "raster lacks wet"),
        ("absent.tif", "out.tif", "no deployment file"),
    ]:
        done = holdout("predict", study, tmp_path / file, "--out", tmp_path / out)
        assert (done.code, said in done.said) == (2, True), done.said
    assert not grown
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def test_sites_off_the_raster_are_reported_and_the_table_wins_over_a_band(tmp_path):
    path = saved_raster(tmp_path / "terrain.tif", BANDS)
    sites = SITES.assign(slope=7, x=SITES["x"].mask(SITES.index == 2, WEST - CELL))
    plan = plan_folds(sites, deployment=path, **ROLES, **QUICK)
    assert set(plan.sites.table.numbers("slope")) == {7}
    (found,) = [finding for finding in plan_findings(plan) if finding.code == "off-raster"]
    assert "1 row (row 2), with no value of wet" in found.message

    fewer = plan_folds(sites, deployment=path, **ROLES | {"features": ["slope"]}, **QUICK)
    assert "off-raster" not in [finding.code for finding in plan_findings(fewer)]
    assert deployment_key(fewer.deployment) == deployment_key(plan.deployment)
    with pytest.raises(HoldoutError, match=r"no features.*bands are slope and wet"):
        evaluate(SITES, deployment=path, **ROLES | {"features": []}, **QUICK)
    with pytest.raises(HoldoutError, match="no such data at any site"):
        plan_folds(SITES.assign(x=SITES["x"] + 9000), deployment=path, **ROLES, **QUICK)


def test_categories_must_be_written_in_the_codes_of_their_band(tmp_path):
    path = saved_raster(tmp_path / "terrain.tif", BANDS | {"wet": BANDS["wet"] % 2})
    plan = plan_folds(SITES, deployment=path, read={"text_columns": ["wet"]}, **ROLES, **QUICK)
    assert plan.planned_features(plan.features).levels == {"wet": ("0", "1")}
    plan = plan_folds(SITES.assign(wet=["bog", "dry"] * 20), deployment=path, **ROLES, **QUICK)
    with pytest.raises(HoldoutError, match="band has none of those"):
        plan.planned_features(plan.features)


def test_an_uploaded_raster_brings_its_bands_as_features(tmp_path):
    study = read_study(saved_study(tmp_path, features=[]))
    stored = studies.create(shared_workspace(), "soil", study, {study.data.path: study.data.path.read_bytes()})
    with pytest.raises(HoldoutError, match="no GeoTIFF"):
        attach_raster(stored, "terrain.tif", b"x,y")
    stored = attach_raster(stored, "terrain.tif", saved_raster(tmp_path / "terrain.tif", BANDS).read_bytes())
    assert stored.study.data.features == ("slope", "wet")
    opened = OpenStudies().open(stored)
    assert opened.table(stored.study.data).names == ("x", "y", "depth", "slope", "wet")
    assert opened.plan(stored.study).sites is opened.sites(stored.study.data)
    assert opened.plan(stored.study).features.values[:, 1].tolist() == BANDS["wet"][CELLS].tolist()
    assert with_other_deployment(stored.study, None).data.features == ()
