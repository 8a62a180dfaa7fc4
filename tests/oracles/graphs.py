"""Semantic networks written straight from their definition, with dense matrices."""

from collections import Counter
from itertools import pairwise

import numpy as np

# The paper's Figure 2, with a verb that makes pepper and cucumber alike.
PRESERVES = [
    ("preserve", "pepper"),
    (("preserve", "cucumber"), ("with", "vinegar")),
    (("preserve", "berry"), ("with", "dehydrator")),
    ("ferment", "pepper"),
    ("ferment", "cucumber"),
    ("ferment", "cucumber"),
]


def leaves(tree):
    return [tree] if isinstance(tree, str) else [word for child in tree for word in leaves(child)]


def subtrees(tree):
    yield tree
    if not isinstance(tree, str):
        for child in tree:
            yield from subtrees(child)


def random_tree(rng, words, depth):
    """A tree with nodes of two to four children."""
    if depth == 0 or rng.random() < 0.3:
        return words[rng.integers(len(words))]
    return tuple(random_tree(rng, words, depth - 1) for _ in range(rng.choice([2, 2, 2, 3, 4])))


def random_trees(seed):
    """A small corpus with repeats, wide nodes, lone words and two parts that never meet."""
    rng = np.random.default_rng(seed)
    parts = [[f"w{n}" for n in range(rng.integers(3, 25))], ["x", "y", "z"]]
    trees = [random_tree(rng, parts[n % 6 == 5], rng.integers(4)) for n in range(14)]
    return [*trees, *trees[:3], "alone", ("w0", "w1"), ("w2", "w2")]


class PlainNetwork:
    def __init__(self, trees, method="ctn"):
        self.edges = Counter()
        if method == "ctn":
            self.nodes = list(dict.fromkeys(node for tree in trees for node in subtrees(tree)))
            for parent in (n for tree in trees for n in subtrees(tree) if isinstance(n, tuple)):
                self.edges.update(frozenset([parent, child]) for child in parent)
        else:
            self.nodes = list(dict.fromkeys(word for tree in trees for word in leaves(tree)))
            self.edges.update(frozenset(pair) for tree in trees for pair in pairwise(leaves(tree)))
        self.index = {node: position for position, node in enumerate(self.nodes)}
        weights = np.zeros((len(self.nodes),) * 2)
        for edge, count in self.edges.items():
            ends = [self.index[node] for node in edge]
            weights[ends[0], ends[-1]] = weights[ends[-1], ends[0]] = np.log10(1 + count)
        totals = weights.sum(axis=1, keepdims=True)
        self.transitions = weights / np.where(totals > 0, totals, 1)

    def matrix(self, skipped=None):
        matrix = self.transitions.copy()
        if skipped:
            matrix[self.index[skipped[0]], self.index[skipped[1]]] = 0
        return matrix

    def relatedness(self, source, target, skipped=None, extra_steps=1):
        matrix, row = self.matrix(skipped), np.eye(len(self.nodes))[self.index[source]]
        arrivals = []
        for _ in range(len(self.nodes) + extra_steps):
            if arrivals or row[self.index[target]]:
                arrivals.append(row[self.index[target]])
            if len(arrivals) > extra_steps:
                break
            row = row @ matrix
        return sum(arrivals)

    def skipped(self, phrase, position):
        phrase = tuple(phrase)
        return (phrase, phrase[1 - position]) if len(phrase) == 2 and phrase in self.index else None

    def score(self, phrase, candidate, skip_edge=True, extra_steps=1):
        return np.prod(
            [
                self.relatedness(
                    word, candidate, skip_edge and self.skipped(phrase, i), extra_steps
                )
                for i, word in enumerate(phrase)
            ]
        )

    def walks(self, source, target, skipped=None):
        """The activation of every shortest walk and of every one a step longer."""
        matrix, found, steps_left = self.matrix(skipped), [], 2
        walks = [(self.index[source], 1.0)]
        while steps_left:
            walks = [(v, p * matrix[u, v]) for u, p in walks for v in np.flatnonzero(matrix[u])]
            found += [p for u, p in walks if u == self.index[target]]
            steps_left -= bool(found)
        return sorted(found, reverse=True)


def ppmi(trees, first, second):
    sentences = [set(leaves(tree)) for tree in trees]

    def share(*words):
        return np.mean([set(words) <= sentence for sentence in sentences])

    both = share(first, second)
    return max(0.0, np.log(both / share(first) / share(second))) if both else 0.0
