"""``conjunct graph evaluate``."""

from pathlib import Path
from typing import Annotated

import typer

from conjunct.cli._console import progress, show
from conjunct.cli._options import Json, Seed, grouped, split_names
from conjunct.cli._table_options import ReadOptions
from conjunct.cli.graph._options import NetworkFile, PhraseColumns, SpreadingOptions


@grouped
def command(
    file: NetworkFile,
    ratings: Annotated[Path, typer.Argument(metavar="RATINGS", help="A table of ratings.")],
    *,
    phrase: PhraseColumns,
    candidate: Annotated[str, typer.Option(metavar="COLUMN", help="The word that was rated.")],
    rating: Annotated[str, typer.Option(metavar="COLUMN", help="Higher for a better fit.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE.csv", help="Each row's log scores and counts."
        ),
    ] = None,
    spreading: SpreadingOptions,
    reading: ReadOptions,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score the network against human ratings, beside three baselines."""
    from conjunct.analysis.ratings import evaluate_ratings
    from conjunct.io.files import check_outputs
    from conjunct.io.networks import read_network
    from conjunct.io.tables.write import write_table
    from conjunct.report.graph_evaluation_text import ratings_text

    check_outputs(output, inputs=[file, ratings])
    network, frame = read_network(file), reading.read(ratings)
    with progress("Searching") as advance:
        result = evaluate_ratings(
            network,
            frame,
            phrase=split_names(phrase),
            candidate=candidate,
            rating=rating,
            spreading=spreading.load(),
            seed=seed,
            progress=advance,
        )
    if output:
        write_table(result.to_frame(), output)
    show(result, ratings_text, as_json=as_json)
