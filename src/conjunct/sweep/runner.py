"""Run the jobs that are not done yet, and gather their tables."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing

import pandas as pd

from conjunct._core.errors import InputError
from conjunct._core.types import Progress, no_progress
from conjunct.io.files import PathLike
from conjunct.sweep.cluster import run_on_cluster
from conjunct.sweep.jobs import Job, Outcome
from conjunct.sweep.local import run_locally
from conjunct.sweep.store import Store


def run_jobs(
    jobs: Sequence[Job],
    folder: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> tuple[dict[str, Outcome], set[str]]:
    """Every job's outcome by its key, and the keys of those that were already done.

    Each outcome is saved in ``folder`` as it arrives. A job that failed before is tried again.

    Args:
        workers: How many local processes to use. By default, one a core.
        scheduler: The address of a Dask scheduler, to use in their place.
    """
    if workers is not None and (scheduler is not None or workers < 1):
        raise InputError("--workers counts local processes: give at least 1, and no --scheduler.")
    store, distinct = Store(folder), {job.key: job for job in jobs}
    saved = ((key, store.load(job)) for key, job in distinct.items())
    outcomes = {key: outcome for key, outcome in saved if outcome and outcome.status == "done"}
    reused = set(outcomes)
    progress(len(outcomes), len(distinct))
    if missing := [job for key, job in distinct.items() if key not in reused]:
        ends = run_on_cluster(missing, scheduler) if scheduler else run_locally(missing, workers)
        with closing(ends):
            for job, outcome in ends:
                store.save(job, outcome)
                outcomes[job.key] = outcome
                progress(len(outcomes), len(distinct))
    return outcomes, reused


def gather_tables(jobs: Iterable[Job], outcomes: Mapping[str, Outcome]) -> dict[str, pd.DataFrame]:
    """Stack the tables of one name in the order of the jobs, after each job's settings."""
    rows: dict[str, list[dict[str, object]]] = defaultdict(list)
    for job in jobs:
        lead = {**job.labels, **job.identity["settings"]}
        for name, columns in outcomes[job.key].tables.items():
            records = zip(*columns.values(), strict=True)
            rows[name] += [lead | dict(zip(columns, record, strict=True)) for record in records]
    return {name: pd.DataFrame(records) for name, records in rows.items()}
