"""Table 3's graph rows, as means over ten seeds."""

from types import SimpleNamespace

import numpy as np
import pytest

from conjunct.analysis.instruments import score_instruments
from conjunct.corpora.language import PHRASES, artificial_corpus
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import Spreading


@pytest.fixture(scope="module")
def networks():
    return {
        preposition: [
            SemanticNetwork.from_corpus(artificial_corpus(seed=seed, preposition=preposition))
            for seed in range(10)
        ]
        for preposition in (False, True)
    }


def accuracies(rankers):
    return np.mean([list(score_instruments(r).to_dict().values()) for r in rankers], axis=0)


@pytest.mark.parametrize(
    ("preposition", "sizes"), [(False, (131, 963, 1664)), (True, (132, 996, 1728))]
)
def test_network_sizes(networks, preposition, sizes):
    summary, lon = networks[preposition][0].summary(), networks[preposition][0].counts.lon
    assert (summary.words, summary.nodes, summary.edges) == sizes
    assert len(lon.neighbours) == 2 * 400


def test_the_ctn_is_right_in_every_condition(networks):
    assert accuracies(networks[False]).tolist() == [1, 1, 1, 1]
    assert (accuracies(networks[True]) >= [1, 1, 1, 0.88]).all()


def test_the_lon_is_not(networks):
    plain, with_preposition = (accuracies(n.ranker("lon") for n in networks[p]) for p in networks)
    assert plain[:3] == pytest.approx([0.5] * 3, abs=0.12)
    assert plain[3] == 0
    assert (with_preposition < 0.08).all()


def test_generalization_needs_the_skipped_edge(networks):
    rankers = (n.ranker(spreading=Spreading(skip_edge=False)) for n in networks[False])
    assert accuracies(rankers)[3] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [(2, 1, [1, 1, 1, 1]), (2, 0, [1, 1, 1, 0]), (1, 2, [1, 1, 1, 0]), (0, 0, [0, 0, 0, 0])],
)
def test_a_rank_must_be_strict(first, second, expected):
    by_words = {(phrase.verb, phrase.theme): phrase for phrase in PHRASES}

    def log_scores(words, candidates):
        phrase = by_words[tuple(words)]
        return np.array(
            [{phrase.instrument: first, phrase.runner_up: second}.get(c, 0) for c in candidates]
        )

    assert accuracies([SimpleNamespace(log_scores=log_scores)]).tolist() == expected
