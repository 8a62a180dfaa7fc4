import numpy as np
import pytest
from oracles.graphs import leaves, random_trees

from conjunct._core.errors import InputError, LimitError
from conjunct.corpora import corpus as corpus_module
from conjunct.corpora.corpus import Corpus, Sentence


@pytest.mark.parametrize("seed", range(5))
def test_trees_come_back_as_given_on_every_pass(seed):
    trees = random_trees(seed)
    corpus = Corpus.from_trees(iter(trees))
    assert list(corpus) == list(corpus) == [Sentence(tuple(leaves(t)), t) for t in trees]


def test_a_bracket_with_one_child_is_that_child_and_an_empty_sentence_keeps_its_place():
    corpus = Corpus.from_trees([(("a",), [("B", "c")]), (), "d"])
    assert [sentence.tree for sentence in corpus] == [("a", ("B", "c")), (), "d"]


@pytest.mark.parametrize("tree", [("a", 1), ("a", " "), ("a", ()), None])
def test_anything_but_words_and_tuples_is_refused(tree):
    with pytest.raises(InputError, match="a word or a tuple"):
        Corpus.from_trees([tree])


def test_taking_some_sentences_of_a_batch_keeps_their_trees():
    trees = random_trees(0)
    corpus = Corpus.from_trees(trees)
    batch = corpus.gather().take(np.arange(len(trees)) % 3 == 1)
    assert [sentence.tree for sentence in Corpus(lambda: [batch], corpus.options)] == trees[1::3]


def test_too_many_words_are_refused_with_the_way_out(monkeypatch):
    monkeypatch.setattr(corpus_module, "MAX_TOKENS", 3)
    with pytest.raises(LimitError, match="--keep content"):
        Corpus.from_trees([("a", "b"), ("c", "d")]).gather()
