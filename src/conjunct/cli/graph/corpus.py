"""``conjunct graph corpus``."""

from pathlib import Path
from typing import Annotated

import typer

from conjunct.cli._options import Seed


def command(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.ptb", help="Where to write it.")
    ],
    preposition: Annotated[
        bool, typer.Option("--with", help='Put "with" before each instrument.')
    ] = False,
    seed: Seed = 0,
) -> None:
    """Write the artificial language's 26,176 sentences as brackets."""
    from conjunct.corpora.language import artificial_corpus
    from conjunct.io.corpus import write_corpus
    from conjunct.io.files import check_outputs

    check_outputs(output)
    write_corpus(artificial_corpus(seed=seed, preposition=preposition), output)
    print(f"Wrote the artificial language to {output}.")
