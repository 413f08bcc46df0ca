"""Real processes: killed runs, killed workers and a Dask cluster, all started here."""

import os
import subprocess
import sys

import psutil
import pytest

from holdout_core import HoldoutError
from holdout_core.fitting import pools
from holdout_core.run import run_plan
from holdout_core.workspace.home import Workspace, shared_workspace
from tests.builders import contents, evaluated, modelled, saved_study

# The command on two workers. It stops to be killed once two rounds are stored, half way through writing a third.
PAUSING = """
import sys
from holdout_core import cli
from holdout_core.basics import files
from holdout_core.fitting import pools, store

pools.START_SECONDS, pools.cpu_count = 0, lambda: 2
put, stored = store.RoundStore.put, []

def put_or_pause(self, key, grown):
    stored.append(key)
    if len(stored) == 3:
        with files.staged(self.path(key)) as scratch:
            scratch.write_bytes(b"half")
            print("paused", flush=True)
            sys.stdin.read()
    put(self, key, grown)

store.RoundStore.put = put_or_pause
cli.main()
"""


def finish(steps):
    *_, last = steps
    return last.result


@pytest.mark.skipif(os.name != "posix", reason="Workers watch for a new parent, which only POSIX gives them")
def test_a_killed_run_loses_nothing_and_leaves_no_workers(holdout, tmp_path, no_report, grown):
    out = tmp_path / "out"
    holdout("run", saved_study(tmp_path), "--out", out)
    before = contents(out)
    study = saved_study(tmp_path, model={"trees": 50})
    command = [sys.executable, "-c", PAUSING, "run", study, "--out", out]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert b"paused\n" in run.stdout
        workers = psutil.Process(run.pid).children()
        run.kill()
    assert len(workers) >= 2

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert any(psutil.wait_procs(workers, 0.1) and all(map(has_ended, workers)) for _ in range(300))
    assert contents(out) == before
    grown.clear()
    assert holdout("run", study, "--out", out).code == 0
    assert len(grown) == 2 * (3 + 10) - 2, "two rounds of three folds and the gap steps' ten, less those stored"


def test_a_killed_worker_stops_the_run_with_a_message_and_the_next_goes_on(monkeypatch, home):
    plan, others = modelled(trees=150), psutil.Process().children()
    with monkeypatch.context() as patch:
        patch.setattr(pools, "START_SECONDS", 0)
        patch.setattr(pools, "cpu_count", lambda: 2)
        steps = run_plan(plan, shared_workspace())
        next(step for step in steps if step.share)
        ours = [child for child in psutil.Process().children() if child not in others]
        workers = [child for child in ours if "LokyProcess" in " ".join(child.cmdline())]
        workers[0].kill()
        with pytest.raises(HoldoutError, match="worker was killed"):
            finish(steps)
    assert not any(worker.is_running() for worker in workers)
    assert 0 < len(list(home.glob("fits/*/*.npz"))) < 18
    assert evaluated(trees=150).headline["trees"] == 150


def test_dask_gives_the_local_result_when_a_worker_is_killed_and_a_message_when_the_scheduler_stops(
    tmp_path, monkeypatch
):
    dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
    plan = modelled(trees=100)
    local = finish(run_plan(plan, shared_workspace())).scores
    with distributed.LocalCluster(0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1", f"--local-directory={tmp_path}"]
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options]
        # The survivor would otherwise keep calling the killed worker for half a minute.
        brisk = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
        workers = [subprocess.Popen(command, env=brisk, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=60)
            assert finish(run_plan(plan, Workspace(tmp_path / "whole"), scheduler=address)).scores.equals(local)
            assert len(cluster.scheduler.task_prefixes) > 0

            steps = run_plan(plan, Workspace(tmp_path / "killed"), scheduler=address)
            assert next(step.share for step in steps if step.share) < 1
            workers[0].kill()
            assert finish(steps).scores.equals(local)

            # The client would otherwise wait a long time for its scheduler to come back.
            monkeypatch.setattr(distributed.Client, "_reconnect", distributed.Client._close)
            steps = run_plan(plan, Workspace(tmp_path / "stopped"), scheduler=address)
            assert next(step.share for step in steps if step.share) < 1
            cluster.sync(cluster.scheduler.close)
            # And so would the cluster, as it closes.
            monkeypatch.setitem(dask.config.get("distributed.comm.timeouts"), "connect", "1s")
            with pytest.raises(HoldoutError, match="cluster went away"):
                finish(steps)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_scheduler_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(HoldoutError, match="`dask` extra"):
        evaluated(scheduler="unused")


@pytest.mark.parametrize(
    ("load", "wanted"),
    [
        (pools.Load(0.1, 0.05, 0.01), "on_the_spot"),
        (pools.Load(20, 4, 0.1), "in_threads"),
        (pools.Load(20, 20, 0.1), "_all_cores"),
        (pools.Load(200, 1, 30), "_all_cores"),
    ],
)
def test_threads_serve_where_they_can_share_the_work_and_stop_soon(load, wanted, monkeypatch):
    monkeypatch.setattr(pools, "cpu_count", lambda: 2)
    assert pools.pool_for(load, None).__name__ == wanted
