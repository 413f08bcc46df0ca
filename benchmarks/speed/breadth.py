"""Every other feature at 10,000 and 100,000 rows. Ten times the rows is 12.5 times n log n."""

import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import shapely
from pyogrio import raw

from benchmarks.speed.geometry import SQUARE
from benchmarks.speed.measure import Line, discs, seconds, simulated_table
from holdout_core import evaluate, plan_folds
from holdout_core.checks import plan_findings
from holdout_core.designs.advice import recommend
from holdout_core.designs.splits import splits_of
from holdout_core.designs.variogram import variograms
from holdout_core.export import bundle
from holdout_core.export.folder import as_bytes, result_files
from holdout_core.reading import read_table
from holdout_core.scoring.shift import feature_shift
from holdout_core.settings import Holdout, validated
from holdout_core.study import Study
from holdout_core.workspace.home import shared_workspace

_TRIANGLE = {"points": [[10.1, 50.1], [10.6, 50.2], [10.3, 50.7]]}
_DESIGNS: dict[str, dict[str, Any]] = {
    "random": {"kind": "random"},
    "groups": {"kind": "groups"},
    "clusters": {"kind": "clusters"},
    "clusters, by elbow": {"kind": "clusters", "folds": "elbow"},
    "discs": discs(),
    "polygons": {"kind": "polygons", "regions": [_TRIANGLE]},
    "blocks": {"kind": "blocks", "size_km": 5},
    "leave one out, 100": {"kind": "leave_one_out", "count": 100},
    "NNDM, 100": {"kind": "leave_one_out", "count": 100, "match": True},
    "matched": {"kind": "matched"},
    "given": {"kind": "given", "column": "fold"},
}
Work = Iterator[tuple[str, Callable[[], object]]]


def _read(path: Path) -> None:
    table = read_table(path)
    for name in table.names:
        if table.kind(name) == "number":
            table.numbers(name)


def _formats(table: pd.DataFrame, folder: Path) -> Work:
    table.to_csv(folder / "t.csv", index=False)
    table.to_csv(folder / "t.tsv", index=False, sep="\t", decimal=",")
    table.to_parquet(folder / "t.parquet")
    points = shapely.to_wkb(shapely.points(table[["lon", "lat"]].to_numpy()))
    columns = [table[name].to_numpy() for name in table]
    for suffix in ("geojson", "gpkg", "shp"):
        raw.write(folder / f"t.{suffix}", points, columns, list(table), crs="EPSG:4326", geometry_type="Point")
    for suffix in ("xlsx", "ods"):
        raw.write(folder / f"t.{suffix}", None, columns, list(table))
    with zipfile.ZipFile(folder / "t.zip", "w") as archive:
        for suffix in ("shp", "shx", "dbf", "prj"):
            archive.write(folder / f"t.{suffix}", f"t.{suffix}")
    table.to_csv(folder / "t.csv.gz", index=False)
    (folder / "t.txt").write_text(table.to_string(index=False))
    (folder / "t.dat").write_text(
        "\n".join(["GSLIB", str(table.shape[1]), *table, table.to_csv(sep=" ", index=False, header=False)])
    )
    raw.write(folder / "t.kml", points, columns, list(table), crs="EPSG:4326", geometry_type="Point", driver="KML")
    for suffix in ("csv", "csv.gz", "tsv", "txt", "dat", "parquet", "xlsx", "ods", "geojson", "kml", "gpkg", "zip"):
        yield f"Read .{suffix}", partial(_read, folder / f"t.{suffix}")


def _work(rows: int, folder: Path) -> Work:
    folder.mkdir()
    table = simulated_table(rows, 6, clustered=True).assign(fold=lambda table: table.index % 5)
    yield from _formats(table, folder)
    simulated_table(rows // 10, 6, seed=1).to_csv(folder / "planned.csv", index=False)
    settings = {"x": "lon", "y": "lat", "crs": "EPSG:4326", "target": "value", "features": [f"f{n}" for n in range(6)]}
    designs = {"rows": _DESIGNS["random"], "areas": _DESIGNS["clusters"]}
    headline = {"design": "areas", "buffer_km": 2}
    planned = {"buffers_km": [0, 2, 5], "designs": designs, "headline": headline, "trees": 2, **settings}
    plan = plan_folds(folder / "t.csv", deployment=folder / "planned.csv", **planned)
    area = plan_folds(folder / "t.csv", deployment=SQUARE.model_dump(), **planned).deployment

    for name, design in validated(Study, {"data": settings, "designs": _DESIGNS}).designs.items():
        yield f"Design: {name}", partial(splits_of, name, design, plan.sites, area, Holdout(buffers_km=(0, 3), seed=1))
    yield "Advice", partial(recommend, plan.splits, plan.deployment)
    yield "Variogram", partial(variograms, plan.sites, plan.features.names)
    yield "Findings", partial(plan_findings, plan)
    result = evaluate(plan)
    yield "Scores", lambda: (result.scores, result.region_scores)
    yield "Expected error", lambda: result.expected
    yield "Gap steps", lambda: result.gap_steps
    yield (
        "Feature shift",
        lambda: feature_shift(plan.features, plan.headline.folds[0], plan.planned_features(plan.features)),
    )
    files = result_files(result, lambda path: path)
    for name in ("folds.csv", "predictions.csv", "deployment_predictions.csv", "breakdowns.csv", "report.html"):
        yield name, partial(as_bytes, files[name])
    yield "Packed study", partial(as_bytes, partial(bundle.pack, result, shared_workspace(), "simulated"))


def breadth(scratch: Path) -> Iterator[Line]:
    # The first, small pass pays for the imports.
    _, small, large = (
        {name: seconds(work) for name, work in _work(n, scratch / str(n))} for n in (500, 10_000, 100_000)
    )
    for name in small:
        times = {"10,000 rows": f"{small[name]:.3f} s", "100,000 rows": f"{large[name]:.3f} s"}
        yield {"Work": name, **times, "Growth": f"{large[name] / small[name]:.1f}x"}
