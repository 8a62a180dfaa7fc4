"""``conjunct tasks``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from conjunct._core.errors import InputError
from conjunct.cli._options import split_pairs


def command(
    name: Annotated[str | None, typer.Argument(help="A task to write as a table.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A size of the task. Repeatable."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default, standard output."),
    ] = None,
) -> None:
    """List the built-in tasks, or write one as a table."""
    from conjunct.io.tables.write import write_table
    from conjunct.report.tasks_text import catalogue_text
    from conjunct.tasks.builtin import catalogue, load_table

    if name is None:
        if settings or output:
            raise InputError("name a task. `conjunct tasks` alone lists them.")
        print(catalogue_text(catalogue()))
        return
    table = load_table(name, **dict(split_pairs("--set", settings)))
    if output is None:
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
    else:
        write_table(table, output)
        print(f"Wrote {len(table):,} rows to {output}.")
