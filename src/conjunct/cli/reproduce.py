"""``conjunct reproduce``: both papers' results, each claim checked."""

from typing import Annotated

import typer

from conjunct.cli._console import progress, show, show_notes
from conjunct.cli._options import Json
from conjunct.cli._run_options import Folder, Scheduler, Workers
from conjunct.papers.registry import NAMES


def command(
    output: Folder,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help=f"By default, all of: {', '.join(NAMES)}."),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Use the papers' own sizes: days of processor time.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Compute the papers' results and check each claim. Exits with 3 if one does not hold."""
    from conjunct.papers.page import summary
    from conjunct.papers.reproduction import reproduce

    with progress("Running") as advance:
        result = reproduce(
            output, names or (), full=full, workers=workers, scheduler=scheduler, progress=advance
        )
    show_notes(f"left out of {name}: {reason}" for name, reason in result.left_out.items())
    show(result, lambda result: summary(result, output), as_json=as_json)
    if not result.holds:
        raise typer.Exit(3)
