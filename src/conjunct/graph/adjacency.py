"""An undirected graph whose edges count how often they were seen."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import FloatArray, IntArray

_SMALL_WEIGHTS = np.log10(1.0 + np.arange(256))


@dataclass(frozen=True, eq=False)
class Adjacency:
    """A symmetric matrix of counts in compressed rows. The words are the first nodes.

    Attributes:
        offsets: Shape (n_nodes + 1,). Where each node's row starts.
        neighbours: Each row's nodes, in increasing order.
        counts: How often each of those edges was seen.
    """

    offsets: IntArray
    neighbours: IntArray
    counts: IntArray

    @property
    def n_nodes(self) -> int:
        """How many nodes there are."""
        return len(self.offsets) - 1

    @cached_property
    def strengths(self) -> FloatArray:
        """Shape (n_nodes,). The sum of each node's weights, which scales its row of P."""
        return _row_sums(self.offsets, self.counts)

    def edges_from(self, nodes: IntArray) -> tuple[IntArray, IntArray]:
        """Every edge out of these nodes: its node's position in ``nodes``, and its own position."""
        starts, stops = self.offsets[nodes], self.offsets[nodes + 1]
        owners = np.repeat(np.arange(len(nodes)), stops - starts)
        return owners, np.arange(len(owners)) + (stops - np.cumsum(stops - starts))[owners]


@compiled
def weight(count: int) -> float:
    """The weight of an edge that was seen this often: log10(1 + count)."""
    return float(_SMALL_WEIGHTS[count]) if count < len(_SMALL_WEIGHTS) else math.log10(1.0 + count)


@compiled
def _row_sums(offsets: IntArray, counts: IntArray) -> FloatArray:
    sums = np.zeros(len(offsets) - 1)
    for node in range(len(sums)):
        for edge in range(offsets[node], offsets[node + 1]):
            sums[node] += weight(counts[edge])
    return sums
