"""Time a job beside its peer, or measure how it grows. Each prints one line of a Markdown table."""

import multiprocessing
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

Answer = TypeVar("Answer")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
RACE_HEADER = (
    "| job | conjunct | peer | ratio | aim | answers differ by |\n|---|---|---|---|---|---|"
)
GROWTH_HEADER = "| job | size | time | peak memory |\n|---|---|---|---|"


def best_time(job: Callable[[], Answer], seconds: float = 3.0) -> tuple[float, Answer]:
    """The fastest of as many runs as fit in ``seconds``, and the answer."""
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start)
    return min(times), answer


def race(
    job: str,
    ours: Callable[[], Any],
    peer: Callable[[], Any],
    *,
    difference: Callable[[Any, Any], float],
    tolerance: float,
    aim: float,
) -> None:
    """Run both in this process, on the same threads, and stop if their answers disagree."""
    ours()  # Compiled code is cached after its first use, so compiling is not part of the job.
    our_time, our_answer = best_time(ours)
    peer_time, peer_answer = best_time(peer)
    gap = difference(our_answer, peer_answer)
    times = f"{_duration(our_time)} | {_duration(peer_time)} | {peer_time / our_time:,.1f}×"
    print(f"| {job} | {times} | {aim:g}× | {gap:.1g} |", flush=True)
    if not gap <= tolerance:
        raise SystemExit(f"{job}: the answers differ by {gap:g}, which is over {tolerance:g}.")


def growth(job: str, prepare: Callable[[int], Callable[[], object]], sizes: Sequence[int]) -> None:
    """Time ``prepare(size)()`` for each size, in a fresh process whose peak memory is reported.

    ``prepare`` must be importable by name. Its own time is not counted, but its memory is.
    """
    for size in sizes:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, peak = pool.apply(_measure, (prepare, size))
        print(f"| {job} | {size:,} | {_duration(seconds)} | {peak / 1e6:,.0f} MB |", flush=True)


def _measure(prepare: Callable[[int], Callable[[], object]], size: int) -> tuple[float, int]:
    job = prepare(size)
    start = time.perf_counter()
    job()
    seconds = time.perf_counter() - start
    # Unlike getrusage's, this peak is not inherited from the parent process.
    status = Path("/proc/self/status").read_text()
    return seconds, 1024 * int(status.split("VmHWM:")[1].split()[0])


def _duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
