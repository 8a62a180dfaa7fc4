"""``conjunct graph holdout``."""

from typing import Annotated, Any

import typer

from conjunct.cli._console import progress, show
from conjunct.cli._options import Json, Seed, grouped
from conjunct.cli.graph._options import CorpusSource, SpreadingOptions, show_corpus_notes


@grouped
def command(
    source: CorpusSource,
    spreading: SpreadingOptions,
    rivals: Annotated[
        Any,
        typer.Option(
            parser=str, metavar="tokens|types", help="Draw rivals by their frequency, or evenly."
        ),
    ] = "tokens",
    cases: Annotated[
        int, typer.Option(metavar="N", help="At most this many for each role.")
    ] = 2000,
    fraction: Annotated[
        float, typer.Option(metavar="F", help="Build from only this share of the sentences.")
    ] = 1.0,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Try options on a corpus's own held-out objects and instruments."""
    from conjunct.analysis.held_out_nouns import evaluate_held_out
    from conjunct.report.graph_evaluation_text import held_out_text

    corpus = source.open()
    with progress("Folds") as advance:
        result = evaluate_held_out(
            corpus,
            spreading=spreading.load(),
            rivals=rivals,
            cases=cases,
            fraction=fraction,
            seed=seed,
            progress=advance,
        )
    show_corpus_notes(corpus)
    show(result, held_out_text, as_json=as_json)
