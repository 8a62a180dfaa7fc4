"""Small neighbourhoods of a large table, in which to look for rows that conflict."""

from collections.abc import Iterator

import numpy as np

from conjunct._core.types import IntArray


def blocks(codes: IntArray, size: int) -> Iterator[IntArray]:
    """Partition rows, by position, into blocks of at most ``size`` that each use few items."""
    pending = [np.arange(len(codes))]
    while pending:
        rows = pending.pop()
        if len(rows) <= size:
            yield rows
            continue
        items = [np.unique(column) for column in codes[rows].T]
        widest = int(np.argmax([len(present) for present in items]))
        lower = codes[rows, widest] < items[widest][len(items[widest]) // 2]
        pending += [rows[~lower], rows[lower]] if lower.any() else np.array_split(rows, 2)
