"""Whole runs against the plain script, each a fresh process on an empty workspace."""

import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.speed.measure import HOLDOUT, Line, peak_gb, process_seconds, simulated_study
from holdout_core.dashboard.editing import with_settings
from holdout_core.study import paths_in, read_study, study_toml
from scripts.browser import chromium, open_tab, serving

_API = "import sys, holdout_core; holdout_core.evaluate(sys.argv[1]).scores"


def _variant(source: Path, folder: Path, section: str = "model", **settings: Any) -> Path:
    folder.mkdir(parents=True)
    (folder / "study.toml").write_text(study_toml(with_settings(read_study(source), section, **settings)))
    return folder / "study.toml"


def _run(study: Path, home: Path) -> float:
    return process_seconds([*HOLDOUT, "run", study, "--out", study.parent / "out"], home)


def _fits(home: Path) -> int:
    return len(list(home.glob("fits/*/*-0-*.npz")))


def _preview_seconds(study: Path, home: Path) -> float:
    """From pressing Lock and run to the first score on the screen."""
    with serving(home) as address, chromium() as browser:
        tab = open_tab(browser, address)
        tab.upload(study, *paths_in(read_study(study)))
        tab.go("Design")
        tab.settle(2000)
        began = time.perf_counter()
        tab.button("Lock and run").click()
        tab.page.wait_for_function("document.querySelector('.say.lead')", polling=50, timeout=0)
        return time.perf_counter() - began


def _line(source: Path, folder: Path) -> Line:
    auto = _variant(source, folder / "auto", trees="auto")
    process_seconds([*HOLDOUT, "folds", auto, "--out", folder], folder / "home")
    script = [sys.executable, Path(__file__).with_name("plain_script.py"), auto, folder / "folds.csv"]
    plain = min(process_seconds([*script, by, folder / "plain.csv"]) for by in ("tree", "fold"))

    def ratio(own: float) -> str:
        return f"{own:.1f} s, {plain / own:.2f}x"

    def furthest(study: Path) -> str:
        scores = pd.read_csv(study.parent / "out" / "scores.csv").merge(pd.read_csv(folder / "plain.csv"))
        return f"{(scores.get('rmse', scores.get('brier')) / scores['plain'] - 1).abs().max():.1%}"

    line = {"Table": source.parent.name, "Plain script": f"{plain:.1f} s"}
    line["Command, auto"] = ratio(_run(auto, folder / "home"))
    trees = pd.read_csv(auto.parent / "out" / "scores.csv")["trees"]
    line |= {"Trees": f"{trees.min()}-{trees.max()}", "Furthest from 500": furthest(auto)}
    line["API, auto"] = ratio(process_seconds([sys.executable, "-c", _API, auto], folder / "api"))
    line["Preview"] = ratio(_preview_seconds(auto, folder / "served"))
    line["500 trees"] = ratio(_run(_variant(source, folder / "full", trees=500), folder / "full"))
    if find_spec("sklearnex"):
        fast = _variant(source, folder / "fast", trees=500, engine="fast")
        line["500 trees, fast"] = f"{ratio(_run(fast, folder / 'fast'))}, within {furthest(fast)}"

    before = _fits(folder / "home")
    again = _run(auto, folder / "home")
    line["Again"] = f"{again:.1f} s, {_fits(folder / 'home') - before} of {before} fits"
    return line


def against_plain_script(scratch: Path, studies: list[Path]) -> Iterator[Line]:
    simulated = [simulated_study(scratch, rows, 6, brief=rows > 10_000) for rows in (200, 2_000, 100_000)]
    for number, study in enumerate([*studies, *simulated]):
        yield _line(study, scratch / str(number))


def peak_memory(scratch: Path) -> Iterator[Line]:
    source = simulated_study(scratch, 100_000, 20, brief=True)
    for trees in (25, 100):
        study = _variant(source, scratch / str(trees), trees=trees)
        peak = peak_gb([*HOLDOUT, "run", study, "--out", study.parent / "out"])
        yield {"Table": source.parent.name, "Trees": str(trees), "Peak, with workers": f"{peak:.2f} GB"}
