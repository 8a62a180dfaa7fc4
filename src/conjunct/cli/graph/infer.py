"""``conjunct graph infer``."""

from pathlib import Path
from typing import Annotated

import typer

from conjunct.cli._console import progress, show, show_notes
from conjunct.cli._options import Json, grouped, split_names
from conjunct.cli.graph._options import MethodName, NetworkFile, PartOfSpeech, SpreadingOptions

_TOP = 10


@grouped
def command(
    file: NetworkFile,
    phrase: Annotated[str, typer.Argument(metavar="PHRASE", help="One or more words, in quotes.")],
    *,
    candidates: Annotated[
        str | None, typer.Option(metavar="A,B", help="Rank these words, in place of all.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"How many to show: {_TOP}, or every candidate."),
    ] = None,
    method: MethodName = "ctn",
    pos: PartOfSpeech = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the strongest paths to the best word.")
    ] = False,
    paths: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many paths from each word.")
    ] = 3,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.png", help="Draw the paths: PNG, PDF or SVG."),
    ] = None,
    spreading: SpreadingOptions,
    as_json: Json = False,
) -> None:
    """Rank the words that go with a phrase."""
    from conjunct.io.files import check_outputs
    from conjunct.io.networks import read_network
    from conjunct.report.graph_text import inference_text

    check_outputs(output, inputs=[file])
    with progress("Searching"):
        inference = read_network(file).infer(
            phrase,
            candidates=None if candidates is None else split_names(candidates),
            method=method,
            top=top or (_TOP if candidates is None else None),
            pos=pos,
            explain=paths if explain or output else 0,
            spreading=spreading.load(),
        )
    show_notes(inference.notes)
    if output:
        from conjunct.io.figures import write_figure
        from conjunct.report.graph_figures import plot_paths

        write_figure(plot_paths(inference), output)
    show(inference, inference_text, as_json=as_json)
