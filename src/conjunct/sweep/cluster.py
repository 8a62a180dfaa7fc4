"""Run jobs on a Dask cluster. Inputs and results travel in messages, so no disk is shared."""

import itertools
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from conjunct._core.errors import InputError, import_extra
from conjunct.sweep.jobs import Job, Outcome, execute, failure, package_version

_IN_FLIGHT = 256
"""Each job carries its table, so the scheduler is given only so many at once."""


def run_on_cluster(
    jobs: Sequence[Job], scheduler: str
) -> Generator[tuple[Job, Outcome], None, None]:
    """Yield each job as it ends. Dask gives the jobs of a worker that dies to another."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {scheduler} ({error}). Check --scheduler."
        ) from error
    with client:
        waiting, running = iter(jobs), {}
        ending = distributed.as_completed(loop=client.loop)

        def start(count: int) -> None:
            for job in itertools.islice(waiting, count):
                call = partial(execute, job, package_version())  # Opaque to Dask's graph search.
                future = client.submit(call, pure=False)
                running[future.key] = job
                ending.add(future)

        start(_IN_FLIGHT)
        for future in ending:
            yield running.pop(future.key), _outcome(future, scheduler)
            start(1)


def _outcome(future: Any, scheduler: str) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except CancelledError as error:
        raise InputError(
            f"lost the Dask scheduler at {scheduler}. Finished runs are saved: run it again."
        ) from error
    except Exception as error:
        return failure(error)
    return outcome
