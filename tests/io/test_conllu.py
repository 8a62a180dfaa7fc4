import gzip
import unicodedata

import conllu as reference
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.graphs import leaves
from oracles.treebanks import CHEF, CUTS, conllu, dependency_tree

from conjunct._core.errors import ConjunctError, InputError
from conjunct.graph.network import SemanticNetwork
from conjunct.io import corpus as corpus_module
from conjunct.io.corpus import read_corpus


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("conllu") / "trees.conllu"

    def corpus(text, **options):
        path.write_text(text, encoding="utf-8")
        return read_corpus(path, **options)

    return corpus


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (("the", "chef"), (("cut", "onion"), ("with", "knife")))),
        ({"keep": "content"}, ("chef", (("cut", "onion"), "knife"))),
        ({"keep": "content", "lemmas": False}, ("chef", (("cuts", "onions"), "knives"))),
        ({"keep": "content", "punctuation": True}, ("chef", ((("cut", "onion"), "knife"), "."))),
        ({"keep": "content", "binarize": "none"}, ("chef", "cut", "onion", "knife")),
        (
            {"keep": "content", "by_pos": True},
            ("chef/NOUN", (("cut/VERB", "onion/NOUN"), "knife/NOUN")),
        ),
    ],
)
def test_options_shape_the_tree(read, options, expected):
    assert [sentence.tree for sentence in read(conllu(CHEF), **options)] == [expected]


def test_multiword_tokens_empty_nodes_missing_lemmas_spaces_and_several_roots(read):
    rows = [
        "# text = Vámonos Hà Nội",
        "1-2|Vámonos|_|_|_|_|_|_|_|_",
        "1|Vamos|ir|VERB|_|_|0|root|_|_",
        "2|nos|_|PRON|_|_|1|obj|_|_",
        "2.1|elided|elide|VERB|_|_|_|_|1:conj|_",
        "3|Ha\u0300 Nội|_|PROPN|_|_|0|root|_|_ \t",
    ]
    (sentence,) = read("\n".join(rows).replace("|", "\t"))
    assert sentence.tokens == ("ir", "nos", "hà nội")
    assert sentence.tree == (("ir", "nos"), "hà nội")


def test_a_verb_and_its_nouns_make_an_event(read):
    batch = read(conllu(CUTS, CHEF)).gather()
    ((sentence, *words),) = batch.events.tolist()
    strings = list(batch.vocabulary.strings)
    assert (sentence, [strings[w] for w in words]) == (1, ["chef", "cut", "onion", "knife"])


@pytest.mark.parametrize("piece", [10, 2**21])
@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("\tNOUN\t_", "\tNOUN", "10 tab-separated columns"),
        ("2\tcuts", "5\tcuts", "out of sequence"),
        ("2\tcuts", "two\tcuts", "out of sequence"),
        ("3\tnsubj", "4\tnsubj", "HEAD"),
        ("3\tnsubj", "_\tnsubj", "HEAD"),
        ("3\tnsubj", "2\tnsubj", "circle"),
    ],
)
def test_a_broken_sentence_is_reported_or_skipped(read, monkeypatch, piece, old, new, fault):
    monkeypatch.setattr(corpus_module, "_PIECE", piece)
    text = conllu(CHEF) + conllu(CUTS).replace(old, new) + conllu(CHEF)
    line = 9 if fault == "circle" else 10
    with pytest.raises(InputError, match=rf"trees\.conllu, line {line}: .*{fault}"):
        list(read(text))
    corpus = read(text, skip_broken=True)
    assert [len(sentence.tokens) for sentence in corpus] == [6, 6]
    assert len(corpus.skipped) == 1


@pytest.mark.parametrize("seed", range(10))
def test_generated_trees_projective_or_not_agree_with_plain_recursion(read, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(corpus_module, "_PIECE", int(rng.integers(20, 2000)))
    sentences, expected = [], []
    for length in rng.integers(1, 15, size=20):
        order, heads = rng.permutation(length), np.zeros(length, int)
        heads[order[1:]] = [order[rng.integers(n)] + 1 for n in range(1, length)]
        words = rng.choice(["a", "ß", "語", "слово", "#1"], length).tolist()
        relations = rng.choice(["obj", "nsubj:pass", "obl", "det"], length)
        rows = zip(words, heads, relations, strict=True)
        sentences.append(" ".join(f"{word}/_/X/{head}/{relation}" for word, head, relation in rows))
        expected.append(dependency_tree(words, heads, relations, order[0] + 1))
    assert [sentence.tree for sentence in read(conllu(*sentences))] == expected


def test_a_long_chain_of_heads_needs_no_stack(read):
    chain = " ".join(f"w/w/NOUN/{n}/nmod" for n in range(5000))
    assert SemanticNetwork.from_corpus(read(conllu(chain))).summary().nodes == 5000


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 9), st.text("\t\n 019-._#é²", max_size=3))
    ),
    st.booleans(),
)
def test_any_damage_gives_a_network_or_our_own_error(read, edits, skip_broken):
    text = conllu(CHEF, CUTS)
    for position, removed, added in edits:
        text = text[:position] + added + text[position + removed :]
    corpus = read(text, skip_broken=skip_broken)
    try:
        network = SemanticNetwork.from_corpus(corpus)
    except ConjunctError:
        return
    assert set(network.words) == {word for sentence in corpus for word in leaves(sentence.tree)}


@pytest.mark.parametrize(("name", "size"), [("gum", 4636), ("ewt", 16_622), ("childes", 36_737)])
def test_every_shared_sentence_agrees_with_the_conllu_library(data, name, size):
    path = data / f"treebanks/{name}.conllu.gz"
    ours = list(read_corpus(path, lowercase=False, punctuation=True))
    assert len(ours) == size
    with gzip.open(path, "rt", encoding="utf-8") as file:
        fields = ["id", "form", "lemma", "upos", "xpos", "features", "head", "deprel"]
        for sentence, theirs in zip(ours, reference.parse_incr(file, fields), strict=True):
            rows = [row for row in theirs if isinstance(row["id"], int)]
            words = [row["form"] if row["lemma"] == "_" else row["lemma"] for row in rows]
            words = [unicodedata.normalize("NFC", " ".join(word.split())) for word in words]
            heads, relations = ([row[key] for row in rows] for key in ("head", "deprel"))
            assert list(sentence.tokens) == words
            assert sentence.tree == dependency_tree(words, heads, relations, heads.index(0) + 1)
