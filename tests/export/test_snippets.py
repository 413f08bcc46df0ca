"""The snippets run as shown, beside the exported files, and count the rows that the study counted."""

import io
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from holdout_core import evaluate, plan_folds, write_results
from holdout_core.export.folder import as_bytes, zip_folds
from tests.builders import CLUSTERS, GRID, evaluated, modelled, survey

DESIGN = '=Łódź "b" \\ 🌍'
DESIGNS = {DESIGN: {"kind": "groups", "test_share": 0.4, "repeats": 3}}
NAMES = {"a": "=área (m²)", "v": 'sales "net"'}
needs_r = pytest.mark.skipif(not (shutil.which("Rscript") or os.environ.get("CI")), reason="R is not installed")
in_both = pytest.mark.parametrize("program", ["use_folds.py", pytest.param("use_folds.R", marks=needs_r)])


def messy_csv(table, folder):
    header, *lines = table.to_csv(index=False, sep=";", decimal=",").splitlines()
    lines = ["Well survey 2024", "", header, *lines[:4], ";;;;;", "", *lines[4:]]
    (folder / "wells.csv").write_bytes("\r\n".join(lines).encode("utf-16"))
    return folder / "wells.csv"


def workbook(table, folder):
    with_gaps = table.reindex([*range(4), -1, -2, *range(4, len(table))])
    with pd.ExcelWriter(folder / "wells.xlsx") as book:
        with_gaps.to_excel(book, index=False, startrow=2)
        book.book.active["A1"] = "Well survey 2024"
        for cell in book.book.active[3]:
            cell.data_type = "s"
    return folder / "wells.xlsx"


def unzipped(plan, folder):
    split = plan.headline
    ZipFile(io.BytesIO(as_bytes(partial(zip_folds, plan, [split], split)))).extractall(folder)
    return folder


def run(program, folder):
    command = [sys.executable if program.endswith(".py") else "Rscript", program]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})


def printed(program, plan, folder):
    """The number of rows scored and their pooled score, once each fold's counts have been checked."""
    done = run(program, unzipped(plan, folder))
    assert (done.returncode, done.stderr) == (0, "")
    counts = re.findall(r"(\d+) train, (\d+) buffer, (\d+) test", done.stdout)
    assert np.array(counts, int).tolist() == plan.headline.counts()[["train", "buffer", "test"]].values.tolist()
    return [float(each) for pair in re.findall(r"Pooled \w+ on (\d+) rows: (.+)", done.stdout) for each in pair]


@in_both
@pytest.mark.parametrize("saved", [messy_csv, workbook])
def test_a_snippet_gives_the_studys_own_score(program, saved, tmp_path):
    table = survey()
    table.loc[7, "v"] = np.nan
    settings = {"designs": DESIGNS, "buffers_km": [2.5], "trees": 100}
    path = saved(table.rename(columns=NAMES), tmp_path)
    plan = modelled(path, target=NAMES["v"], features=[NAMES["a"], "b"], **settings)
    result = evaluate(plan, estimator=LinearRegression() if program.endswith(".R") else None)
    wanted = [result.headline["n"], result.headline["rmse"]]
    assert printed(program, plan, tmp_path / "out") == pytest.approx(wanted, rel=1e-5)


@in_both
def test_a_snippet_takes_classes_labels_dates_and_gaps(program, tmp_path):
    table = survey().assign(chain=["Łódź", "=b", None] * 20, day=["2023-01-05", "2024-02-01 10:30", None] * 20)
    table = table.assign(kind=np.where(table.chain == "Łódź", "None", "@x"), b=table.b.mask(table.b > 1))
    plan = modelled(table, target="kind", features=["chain", "b", "day"])
    assert printed(program, plan, tmp_path) == [60, 1]


@in_both
def test_with_no_target_a_snippet_prints_the_counts_and_refuses_another_table(program, tmp_path):
    plan = plan_folds(survey(), **GRID, designs=CLUSTERS, buffers_km=[10])
    assert printed(program, plan, tmp_path) == []
    survey(31).to_csv(tmp_path / "table.csv", index=False)
    assert "that were exported together" in run(program, tmp_path).stderr


@pytest.mark.parametrize("saved", [messy_csv, workbook])
def test_a_messy_file_gives_the_table_of_a_clean_one(saved, tmp_path, no_report):
    write_results(evaluated(saved(survey(), tmp_path)), tmp_path / "out")
    table, folds = (pd.read_csv(tmp_path / "out" / name) for name in ("table.csv", "folds.csv"))
    pd.testing.assert_frame_equal(table, survey())
    assert table.id[folds.row].tolist() == folds.site.tolist()
