import threading
from functools import partial

import pytest

from holdout_core import HoldoutError
from holdout_core.dashboard.jobs import MOST_PER_OWNER, MOST_RUNNING, MOST_WAITING, Jobs
from holdout_core.run import Step, run_plan
from holdout_core.workspace.home import shared_workspace
from tests.builders import modelled


class Endless:
    """Work that goes on until it is cancelled or stopped."""

    def __init__(self):
        self.stop, self.started, self.closed = threading.Event(), threading.Semaphore(0), []

    def __call__(self):
        self.started.release()
        try:
            while not self.stop.wait(0.005):
                yield Step(0.5, None, None)
        finally:
            self.closed.append(True)


@pytest.fixture
def endless():
    work = Endless()
    yield work
    work.stop.set()


def finished(job):
    job.wait(60)
    assert not job.active
    return job


def test_a_job_runs_once_for_the_same_settings():
    jobs, work = Jobs(), partial(run_plan, modelled(), shared_workspace())
    job = finished(jobs.ensure("me", "study", 1, work))
    assert (job.error, job.result.headline["n"]) == ("", 60)
    assert jobs.ensure("me", "study", 1, work) is job


def test_new_settings_and_forgetting_both_cancel(endless):
    jobs = Jobs()
    for settings in (1, 2):
        job = jobs.ensure("me", "study", settings, endless)
        assert endless.started.acquire(timeout=60)
        if settings == 1:
            first = job
    finished(first)
    jobs.forget("someone else", "study")
    assert job.active
    jobs.forget("me", "study")
    finished(job)
    assert endless.closed == [True, True]


def test_jobs_are_bounded_for_each_owner_and_in_all(endless):
    jobs = Jobs()
    started = [jobs.ensure("me", str(study), 1, endless) for study in range(MOST_PER_OWNER)]
    with pytest.raises(HoldoutError, match="of your studies"):
        jobs.ensure("me", "one more", 1, endless)
    started += [jobs.ensure(owner, "study", 1, endless) for owner in range(MOST_RUNNING + MOST_WAITING - len(started))]
    with pytest.raises(HoldoutError, match="busy"):
        jobs.ensure("late", "study", 1, endless)
    assert all(endless.started.acquire(timeout=60) for _ in range(MOST_RUNNING))
    assert sum(job.step is not None for job in started) == MOST_RUNNING
    endless.stop.set()
    assert all(finished(job).step for job in started)


@pytest.mark.parametrize(
    ("error", "said"), [(HoldoutError("No target."), "No target."), (KeyError("secret"), "KeyError")]
)
def test_a_failure_is_reported_and_frees_its_place(error, said):
    def fail():
        raise error

    jobs = Jobs()
    for study in range(MOST_RUNNING + 1):
        shown = finished(jobs.ensure("me", str(study), 1, fail)).error
        assert said in shown
        assert "secret" not in shown


def test_short_fits_count_against_the_running_jobs():
    jobs = Jobs()
    with jobs.turn(), jobs.turn(), pytest.raises(HoldoutError, match="busy"), jobs.turn():
        pass
    with jobs.turn():
        assert jobs.ensure("owner", "study", 1, lambda: (step for step in ())).error == ""
