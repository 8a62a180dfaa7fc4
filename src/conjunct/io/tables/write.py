"""The one table writer."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError
from conjunct.io.files import PathLike, atomic
from conjunct.io.tables.formulas import defuse
from conjunct.tasks.columns import as_frame, as_items, as_text

_BATCH_ROWS = 100_000
_NOT_WRITTEN = (".xlsx", ".xls", ".xlsb", ".ods", ".zip", ".bz2", ".xz")


def write_table(frame: Any, path: PathLike) -> None:
    """Write a frame, without its index, whole or not at all.

    The name sets the format: ``.parquet``, ``.tsv``, or else CSV, gzipped after ``.gz``. Text that
    a spreadsheet would run as a formula gets an apostrophe, which ``read_table`` takes off again.
    """
    frame, suffixes = as_frame(frame), Path(path).name.lower()
    if suffixes.endswith(_NOT_WRITTEN):
        raise InputError(f"cannot write {path}: name a .csv, .tsv, .csv.gz or .parquet file.")
    with atomic(path) as scratch, scratch.open("wb") as file:
        if suffixes.endswith(".parquet"):
            frame.attrs = {}
            frame.to_parquet(file, index=False)
            return
        delimiter = "\t" if suffixes.removesuffix(".gz").endswith(".tsv") else ","
        for text in _batches(frame, delimiter):
            data = text.encode()
            file.write(gzip.compress(data, mtime=0) if suffixes.endswith(".gz") else data)


def _batches(frame: pd.DataFrame, delimiter: str) -> Iterator[str]:
    yield delimiter.join(_fields(pd.Series(frame.columns))) + "\n"
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = frame.iloc[start : start + _BATCH_ROWS]
        columns = [_fields(column) for _, column in batch.items()]
        yield "\n".join(map(delimiter.join, zip(*columns, strict=True))) + "\n"


def _fields(column: "pd.Series[Any]") -> list[str]:
    """A column's cells as they stand in the file. Any delimiter in a cell earns it quotes."""
    if column.dtype == np.float64:  # Rarely repeated, and never in need of quotes.
        return list(map(as_text, column.tolist()))
    text = defuse(as_items(column).astype(str))
    needs_quotes = text.str.contains(r'[",;|\t\n\r]')
    if needs_quotes.any():
        text = text.mask(needs_quotes, '"' + text.str.replace('"', '""') + '"')
    return text.tolist()
