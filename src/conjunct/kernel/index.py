"""The conjunction index: which conjunction each row has on each term."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from conjunct._core.errors import LimitError
from conjunct._core.grouping import KeyNumbers
from conjunct._core.types import IntArray

MAX_ENTRIES = 1 << 27
"""The most rows × terms in an index: 512 MB."""


class ConjunctionIndex:
    """Numbers the conjunctions that some rows have on some terms.

    Attributes:
        terms: The terms, as masks.
        ids: Shape (n_terms, n_rows). Each row's conjunction, counted from 0 within its term.
        sizes: The number of conjunctions of each term.
    """

    def __init__(self, codes: IntArray, terms: Sequence[int]) -> None:
        check_size(len(codes), len(terms))
        self.terms = list(terms)
        codes = np.asfortranarray(codes)
        self._n_items = codes.max(axis=0, initial=0).astype(np.int64) + 1
        self._numberings: dict[int, KeyNumbers] = {}
        self.ids = self.locate(codes)
        self.sizes = self.ids.max(axis=1, initial=-1).astype(np.int64) + 1

    def locate(self, codes: IntArray) -> IntArray:
        """``ids`` for any rows, with -1 for a conjunction that the indexed rows do not have."""
        columns = np.array(codes.T, order="C")
        columns[columns >= self._n_items[:, None]] = -1
        unknown_items = bool((columns < 0).any())
        found: dict[int, IntArray] = {0: np.zeros(len(codes), dtype=np.int32)}
        ids = np.empty((len(self.terms), len(codes)), dtype=np.int32)

        def ids_on(mask: int) -> IntArray:
            """A conjunction is its last item, and the conjunction of those before."""
            if mask in found:
                return found[mask]
            last = mask.bit_length() - 1
            rest = mask ^ (1 << last)
            keys = ids_on(rest) * self._n_items[last] + columns[last]
            if unknown_items:
                keys[columns[last] < 0] = -1
            np.maximum(keys, -1, out=keys)
            if mask not in self._numberings:  # The first rows to be located are those indexed.
                n_rest = len(self._numberings[rest].keys) if rest else 1
                self._numberings[mask] = KeyNumbers(keys, n_rest * int(self._n_items[last]))
            return self._numberings[mask].find(keys)

        for row, mask in zip(ids, self.terms, strict=True):
            row[:] = ids_on(mask)
            found[mask] = row
        return ids

    @cached_property
    def offsets(self) -> IntArray:
        """Where each term's conjunctions start when all are counted in one run, then the total."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    def design(self, ids: IntArray) -> sparse.csr_array:
        """Z, shape (n_rows, n_conjunctions): 1 where a located row has a conjunction."""
        known = ids.T >= 0
        columns = (ids.T + self.offsets[:-1].astype(np.int32))[known]
        starts = np.concatenate([[0], np.cumsum(known.sum(axis=1))]).astype(np.int32)
        shape = (ids.shape[1], int(self.offsets[-1]))
        return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=shape)


def check_size(n_rows: int, n_terms: int) -> None:
    """Refuse an index that would be too large."""
    if n_rows * n_terms > MAX_ENTRIES:
        raise LimitError(
            f"{n_rows:,} rows × {n_terms:,} terms is past the limit of {MAX_ENTRIES:,}. "
            "Use fewer components or fewer rows."
        )
