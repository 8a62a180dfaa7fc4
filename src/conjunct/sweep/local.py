"""Run jobs in processes on this machine."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from conjunct.sweep.jobs import Job, Outcome, execute, failure, package_version

_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
_DIED = Outcome("failed", error="its process died, perhaps for lack of memory.")


def run_locally(
    jobs: Sequence[Job], workers: int | None
) -> Generator[tuple[Job, Outcome], None, None]:
    """Yield each job as it ends.

    Each worker is a pool of its own, so that one that dies takes only its own job with it.
    """
    # loky replaces a worker that has grown, as one that loads PyTorch does. No job is lost by it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    waiting = list(reversed(jobs))
    pools = [_pool() for _ in range(min(workers or cpu_count(), len(jobs)))]
    running: dict[Future[Outcome], tuple[Job, int]] = {}

    def start(worker: int) -> None:
        if waiting:
            job = waiting.pop()
            running[pools[worker].submit(execute, job, package_version())] = job, worker

    try:
        for worker in range(len(pools)):
            start(worker)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                error = future.exception()
                if isinstance(error, BrokenExecutor):
                    pools[worker].shutdown(kill_workers=True)
                    pools[worker] = _pool()
                    yield job, _DIED
                else:
                    yield job, future.result() if error is None else failure(error)
                start(worker)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=bool(running))


def _pool() -> Any:
    one_thread = {f"{library}_NUM_THREADS": "1" for library in _THREAD_LIMITS}
    return ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),), env=one_thread)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and stop if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere an orphan's parent id does not change.
        threading.Thread(target=watch, daemon=True).start()
