"""Whole runs against the plain script, each a fresh process on an empty workspace."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.speed.measure import HOLDOUT, Line, peak_gb, process_seconds, simulated_study
from holdout_core import plan_folds
from holdout_core.basics import wording
from holdout_core.cost import cost_of
from holdout_core.dashboard.editing import with_settings
from holdout_core.export.tables import fold_rows, write_csv
from holdout_core.study import read_study, study_toml

_API = "import sys, holdout_core; holdout_core.evaluate(sys.argv[1]).scores"


def _variant(source: Path, folder: Path, section: str = "model", **settings: Any) -> Path:
    folder.mkdir(parents=True)
    (folder / "study.toml").write_text(study_toml(with_settings(read_study(source), section, **settings)))
    return folder / "study.toml"


def _run(study: Path, home: Path) -> float:
    return process_seconds([*HOLDOUT, "run", study, "--out", study.parent / "out"], home)


def _write_every_fold(study: Path, path: Path) -> int:
    """All that a run fits, those of the gap steps and the evidence too. Gives their number."""
    plan = plan_folds(study)
    unlisted = [
        split for split in dict.fromkeys((*plan.gap_splits.values(), *plan.evidence_splits)) if split not in plan.splits
    ]
    splits = [*plan.splits, *(replace(split, design=f"unlisted {number}") for number, split in enumerate(unlisted))]
    with path.open("wb") as file:
        write_csv(fold_rows(splits), file)
    return sum(len(split.folds) for split in splits)


def _line(source: Path, folder: Path) -> Line:
    auto = _variant(source, folder / "auto", trees="auto")
    folds = _write_every_fold(auto, folder / "folds.csv")
    script = [sys.executable, Path(__file__).with_name("plain_script.py"), auto, folder / "folds.csv"]
    plain = min(process_seconds([*script, by, folder / "plain.csv"]) for by in ("fold", "tree"))

    def ratio(own: float) -> str:
        return f"{own:.1f} s, {plain / own:.2f}x"

    def furthest(study: Path) -> str:
        scores = pd.read_csv(study.parent / "out" / "scores.csv").merge(pd.read_csv(folder / "plain.csv"))
        return f"{(scores.get('rmse', scores.get('brier')) / scores['plain'] - 1).abs().max():.1%}"

    line = {"Table": source.parent.name, "Folds": str(folds), "Plain script": f"{plain:.1f} s"}
    line["Command"] = ratio(_run(auto, folder / "home"))
    line["API"] = ratio(process_seconds([sys.executable, "-c", _API, auto], folder / "api"))
    trees = pd.read_csv(auto.parent / "out" / "scores.csv")["trees"]
    line |= {"Trees": f"{trees.min()}-{trees.max()}", "Furthest from 500": furthest(auto)}
    line["Stated"] = wording.duration(cost_of(plan_folds(auto)).seconds)
    line["Again"] = f"{_run(auto, folder / 'home'):.1f} s"
    line["500 trees"] = ratio(_run(_variant(source, folder / "full", trees=500), folder / "full"))
    if find_spec("sklearnex"):
        fast = _variant(source, folder / "fast", trees=500, engine="fast")
        line["500 trees, fast"] = f"{ratio(_run(fast, folder / 'fast'))}, within {furthest(fast)}"
    return line


def against_plain_script(scratch: Path, studies: list[Path]) -> Iterator[Line]:
    sizes = ((300, 5), (2_000, 6), (8_000, 8))
    simulated = [simulated_study(scratch, rows, features) for rows, features in sizes]
    for number, study in enumerate([*studies, *simulated]):
        yield _line(study, scratch / str(number))


def peak_memory(scratch: Path) -> Iterator[Line]:
    source = simulated_study(scratch, 100_000, 20, brief=True)
    for trees in (25, 100):
        study = _variant(source, scratch / str(trees), trees=trees)
        peak = peak_gb([*HOLDOUT, "run", study, "--out", study.parent / "out"])
        yield {"Table": source.parent.name, "Trees": str(trees), "Peak, with workers": f"{peak:.2f} GB"}
