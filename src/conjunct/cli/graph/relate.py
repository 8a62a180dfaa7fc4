"""``conjunct graph relate``."""

from typing import Annotated

import typer

from conjunct.cli._console import show
from conjunct.cli._options import Json, grouped
from conjunct.cli.graph._options import MethodName, NetworkFile, SpreadingOptions


@grouped
def command(
    file: NetworkFile,
    source: Annotated[str, typer.Argument(help="The word that activation starts from.")],
    target: Annotated[str, typer.Argument(help="The word that it reaches.")],
    *,
    method: MethodName = "ctn",
    spreading: SpreadingOptions,
    as_json: Json = False,
) -> None:
    """Give the relatedness of one word to another."""
    from conjunct.io.networks import read_network
    from conjunct.report.graph_text import relatedness_text

    relatedness = read_network(file).relate(
        source, target, method=method, spreading=spreading.load()
    )
    show(relatedness, relatedness_text, as_json=as_json)
