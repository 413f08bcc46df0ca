"""Each folder of cases/ holds a study, and in expect.toml what the command must make of it."""

import json
import tomllib
from pathlib import Path

import pandas as pd
import pytest

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/*/expect.toml"))


def test_the_cases_are_found():
    assert {case.parent.name for case in CASES} == {"designs", "gate", "geometry", "input", "results"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_case(case, holdout, tmp_path, no_report):
    expect = tomllib.loads((case / "expect.toml").read_text(encoding="utf-8"))
    command = expect.pop("command")
    for study in expect.pop("run_first", []):
        assert holdout(command, case / study, "--out", tmp_path).code == 0
    done = holdout(command, case / "study.toml", "--out", tmp_path)

    words = expect.pop("error_mentions", [])
    assert done.code == (2 if words else 0), done.said
    assert [word for word in words if word not in done.said.lower()] == []
    for wanted in expect.pop("fold", []):
        folds = pd.read_csv(tmp_path / "folds.csv", dtype={"fold": str, "site": str}, keep_default_na=False)
        folds = folds[(folds.buffer_km == wanted.pop("buffer_km")) & (folds.fold == wanted.pop("name", folds.fold))]
        found = {"roles": list(folds.role), "sites": list(folds.site)}
        assert {key: found[key] for key in wanted} == wanted
    if designs := expect.pop("designs", []):
        assert set(designs) <= set(pd.read_csv(tmp_path / "fold_counts.csv").design)
    if observed := expect.pop("observed", []):
        by_row = pd.read_csv(tmp_path / "predictions.csv").groupby("row")["observed"]
        assert list(by_row.last()) == pytest.approx(observed)
    if command == "run" and not words:
        summary = json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))
        codes = {finding["code"] for finding in summary["findings"]}
        assert summary["verdict"] == expect.pop("verdict", summary["verdict"])
        assert codes >= set(expect.pop("findings", []))
        assert not codes & set(expect.pop("not_findings", []))
        assert len(summary["attempts"]) == expect.pop("attempts", len(summary["attempts"]))
        for part, ranges in expect.pop("between", {}).items():
            assert all(low <= summary[part][key] <= high for key, (low, high) in ranges.items())
    assert not expect, "The case expects something that is not checked"
