"""A user's sweep: tasks × models × seeds, from a TOML file into one tidy table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from conjunct._core.errors import InputError
from conjunct._core.results import Result
from conjunct._core.types import Progress, no_progress
from conjunct.io.files import PathLike, check_outputs
from conjunct.io.tables.write import write_table
from conjunct.sweep.cases import load_tasks, task_labels
from conjunct.sweep.jobs import Job, Outcome
from conjunct.sweep.models import model_job, trained_scores
from conjunct.sweep.runner import run_jobs
from conjunct.sweep.spec import Spec, read_spec

RESULTS = "results.csv"


@dataclass(frozen=True, eq=False)
class Sweep(Result):
    """What a sweep gave.

    Attributes:
        runs: How many rows its table has: one for each task, model and seed.
        reused: How many of them the folder already held.
        failed: How many of them failed. Their rows say why.
        notes: What the user should know about how the tables were understood.
    """

    runs: int
    reused: int
    failed: int
    notes: tuple[str, ...]
    table: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """One row a run, in the order of the file."""
        return self.table.copy()


def run_sweep(
    file: PathLike,
    folder: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Sweep:
    """Run the grid in a TOML file, and write its table to ``results.csv``.

    Args:
        file: The grid. Paths in it are relative to it.
        folder: Where to write. Runs that it already holds are not done again.
        workers: How many local processes to use. By default, one a core.
        scheduler: The address of a Dask scheduler, to use in their place.
        progress: Called with the runs done and their total.
    """
    spec, home, output = read_spec(file), Path(file).parent, Path(folder) / RESULTS
    if output.exists():
        tables = [home / e[key] for e in spec.tasks for key in ("file", "test") if key in e]
        check_outputs(output, inputs=[file, *tables])
    try:
        jobs = list(_jobs(spec, home))
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    outcomes, reused = run_jobs(
        jobs, folder, workers=workers, scheduler=scheduler, progress=progress
    )
    table = _table(jobs, outcomes)
    write_table(table, output)
    notes = (f"{j.labels['task']}: {note}" for j in jobs for note in j.inputs["task"].value.notes)
    return Sweep(
        runs=len(jobs),
        reused=sum(job.key in reused for job in jobs),
        failed=int((table["status"] != "done").sum()),
        notes=tuple(dict.fromkeys(notes)),
        table=table,
    )


def _jobs(spec: Spec, home: Path) -> Iterator[Job]:
    models = [model_job(entry, home) for entry in spec.models]
    named = set()
    for entry in spec.tasks:
        labels = task_labels(entry)
        if (name := tuple(labels.items())) in named:
            raise InputError(f"two tasks are both {labels['task']!r}. Give each a name.")
        named.add(name)
        tasks = list(load_tasks(entry, spec.seeds, home))
        for model in models:
            for seed, task in zip(spec.seeds, tasks, strict=True):
                # A forecast has no seed of its own, so on one split its seeds share a run.
                seeded = {"seed": seed} if model.function is trained_scores else {}
                yield Job(
                    model.function,
                    {**model.settings, **seeded},
                    {**model.inputs, "task": task},
                    {**labels, **model.labels, "seed": seed},
                )


def _table(jobs: Sequence[Job], outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    """What was asked, then how it ended, then the scores, then any words."""
    rows = []
    for job in jobs:
        outcome, task = outcomes[job.key], job.inputs["task"].value
        ending = {"status": outcome.status, "notes": "", "error": outcome.error}
        sizes = {"train_rows": len(task.train), "test_rows": len(task.test)}
        scores = {key: values[0] for key, values in outcome.tables.get("scores", {}).items()}
        rows.append({**job.labels, **ending, **sizes, **scores})
    table = pd.DataFrame(rows)
    labels = [list(job.labels) for job in jobs]
    of_task = [key for keys in labels for key in keys[: keys.index("model")]]
    of_model = [key for keys in labels for key in keys[keys.index("model") : -1]]
    first = dict.fromkeys([*of_task, *of_model, *{"readout"} & set(table), "seed", "status"])
    last = ["notes", "error"]
    return table[[*first, *table.columns.drop([*first, *last]), *last]]
