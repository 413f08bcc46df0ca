"""Runs in the background, a bounded number at a time."""

import logging
import threading
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import closing, contextmanager

from holdout_core.basics.errors import HoldoutError
from holdout_core.result import Result
from holdout_core.run import Step

MOST_RUNNING = 2
MOST_WAITING = 8
MOST_PER_OWNER = 2
_BUSY = "The server is busy with other runs. Try again in a few minutes."

Work = Callable[[], Generator[Step, None, None]]


class Job:
    def __init__(self, owner: Hashable, settings: Hashable, work: Work, slots: threading.Semaphore) -> None:
        self.owner, self.settings = owner, settings
        self.step: Step | None = None  # None while it waits for its turn
        self.result: Result | None = None
        self.error = ""
        self.cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work, slots), daemon=True)
        self._thread.start()

    @property
    def active(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self, work: Work, slots: threading.Semaphore) -> None:
        while not slots.acquire(timeout=0.1):
            if self.cancelled.is_set():
                return
        try:
            self.step = Step(0, None, None)
            with closing(work()) as steps:
                for step in steps:
                    self.step, self.result = step, step.result or self.result
                    if self.cancelled.is_set():
                        break
        except HoldoutError as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A run failed")
            self.error = f"The run stopped on an unexpected {type(error).__name__}. The server's log has the details."
        finally:
            slots.release()


class Jobs:
    """One job for each study."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._slots = threading.Semaphore(MOST_RUNNING)
        self._guard = threading.Lock()

    def ensure(self, owner: Hashable, study_id: str, settings: Hashable, work: Work) -> Job:
        """The study's job for these settings, started if there is none. One for other settings is cancelled."""
        key = owner, study_id
        with self._guard:
            if (job := self._jobs.get(key)) and job.settings == settings:
                return job
            self._drop(key)
            active = [job for job in self._jobs.values() if job.active]
            if sum(job.owner == owner for job in active) >= MOST_PER_OWNER:
                raise HoldoutError(f"{MOST_PER_OWNER} of your studies are running. Wait for one, or cancel it.")
            if len(active) >= MOST_RUNNING + MOST_WAITING:
                raise HoldoutError(_BUSY)
            self._jobs[key] = Job(owner, settings, work, self._slots)
            return self._jobs[key]

    def is_running(self, owner: Hashable, study_id: str) -> bool:
        job = self._jobs.get((owner, study_id))
        return bool(job and job.active)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A place among the running jobs, for a short fit that its caller waits for."""
        if not self._slots.acquire(blocking=False):
            raise HoldoutError(_BUSY)
        try:
            yield
        finally:
            self._slots.release()

    def forget(self, owner: Hashable, study_id: str) -> None:
        """Cancel the study's job, so that the next request starts afresh from the stored fits."""
        with self._guard:
            job = self._drop((owner, study_id))
        if job:
            job.wait(2)

    def _drop(self, key: Hashable) -> Job | None:
        if job := self._jobs.pop(key, None):
            job.cancelled.set()
        return job
