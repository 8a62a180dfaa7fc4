"""The options of the commands that run many jobs."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FOLDER", help="Where to write. Runs found there are not redone."
    ),
]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Local processes. By default, one a core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
