import json
from datetime import date

import pandas as pd
import pytest
import shapely

from holdout_core.export.replacing import RECORD
from tests.builders import CLUSTERS, ROWS, contents, saved_study, survey

SQUARE = json.dumps(shapely.box(0, 0, 60, 60).__geo_interface__)
pytestmark = pytest.mark.usefixtures("no_report")


@pytest.mark.parametrize("target", ["v", "kind"])
def test_the_exported_study_gives_the_same_files(target, holdout, tmp_path, monkeypatch):
    (tmp_path / "area.geojson").write_text(SQUARE)
    designs = ROWS | {
        "shapes": {"kind": "polygons", "path": "area.geojson"},
        "spread": {"kind": "discs", "count": 2, "radius_km": 20},
        "share": {"kind": "groups", "test_share": 0.3, "repeats": 2},
        "board": {"kind": "blocks", "size_km": 40, "assign": "checkerboard"},
    }
    table = survey().assign(day=["2023-01-01", "2024-01-01"] * 30, kind=list("abc") * 20)
    settings = {"data": {"time": "day", "target": target}, "holdout": {"test_from": date(2024, 1, 1), "seed": 3}}
    study = saved_study(tmp_path, table, designs=designs, deployment={"path": "area.geojson"}, **settings)
    assert holdout("run", study, "--out", tmp_path / "first").code == 0
    assert holdout("run", tmp_path / "first" / "study.toml", "--out", tmp_path / "again").code == 0
    assert contents(tmp_path / "again") == contents(tmp_path / "first")

    monkeypatch.setenv("HOLDOUT_HOME", str(tmp_path / "elsewhere"))
    assert holdout("run", tmp_path / "first" / "study.toml", "--out", tmp_path / "afresh").code == 0
    first, afresh = (contents(tmp_path / name) | {"summary.json": b"", RECORD: b""} for name in ("first", "afresh"))
    assert afresh == first


def test_output_beside_the_study_leaves_it_alone(holdout, tmp_path):
    study = saved_study(tmp_path)
    before = contents(tmp_path)
    assert holdout("run", study, "--out", tmp_path).code == 0
    assert before.items() < contents(tmp_path).items()


@pytest.mark.parametrize("name", ["folds.csv", "scores.csv", "Predictions.CSV", "confusion.csv", "summary.json"])
def test_output_never_replaces_an_input(name, holdout, tmp_path):
    (tmp_path / name).write_text(SQUARE if name.endswith("json") else "x,y\n1,2\n3,4\n")
    study = saved_study(tmp_path, deployment={"path": name})
    before = contents(tmp_path)
    done = holdout("run", study, "--out", tmp_path)
    assert (done.code, "would replace the input" in done.said) == (2, True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "out"),
    [
        ("run", "other"),
        ("run", "sites.csv"),
        ("folds", "sites.csv"),
        ("pack", "sites.csv"),
        ("run", "long" * 99),
        ("pack", "long" * 99),
    ],
    ids=range(6),
)
def test_nor_any_other_file_of_the_users(command, out, holdout, tmp_path):
    saved_study(tmp_path / "other")
    study = saved_study(tmp_path)
    before = contents(tmp_path)
    assert holdout(command, study, "--out", tmp_path / out).code == 2
    assert contents(tmp_path) == before


def test_class_tables_of_an_earlier_run_are_cleared(holdout, tmp_path):
    for target, has_classes in (("kind", True), ("v", False)):
        study = saved_study(tmp_path, survey().assign(kind=list("ab") * 30), data={"target": target}, designs=CLUSTERS)
        holdout("run", study, "--out", tmp_path / "out")
        assert (tmp_path / "out" / "confusion.csv").exists() == has_classes


def names(folder):
    return {path.name for path in folder.glob("[!.]*")}


@pytest.mark.parametrize("has_record", [True, False], ids=["recorded", "from the first release"])
def test_folds_after_run_leaves_no_file_of_the_run(has_record, holdout, tmp_path, monkeypatch):
    monkeypatch.setattr("holdout_core.export.folder.report_html", lambda result: "<title>Spatial holdout of v")
    out = tmp_path / "out"
    holdout("run", saved_study(tmp_path), "--out", out)
    (out / "notes.txt").write_text("mine")
    if not has_record:
        for name in (RECORD, "table.csv", "gap_steps.csv", "model_scores.csv"):
            (out / name).unlink()
    assert holdout("folds", saved_study(tmp_path, designs=ROWS), "--out", out).code == 0
    assert names(out) == {"table.csv", "folds.csv", "fold_counts.csv", "notes.txt"}


def test_folds_in_the_current_folder_spares_the_users_files_of_any_name(holdout, tmp_path, monkeypatch):
    monkeypatch.chdir(saved_study(tmp_path).parent)
    for name in ("scores.csv", "report.html", "summary.json", "table.csv"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    for _ in range(2):
        assert holdout("folds", "study.toml", "--out", ".").code == 0
    done = holdout("run", "study.toml", "--out", ".")
    assert (done.code, 'your own "scores.csv"' in done.said) == (2, True)
    assert before.items() < contents(tmp_path).items()


def test_an_input_called_table_csv_stays_and_the_clean_table_takes_another_name(holdout, tmp_path):
    survey().to_csv(tmp_path / "table.csv", index=False, sep=";")
    study = saved_study(tmp_path, data={"path": "table.csv"})
    before = contents(tmp_path)
    for command in ("run", "folds"):
        assert "counts the lines of table_as_read.csv" in holdout(command, study, "--out", tmp_path).said
    assert before.items() < contents(tmp_path).items()
    assert names(tmp_path) == {*before, "table_as_read.csv", "folds.csv", "fold_counts.csv"}
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "table_as_read.csv"), survey())


@pytest.mark.parametrize("command", ["run", "folds"])
@pytest.mark.parametrize("name", ["scores.csv", "study.toml"])
def test_earlier_output_that_was_edited_is_not_lost(command, name, holdout, tmp_path):
    study, out = saved_study(tmp_path), tmp_path / "out"
    holdout("run", study, "--out", out)
    (out / name).write_bytes((out / name).read_bytes() + b"# my note\n")
    before = contents(out)
    done = holdout(command, study, "--out", out)
    assert (done.code, f'{name}" has been changed' in done.said, contents(out)) == (2, True, before)


def test_the_exported_study_can_be_edited_and_run_where_it_lies(holdout, tmp_path):
    out = tmp_path / "out"
    holdout("run", saved_study(tmp_path), "--out", out)
    edited = (out / "study.toml").read_text().replace("trees = 3", "trees = 4")
    (out / "study.toml").write_text(edited)
    assert [holdout(command, out / "study.toml", "--out", out).code for command in ("run", "folds")] == [0, 0]
    assert (out / "study.toml").read_text() == edited
