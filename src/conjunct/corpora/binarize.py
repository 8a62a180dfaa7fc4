"""Prune parse trees to the words that are kept, and split their wide nodes."""

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import BoolArray, IntArray
from conjunct.corpora.options import Binarize

OBJECT, OTHER, SUBJECT, HEAD = range(4)
"""A child's role in its phrase. The head is joined to the other three in this order."""

_BY_HEAD, _FROM_LEFT, _FROM_RIGHT, _NOT_AT_ALL = range(4)
_RULES = {"head": _BY_HEAD, "left": _FROM_LEFT, "right": _FROM_RIGHT, "none": _NOT_AT_ALL}
_JOIN_TWO = -2


def tree_steps(
    parents: IntArray, words: IntArray, roles: IntArray, rule: Binarize
) -> tuple[IntArray, IntArray]:
    """A forest as a batch's ``steps`` and ``step_counts``.

    The arrays have one entry a node, with siblings in order. A root's parent is -1, and so is the
    word of a bracket or of a leaf that is dropped. A bracket with one child left is that child.
    """
    alive = _holding_words(parents, words)
    return _emit(parents, words, roles, alive, _RULES[rule])


@compiled
def _holding_words(parents: IntArray, words: IntArray) -> BoolArray:
    alive = np.zeros(len(parents), np.bool_)
    for leaf in range(len(parents)):
        node = leaf if words[leaf] >= 0 else -1
        while node >= 0 and not alive[node]:
            alive[node] = True
            node = parents[node]
    return alive


@compiled
def _emit(
    parents: IntArray, words: IntArray, roles: IntArray, alive: BoolArray, rule: int
) -> tuple[IntArray, IntArray]:
    size = len(parents)
    first_child, next_sibling = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    for node in range(size - 1, -1, -1):
        if alive[node] and parents[node] >= 0:
            next_sibling[node] = first_child[parents[node]]
            first_child[parents[node]] = node

    steps, counts = np.empty(2 * size, np.int32), np.zeros(size, np.int32)
    todo, children = np.empty(2 * size, np.int32), np.empty(size, np.int32)
    n_steps = n_roots = 0
    for root in range(size):
        if parents[root] >= 0:
            continue
        todo[0], top = root, 1 if alive[root] else 0
        while top:
            top -= 1
            item = todo[top]
            if item < 0 or words[item] >= 0:
                steps[n_steps] = item if item < 0 else words[item]
                n_steps += 1
                counts[n_roots] += 1
                continue
            width, child = 0, first_child[item]
            while child >= 0:
                children[width], child = child, next_sibling[child]
                width += 1
            top = _schedule(children, width, roles, rule, todo, top)
        n_roots += 1
    return steps[:n_steps].copy(), counts[:n_roots].copy()


@compiled
def _schedule(
    children: IntArray, width: int, roles: IntArray, rule: int, todo: IntArray, top: int
) -> int:
    """Stack a node's children and joins, so that they pop in the order of the steps."""
    if width == 1 or width == 2 or rule == _NOT_AT_ALL:
        if width > 1:
            todo[top] = -width
            top += 1
        for position in range(width):
            todo[top + position] = children[width - 1 - position]
        return top + width

    head = width - 1 if rule == _FROM_RIGHT else 0
    if rule == _BY_HEAD:
        for position in range(width - 1, -1, -1):
            if roles[children[position]] == HEAD:
                head = position
    # The last join goes on the stack first, and children left of the head wait above the head.
    left = top + 2 * width - 1
    for role in (SUBJECT, OTHER, OBJECT):
        for turn in range(width - 1):
            position = turn if turn < head else width - 1 - (turn - head)
            child = children[position]
            if role != (roles[child] if rule == _BY_HEAD and roles[child] != HEAD else OTHER):
                continue
            todo[top] = _JOIN_TWO
            top += 1
            if position < head:
                left -= 1
                todo[left] = child
            else:
                todo[top] = child
                top += 1
    todo[top] = children[head]
    return top + head + 1
