"""The Python door to the one path."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from holdout_core.basics.errors import HoldoutError, did_you_mean
from holdout_core.designs.fold import Split
from holdout_core.designs.roles import BUFFER, TEST, TRAIN
from holdout_core.export.folder import write_results
from holdout_core.export.predictions import write_predictions
from holdout_core.models.model import Model
from holdout_core.models.own import OwnModel
from holdout_core.predicting.forecast import Forecast
from holdout_core.reading import table_from_frame
from holdout_core.result import Result
from holdout_core.run import finished, plan_study, predict_at, run_plan
from holdout_core.settings import Data, Holdout, ModelSettings, Section, changed, validated
from holdout_core.sites.checked import check_sites, open_data, open_table
from holdout_core.sites.deployment import at_planned_sites, from_files, raster_in
from holdout_core.study import Study, read_study, with_paths
from holdout_core.study.elsewhere import settings_for
from holdout_core.study.plan import Plan, make_plan
from holdout_core.workspace.home import shared_workspace

__all__ = [
    "Forecast",
    "Plan",
    "Result",
    "Split",
    "buffered_region_split",
    "evaluate",
    "plan_folds",
    "predict",
    "write_predictions",
    "write_results",
]

Id = TypeVar("Id")
Source: TypeAlias = pd.DataFrame | str | PathLike[str]
Rasters: TypeAlias = Sequence[str | PathLike[str]]


def plan_folds(
    source: Source,
    *,
    deployment: Source | Rasters | Mapping[str, Any] | None = None,
    locations: Source | Mapping[str, Any] | None = None,
    **settings: Any,
) -> Plan:
    """The folds of a study. Nothing is fitted or locked.

    Parameters
    ----------
    source : DataFrame, str or Path
        A table of sites, or a study file (.toml), which holds its own settings.
    deployment : DataFrame, str, Path, list or dict, optional
        Where the model will be used: planned sites, a file of them or of polygons, a GeoTIFF or a list of
        one-band ones, or the keys of [deployment].
    locations : DataFrame, str, Path or dict, optional
        A second table with a row for each site, joined on the column `site`; or the keys of [data.locations].
        Its columns can be the coordinates and features.
    **settings
        The keys of [data], [holdout] and [model] in a study file, and `designs` and `models`. The usual ones:

        x, y : str
            The columns of longitude or easting, and of latitude or northing.
        crs : str
            Such as "EPSG:4326"; or "km", "m" or "ft" for a local grid.
        target : str
            The column to predict.
        features : list of str
            The columns to predict from.
        site : str
            Rows with one ID in this column never train and test together.
        designs : dict
            Each design's name and keys. Left out: random rows, whole sites and clusters.
        buffers_km : list of float
            The widths to compare. Left out: suggested.
        headline : dict
            The `design` and `buffer_km` whose score is reported. Left out: recommended.

    Returns
    -------
    Plan

    Raises
    ------
    HoldoutError
        On bad input, with the cause and the remedy.

    Examples
    --------
    >>> sites = pd.DataFrame({"x": [0, 6, 19], "y": [0, 0, 0]})
    >>> hill = {"kind": "discs", "regions": [{"x": 0, "y": 0, "radius_km": 4}]}
    >>> plan = plan_folds(sites, x="x", y="y", crs="km", buffers_km=[0, 5], designs={"hill": hill})
    >>> list(plan.cv("hill", 5).split())
    [(array([2]), array([0]))]
    """
    workspace = shared_workspace()
    if not isinstance(source, pd.DataFrame) and Path(source).suffix.lower() == ".toml":
        if settings or deployment is not None or locations is not None:
            raise HoldoutError("A study file holds its own settings. Change them there, or pass the table.")
        return plan_study(read_study(Path(source)), workspace)

    given = _in_sections(settings)
    if not isinstance(source, pd.DataFrame):
        given["data"]["path"] = source
    if isinstance(deployment, str | PathLike | list | tuple):
        given["deployment"] = {"path": deployment}
    elif isinstance(deployment, Mapping):
        given["deployment"] = dict(deployment)
    if isinstance(locations, str | PathLike):
        given["data"]["locations"] = {"path": locations}
    elif locations is not None:
        given["data"]["locations"] = dict(locations) if isinstance(locations, Mapping) else {}
    study = with_paths(validated(Study, given), Path.absolute)
    is_frame = isinstance(source, pd.DataFrame)
    table = table_from_frame(source, study.data.read) if is_frame else open_table(study.data.path, study.data.read)
    located = table_from_frame(locations) if isinstance(locations, pd.DataFrame) else None
    sites = check_sites(open_data(study.data, table, located, raster_in(study.deployment)), study.data)
    if isinstance(source, pd.DataFrame) and len(source) == len(sites):
        sites = replace(sites, index=source.index)
    planned = at_planned_sites(table_from_frame(deployment), sites) if isinstance(deployment, pd.DataFrame) else None
    return plan_study(study, workspace, sites, planned)


def _in_sections(settings: dict[str, Any]) -> dict[str, Any]:
    """Flat keywords -> the tables of a study."""
    sections: dict[str, type[Section]] = {"holdout": Holdout, "model": ModelSettings, "data": Data}
    home = {key: name for name, section in sections.items() for key in section.model_fields}
    given: dict[str, Any] = {"data": {}, "holdout": {}, "model": {}, "designs": settings.pop("designs", {})}
    given["models"] = settings.pop("models", {})
    for key, value in settings.items():
        if key not in home:
            raise HoldoutError(f'"{key}" is not a setting. {did_you_mean(key, [*home, "designs"])}')
        if value is not None:
            given[home[key]][key] = value
    return given


def evaluate(
    source: Source | Plan,
    *,
    estimator: Any = None,
    models: Mapping[str, Any] | None = None,
    raw_columns: bool | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Result:
    """Lock a study, fit every fold and score it.

    Parameters
    ----------
    source : Plan, DataFrame, str or Path
        A plan, or whatever `plan_folds` takes.
    estimator : scikit-learn estimator, optional
        In place of the random forest. It is cloned for each fold.
    models : dict, optional
        Models to compare, in place of the study's. Each name has an estimator, or a dict of the keys of [models].
    raw_columns : bool, optional
        Whether your estimators get the columns as they were read, and not with gaps filled and text one-hot.
        Left out: those that hold a ColumnTransformer or an encoder do.
    scheduler : str, optional
        The address of a Dask scheduler to fit on. Left out: this machine's cores.
    **settings
        As for `plan_folds`: `x`, `y`, `crs`, `target`, `features`, `deployment`, `trees` and so on.

    Returns
    -------
    Result

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> sites = pd.DataFrame({"x": range(30), "y": 0, "size": [1, 2, 3] * 10, "sales": [10, 21, 29] * 10})
    >>> columns = {"x": "x", "y": "y", "crs": "km", "target": "sales", "features": ["size"]}
    >>> round(float(evaluate(sites, estimator=LinearRegression(), **columns).headline["rmse"]), 1)
    0.7
    """
    if isinstance(source, Plan) and settings:
        raise HoldoutError("A plan holds its own settings. Give them to plan_folds.")
    plan = source if isinstance(source, Plan) else plan_folds(source, **settings)
    if estimator is not None and models:
        raise HoldoutError("estimator and models cannot go together. Give the estimator a name among the models.")
    own = _own_models(plan, {"estimator": estimator} if estimator is not None else models or {}, raw_columns)
    *_, last = run_plan(plan, shared_workspace(), models=own or None, scheduler=scheduler)
    assert last.result
    return last.result


def _own_models(plan: Plan, models: Mapping[str, Any], raw_columns: bool | None) -> dict[str, Model]:
    tables = {name: dict(keys) for name, keys in models.items() if isinstance(keys, Mapping)}
    kinds = with_paths(changed(plan.study, models=tables), Path.absolute).models
    return {
        name: kinds[name.strip()] if name in tables else OwnModel(given=model, raw_columns=raw_columns)
        for name, model in models.items()
    }


def predict(model: Result | Plan, source: Source | Rasters, *, sheet: str | None = None) -> Forecast:
    """Predict at any planned sites or across a raster, with the error to expect there. No lock is made or changed.

    Parameters
    ----------
    model : Result or Plan
        A result predicts with its chosen model, which may be your own estimator. A plan predicts with its study's.
    source : DataFrame, str, Path or list
        Planned sites with coordinates and every feature; a GeoTIFF whose bands are named after the features; or a
        list of one-band GeoTIFFs named after them.
    sheet : str, optional
        The sheet or layer to read.

    Returns
    -------
    Forecast
        Its `table` has a line for each planned row. For a raster that is a sample of the cells, and
        `write_predictions` writes them all.

    Raises
    ------
    HoldoutError
        If `source` lacks a feature, or the chosen model's predictions were made elsewhere.

    Examples
    --------
    >>> sites = pd.DataFrame({"x": range(30), "y": 0, "size": [1, 2, 3] * 10, "sales": [10, 20, 30] * 10})
    >>> plan = plan_folds(sites, x="x", y="y", crs="km", target="sales", features=["size"], trees=5)
    >>> predict(plan, pd.DataFrame({"x": [4.5, 9.5], "y": 1, "size": [3, 1]})).table["predicted"].tolist()
    [30.0, 10.0]
    """
    if not isinstance(model, Result | Plan):
        raise HoldoutError("predict takes what evaluate or plan_folds returned, and then where to predict.")
    plan = model.plan if isinstance(model, Result) else model
    if isinstance(source, pd.DataFrame):
        deployment = at_planned_sites(table_from_frame(source), plan.sites)
    else:
        paths = [source] if isinstance(source, str | PathLike) else source
        deployment = from_files(settings_for(plan.study, [Path(path) for path in paths], sheet), plan.sites)
    if isinstance(model, Plan):
        return finished(predict_at(plan, deployment, shared_workspace()))
    chosen = {model.chosen: model.evaluation.problem.model}
    return finished(predict_at(plan, deployment, shared_workspace(), chosen, model.chosen))


def buffered_region_split(
    branch_rows: Iterable[tuple[Id, float, float]], center_km: Sequence[float], test_radius_km: float, buffer_km: float
) -> tuple[list[Id], list[Id], list[Id]]:
    """The train, gap and test IDs for one circular region on a grid in kilometres, an ID for each row.

    Parameters
    ----------
    branch_rows : iterable of (id, x_km, y_km)
    center_km : (x_km, y_km)
    test_radius_km : float
        Rows within it of the centre are tested.
    buffer_km : float
        Rows within it of the circle's edge neither train nor test.

    Returns
    -------
    train, gap, test : list

    Examples
    --------
    >>> buffered_region_split([("Hill", 0, 0), ("Market", 6, 0), ("Coast", 19, 0)], (0, 0), 4, 5)
    (['Coast'], ['Market'], ['Hill'])
    """
    rows = [tuple(row) for row in branch_rows]
    if not rows or {len(row) for row in rows} != {3} or len(center_km) != 2:
        raise HoldoutError("Give one or more rows of (id, x_km, y_km), and a centre of (x_km, y_km).")
    ids: list[Any] = [row[0] for row in rows]
    frame = pd.DataFrame(rows, columns=["id", "x", "y"], dtype=object)
    frame["id"] = ["" if pd.isna(each) is True else str(each) for each in ids]
    disc = {"x": center_km[0], "y": center_km[1], "radius_km": test_radius_km}
    data = Data(x="x", y="y", crs="km", site="id")
    holdout = {"buffers_km": [buffer_km], "headline": {"design": "region", "buffer_km": buffer_km}}
    designs = {"region": {"kind": "discs", "regions": [disc]}}
    study = validated(Study, {"data": data, "holdout": holdout, "designs": designs})
    sites = check_sites(table_from_frame(frame.infer_objects()), study.data)
    if len(sites.rows) < len(rows):
        raise HoldoutError("A row has a blank ID or coordinate. Fill it in, or leave the row out.")
    fold = make_plan(study, sites, None).headline.folds[0]
    if not fold.feasible:
        raise HoldoutError(f"This region has {fold.reason}. Change its centre, radius or buffer.")
    train, gap, test = (list(compress(ids, fold.roles == role)) for role in (TRAIN, BUFFER, TEST))
    return train, gap, test
