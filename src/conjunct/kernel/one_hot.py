"""Products with Z, the one-hot matrix of conjunctions, as compiled group sums.

A conjunction's rows are those of its refinements on any larger term. So only the largest terms
visit the rows, and each smaller one is summed from a larger one's far shorter table.
"""

from dataclasses import dataclass, replace

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.index import ConjunctionIndex

_MAX_PAIRS = 4096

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


def _links(start: int, targets: IntArray) -> IntArray:
    """The columns from ``start`` on, over those that they are added to."""
    return np.array([start + np.arange(len(targets)), targets], np.uint32)


@dataclass(frozen=True, eq=False)
class OneHot:
    """Z for some terms, those with the fewest conjunctions first.

    Attributes:
        ids: For each term, each row's conjunction, counted within the term.
        offsets: Where each term's columns start, then the number of columns.
        salience: That of each column's term.
        leaves: Shape (n_leaves, n_rows). The columns that rows are added to directly.
        links: Shape (2, n_links). Columns, the finer first, over the ones they are added to.
        width: The number of columns, with those of the tables of pairs that follow Z's own.
    """

    masks: list[int]
    ids: list[IntArray]
    offsets: IntArray
    salience: FloatArray
    leaves: IntArray
    links: IntArray
    width: int

    @classmethod
    def of(cls, index: ConjunctionIndex, used: IntArray, salience: FloatArray) -> "OneHot":
        """From positions among the index's terms, and those terms' saliences."""
        order = np.argsort(index.sizes[used], kind="stable")  # So no term precedes its subsets.
        used = used[order]
        offsets = np.concatenate([[0], np.cumsum(index.sizes[used])])
        by_column = np.repeat(salience[order], index.sizes[used])
        return cls._linked(
            [index.terms[t] for t in used],
            [index.ids[t] for t in used],
            offsets,
            by_column,
            index.ids.shape[1],
        )

    @classmethod
    def _linked(
        cls,
        masks: list[int],
        ids: list[IntArray],
        offsets: IntArray,
        salience: FloatArray,
        n_rows: int,
    ) -> "OneHot":
        largest, links = [], []
        bits, sizes = np.array(masks, dtype=np.int64), np.diff(offsets).tolist()
        for t in reversed(range(len(masks))):
            finer = t + 1 + np.flatnonzero(bits[t + 1 :] & masks[t] == masks[t])
            if len(finer):
                coarser = np.zeros(sizes[finer[0]], np.int32)  # A column with no row adds zeros.
                coarser[ids[finer[0]]] = ids[t]
                links.append(_links(offsets[finer[0]], offsets[t] + coarser))
            else:
                largest.append(t)
        # In sorted rows a small term's conjunction seldom changes, and each addition would wait
        # for the last. So two such terms are summed in one table of their pairs.
        leaves, width = [], int(offsets[-1])
        while largest:
            s = largest.pop()
            if not largest or sizes[s] * sizes[largest[0]] > min(_MAX_PAIRS, n_rows // 8):
                leaves.append(ids[s] + np.int32(offsets[s]))
                continue
            t = largest.pop(0)
            first, second = np.divmod(np.arange(sizes[s] * sizes[t]), sizes[t])
            links[:0] = _links(width, offsets[s] + first), _links(width, offsets[t] + second)
            leaves.append(ids[s] * np.int32(sizes[t]) + ids[t] + np.int32(width))
            width += len(first)
        # Unsigned columns spare the compiled loops a check for negative indices.
        columns = np.array(leaves, np.int32).reshape(len(leaves), n_rows).view(np.uint32)
        joined = np.hstack([np.zeros((2, 0), np.uint32), *links])
        return cls(masks, ids, offsets, salience, columns, joined, width)

    def gather(self, values: FloatArray) -> FloatArray:
        """Zᵀ v: the sum of ``values`` over each conjunction's rows."""
        sums = np.zeros(self.width)
        _gather(self.leaves, self.links, np.ascontiguousarray(values), sums)
        return sums[: len(self.salience)]

    def spread(self, coefficients: FloatArray, onto: FloatArray | None = None) -> FloatArray:
        """Z w: each row's sum of ``coefficients``, added to ``onto``. Both are overwritten."""
        values = np.zeros(self.leaves.shape[1]) if onto is None else onto
        if self.width > len(coefficients):
            coefficients = np.append(coefficients, np.zeros(self.width - len(coefficients)))
        _spread(self.leaves, self.links, coefficients, values)
        return values

    def apply(self, values: FloatArray, onto: FloatArray | None = None) -> FloatArray:
        """Z δ Zᵀ v, added to ``onto``."""
        sums = self.gather(values)
        sums *= self.salience
        return self.spread(sums, onto)

    def take(self, rows: IntArray) -> "OneHot":
        """The same columns, on some of the rows."""
        return replace(
            self, ids=[ids[rows] for ids in self.ids], leaves=self.leaves.take(rows, axis=1)
        )

    def head(self, n_terms: int) -> "OneHot":
        """The first terms alone."""
        offsets = self.offsets[: n_terms + 1]
        salience = self.salience[: offsets[-1]]
        return self._linked(
            self.masks[:n_terms], self.ids[:n_terms], offsets, salience, self.leaves.shape[1]
        )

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
