"""Where rounds run: one by one, in threads, in worker processes, or on a Dask cluster."""

import operator
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from holdout_core.basics.errors import HoldoutError

# About what it takes to start worker processes.
START_SECONDS = 1.6


def _at_once(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(function(*arguments))
    return future


@dataclass(frozen=True)
class Pool:
    workers: int = 1
    submit: Callable[..., Future[Any]] = _at_once
    # Computes a value that stays where the workers can reach it, and gives what to pass in its place.
    keep: Callable[..., Any] = operator.call


ON_THE_SPOT = Pool()


@dataclass(frozen=True)
class Load:
    """The rounds that are left to fit, in seconds of one core."""

    seconds: float
    python_seconds: float  # the part that threads cannot share
    longest_round: float


def pool_for(load: Load, scheduler: str | None) -> Callable[[], AbstractContextManager[Pool]]:
    """What opens the pool that would finish soonest."""
    if scheduler:
        return partial(_cluster, scheduler)
    shared_seconds = load.seconds / cpu_count()
    if cpu_count() == 1 or load.seconds < START_SECONDS / 4:
        return on_the_spot
    # A thread cannot be stopped, so a long round needs a process.
    if load.python_seconds > START_SECONDS + shared_seconds or load.longest_round > START_SECONDS:
        return _all_cores
    return in_threads if load.python_seconds < load.seconds else on_the_spot


def on_the_spot() -> AbstractContextManager[Pool]:
    return nullcontext(ON_THE_SPOT)


@contextmanager
def in_threads() -> Iterator[Pool]:
    """Trees grow outside Python's lock, and threads need no start and no copy of the data."""
    executor = ThreadPoolExecutor(cpu_count())
    try:
        yield Pool(cpu_count(), executor.submit)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _all_cores() -> Iterator[Pool]:
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    executor = ProcessPoolExecutor(cpu_count(), initializer=_start, initargs=(os.getpid(),), env=one_thread)
    try:
        # Workers start on the first task. This one starts them while the first fold is prepared.
        executor.submit(int)
        yield Pool(cpu_count(), executor.submit)
    except BrokenExecutor:
        raise HoldoutError(
            "A worker was killed, perhaps for lack of memory. Run again to go on from the finished fits."
        ) from None
    finally:
        executor.shutdown(kill_workers=True)


def _start(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    import_module("holdout_core.fitting.work")


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
    except ImportError:
        raise HoldoutError("A scheduler needs Dask. Install the `dask` extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise HoldoutError(f'No Dask scheduler answers at "{address}". Check the address and port.') from None
    with client, warnings.catch_warnings():
        # The data goes in a task, not by scatter, so that the scheduler can restore it if a worker dies.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=60)
            yield Pool(
                sum(client.nthreads().values()),
                client.get_executor(pure=False).submit,
                lambda *call: client.submit(*call, pure=False),
            )
        except (TimeoutError, KilledWorker) as error:
            raise HoldoutError(f"The cluster has no working worker: {error} Start one, and run again.") from None
        except (CancelledError, ClosedClientError, CommClosedError):
            raise HoldoutError("The cluster went away. Run again to go on from the finished fits.") from None
