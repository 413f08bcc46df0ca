import errno
import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from holdout_core import plan_folds
from holdout_core.views.sentences import inherited_sentence
from holdout_core.views.terminal import print_sentences
from tests.builders import CLUSTERS, ROWS, contents, discs, in_degrees, saved_study, survey

COLUMNS = {
    "table.csv": "site_id lon lat area income sales",
    "folds.csv": "design buffer_km repeat fold row site x y role",
    "fold_counts.csv": "design buffer_km repeat fold train buffer test unused min_gap_km feasible",
    "predictions.csv": "design buffer_km repeat fold row observed predicted distance_km",
    "scores.csv": "design buffer_km n trees mae rmse bias r2 random_mae random_rmse",
    "region_scores.csv": "design buffer_km repeat fold n trees mae rmse bias r2 random_mae random_rmse",
}


def test_init_then_run_writes_every_public_file(holdout, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = survey(12)
    table["x"], table["y"] = in_degrees(table.x, table.y, 10, 50)
    table.set_axis(["site_id", "lon", "lat", "area", "income", "sales"], axis=1).to_csv("sites.csv", index=False)
    assert holdout("init", "sites.csv").code == 0
    assert holdout("init", "sites.csv").code == 2
    study = Path("study.toml")
    study.write_text(study.read_text().replace('trees = "auto"', "trees = 3"))

    assert holdout("run", study, "--out", "out").code == 0
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(pd.read_csv(Path("out", name)))
    summary = json.loads(Path("out/summary.json").read_text(), parse_constant=pytest.fail)
    assert summary.keys() >= {"format", "verdict", "headline", "expected", "findings", "locks", "data", "versions"}
    assert summary["headline"]["design"] == "clusters"
    report = Path("out/report.html").read_text(encoding="utf-8")
    assert "</html>" in report and "<svg" in report


def test_folds_needs_no_target_and_locks_nothing(holdout, tmp_path, home):
    survey().to_csv(tmp_path / "sites.csv", index=False)
    (tmp_path / "study.toml").write_text('[data]\npath = "sites.csv"\nx = "x"\ny = "y"\ncrs = "km"\n')
    assert holdout("folds", tmp_path / "study.toml", "--out", tmp_path / "out").code == 0
    assert {path.name for path in tmp_path.glob("out/[!.]*")} == {"table.csv", "folds.csv", "fold_counts.csv"}
    assert contents(home) == {}


@pytest.mark.parametrize(("designs", "gate", "code"), [(ROWS, ["--gate"], 3), (ROWS, [], 0), (CLUSTERS, ["--gate"], 0)])
def test_the_gate_exits_3_on_a_hold_with_the_files_written(designs, gate, code, holdout, tmp_path, no_report):
    assert holdout("run", saved_study(tmp_path, designs=designs), "--out", tmp_path / "out", *gate).code == code
    assert (tmp_path / "out" / "summary.json").exists()


@pytest.mark.parametrize("target", ["v", "kind"])
def test_a_run_in_which_no_width_has_a_score_still_writes_its_files(target, holdout, tmp_path):
    table = survey(3, 1).assign(x=[0, 10, 20], y=0, kind=list("aba"))
    sections = {
        "data": {"target": target},
        "holdout": {"buffers_km": [0, 12], "headline": {"design": "d", "buffer_km": 12}},
    }
    study = saved_study(tmp_path, table, designs={"d": discs((0, 0, 1), (10, 0, 1))}, **sections)
    assert holdout("run", study, "--out", tmp_path / "out", "--gate").code == 3
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["headline"]["n"] == 0


@pytest.mark.parametrize(
    ("sections", "said"),
    [
        ({"data": {"path": "absent.csv"}}, 'no file "absent.csv"'),
        ({"data": {"path": "."}}, "is not a kind of file that is read"),
        ({"data": {"target": "vv"}}, '"vv"'),
        ({"data": {"time": "id"}}, '"id"'),
        ({"designs": {"d": {"kind": "polygons", "path": "absent.geojson"}}}, "absent.geojson"),
        ({"holdout": {"buffers_km": list(range(13))}}, "13 widths"),
        ({"model": {"trees": 10_001}}, "10000"),
    ],
)
def test_bad_input_exits_2_and_leaves_earlier_output(sections, said, holdout, tmp_path, home, no_report):
    holdout("run", saved_study(tmp_path), "--out", tmp_path / "out")
    before = contents(tmp_path / "out"), contents(home)
    done = holdout("run", saved_study(tmp_path, **sections), "--out", tmp_path / "out")
    assert (done.code, said in done.said) == (2, True), done.said
    assert (contents(tmp_path / "out"), contents(home)) == before


def test_a_file_past_200_mb_is_refused_with_its_size(holdout, tmp_path):
    study = saved_study(tmp_path)
    with (tmp_path / "sites.csv").open("ab") as file:
        file.truncate(201 * 2**20)
    done = holdout("run", study, "--out", tmp_path / "out")
    assert (done.code, "201.0 MB, and the limit is 200 MB" in done.said) == (2, True), done.said


def test_a_disk_that_fills_at_any_write_loses_nothing(holdout, tmp_path, monkeypatch, home, no_report):
    out, real_open = tmp_path / "out", Path.open
    holdout("run", saved_study(tmp_path), "--out", out)
    before, study, room = contents(out), saved_study(tmp_path, holdout={"buffers_km": [20]}), []

    def filling(path, mode="r", *arguments, **options):
        file = real_open(path, mode, *arguments, **options)
        if "w" in mode and not room.pop():
            with file:
                file.write(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")
        return file

    monkeypatch.setattr(Path, "open", filling)
    # Each try gets further than the last, as finished work is kept.
    for writes in [0, *[1] * 5, *range(2, 30)]:
        room[:] = [False] + [True] * writes
        if (done := holdout("run", study, "--out", out)).code == 0:
            break
        assert (done.code, "No space left" in done.said) == (2, True)
        assert contents(out) == before
        assert not list(home.rglob(".partial-*"))
    assert writes > len(list(out.glob("[!.]*")))
    assert contents(out)["scores.csv"] != before["scores.csv"]


def test_two_commands_at_once_share_one_lock(holdout, tmp_path, home, no_report):
    study = saved_study(tmp_path, model={"trees": 50})
    unreported = "from holdout_core.export import folder; folder.report_html = lambda result: ''"
    command = [
        sys.executable,
        "-c",
        f"{unreported}; import holdout_core.cli as c; c.main()",
        "run",
        study,
        "--out",
        tmp_path / "out",
    ]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(2)]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [(b"", 0)] * 2
    assert len(list(home.glob("locks/*/*"))) == 1
    holdout("run", study, "--out", tmp_path / "alone")
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")


@pytest.mark.parametrize("command", ["run", "pack"])
def test_a_folder_that_cannot_be_written_to_is_found_before_the_fit(command, holdout, tmp_path, home, grown):
    done = holdout(command, saved_study(tmp_path), "--out", tmp_path / "sites.csv" / "out")
    assert (done.code, "Cannot write in" in done.said, grown, contents(home)) == (2, True, [], {})


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_the_gate_keeps_its_verdict_in_any_encoding(encoding, holdout, tmp_path, monkeypatch, no_report):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", pipe)
    study = saved_study(tmp_path, designs={"Łódź": ROWS["rows"]})
    assert holdout("run", study, "--out", tmp_path / "Łódź", "--gate").code == 3
    print_sentences("−12%")
    assert b"\\u0141" in pipe.buffer.getvalue() and pipe.buffer.getvalue().split()[-1] == b"-12%"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces ulimit -v")
def test_a_limit_on_address_space_costs_only_the_pictures(tmp_path):
    study, out = saved_study(tmp_path, designs=ROWS), tmp_path / "out"
    limited = ["sh", "-c", 'ulimit -v 8000000 && exec "$@"', "sh", sys.executable, "-m", "holdout_core"]
    done = subprocess.run([*limited, "run", study, "--out", out, "--gate"], capture_output=True, text=True)
    assert done.returncode == 3, done.stderr
    assert len(pd.read_csv(out / "predictions.csv")) == 60
    report = (out / "report.html").read_text("utf-8")
    assert "History of locks" in report
    assert ("<svg" in report) != ("could not be drawn" in report and "no pictures" in done.stderr)


@pytest.mark.parametrize("command", ["run", "folds"])
def test_settings_that_come_from_a_lock_are_named(command, holdout, tmp_path, no_report):
    first = holdout("run", saved_study(tmp_path), "--out", tmp_path / "out")
    study = saved_study(tmp_path, designs={})
    sentence = inherited_sentence(plan_folds(study))
    assert "designs" in sentence and sentence not in first.said
    assert sentence in holdout(command, study, "--out", tmp_path / "out").said
