"""The compiled searches against dense matrix powers."""

import math

import numpy as np
import pytest
from oracles.graphs import PRESERVES, PlainNetwork, leaves, ppmi, random_trees, subtrees

from conjunct.corpora.corpus import Corpus
from conjunct.graph import scoring
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import Spreading


def build(trees):
    return SemanticNetwork.from_corpus(Corpus.from_trees(trees))


@pytest.fixture(params=["from both ends", "one pass"])
def either_search(request, monkeypatch):
    monkeypatch.setattr(scoring, "_FEW_CANDIDATES", 0 if request.param == "one pass" else 10**9)


def test_the_worked_example(either_search):
    network = build(PRESERVES)
    assert (network.summary().nodes, network.summary().edges) == (17, 18)
    assert network.relate("cucumber", "vinegar").score == pytest.approx(0.02149182, rel=1e-6)
    assert network.relate("vinegar", "cucumber").score == pytest.approx(0.05555556, rel=1e-6)
    question = (["preserve", "pepper"], ["vinegar", "dehydrator"])
    assert np.exp(network.log_scores(*question)) == pytest.approx([3.050382e-5, 8.473284e-6], 1e-6)
    unskipped = network.ranker(spreading=Spreading(skip_edge=False))
    assert np.exp(unskipped.log_scores(*question)) == pytest.approx([8.573388e-5] * 2, rel=1e-6)


@pytest.mark.parametrize("method", ["ctn", "lon"])
@pytest.mark.parametrize("seed", range(8))
def test_scores_equal_the_definition(seed, method, either_search):
    trees = random_trees(seed)
    network, plain = build(trees), PlainNetwork(trees, method)
    rng = np.random.default_rng(seed)
    phrases = [["w0", "w1"], ["w1", "w0"], ["w2", "w2"], ["alone"], rng.choice(network.words, 3)]
    for phrase in phrases:
        rule = {"skip_edge": bool(seed % 4), "extra_steps": int(rng.integers(4))}
        others = [word for word in network.words if word not in phrase]
        logs = network.ranker(method, Spreading(**rule)).log_scores(list(phrase), others)
        expected = [plain.score(phrase, word, **rule) for word in others]
        np.testing.assert_allclose(np.exp(logs), expected, rtol=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_sizes_and_seen_phrases_equal_the_definition(seed):
    trees = random_trees(seed)
    network, plain = build(trees), PlainNetwork(trees)
    assert (network.summary().nodes, network.summary().edges) == (
        len(plain.nodes),
        len(plain.edges),
    )
    spelt = {tuple(leaves(node)) for tree in trees for node in subtrees(tree)}
    for phrase in sorted(spelt):
        for words in (phrase, phrase[::-1], phrase[1:] or phrase):
            assert network.infer(words, method="frequency").seen == (words in spelt)


@pytest.mark.parametrize("seed", range(4))
def test_baselines_equal_their_definitions(seed):
    trees = random_trees(seed)
    network, tokens = build(trees), [word for tree in trees for word in leaves(tree)]
    others = [word for word in network.words if word not in ("w0", "w2")]
    by_ppmi, by_frequency, by_ctn = (
        network.ranker(method).log_scores(["w0", "w2"], others)
        for method in ("ppmi", "frequency", "ctn")
    )
    assert by_ppmi == pytest.approx([ppmi(trees, "w0", w) + ppmi(trees, "w2", w) for w in others])
    assert np.exp(by_frequency) == pytest.approx([tokens.count(word) for word in others])
    discounted = network.ranker(spreading=Spreading(discount=0.25)).log_scores(["w0", "w2"], others)
    assert discounted == pytest.approx(by_ctn - 2 * 0.25 * by_frequency)


@pytest.mark.parametrize("method", ["ctn", "lon"])
@pytest.mark.parametrize("seed", range(5))
def test_paths_are_the_strongest_of_all_walks(seed, method):
    trees = random_trees(seed)
    network, plain = build(trees), PlainNetwork(trees, method)
    phrase = ("w0", "w1")
    for best in network.infer(phrase, method=method, top=3).ranking:
        paths = network.infer(phrase, candidates=[best.word], method=method, explain=4).paths
        for position, word in enumerate(phrase if best.reachable else ()):
            walks = plain.walks(word, best.word, plain.skipped(phrase, position))
            own = [path for path in paths if path.nodes[0] == word]
            assert [path.share for path in own] == pytest.approx(np.divide(walks[:4], sum(walks)))
            assert len({path.nodes for path in own}) == len(own)
            assert {path.nodes[-1] for path in own} == {best.word}


def test_threads_do_not_change_the_answers():
    network = build(random_trees(3))
    pairs = [(source, target) for source in network.words for target in network.words] * 3
    alone, shared = (network.log_relatedness(pairs, threads=threads) for threads in (1, 3))
    assert np.array_equal(alone, shared)
    assert alone.tolist()[:40] == [network.relate(*pair).log_score for pair in pairs[:40]]


def test_a_long_path_does_not_underflow(either_search):
    depth, tree = 3000, "bottom"
    for level in range(depth):
        tree = (tree, f"w{level}")
    (top,) = build([tree]).infer("bottom", candidates=[f"w{depth - 1}"]).ranking
    # One certain step, a choice of three at each inner node, and of two at the root.
    assert top.log_score == pytest.approx(-(depth - 1) * math.log(3) - math.log(2))
    assert top.reachable
