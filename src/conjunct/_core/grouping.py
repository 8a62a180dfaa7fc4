"""Number the distinct rows of an array of codes, and sum by group."""

import numpy as np
import pandas as pd

from conjunct._core.types import FloatArray, IntArray


class KeyNumbers:
    """Numbers the distinct keys below ``bound`` in sorted order, and finds keys again."""

    def __init__(self, keys: IntArray, bound: int) -> None:
        self._table: IntArray | None = None
        if bound <= 32 * len(keys) + 1024:
            present = np.zeros(bound, dtype=bool)
            present[keys] = True
            self.keys: IntArray = np.flatnonzero(present)
            self._table = np.full(bound + 1, -1, dtype=np.int32)
            self._table[self.keys] = np.arange(len(self.keys))
        else:
            self.keys = np.sort(pd.unique(keys))
            self._hashed = pd.Index(self.keys)

    def find(self, keys: IntArray) -> IntArray:
        """Each key's number, or -1 for one not known. The key -1 is never known."""
        if self._table is not None:
            return self._table[keys]
        return self._hashed.get_indexer(pd.Index(keys))


def distinct(codes: IntArray) -> tuple[IntArray, IntArray]:
    """The first row of each distinct combination, in lexical order, and each row's place there."""
    group: IntArray = np.zeros(len(codes), dtype=np.int64)
    n_groups = 1
    for column in codes.T:
        n_items = int(column.max(initial=0)) + 2  # Room for -1, an unknown item.
        keys = group.astype(np.int64) * n_items + (column + 1)
        numbering = KeyNumbers(keys, n_groups * n_items)
        group, n_groups = numbering.find(keys), len(numbering.keys)
    first = np.zeros(n_groups if len(codes) else 0, dtype=np.intp)
    first[group[::-1]] = np.arange(len(codes))[::-1]
    return first, group


def group_sums(group: IntArray, values: FloatArray, n_groups: int) -> FloatArray:
    """The sums of the rows of ``values`` by group, shape (n_groups, n_columns)."""
    return np.stack([np.bincount(group, column, n_groups) for column in values.T], axis=1)


def mean_ranks(group: IntArray) -> FloatArray:
    """Each row's rank, from ½, given its value's place among the distinct ones. Ties share."""
    sizes = np.bincount(group)
    return np.asarray((np.cumsum(sizes) - sizes / 2)[group])
