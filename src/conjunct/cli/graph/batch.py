"""``conjunct graph batch``."""

from pathlib import Path
from typing import Annotated

import typer

from conjunct.cli._console import progress, show_notes
from conjunct.cli._options import grouped, split_names
from conjunct.cli._table_options import ReadOptions
from conjunct.cli.graph._options import (
    MethodName,
    NetworkFile,
    PartOfSpeech,
    PhraseColumns,
    SpreadingOptions,
)


@grouped
def command(
    file: NetworkFile,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="One query a row.")],
    *,
    phrase: PhraseColumns,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The table, with answers.")
    ],
    candidate: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Score this word, in place of ranking all.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many words for each row.")] = 1,
    method: MethodName = "ctn",
    pos: PartOfSpeech = None,
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="By default, one a core, up to 8.")
    ] = None,
    spreading: SpreadingOptions,
    reading: ReadOptions,
) -> None:
    """Answer a table of queries, on every core."""
    from conjunct.analysis.queries import answer_queries
    from conjunct.io.files import check_outputs
    from conjunct.io.networks import read_network
    from conjunct.io.tables.write import write_table

    check_outputs(output, inputs=[file, table])
    network, frame = read_network(file), reading.read(table)
    with progress("Searching") as advance:
        answers = answer_queries(
            network,
            frame,
            phrase=split_names(phrase),
            candidate=candidate,
            method=method,
            top=top,
            pos=pos,
            spreading=spreading.load(),
            threads=threads,
            progress=advance,
        )
    write_table(answers, output)
    reasons = answers["left_out"].value_counts().drop("", errors="ignore")
    show_notes(f"{n:,} of {len(frame):,} rows have no answer: {why}." for why, n in reasons.items())
