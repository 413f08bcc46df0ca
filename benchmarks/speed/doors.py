"""Each kind of model, tuning and prediction, through the API, the command and the dashboard, at two sizes."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import tomli_w
from rasterio.transform import from_bounds

from benchmarks.speed.measure import HOLDOUT, Line, process_seconds, simulated_table
from holdout_core.study import paths_in, read_study
from scripts.browser import Tab, chromium, open_tab, serving

_ROWS = (1_000, 10_000)
_FEATURES = [f"f{number}" for number in range(4)]
_KINDS = ("forest", "boosting", "linear", "neighbours", "kriging", "average")
_WORK: dict[str, dict[str, Any]] = {
    **{kind: {"models": {kind: {"kind": kind}}} for kind in _KINDS},
    "linear, tuned and selected": {
        "models": {"m": {"kind": "linear", "grid": {"alpha": [1, 100]}, "select_features": True}}
    },
    "forest, with intervals": {"deployment": {"path": "planned.csv"}},
    "forest, over a raster": {"deployment": {"path": "planned.tif"}},
}
_API = """
import sys, holdout_core
result = holdout_core.evaluate(sys.argv[1])
result.scores, result.gap_steps, result.expected
if result.forecast:
    holdout_core.write_predictions(result.forecast, sys.argv[2])
"""


def _study(folder: Path, rows: int, seed: int, sections: dict[str, Any]) -> Path:
    """Three clusters with a buffer, and so eleven folds with those of the gap steps."""
    folder.mkdir(parents=True)
    simulated_table(rows, len(_FEATURES), seed=seed).to_csv(folder / "simulated.csv", index=False)
    simulated_table(rows, len(_FEATURES), seed=seed + 100).to_csv(folder / "planned.csv", index=False)
    side = int(np.sqrt(30 * rows))
    grid = {"width": side, "height": side, "crs": "EPSG:4326", "transform": from_bounds(10, 50, 11, 51, side, side)}
    with rasterio.open(
        folder / "planned.tif", "w", driver="GTiff", count=len(_FEATURES), dtype="float32", **grid
    ) as file:
        file.write(np.random.RandomState(seed).normal(0, 0.7, (len(_FEATURES), side, side)))
        file.descriptions = _FEATURES
    study = {
        "data": {
            "path": "simulated.csv",
            "x": "lon",
            "y": "lat",
            "crs": "EPSG:4326",
            "target": "value",
            "features": _FEATURES,
        },
        "holdout": {"buffers_km": [2]},
        "designs": {"areas": {"kind": "clusters", "folds": 3}},
    }
    (folder / "study.toml").write_text(tomli_w.dumps(study | sections))
    return folder / "study.toml"


def _dashboard_seconds(tab: Tab, study: Path) -> float:
    """From Lock and run to the settled result; and for a deployment, on to its downloaded predictions."""
    settings = read_study(study)
    tab.upload(study, *paths_in(settings))
    tab.go("Design")
    began = time.perf_counter()
    tab.button("Lock and run").click()
    tab.page.wait_for_function("/flatter|optimistic/.test(document.body.innerText)", polling=100, timeout=0)
    if settings.deployment:
        tab.go("Predict")
        tab.download("GeoTIFF" if settings.deployment.is_raster else "CSV")
    took = time.perf_counter() - began
    tab.go("Sites")
    tab.press("Open other data")
    return took


def doors(scratch: Path) -> Iterator[Line]:
    with serving(scratch / "served") as address, chromium() as browser:
        tab = open_tab(browser, address)
        for seed, (name, sections) in enumerate(_WORK.items()):
            times: dict[str, list[float]] = {"API": [], "Command": [], "Dashboard": []}
            for rows in _ROWS:
                study = _study(scratch / f"{seed}-{rows}", rows, seed, sections)
                folder, suffix = study.parent, Path(sections.get("deployment", {}).get("path", "")).suffix
                times["API"].append(
                    process_seconds([sys.executable, "-c", _API, study, folder / f"out{suffix}"], folder / "api")
                )
                times["Command"].append(
                    process_seconds([*HOLDOUT, "run", study, "--out", folder / "out"], folder / "run")
                )
                times["Dashboard"].append(_dashboard_seconds(tab, study))
            yield {"Work": name} | {door: " / ".join(f"{each:.1f}" for each in took) for door, took in times.items()}
