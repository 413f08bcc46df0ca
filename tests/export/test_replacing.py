"""Whatever stops the renames, the folder is left with one set of files."""

import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from holdout_core import HoldoutError
from holdout_core.basics.files import staged
from holdout_core.export import replacing
from tests.builders import contents

EARLIER = dict.fromkeys(["folds.csv", "scores.csv", "summary.json"], b"earlier")
NEW = dict.fromkeys(["folds.csv", "table.csv", "summary.json"], b"new")
OWN = {"notes.txt": b"mine"}
# Replaces EARLIER with NEW, and sends itself a signal before the rename with a given number.
STOPPED = f"""
import itertools, os, pathlib, sys
from holdout_core.export import replacing
folder, rename, calls = pathlib.Path(sys.argv[1]), os.replace, itertools.count()
def stopping(*paths):
    if next(calls) == int(sys.argv[2]):
        os.kill(os.getpid(), int(sys.argv[3]))
    rename(*paths)
os.replace = stopping
with replacing.settled(folder):
    replacing.replace_files(folder, {list(EARLIER)}, folder / ".new", dict())
"""


def fill(folder, files):
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)


def seen(folder):
    return {name: content for name, content in contents(folder).items() if not name.startswith(".")}


def stopped(folder, step, number):
    fill(folder, EARLIER | OWN)
    fill(folder / ".new", NEW)
    command = [sys.executable, "-c", STOPPED, folder, str(step), str(int(number))]
    return subprocess.run(command, stderr=subprocess.DEVNULL).returncode


def test_a_file_that_is_locked_at_any_step_leaves_the_earlier_files(tmp_path, monkeypatch):
    folder, rename = tmp_path / "out", Path.replace
    fill(folder, EARLIER | OWN)

    def locked(path, to):
        if next(calls) == step:
            raise PermissionError(13, "Permission denied")
        return rename(path, to)

    monkeypatch.setattr(Path, "replace", locked)
    for step in range(8):
        calls = count()
        with pytest.raises(HoldoutError, match="Excel" if step < 7 else "denied"), staged(folder / "new") as scratch:
            fill(scratch, NEW)
            replacing.replace_files(folder, EARLIER, scratch, {})
        assert contents(folder) == EARLIER | OWN


@pytest.mark.skipif(os.name == "nt", reason="Windows has only the forced kill")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_request_to_stop_waits_for_the_renames(number, tmp_path):
    assert stopped(tmp_path / "out", 4, number) == -number
    assert seen(tmp_path / "out") == NEW | OWN


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGKILL")
@pytest.mark.parametrize("step", range(8))
def test_a_forced_kill_never_mixes_and_the_next_command_undoes_it(step, tmp_path):
    folder = tmp_path / "out"
    assert stopped(folder, step, signal.SIGKILL) == -signal.SIGKILL
    left = seen(folder)
    assert left.items() <= (EARLIER | OWN).items() or left.items() <= (NEW | OWN).items()
    assert "summary.json" not in left or left in (EARLIER | OWN, NEW | OWN)
    with replacing.settled(folder):
        assert seen(folder) == EARLIER | OWN
