import io
import json
from contextlib import suppress
from zipfile import ZipFile

import numpy as np
import pytest

from holdout_core import HoldoutError, evaluate
from holdout_core.export import bundle
from holdout_core.export.replacing import RECORD
from holdout_core.workspace.home import Workspace, shared_workspace
from tests.builders import contents, saved_study, survey


@pytest.fixture
def members(tmp_path, no_report):
    file = io.BytesIO()
    bundle.pack(evaluate(saved_study(tmp_path / "sent")), shared_workspace(), "Sent", file)
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_colleague_gets_the_results_and_the_record_with_no_refit(holdout, tmp_path, monkeypatch, grown, no_report):
    survey(9, 1, seed=1).to_csv(tmp_path / "planned.csv", index=False)
    deployment = {"path": "planned.csv", "truth": "v"}
    holdout("run", saved_study(tmp_path, deployment=deployment), "--out", tmp_path / "ours")
    study = saved_study(tmp_path, deployment=deployment, holdout={"buffers_km": [20]})
    holdout("run", study, "--out", tmp_path / "ours")
    assert holdout("pack", study, "--out", tmp_path / "study.zip").code == 0

    grown.clear()
    monkeypatch.setenv("HOLDOUT_HOME", str(tmp_path / "colleague"))
    assert holdout("unpack", tmp_path / "study.zip", "--out", tmp_path / "theirs").code == 0
    ours, theirs = (contents(tmp_path / name) | {"study.toml": b"", RECORD: b""} for name in ("ours", "theirs"))
    assert grown == []
    assert theirs == ours
    assert json.loads(theirs["summary.json"])["verdict"] == "hold"


def test_a_study_that_comes_back_brings_the_colleagues_attempts(holdout, tmp_path, monkeypatch, home, no_report):
    holdout("pack", saved_study(tmp_path), "--out", tmp_path / "sent.zip")
    monkeypatch.setenv("HOLDOUT_HOME", str(tmp_path / "colleague"))
    holdout("unpack", tmp_path / "sent.zip", "--out", tmp_path / "theirs")
    for feature in "ab":
        holdout("pack", saved_study(tmp_path, data={"features": [feature]}), "--out", tmp_path / "back.zip")
    monkeypatch.setenv("HOLDOUT_HOME", str(home))
    holdout("unpack", tmp_path / "back.zip", "--out", tmp_path / "ours")
    attempts = json.loads((tmp_path / "ours" / "summary.json").read_text())["attempts"]
    assert [attempt["features"] for attempt in attempts] == [["a", "b"], ["a"], ["b"]]


def test_no_name_in_a_zip_leads_out_of_the_workspace(members, tmp_path):
    members["../../up.csv"] = members.pop("data/1/sites.csv")
    members["study.toml"] = members["study.toml"].replace(b"data/1/sites.csv", b"../../up.csv")
    members |= dict.fromkeys(["../a", "fits/../../../b.npz", "locks/../../../c.json", str(tmp_path / "d")], b"{}")
    before, workspace = contents(tmp_path), Workspace(tmp_path / "deep" / "home")
    stored = bundle.unpack(zipped(members), workspace)
    assert stored.study.data.path.resolve().is_relative_to(stored.folder.resolve())
    assert {name[:10] for name in contents(tmp_path).keys() - before} == {"deep/home/"}


@pytest.mark.parametrize("where", ["study", "lock", "key"])
def test_a_zip_that_points_at_the_servers_files_is_refused(where, members, tmp_path):
    own = (tmp_path / "sent" / "sites.csv").as_posix()
    name = next(name for name in members if name.startswith("locks/"))
    name, content = {
        "study": ("study.toml", members["study.toml"].decode().replace("data/1/sites.csv", own)),
        "lock": (name, json.dumps(json.loads(members[name]) | {"designs": {"c": {"kind": "polygons", "path": own}}})),
        "key": ("spatial-holdout.json", json.dumps({"title": "", "data_key": "../../sent", "lock_id": "0" * 16})),
    }[where]
    with pytest.raises(HoldoutError, match="damaged"):
        bundle.unpack(zipped(members | {name: content}), Workspace(tmp_path / "home"))
    assert contents(tmp_path / "home") == {}


def test_a_zip_that_unpacks_past_the_limit_is_refused(members, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_FILE_BYTES", 100)
    with pytest.raises(HoldoutError, match="limits are"):
        bundle.unpack(zipped(members), shared_workspace())


def test_a_mangled_zip_opens_whole_or_not_at_all(members, tmp_path):
    whole, random, opened = zipped(members), np.random.RandomState(0), []
    for _ in range(400):
        content = np.frombuffer(whole, np.uint8).copy()
        # The index at the end of a zip has the most ways to go wrong.
        content[-random.randint(1, random.choice([22, 900]), 3)] = random.randint(256, size=3)
        with suppress(HoldoutError):
            opened.append(bundle.unpack(content.tobytes(), Workspace(tmp_path / "home")))
    assert 0 < len(opened) < 400
    assert {stored.study.data.path.read_bytes() for stored in opened} == {members["data/1/sites.csv"]}
