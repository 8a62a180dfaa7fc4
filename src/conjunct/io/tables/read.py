"""The one table reader."""

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from conjunct._core.errors import InputError, quoted
from conjunct.io.encoding import decoded, display_name, is_workbook, open_bytes, peek
from conjunct.io.files import PathLike
from conjunct.io.tables.delimited import read_delimited
from conjunct.io.tables.formulas import restore
from conjunct.io.tables.header import find_table
from conjunct.io.tables.workbook import read_workbook
from conjunct.tasks.columns import as_frame, as_items, find_column, rows_with, source_of


def read_table(
    path: PathLike,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    where: Mapping[str, object] | Iterable[tuple[str, object]] = (),
) -> pd.DataFrame:
    """Read delimited text, a workbook or Parquet, packed or not, or standard input for ``-``.

    Every cell is text, as typed but for outer spaces, and blank where there is none. The index is
    each row's number in the file. ``attrs["notes"]`` says what was skipped or guessed.

    Args:
        path: The file. Its kind is told from its content, not its name.
        sheet: The sheet of a workbook that has several tables.
        header_row: The row of the column names, from 1, if the one detected is wrong.
        columns: The column names, for a file that has none.
        encoding: The encoding of a text, if the one detected is wrong.
        delimiter: One character, ``"tab"`` or ``"space"``, if the one detected is wrong.
        decimal: ``"."`` or ``","``, for numbers such as 1,234 that can be read both ways.
        where: Keep the rows with these values. Several values of one column are alternatives.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes . or , but got {decimal!r}.")
    name = display_name(path)
    notes: list[str] = []
    with open_bytes(path) as raw:
        is_book = is_workbook(raw)
        if sheet is not None and not is_book:
            raise InputError(f"{name} is not a workbook, so it has no sheets. Leave out --sheet.")
        if peek(raw, 5) == b"PAR1\x15":
            if header_row is not None or columns:
                raise InputError(f"{name} names its own columns: drop --header-row and --columns.")
            frame = _read_parquet(raw, name)
        else:
            if is_book:
                grid = read_workbook(raw, name, sheet)
            else:
                with decoded(raw, name, encoding) as text:
                    grid, delimiter = read_delimited(text, delimiter)
            frame, notes = find_table(grid, name, header_row, columns)
            frame, notes = _restored(frame), [*grid.notes, *notes]
    frame.attrs = {
        "source": name,
        "notes": tuple(notes),
        "decimal": decimal,
        "delimiter": delimiter,
    }
    return _select(frame, where.items() if isinstance(where, Mapping) else where)


def _restored(frame: pd.DataFrame) -> pd.DataFrame:
    names = restore(pd.Series(frame.columns))
    return frame.apply(restore).set_axis(list(names), axis="columns")


def _read_parquet(raw: IO[bytes], name: str) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(pa.BufferReader(raw.read())).read()
        cells = [_arrow_items(column) for column in table.columns]
        names = [column.strip() for column in table.column_names]
    except (pa.ArrowException, OSError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"cannot read {name} as Parquet ({reason}). Copy it again.") from error
    frame = as_frame(pa.table(cells, names))
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return frame.drop(columns=[name for name in names if name.startswith("__index_level_")])


def _arrow_items(column: Any) -> Any:
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        # Arrow writes the shortest text that reads back exactly, and 1.0 as 1.
        text = column.cast(pa.large_string()).to_pandas()
        return pa.array(text.fillna("").replace("nan", ""), pa.large_string())
    return pa.array(as_items(column.to_pandas()), pa.large_string())


def _select(frame: pd.DataFrame, where: Iterable[tuple[str, Any]]) -> pd.DataFrame:
    allowed: dict[str, Any] = {}
    for name, wanted in where:
        column = find_column(frame, name)
        for value in wanted if isinstance(wanted, list | tuple) else [wanted]:
            allowed[column] = allowed.get(column, False) | rows_with(frame, column, value)
    if not allowed:
        return frame
    keep = np.all(list(allowed.values()), axis=0)
    if not keep.any():
        raise InputError(
            f"no row of {source_of(frame)} meets --where for all of {quoted(allowed)} at once."
        )
    return frame.loc[keep]
