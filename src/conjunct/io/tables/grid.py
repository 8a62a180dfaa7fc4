"""The cells of a file before any of them is known to be a header."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from conjunct._core.errors import LimitError
from conjunct._core.types import IntArray

MAX_CELLS = 200_000_000
_BATCH_CELLS = 200_000
_INVISIBLE = "\ufeff\u200b\x1a"  # A second file's byte order mark, a zero-width space, DOS's end.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + _INVISIBLE


@dataclass(frozen=True)
class Grid:
    """Rows of text.

    Attributes:
        cells: Without outer spaces. Rows and columns are labelled from 1, as in a spreadsheet.
        widths: Shape (n_rows,). How many cells each row had before it was padded.
        notes: What the user should know about how the file was read.
    """

    cells: pd.DataFrame
    widths: IntArray
    notes: tuple[str, ...] = ()


def gather(rows: Iterable[Sequence[str]], name: str) -> Grid:
    """Pack rows into columns a batch at a time, so that few Python strings are alive at once."""
    batches, widths, n_rows, widest = [], [], 0, 1
    for cells, own in _batches(rows):
        n_rows, widest = n_rows + len(own), max(widest, int(own.max(initial=0)))
        if n_rows * widest > MAX_CELLS:
            raise LimitError(
                f"{name} has over {MAX_CELLS:,} cells, which is the limit. "
                "Save only the rows and columns that are needed."
            )
        text = pc.utf8_trim(pa.array([*cells, ""], pa.large_string()), _SPACES)
        starts = own.cumsum() - own
        places = (np.where(own > column, starts + column, len(cells)) for column in range(widest))
        batches.append(pa.table({str(c): text.take(at) for c, at in enumerate(places)}))
        widths.append(own)
    frame = pa.concat_tables(batches, promote_options="default").to_pandas().fillna("")
    frame.index, frame.columns = pd.RangeIndex(1, n_rows + 1), pd.RangeIndex(1, widest + 1)
    return Grid(frame, np.concatenate(widths))


def _batches(rows: Iterable[Sequence[str]]) -> Iterator[tuple[list[str], IntArray]]:
    """Some rows' cells end to end, and how many each row has."""
    cells: list[str] = []
    widths: list[int] = []
    for row in rows:
        cells += row
        widths.append(len(row))
        if len(cells) > _BATCH_CELLS:
            yield cells, np.array(widths)
            cells, widths = [], []
    yield cells, np.array(widths, int)
