"""``conjunct sweep``: a grid of tasks, models and seeds."""

from pathlib import Path
from typing import Annotated

import typer

from conjunct.cli._console import progress, show, show_notes
from conjunct.cli._options import Json
from conjunct.cli._run_options import Folder, Scheduler, Workers


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The grid to run.")],
    output: Folder,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Run tasks × models × seeds into one table. Exits with 3 if a run fails."""
    from conjunct.sweep.grid import RESULTS, Sweep, run_sweep

    def summary(sweep: Sweep) -> str:
        return (
            f"Wrote {output / RESULTS}. Runs: {sweep.runs:,}. "
            f"Already done: {sweep.reused:,}. Failed: {sweep.failed:,}."
        )

    with progress("Running") as advance:
        result = run_sweep(file, output, workers=workers, scheduler=scheduler, progress=advance)
    show_notes(result.notes)
    failures = result.table.query("status != 'done'").drop_duplicates("error").head(5)
    show_notes(f"{row.model} failed on {row.task}: {row.error}" for row in failures.itertuples())
    show(result, summary, as_json=as_json)
    if result.failed:
        raise typer.Exit(3)
