"""Timing, and the simulated tables that are timed."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import tomli_w

Line = dict[str, str]
HOLDOUT = (sys.executable, "-m", "holdout_core")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def process_seconds(command: Sequence[Any], home: Path | None = None) -> float:
    environment = os.environ | ({"HOLDOUT_HOME": str(home)} if home else {})
    return seconds(lambda: subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL))


def peak_gb(command: Sequence[Any]) -> float:
    """The most resident memory of a process and its workers together, sampled ten times a second."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak / 1e9


def print_table(lines: Iterable[Line]) -> None:
    for number, line in enumerate(lines):
        if not number:
            print(f"| {' | '.join(line)} |\n|{'---|' * len(line)}")
        print(f"| {' | '.join(line.values())} |", flush=True)


def simulated_table(rows: int, features: int, clustered: bool = False, seed: int = 0) -> pd.DataFrame:
    """A row per site in a one-degree square, with features and a hidden driver that vary smoothly."""
    random = np.random.RandomState(seed)
    place = random.uniform(size=(rows, 2))
    if clustered:
        place = random.uniform(size=(40, 2))[random.randint(40, size=rows)] + random.normal(0, 0.012, (rows, 2))
    fields = np.sin(place @ random.normal(0, 8, (2, features + 1)) + random.uniform(0, 6, features + 1))
    measured = fields[:, 1:] + random.normal(0, 0.3, (rows, features))
    target = (
        10 + measured[:, 0] * measured[:, 1] + measured[:, :4].sum(axis=1) + fields[:, 0] + random.normal(0, 0.5, rows)
    )
    table = pd.DataFrame({"lon": 10 + place[:, 0], "lat": 50 + place[:, 1]}).round(6)
    return table.assign(**{f"f{n}": measured[:, n].round(3) for n in range(features)}, value=target.round(3))


def discs(count: int = 5) -> dict[str, Any]:
    centres = [(10.5, 50.5), (10.2, 50.2), (10.8, 50.2), (10.2, 50.8), (10.8, 50.8)][:count]
    return {"kind": "discs", "regions": [{"x": x, "y": y, "radius_km": 10} for x, y in centres]}


def simulated_study(folder: Path, rows: int, features: int, brief: bool = False) -> Path:
    """Five random folds, and five discs at four widths. A `brief` study has one fold of each."""
    path = folder / f"simulated {rows:,} x {features}" / "study.toml"
    path.parent.mkdir()
    simulated_table(rows, features).to_csv(path.parent / "simulated.csv", index=False)
    names = [f"f{n}" for n in range(features)]
    study = {
        "data": {
            "path": "simulated.csv",
            "x": "lon",
            "y": "lat",
            "crs": "EPSG:4326",
            "target": "value",
            "features": names,
        },
        "holdout": {"buffers_km": [5] if brief else [0, 2, 5, 10]},
        "designs": {
            "rows": {"kind": "random"} | ({"test_share": 0.2} if brief else {}),
            "areas": discs(1 if brief else 5),
        },
    }
    path.write_text(tomli_w.dumps(study))
    return path
