"""Where rounds run: in this process, on all cores, or on a Dask cluster."""

import operator
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from holdout_core.basics.errors import HoldoutError

# About what it takes to start workers. Less work than this is done on the spot.
START_SECONDS = 1.2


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


def open_pool(work_seconds: float, scheduler: str | None) -> AbstractContextManager[Pool]:
    if scheduler:
        return _cluster(scheduler)
    if work_seconds < 2 * START_SECONDS or cpu_count() == 1:
        return nullcontext(ON_THE_SPOT)
    return _all_cores()


@contextmanager
def _all_cores() -> Iterator[Pool]:
    # Processes, not threads: small trees are mostly Python, and a cancelled fit can be stopped at once.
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
