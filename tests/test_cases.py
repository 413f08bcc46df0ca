"""Each folder of cases/ holds a study, and in expect.toml what the command must make of it."""

import io
import json
import shutil
import sys
import tomllib
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import pytest

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/*/expect.toml"))


def test_the_cases_are_found():
    assert {case.parent.name for case in CASES} == {"designs", "files", "gate", "geometry", "input", "results"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_case(case, holdout, tmp_path, monkeypatch, no_report):
    expect = tomllib.loads((case / "expect.toml").read_text(encoding="utf-8"))
    monkeypatch.chdir(shutil.copytree(case, tmp_path / "case"))
    output = sys.stdout
    if env := expect.pop("env", None):
        assert list(env) == ["PYTHONIOENCODING"]
        output = io.TextIOWrapper(io.BytesIO(), env["PYTHONIOENCODING"])
    with redirect_stdout(output):
        if "init" in expect:
            check_init(holdout("init", *expect.pop("init")), expect)
        if "command" in expect:
            check_command(holdout, expect, tmp_path / "out")
    assert not expect, "The case expects something that is not checked"


def check_init(done, expect):
    assert done.code == 0, done.said
    assert [word for word in expect.pop("says", []) if word not in done.said.lower()] == []
    data = tomllib.loads(Path("study.toml").read_text(encoding="utf-8"))["data"]
    guess = expect.pop("guess", {})
    assert {key: data.get(key) for key in guess} == guess
    assert [key for key in expect.pop("not_guessed", []) if data.get(key)] == []


def check_command(holdout, expect, out):
    command = expect.pop("command")
    for study in expect.pop("run_first", []):
        assert holdout(command, study, "--out", out).code == 0
    done = holdout(command, "study.toml", "--out", out)

    words = expect.pop("error_mentions", [])
    assert done.code == (2 if words else 0), done.said
    assert [word for word in words if word not in done.said.lower()] == []
    if x := expect.pop("x", []):
        assert list(pd.read_csv(out / "folds.csv").groupby("row").x.first()) == pytest.approx(x)
    if classes := expect.pop("classes", []):
        assert sorted(set(pd.read_csv(out / "class_counts.csv", dtype=str)["class"])) == classes
    for wanted in expect.pop("fold", []):
        folds = pd.read_csv(out / "folds.csv", dtype={"fold": str, "site": str}, keep_default_na=False)
        folds = folds[(folds.buffer_km == wanted.pop("buffer_km")) & (folds.fold == wanted.pop("name", folds.fold))]
        found = {"roles": list(folds.role), "sites": list(folds.site)}
        assert {key: found[key] for key in wanted} == wanted
    if designs := expect.pop("designs", []):
        assert set(designs) <= set(pd.read_csv(out / "fold_counts.csv").design)
    if observed := expect.pop("observed", []):
        by_row = pd.read_csv(out / "predictions.csv").groupby("row")["observed"]
        assert list(by_row.last()) == pytest.approx(observed)
    if command == "run" and not words:
        summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
        codes = {finding["code"] for finding in summary["findings"]}
        assert summary["verdict"] == expect.pop("verdict", summary["verdict"])
        assert codes >= set(expect.pop("findings", []))
        assert not codes & set(expect.pop("not_findings", []))
        assert len(summary["attempts"]) == expect.pop("attempts", len(summary["attempts"]))
        for part, ranges in expect.pop("between", {}).items():
            assert all(low <= summary[part][key] <= high for key, (low, high) in ranges.items())
