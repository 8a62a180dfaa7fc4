import numpy as np
import pytest
from oracles.treebanks import conllu

from conjunct._core.errors import InputError
from conjunct.analysis.held_out_nouns import evaluate_held_out
from conjunct.corpora.language import artificial_corpus
from conjunct.io.corpus import read_corpus


def treebank(path, *, structured):
    """Verbs and objects in eight families or, for a control, paired at random."""
    rng = np.random.default_rng(0)
    sentences = []
    for _ in range(1500):
        family = rng.integers(8)
        verb = f"v{family}.{rng.integers(8)}"
        noun = f"n{family if structured else rng.integers(8)}.{rng.integers(30)}"
        sentences.append(f"{verb}/_/VERB/0/root {noun}/_/NOUN/1/obj")
    path.write_text(conllu(*sentences))
    return read_corpus(path)


def unseen_objects(result):
    return {s.method: s for s in result.scores if s.role == "object" and not s.seen}


def test_the_network_finds_structure_that_counting_cannot(tmp_path):
    result = evaluate_held_out(treebank(tmp_path / "a.conllu", structured=True), cases=400)
    scores = unseen_objects(result)
    assert scores["ctn"].accuracy > 0.9
    assert scores["ppmi"].accuracy == 0.5
    assert result.covered == len(result.to_frame()) == sum(s.cases for s in result.scores) / 4


@pytest.mark.parametrize("rivals", ["tokens", "types"])
def test_nothing_leaks_from_the_held_out_sentences(tmp_path, rivals):
    corpus = treebank(tmp_path / "a.conllu", structured=False)
    ctn = unseen_objects(evaluate_held_out(corpus, methods=["ctn"], rivals=rivals, cases=600))[
        "ctn"
    ]
    assert ctn.cases > 400
    assert ctn.accuracy == pytest.approx(0.5, abs=0.06)


def test_less_text_leaves_fewer_pairs_seen(tmp_path):
    corpus = treebank(tmp_path / "a.conllu", structured=True)
    whole, part = (evaluate_held_out(corpus, methods=["ppmi"], fraction=f) for f in (1, 0.3))
    assert part.to_frame()["seen"].mean() < whole.to_frame()["seen"].mean() / 2


def test_trees_without_relations_are_refused():
    with pytest.raises(InputError, match="CoNLL-U"):
        evaluate_held_out(artificial_corpus(blocks=0))
