"""Products with Z, the one-hot matrix of conjunctions, as compiled group sums.

A conjunction's rows are those of its refinements on any larger term. So only the largest terms
visit the rows, and each smaller one is summed from a larger one's far shorter table.
"""

from dataclasses import dataclass, replace

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.index import ConjunctionIndex

# Both loops take four terms a pass: their updates are independent, so the processor overlaps them.


@compiled
def _gather(leaves: IntArray, links: IntArray, values: FloatArray, sums: FloatArray) -> None:
    for t in range(0, len(leaves) - 3, 4):
        for row in range(len(values)):
            value = values[row]
            for k in range(4):
                sums[leaves[t + k, row]] += value
    for t in range(len(leaves) // 4 * 4, len(leaves)):
        for row in range(len(values)):
            sums[leaves[t, row]] += values[row]
    for link in range(links.shape[1]):
        sums[links[1, link]] += sums[links[0, link]]


@compiled
def _spread(leaves: IntArray, links: IntArray, totals: FloatArray, values: FloatArray) -> None:
    for link in range(links.shape[1] - 1, -1, -1):
        totals[links[0, link]] += totals[links[1, link]]
    for t in range(0, len(leaves) - 3, 4):
        for row in range(len(values)):
            value = values[row]
            for k in range(4):
                value += totals[leaves[t + k, row]]
            values[row] = value
    for t in range(len(leaves) // 4 * 4, len(leaves)):
        for row in range(len(values)):
            values[row] += totals[leaves[t, row]]


@dataclass(frozen=True, eq=False)
class OneHot:
    """Z for some terms, those with the fewest conjunctions first.

    Attributes:
        ids: Shape (n_terms, n_rows). Each row's conjunction, counted within its term.
        offsets: Where each term's columns start, then the number of columns.
        salience: That of each column's term.
        leaves: Shape (n_largest_terms, n_rows). The columns that rows are added to directly.
        links: Shape (2, n_links). Columns, the finer first, over the ones they are added to.
    """

    masks: list[int]
    ids: IntArray
    offsets: IntArray
    salience: FloatArray
    leaves: IntArray
    links: IntArray

    @classmethod
    def of(cls, index: ConjunctionIndex, used: IntArray, salience: FloatArray) -> "OneHot":
        """From positions among the index's terms, and those terms' saliences."""
        order = np.argsort(index.sizes[used], kind="stable")  # So no term precedes its subsets.
        used = used[order]
        offsets = np.concatenate([[0], np.cumsum(index.sizes[used])])
        by_column = np.repeat(salience[order], index.sizes[used])
        return cls._linked([index.terms[t] for t in used], index.ids[used], offsets, by_column)

    @classmethod
    def _linked(
        cls, masks: list[int], ids: IntArray, offsets: IntArray, salience: FloatArray
    ) -> "OneHot":
        # Unsigned columns spare the compiled loops a check for negative indices.
        leaves, links = [np.zeros((0, ids.shape[1]), np.uint32)], [np.zeros((2, 0), np.uint32)]
        bits = np.array(masks, dtype=np.int64)
        for t in reversed(range(len(masks))):
            finer = t + 1 + np.flatnonzero(bits[t + 1 :] & masks[t] == masks[t])
            columns = ids[t].view(np.uint32) + np.uint32(offsets[t])
            if not len(finer):
                leaves.append(columns)
                continue
            own = np.arange(offsets[finer[0]], offsets[finer[0] + 1], dtype=np.uint32)
            coarser = np.full_like(own, offsets[t])  # A column with no row adds only zeros.
            coarser[ids[finer[0]]] = columns
            links.append(np.stack([own, coarser]))
        return cls(masks, ids, offsets, salience, np.vstack(leaves), np.hstack(links))

    def gather(self, values: FloatArray) -> FloatArray:
        """Zᵀ v: the sum of ``values`` over each conjunction's rows."""
        sums = np.zeros(len(self.salience))
        _gather(self.leaves, self.links, np.ascontiguousarray(values), sums)
        return sums

    def spread(self, coefficients: FloatArray, onto: FloatArray | None = None) -> FloatArray:
        """Z w: each row's sum of ``coefficients``, added to ``onto``. Both are overwritten."""
        values = np.zeros(self.ids.shape[1]) if onto is None else onto
        _spread(self.leaves, self.links, coefficients, values)
        return values

    def apply(self, values: FloatArray, onto: FloatArray | None = None) -> FloatArray:
        """Z δ Zᵀ v, added to ``onto``."""
        sums = self.gather(values)
        sums *= self.salience
        return self.spread(sums, onto)

    def take(self, rows: IntArray) -> "OneHot":
        """The same columns, on some of the rows."""
        return replace(self, ids=self.ids.take(rows, axis=1), leaves=self.leaves.take(rows, axis=1))

    def head(self, n_terms: int) -> "OneHot":
        """The first terms alone."""
        offsets = self.offsets[: n_terms + 1]
        salience = self.salience[: offsets[-1]]
        return self._linked(self.masks[:n_terms], self.ids[:n_terms], offsets, salience)

    def gram(self, weights: FloatArray) -> FloatArray:
        """The lower triangle of Zᵀ diag(weights) Z."""
        gram = np.zeros((self.offsets[-1], self.offsets[-1]))
        spans = [slice(*ends) for ends in zip(self.offsets, self.offsets[1:], strict=False)]
        for s, row_ids in enumerate(self.ids):
            for t, column_ids in enumerate(self.ids[: s + 1]):
                block = gram[spans[s], spans[t]]
                cells = row_ids.astype(np.intp) * block.shape[1] + column_ids
                block[:] = np.bincount(cells, weights, block.size).reshape(block.shape)
        return gram
