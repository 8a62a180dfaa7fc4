"""The paths that carry the most activation from one word to another."""

import numpy as np

from conjunct._core.types import FloatArray, IntArray
from conjunct.graph.adjacency import Adjacency
from conjunct.graph.spreading import Cut, distances


def strongest_paths(
    graph: Adjacency, source: int, target: int, cut: Cut, extra_steps: int, count: int
) -> list[tuple[list[int], float]]:
    """Of the walks that relatedness sums, the ``count`` strongest: their nodes and log activation.

    Walks grow a step at a time, and only where they can still arrive in time. A walk that is not
    among the best ``count`` to some node cannot start one of the best overall, so this is exact.
    """
    to_go = distances(graph, target, source, (cut[1], cut[0]), extra_steps)
    if to_go[source] < 0:
        return []
    longest = int(to_go[source]) + extra_steps
    nodes, strengths = np.array([source]), np.zeros(1)
    history: list[tuple[IntArray, IntArray]] = [(nodes, nodes)]
    arrivals = [(0.0, 0, 0)] if source == target else []
    for time in range(1, longest + 1):
        walks, edges = graph.edges_from(nodes)
        ends = graph.neighbours[edges]
        open_ = (to_go[ends] >= 0) & (to_go[ends] <= longest - time)
        open_ &= (nodes[walks] != cut[0]) | (ends != cut[1])
        walks, edges, ends = walks[open_], edges[open_], ends[open_]
        shares = np.log10(1.0 + graph.counts[edges]) / graph.strengths[nodes[walks]]
        strengths = strengths[walks] + np.log(shares)
        best = _best_at_each(ends, strengths, count)
        nodes, strengths = ends[best], strengths[best]
        history.append((nodes, walks[best]))
        arrivals += [(strengths[w], time, w) for w in np.flatnonzero(nodes == target).tolist()]
    arrivals.sort(key=lambda arrival: -arrival[0])
    return [(_trace(history[: time + 1], w), float(log)) for log, time, w in arrivals[:count]]


def _best_at_each(nodes: IntArray, strengths: FloatArray, count: int) -> IntArray:
    order = np.lexsort((-strengths, nodes))
    ranks = np.arange(len(order)) - np.searchsorted(nodes[order], nodes[order])
    return order[ranks < count]


def _trace(history: list[tuple[IntArray, IntArray]], walk: int) -> list[int]:
    path = []
    for nodes, previous in reversed(history):
        path.append(int(nodes[walk]))
        walk = previous[walk]
    return path[::-1]
