"""Semantic networks beside their peers, on the shared treebanks and on one thread."""

import numpy as np
from nltk import Tree
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

import conjunct as cj
from benchmarks.harness import DATA, RACE_HEADER, race

TREEBANKS = DATA / "treebanks"
N_PAIRS = 2000


def race_relatedness() -> None:
    """Words are drawn by their frequency, from those that some path joins to the commonest."""
    network = cj.SemanticNetwork.from_corpus(cj.read_corpus(TREEBANKS.glob("*.conllu.gz")))
    graph, counts = network.counts.ctn, network.counts.lexicon.counts
    weights = csr_array((np.log10(1.0 + graph.counts), graph.neighbours, graph.offsets))
    totals = weights.sum(axis=1)
    step = (weights / np.where(totals > 0, totals, 1)[:, None]).T.tocsr()
    parts = connected_components(weights, directed=False)[1][: len(counts)]
    chances = counts * (parts == parts[counts.argmax()])
    pairs = np.random.default_rng(0).choice(len(counts), (N_PAIRS, 2), p=chances / chances.sum())

    def by_products(source: int, target: int) -> float:
        activation = np.zeros(graph.n_nodes)
        activation[source] = 1
        while not activation[target]:
            activation = step @ activation
        return np.log(activation[target] + (step @ activation)[target])

    words = [(network.words[source], network.words[target]) for source, target in pairs]
    race(
        f"Relatedness of {N_PAIRS:,} word pairs",
        lambda: network.log_relatedness(words, threads=1),
        lambda: np.array([by_products(*pair) for pair in pairs]),
        difference=lambda ours, theirs: np.abs(ours - theirs).max(),
        tolerance=1e-9,
        aim=30,
    )


def race_building() -> None:
    """The peer only parses, and keeps no tree. Both count the sentences."""
    folder = TREEBANKS / "gum"

    def parse() -> int:
        texts = (file.read_text(encoding="utf-8") for file in folder.iterdir())
        trees = (tree for text in texts for tree in text.split("\n\n") if tree.strip())
        return sum(1 for _ in map(Tree.fromstring, trees))

    race(
        "Building a network from 108 bracket files",
        lambda: cj.SemanticNetwork.from_corpus(cj.read_corpus(folder)).summary().sentences,
        parse,
        difference=lambda ours, theirs: abs(ours - theirs),
        tolerance=0,
        aim=3,
    )


if __name__ == "__main__":
    print(RACE_HEADER)
    race_relatedness()
    race_building()
