"""``conjunct graph build``."""

from pathlib import Path
from typing import Annotated

import typer

from conjunct.cli._console import progress, show
from conjunct.cli._options import Json, grouped
from conjunct.cli.graph._options import CorpusSource, show_corpus_notes


@grouped
def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.ctn", help="Where to save it.")
    ],
    source: CorpusSource,
    as_json: Json = False,
) -> None:
    """Build a network from treebanks or raw text."""
    from conjunct.graph.network import SemanticNetwork
    from conjunct.io.corpus import corpus_files
    from conjunct.io.files import check_outputs
    from conjunct.io.networks import write_network
    from conjunct.report.graph_text import summary_text

    check_outputs(output, inputs=corpus_files(source.paths, with_text=True)[0])
    corpus = source.open()
    with progress("Reading sentences") as advance:
        network = SemanticNetwork.from_corpus(corpus, progress=advance)
        write_network(network, output)
    show_corpus_notes(corpus)
    show(network.summary(), summary_text, as_json=as_json)
