"""Share queries among the cores. The compiled searches release the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from conjunct._core.types import Progress, no_progress

Job = TypeVar("Job")
Answer = TypeVar("Answer")

# Each thread's search takes up to 28 bytes a node, and memory, not cores, bounds their speed.
_MOST_THREADS = 8


def in_threads(
    function: Callable[[Job], Answer],
    jobs: Sequence[Job],
    threads: int | None = None,
    progress: Progress = no_progress,
) -> list[Answer]:
    """``function`` of each job, in order, on this many threads: by default one a core."""
    if len(jobs) < 2:
        return [function(job) for job in jobs]
    pool = ThreadPoolExecutor(threads or _default_threads())
    answers = []
    try:
        for answer in pool.map(function, jobs):
            answers.append(answer)
            progress(len(answers), len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    return answers


def _default_threads() -> int:
    from joblib import cpu_count

    return min(int(cpu_count()), _MOST_THREADS)
