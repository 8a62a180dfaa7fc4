"""``conjunct probe geometry``."""

import fnmatch
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conjunct._core.errors import InputError, quoted
from conjunct.cli._console import progress, show, show_notes
from conjunct.cli._options import Json, Seed, grouped, split_names
from conjunct.cli._table_options import TableOptions
from conjunct.io.files import check_outputs

if TYPE_CHECKING:
    import pandas as pd

    from conjunct._core.types import FloatArray


@grouped
def command(
    table: TableOptions,
    units: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="The columns of activations, such as 'unit*'."),
    ] = None,
    activations: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Or a .npy or .npz file, with a row for each table row."),
    ] = None,
    key: Annotated[
        str | None, typer.Option(metavar="NAME", help="The array to read from a .npz file.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.json", help="Save it for audit --geometry."),
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure how conjunctive a code is, less the noise."""
    from conjunct.analysis.probe_geometry import probe_geometry
    from conjunct.io.geometries import write_geometry
    from conjunct.report.probe_text import clipping_note, geometry_text

    if table.file is not None and table.file.suffix.lower() in (".npy", ".npz"):
        raise InputError(f"name the table of labels first, and pass --activations {table.file}.")
    if (units is None) == (activations is None):
        raise InputError("give exactly one of --units PATTERN and --activations FILE.")
    if key is not None and activations is None:
        raise InputError("--key names an array of --activations, so it does not go with --units.")
    check_outputs(output, inputs=[table.file, activations])
    frame, components = table.load()
    if activations is None:
        values = _from_columns(frame, split_names(units), components)
    else:
        values = _from_array(activations, key, table, frame)
    with progress("Probing") as advance:
        result = probe_geometry(values, frame, components=components, seed=seed, progress=advance)
    show_notes(result.notes)
    if output is not None:
        write_geometry(result.geometry, output, components)
        show_notes(clipping_note(result))
    show(result, geometry_text, as_json=as_json)


def _from_columns(
    frame: "pd.DataFrame", patterns: Sequence[str], components: Sequence[str]
) -> "FloatArray":
    import numpy as np

    from conjunct.tasks.columns import fold, source_of
    from conjunct.tasks.numbers import as_numbers

    others = [name for name in frame.columns if name not in components]
    matched: set[str] = set()
    for pattern in patterns or [""]:
        found = {n for n in others if n == pattern or fnmatch.fnmatchcase(fold(n), fold(pattern))}
        if not found:
            raise InputError(
                f"no column of {source_of(frame)} matches {pattern!r}. Besides the components, it "
                f"has {quoted(others, 6) or 'none'}. In a pattern, * stands for anything."
            )
        if pattern.startswith(("*", "?")):  # It would take an index or a trial number too.
            show_notes(
                [f"{pattern!r} takes for units {quoted([n for n in others if n in found], 5)}."]
            )
        matched |= found
    return np.column_stack([as_numbers(frame, name) for name in others if name in matched])


def _from_array(
    path: Path, key: str | None, table: TableOptions, kept: "pd.DataFrame"
) -> "FloatArray":
    from dataclasses import replace

    from conjunct.io.arrays import read_array

    array = read_array(path, key)
    if not table.reading.where:
        return array
    whole = replace(table, reading=replace(table.reading, where=None)).read()
    if array.shape[:1] != (len(whole),):
        raise InputError(
            f"{path} has shape {array.shape}, but the table has {len(whole):,} rows before --where."
        )
    return array[whole.index.isin(kept.index)]
