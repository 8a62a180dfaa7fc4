"""The cells of a file before any of them is known to be a header."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from conjunct._core.errors import LimitError
from conjunct._core.types import IntArray

MAX_CELLS = 200_000_000
_BATCH_ROWS = 4096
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
    batches, widths, widest = [], [], 1
    remaining = iter(rows)
    while batch := list(itertools.islice(remaining, _BATCH_ROWS)):
        own = list(map(len, batch))
        widths += own
        widest = max(widest, *own)
        if len(widths) * widest > MAX_CELLS:
            raise LimitError(
                f"{name} has over {MAX_CELLS:,} cells, which is the limit. "
                "Save only the rows and columns that are needed."
            )
        columns = list(itertools.zip_longest(*batch, fillvalue="")) or [("",) * len(batch)]
        batches.append([pc.utf8_trim(pa.array(c, pa.large_string()), _SPACES) for c in columns])
    table = {
        str(position): pa.chunked_array(
            [b[position] if position < len(b) else _blanks(len(b[0])) for b in batches],
            pa.large_string(),
        )
        for position in range(widest)
    }
    cells = pa.table(table).to_pandas()
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    cells.columns = pd.RangeIndex(1, widest + 1)
    return Grid(cells, np.array(widths, int))


def _blanks(count: int) -> pa.Array:
    return pa.repeat(pa.scalar("", pa.large_string()), count)
