"""The options of every command that reads a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conjunct._core.errors import InputError
from conjunct.cli._console import show_notes
from conjunct.cli._options import split_names, split_pairs

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a table, and which of its rows to keep."""

    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Keep only these rows. Repeatable."),
    ] = None
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet of a workbook to read.")
    ] = None
    header_row: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The row of the column names, from 1.")
    ] = None
    columns: Annotated[
        str | None, typer.Option(metavar="A,B", help="Column names, for a file that has none.")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding, if it is detected wrongly.")
    ] = None
    delimiter: Annotated[
        str | None, typer.Option(metavar="CHAR", help="One character, tab or space, likewise.")
    ] = None
    decimal: Annotated[
        str | None, typer.Option(metavar="CHAR", help="The decimal mark, where 1,234 is ambiguous.")
    ] = None

    def read(self, path: Path) -> "pd.DataFrame":
        """Read a table, and show the reader's notes at once: they may explain a later error."""
        from conjunct.io.tables.read import read_table

        frame = read_table(
            path,
            sheet=self.sheet,
            header_row=self.header_row,
            columns=split_names(self.columns),
            encoding=self.encoding,
            delimiter=self.delimiter,
            decimal=self.decimal,
            where=split_pairs("--where", self.where),
        )
        show_notes(frame.attrs.pop("notes"))
        return frame


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """A table and its components."""

    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            help="A table: CSV, TSV, xlsx or Parquet, packed or not; - for standard input.",
            show_default=False,
        ),
    ] = None
    components: Annotated[
        str | None, typer.Option(metavar="A,B", help="The columns that hold items.")
    ] = None
    letters: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Make a component of each position that varies here."),
    ] = None
    reading: ReadOptions

    def read(self) -> "pd.DataFrame":
        """The table, as text."""
        if self.file is None:
            raise InputError("name a table to read, or - for standard input.")
        return self.reading.read(self.file)

    def load(self) -> tuple["pd.DataFrame", tuple[str, ...]]:
        """The table with a column for each component, and those columns' names."""
        from conjunct.tasks.tabular import Layout

        frame = self.read()
        (frame,), names = Layout.of(frame, split_names(self.components), self.letters).unpack(frame)
        return frame, names
