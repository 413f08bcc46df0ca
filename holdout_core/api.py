"""The Python door to the one path."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from holdout_core.designs.fold import BUFFER, TEST, TRAIN
from holdout_core.designs.plan import Plan, make_plan
from holdout_core.errors import HoldoutError, did_you_mean
from holdout_core.read_options import ReadOptions
from holdout_core.reading import table_from_frame
from holdout_core.result import Result
from holdout_core.run import plan_study, run_plan
from holdout_core.sites.checked import check_sites
from holdout_core.study import Data, Study, read_study, validated, with_paths
from holdout_core.workspace.home import shared_workspace

Id = TypeVar("Id")
Source: TypeAlias = pd.DataFrame | str | PathLike[str]


def plan_folds(source: Source, *, deployment: Source | Mapping[str, Any] | None = None, **settings: Any) -> Plan:
    """The folds of a study. Nothing is fitted or locked.

    `source` is a study file, or a table (a path or a DataFrame) with the study's keys as keywords.

    >>> sites = pd.DataFrame({"x": [0, 6, 19], "y": [0, 0, 0]})
    >>> hill = {"kind": "discs", "regions": [{"x": 0, "y": 0, "radius_km": 4}]}
    >>> plan = plan_folds(sites, x="x", y="y", crs="km", buffers_km=[0, 5], designs={"hill": hill})
    >>> list(plan.cv("hill", 5).split())
    [(array([2]), array([0]))]
    """
    workspace = shared_workspace()
    if not isinstance(source, pd.DataFrame) and Path(source).suffix.lower() == ".toml":
        if settings or deployment is not None:
            raise HoldoutError("A study file holds its own settings. Change them there, or pass the table.")
        return plan_study(read_study(Path(source)), workspace)

    given = _in_sections(settings)
    if not isinstance(source, pd.DataFrame):
        given["data"]["path"] = source
    if isinstance(deployment, str | PathLike):
        given["deployment"] = {"path": deployment}
    elif isinstance(deployment, Mapping):
        given["deployment"] = dict(deployment)
    study = with_paths(validated(Study, given), Path.absolute)
    table = table_from_frame(source, study.data.read) if isinstance(source, pd.DataFrame) else None
    planned = table_from_frame(deployment, ReadOptions()) if isinstance(deployment, pd.DataFrame) else None
    return plan_study(study, workspace, table, planned)


def _in_sections(settings: dict[str, Any]) -> dict[str, Any]:
    """Flat keywords -> the tables of a study."""
    sections = {name: Study.model_fields[name].annotation for name in ("holdout", "model")}
    given: dict[str, Any] = {"data": {}, "holdout": {}, "model": {}, "designs": settings.pop("designs", {})}
    home = {key: name for name, section in sections.items() if section for key in section.model_fields}
    for key, value in settings.items():
        if key not in home and key not in Data.model_fields:
            raise HoldoutError(f'"{key}" is not a setting. {did_you_mean(key, [*home, *Data.model_fields, "designs"])}')
        if value is not None:
            given[home.get(key, "data")][key] = value
    return given


def evaluate(source: Source | Plan, *, estimator: Any = None, scheduler: str | None = None, **settings: Any) -> Result:
    """Lock a study, fit every fold and score it. It takes what `plan_folds` takes, or its plan.

    `estimator` is any scikit-learn estimator, in place of the forest. `scheduler` is a Dask address.
    """
    if isinstance(source, Plan) and settings:
        raise HoldoutError("A plan holds its own settings. Give them to plan_folds.")
    plan = source if isinstance(source, Plan) else plan_folds(source, **settings)
    *_, last = run_plan(plan, shared_workspace(), estimator=estimator, scheduler=scheduler)
    assert last.result
    return last.result


def buffered_region_split(
    branch_rows: Iterable[tuple[Id, float, float]], center_km: Sequence[float], test_radius_km: float, buffer_km: float
) -> tuple[list[Id], list[Id], list[Id]]:
    """The train, gap and test IDs for one circular region on a grid in kilometres, an ID for each row.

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
    study = validated(
        Study,
        {
            "data": {"x": "x", "y": "y", "crs": "km", "site": "id"},
            "holdout": {"buffers_km": [buffer_km], "headline": {"design": "region", "buffer_km": buffer_km}},
            "designs": {"region": {"kind": "discs", "regions": [disc]}},
        },
    )
    sites = check_sites(table_from_frame(frame.infer_objects()), study.data)
    if len(sites.rows) < len(rows):
        raise HoldoutError("A row has a blank ID or coordinate. Fill it in, or leave the row out.")
    fold = make_plan(study, sites, None).headline.folds[0]
    if not fold.feasible:
        raise HoldoutError(f"This region has {fold.reason}. Change its centre, radius or buffer.")
    train, gap, test = (
        [each for each, own in zip(ids, fold.roles, strict=True) if own == role] for role in (TRAIN, BUFFER, TEST)
    )
    return train, gap, test
