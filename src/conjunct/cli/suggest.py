"""``conjunct suggest``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from conjunct.cli._console import progress, show, show_notes
from conjunct.cli._kernel_options import KernelOptions, Terms, split_terms
from conjunct.cli._options import Json, Seed, grouped, split_conjunction, split_names
from conjunct.cli._task_options import TaskOptions


@grouped
def command(
    source: TaskOptions,
    kernel: KernelOptions,
    goal: Annotated[
        Literal["determine", "learn", "max", "min"],
        typer.Option(help="Determine every test row, reduce uncertainty, or find extreme values."),
    ],
    budget: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many: 10 or, to determine, as many as it takes."),
    ] = None,
    order: Annotated[
        int | None, typer.Option(metavar="K", help="To determine: the highest order, 1 by default.")
    ] = None,
    terms: Terms = None,
    protect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B|A=X,B=Y",
            help="Keep out of training all that a term holds out, or one conjunction. Repeatable.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the picks.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Pick the combinations to measure next."""
    from conjunct.analysis.suggest import suggest
    from conjunct.io.files import check_outputs
    from conjunct.io.tables.write import write_table
    from conjunct.report.suggest_text import suggestion_text

    check_outputs(output, inputs=source.inputs + kernel.inputs)
    protected = [
        split_conjunction("--protect", text) if "=" in text else split_names(text)
        for text in protect or ()
    ]
    task = source.load()
    with progress("Choosing") as advance:
        result = suggest(
            task,
            goal,
            budget=budget,
            order=order,
            terms=split_terms(terms),
            protect=protected,
            **kernel.arguments(),
            seed=seed,
            progress=advance,
        )
    show_notes(result.notes)
    if output:
        write_table(result.to_frame(), output)
    show(result, suggestion_text, as_json=as_json)
