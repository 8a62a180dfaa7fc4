"""Spreading activation: relatedness(s, t) = Pᵈ[s, t] + … + Pᵈ⁺ᵏ[s, t], where d is their distance.

The paper has k = 1 extra step. A walk that is at most k steps longer than the shortest is at most
k steps late at every node on its way. So at each time only the last k + 1 rings of a breadth-first
search hold activation that matters, and one search gives the sum for every t.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import BoolArray, FloatArray, IntArray
from conjunct.graph.adjacency import Adjacency, weight

Cut: TypeAlias = tuple[int, int]
"""A step, from one node to another, that activation may not take. Nothing is rescaled for it."""

NO_CUT = (-1, -1)

# A ring with more than one node in this many repays a pass over all the nodes to sort it.
_LARGE_RING = 64


class _Search(NamedTuple):
    """A graph, and a breadth-first search of it that keeps its nodes in order of arrival."""

    offsets: IntArray
    neighbours: IntArray
    counts: IntArray
    strengths: FloatArray
    extra_steps: int
    places: IntArray  # For each node, its position in ``order`` plus 1; 0 until it is reached.
    order: IntArray
    reached: IntArray  # At each time, how many nodes have been reached.
    activation: FloatArray  # By position in ``order``: one row for even times, one for odd.


def _search(graph: Adjacency, extra_steps: int) -> _Search:
    size = graph.n_nodes
    return _Search(
        graph.offsets,
        graph.neighbours,
        graph.counts,
        graph.strengths,
        extra_steps,
        places=np.zeros(size, np.int32),
        order=np.empty(size, np.int32),
        reached=np.empty(size + extra_steps + 2, np.int32),
        activation=np.empty((2, size)),
    )


def spread(
    graph: Adjacency, source: int, targets: IntArray, cut: Cut, extra_steps: int
) -> FloatArray:
    """The log relatedness of one word to each of many, from a single search."""
    wanted = np.zeros(targets.max(initial=0) + 1, bool)
    wanted[targets] = True
    return _spread(_search(graph, extra_steps), source, wanted, *cut)[targets]


def between(graph: Adjacency, pairs: IntArray, extra_steps: int) -> FloatArray:
    """The log relatedness of pairs of words, each by a search from both ends.

    ``pairs`` has shape (n_pairs, 4): the source, the target and the two nodes of the cut.
    """
    searches = _search(graph, extra_steps), _search(graph, extra_steps)
    return _between(*searches, np.ascontiguousarray(pairs, np.int64))


def distances(graph: Adjacency, source: int, target: int, cut: Cut, extra_steps: int) -> IntArray:
    """Each node's distance from the source, as far as ``extra_steps`` past the target; else -1."""
    search = _search(graph, extra_steps)
    last = _explore(search, source, target, *cut)
    rings = np.diff(search.reached[: last + 1], prepend=0)
    found = np.full(graph.n_nodes, -1, np.int32)
    found[search.order[: rings.sum()]] = np.repeat(np.arange(last + 1), rings)
    return found


@compiled
def _start(search: _Search, source: int) -> None:
    search.places[source], search.order[0], search.reached[0] = 1, source, 1
    search.activation[0, 0] = 1.0


@compiled
def _active(search: _Search, time: int) -> tuple[int, int]:
    """The stretch of ``order`` that holds activation at this time."""
    expired = time - search.extra_steps - 1
    return (search.reached[expired] if expired >= 0 else 0), search.reached[time]


@compiled
def _step(search: _Search, time: int, cut_from: int, cut_to: int) -> float:
    """Spread from this time to the next.

    Activation is scaled up as it goes, lest a long path underflow. Returns the log of the factor
    that scales it back.
    """
    offsets, neighbours, counts, strengths, _, places, order, reached, activation = search
    now, then = activation[time & 1], activation[~time & 1]
    start, stop = _active(search, time)
    size = reached[time + 1] = stop
    still_active = _active(search, time + 1)[0]
    peak = 1e-300
    for place in range(start, stop):
        peak = max(peak, now[place])
        then[place] = 0.0
    for place in range(start, stop):
        node = order[place]
        if offsets[node] == offsets[node + 1]:
            continue
        share = now[place] / (peak * strengths[node])
        barred = cut_to if node == cut_from else -1
        for edge in range(offsets[node], offsets[node + 1]):
            neighbour = neighbours[edge]
            if neighbour == barred:
                continue
            there = places[neighbour] - 1
            if there < 0:
                order[size], then[size] = neighbour, share * weight(counts[edge])
                size += 1
                places[neighbour] = size
            elif there >= still_active:
                then[there] += share * weight(counts[edge])
    reached[time + 1] = size
    return math.log(peak)


@compiled
def _sort_ring(search: _Search, time: int) -> None:
    """Put the newest ring in the order of its nodes, so that their rows are read in sequence."""
    places, now, spare = search.places, search.activation[time & 1], search.activation[~time & 1]
    start = stop = search.reached[time - 1]
    for node in range(len(places)):
        if places[node] > start:
            search.order[stop], spare[stop] = node, now[places[node] - 1]
            stop += 1
            places[node] = stop
    for place in range(start, stop):
        now[place] = spare[place]


@compiled
def _add(log_total: float, amount: float, log_scale: float) -> float:
    """log(total + amount × scale)."""
    return float(np.logaddexp(log_total, math.log(amount) + log_scale)) if amount else log_total


@compiled
def _spread(
    search: _Search, source: int, wanted: BoolArray, cut_from: int, cut_to: int
) -> FloatArray:
    totals = np.full(len(wanted), -np.inf)
    awaited, log_scale = np.count_nonzero(wanted), 0.0
    time = last_arrival = arrived = 0
    _start(search, source)
    while True:
        start, stop = _active(search, time)
        for place in range(start, stop):
            node = search.order[place]
            if node < len(wanted) and wanted[node]:
                totals[node] = _add(totals[node], search.activation[time & 1, place], log_scale)
                if place >= arrived:
                    awaited, last_arrival = awaited - 1, time
        if start == stop or (not awaited and time == last_arrival + search.extra_steps):
            return totals
        log_scale += _step(search, time, cut_from, cut_to)
        time, arrived = time + 1, stop
        if search.reached[time] - arrived > len(search.places) // _LARGE_RING:
            _sort_ring(search, time)


@compiled
def _explore(search: _Search, source: int, target: int, cut_from: int, cut_to: int) -> int:
    """Search until ``extra_steps`` past the target, or the end. Returns the time then."""
    _start(search, source)
    time, left = 0, search.extra_steps
    while left or not search.places[target]:
        left -= search.places[target] > 0
        _step(search, time, cut_from, cut_to)
        time += 1
        if search.reached[time] == search.reached[time - 1]:
            break
    return time


@compiled
def _cost(search: _Search, time: int) -> int:
    """How many edges the next step would follow."""
    start, stop = _active(search, time)
    edges = 0
    for node in search.order[start:stop]:
        edges += search.offsets[node + 1] - search.offsets[node]
    return edges


@compiled
def _overlap(one: _Search, time: int, other: _Search, other_time: int) -> tuple[bool, float]:
    """Whether two searches share an active node, and Σ activation × activation / strength."""
    start, stop = _active(one, time)
    other_start = _active(other, other_time)[0]
    met, total = False, 0.0
    for place in range(start, stop):
        node = one.order[place]
        there = other.places[node] - 1
        if there >= other_start:
            product = one.activation[time & 1, place] * other.activation[other_time & 1, there]
            met, total = True, total + product / one.strengths[node]
    return met, total


@compiled
def _bridge(
    one: _Search, time: int, other: _Search, other_time: int, cut_from: int, cut_to: int
) -> float:
    """What ``_overlap`` would sum after one more step of ``one``, which need not be stored.

    The last step follows more edges than all the others together.
    """
    offsets, neighbours, counts, strengths, _, _, order, _, activation = one
    places, theirs = other.places, other.activation[other_time & 1]
    start, stop = _active(one, time)
    other_start = _active(other, other_time)[0]
    total = 0.0
    for place in range(start, stop):
        node, arriving = order[place], 0.0
        barred = cut_to if node == cut_from else -1
        for edge in range(offsets[node], offsets[node + 1]):
            neighbour = neighbours[edge]
            there = places[neighbour] - 1
            if there >= other_start and neighbour != barred:
                arriving += weight(counts[edge]) * theirs[there] / strengths[neighbour]
        if arriving:
            total += arriving * activation[time & 1, place] / strengths[node]
    return total


@compiled
def _between(forward: _Search, backward: _Search, pairs: IntArray) -> FloatArray:
    totals = np.empty(len(pairs))
    for pair in range(len(pairs)):
        source, target, cut_from, cut_to = pairs[pair]
        if forward.strengths[source] and forward.strengths[target]:
            totals[pair] = _meet(forward, backward, source, target, cut_from, cut_to)
        else:
            totals[pair] = 0.0 if source == target else -np.inf
    return totals


@compiled
def _meet(
    one: _Search, other: _Search, source: int, target: int, cut_from: int, cut_to: int
) -> float:
    """Pᵃ⁺ᵇ[s, t] = Σᵤ Pᵃ[s, u] Pᵇ[u, t], and Pᵇ[u, t] = Pᵇ[t, u] × strength[t] / strength[u].

    So the search back from t is an ordinary one with the cut reversed, and the two can trade
    places: ``one`` is always the cheaper to move.
    """
    _start(one, source)
    _start(other, target)
    time = other_time = meetings = 0
    cost, other_cost = _cost(one, time), _cost(other, other_time)
    total, log_scale = -np.inf, math.log(one.strengths[target])
    while cost and other_cost:
        if other_cost < cost:
            one, time, cost, other, other_time, other_cost = (
                other,
                other_time,
                other_cost,
                one,
                time,
                cost,
            )
            cut_from, cut_to = cut_to, cut_from
        met, amount = _overlap(one, time, other, other_time)
        total = _add(total, amount, log_scale)
        meetings += met or meetings > 0
        if meetings and meetings >= one.extra_steps:
            if one.extra_steps:
                total = _add(
                    total, _bridge(one, time, other, other_time, cut_from, cut_to), log_scale
                )
            break
        log_scale += _step(one, time, cut_from, cut_to)
        time += 1
        cost = _cost(one, time)
    _clear(one, time)
    _clear(other, other_time)
    return total


@compiled
def _clear(search: _Search, time: int) -> None:
    for node in search.order[: search.reached[time]]:
        search.places[node] = 0
