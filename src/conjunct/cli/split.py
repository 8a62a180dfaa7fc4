"""``conjunct split``: add a split to a table that has none."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from conjunct._core.errors import InputError
from conjunct.cli._console import show_notes
from conjunct.cli._options import Seed, grouped, split_items, split_names, split_pairs
from conjunct.cli._table_options import TableOptions
from conjunct.io.files import check_outputs

if TYPE_CHECKING:
    import pandas as pd


@grouped
def command(
    table: TableOptions,
    scheme: Annotated[
        Literal["random", "distance", "block", "item"],
        typer.Option(
            help="Test on random combinations, those far from a reference, a block, or new items."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The table with its split.")
    ],
    test_fraction: Annotated[
        float | None, typer.Option(metavar="F", help="The share to test on.  [default: 0.2]")
    ] = None,
    hold: Annotated[
        list[str] | None,
        typer.Option(metavar="COMPONENT=ITEM", help="For block and item: hold out. Repeatable."),
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="For distance: the items at 0. By default, the first row."
        ),
    ] = None,
    distance: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="For distance: train on up to N changed items."),
    ] = None,
    symmetric: Annotated[
        str | None, typer.Option(metavar="A,B", help="Keep these two's mirror images together.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Write a table back with a split column that says train or test."""
    import numpy as np

    from conjunct.io.tables.write import write_table
    from conjunct.tasks.columns import matching_columns
    from conjunct.tasks.splitters import SCHEMES

    check_outputs(output, inputs=[table.file])
    if hold and scheme not in ("block", "item"):
        raise InputError("--hold goes with --scheme block or item. For distance, use --reference.")
    if scheme != "distance" and (reference is not None or distance is not None):
        raise InputError("--reference and --distance go with --scheme distance.")
    if test_fraction is not None and (hold or distance is not None):
        raise InputError("--hold and --distance fix the test rows, so leave out --test-fraction.")
    frame, components = table.load()
    settings: dict[str, Any] = {"components": components, "symmetric": split_names(symmetric)}
    if test_fraction is not None:
        settings["test_fraction"] = test_fraction
    if hold:
        pairs = split_pairs("--hold", hold)
        settings["hold"] = {name: [v for k, v in pairs if k == name] for name, _ in pairs}
    if scheme == "distance":
        items = _reference(frame, components, reference, table.letters)
        settings |= {"reference": items, "distance": distance}
    splitter = SCHEMES[scheme](**settings, seed=seed)
    is_test, aim = splitter.test_mask(frame), splitter.test_fraction
    if not hold and distance is None and abs(is_test.mean() - aim) > 0.1:
        show_notes([f"this scheme cannot come near a test fraction of {aim:g} on this table."])

    old = matching_columns(frame, "split")
    if set(old) & set(components):
        raise InputError("a component is called 'split', as the new column would be. Rename it.")
    show_notes(f"replaced the table's column {name!r}." for name in old)
    kept = frame.drop(columns=[*old, *(components if table.letters else ())])
    write_table(kept.assign(split=np.where(is_test, "test", "train")), output)
    print(
        f"Wrote {output}: {np.sum(~is_test):,} rows train and {is_test.sum():,} test "
        f"({is_test.mean():.1%})."
    )


def _reference(
    frame: "pd.DataFrame", components: Sequence[str], typed: str | None, letters: str | None
) -> list[str]:
    """The reference's items: as typed, unpacked from letters, or those of the first row."""
    from conjunct._core.errors import quoted
    from conjunct.tasks.columns import find_column
    from conjunct.tasks.components import letter_position

    if typed is None:
        items = list(frame[list(components)].iloc[0])
        show_notes([f"distances are from the first row, {quoted(items)}. --reference changes it."])
        return items
    if letters is None or "," in typed:
        return split_items(typed)
    if len(typed) == len(frame[find_column(frame, letters)].iloc[0]):
        return [typed[letter_position(name)] for name in components]
    return list(typed)
