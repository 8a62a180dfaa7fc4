"""``conjunct probe responses``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from conjunct.cli._console import progress, show, show_notes
from conjunct.cli._options import Json, grouped
from conjunct.cli._task_options import TaskOptions
from conjunct.io.files import check_outputs


@grouped
def command(
    task: TaskOptions,
    response: Annotated[
        str, typer.Option(metavar="COLUMN", help="A model's outputs, or people's choices.")
    ],
    response_type: Annotated[
        Literal["number", "class"] | None,
        typer.Option(help="By default, numbers with more than two values are numbers."),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Repeat the analysis for each subject.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.csv", help="Write the inferred values."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Test whether responses are sums over seen conjunctions."""
    from conjunct.analysis.probe_responses import probe_responses
    from conjunct.io.tables.write import write_table
    from conjunct.report.probe_text import responses_text

    check_outputs(output, inputs=task.inputs)
    loaded = task.load()
    with progress("Probing") as advance:
        result = probe_responses(
            loaded, response, response_type=response_type, by=by, progress=advance
        )
    show_notes(result.notes)
    if output is not None:
        write_table(result.to_frame(), output)
    show(result, responses_text, as_json=as_json)
