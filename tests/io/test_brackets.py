import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk import Tree
from oracles.graphs import leaves, random_trees, subtrees
from oracles.treebanks import collapsed

from conjunct._core.errors import ConjunctError, InputError
from conjunct.corpora.corpus import Corpus
from conjunct.graph.network import SemanticNetwork
from conjunct.io import corpus as corpus_module
from conjunct.io.brackets import format_brackets
from conjunct.io.corpus import read_corpus, write_corpus

AS_WRITTEN = {"lowercase": False, "punctuation": True, "binarize": "none"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("brackets") / "trees.ptb"

    def corpus(text, **options):
        path.write_text(text, encoding="utf-8")
        return read_corpus(path, **options)

    return corpus


def trees(corpus):
    return [format_brackets(sentence.tree) for sentence in corpus]


@pytest.mark.parametrize("wrapper", ["{}", "(ROOT {})", "(TOP\n  {})", "( {} )", "({})"])
def test_any_root_gives_the_same_tree(read, wrapper):
    tree = wrapper.format("(S (NP-SBJ-1 (NNP John)) (VP (VBZ eats) (NP (NN pie))) (. .))")
    assert trees(read(f"{tree} {tree}{tree}\n\n{tree}")) == ["(john (eats pie))"] * 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "(VP (VB cut) (NP (NN hay)) (PP (IN with) (NP (NNS scythes))))",
            "((cut hay) (with scythes))",
        ),
        ("(VP (ADVP (RB often)) (VB cut) (NP (NN hay)))", "(often (cut hay))"),
        ("(VP (VB pick) (PRT (RP up)) (NP (NN hay)))", "((pick hay) up)"),
        (
            "(VP (VB give) (NP (PRP him)) (NP (NN hay)) (NP-TMP (NN today)))",
            "(((give hay) him) today)",
        ),
        ("(S (NP (PRP we)) (VBD cut) (NP (NN hay)))", "(we (cut hay))"),
        ("(S (ADVP (RB now)) (NP-SBJ (PRP we)) (VP (VBP go)))", "(we (now go))"),
        ("(NP (DT the) (VBN dried) (NN hay))", "(the (dried hay))"),
        ("(S (NP-SBJ (-NONE- *T*-1)) (VP (VB go) (NP (-NONE- *))))", "(go)"),
        ("(S (NP (Det the) (N dog)) (VP (V barks)))", "((the dog) barks)"),
        ("(s (np (det the) (n dog)) (vp (v barks)))", "((the dog) barks)"),
        ("(S (NP the dog) (VP barks))", "((the dog) barks)"),
        ("(John (eats pie))", "(john (eats pie))"),
        ("(I (like it))", "(i (like it))"),
        ("((A B) C)", "((a b) c)"),
        ("(我 (吃 饭))", "(我 (吃 饭))"),
        ("(cut hay (with scythes) .)", "((cut hay) (with scythes))"),
        ("# a comment (with a bracket\n*x* a header *x*\n(a b)", "(a b)"),
        ("(())", "()"),
    ],
)
def test_trees_take_the_stated_shape(read, text, expected):
    assert trees(read(text)) == [expected]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("left", "(((a b) c) d)"), ("right", "(a (b (c d)))"), ("none", "(a b c d)")],
)
def test_other_ways_to_binarize(read, rule, expected):
    assert trees(read("(X (X a) (VB b) (X c) (NP (NN d)))", binarize=rule)) == [expected]


def test_escapes_are_undone_and_auxiliaries_are_not_content(read):
    text = r"(S (-LRB- -LRB-) (VP (VBZ has) (VP (VBN cut) (NP (CD 1\/2) (NN pie-LRB-s-RRB-)))))"
    assert next(iter(read(text, **AS_WRITTEN))).tokens == ("(", "has", "cut", "1/2", "pie(s)")
    assert next(iter(read(text, keep="content"))).tree == ("cut", "pie(s)")


def test_labels_that_could_be_words_are_not_guessed_at(read):
    text = "(sn (spec (da el)) (grup (nc perro)))\n" * 10
    with pytest.raises(InputError, match="--format penn or --format plain"):
        list(read(text))
    assert trees(read(text, format="penn"))[0] == "(el perro)"


def test_content_words_need_tags(read):
    with pytest.raises(InputError, match=r"trees\.ptb: --keep content needs"):
        list(read("(eat pie)", keep="content"))


@pytest.mark.parametrize("piece", [7, 64, 2**21])
@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        ("(c (d e)", "never closed"),
        ("(c d)) (e f)", "never opened"),
        ("stray words", "outside any bracket"),
    ],
)
def test_a_broken_tree_is_reported_or_skipped(read, monkeypatch, piece, bad, fault):
    monkeypatch.setattr(corpus_module, "_PIECE", piece)
    text = f"(a\n  b)\n{bad}\n(g h)\n{bad}\n(i j)\n"
    with pytest.raises(InputError, match=rf"trees\.ptb, line 3: .*{fault}"):
        list(read(text))
    corpus = read(text, skip_broken=True)
    assert trees(corpus) == trees(corpus) == ["(a b)", "(g h)", "(i j)"]
    assert [message.split(", ")[1][:6] for message in corpus.skipped] == ["line 3", "line 5"]


def test_a_missing_bracket_and_a_spare_one_do_not_cancel(read):
    corpus = read("(ROOT (NN a)\n(ROOT (NN b))\n(ROOT (NN c)))\n", skip_broken=True)
    assert (trees(corpus), len(corpus.skipped)) == (["(b)"], 2)


def test_deep_nesting_needs_no_stack(read):
    text = "(a " * 5000 + "b" + ")" * 5000
    assert trees(read(text)) == [text]
    assert SemanticNetwork.from_corpus(read(text)).summary().nodes == 5002
    assert trees(read("(X " * 300_000 + "b" + ")" * 300_000)) == ["(b)"]


@pytest.mark.parametrize("seed", range(10))
def test_generated_trees_are_read_back_whatever_their_layout(read, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(corpus_module, "_PIECE", int(rng.integers(20, 500)))

    def space():
        return rng.choice([" ", "\n", "\t", "\n  ", "\n\n"])

    def penn(tree):
        inside = tree if isinstance(tree, str) else space().join(map(penn, tree))
        return f"({rng.choice(['NP', 'VP', 'VB', 'NN', 'NP-SBJ'])}{space()}{inside})"

    expected = random_trees(seed)
    text = space().join(map(penn, expected))
    assert [sentence.tree for sentence in read(text, **AS_WRITTEN)] == expected
    for sentence, wide in zip(read(text), expected, strict=True):
        assert sorted(leaves(sentence.tree)) == sorted(sentence.tokens) == sorted(leaves(wide))
        assert all(isinstance(node, str) or len(node) == 2 for node in subtrees(sentence.tree))


def test_a_written_corpus_reads_back(tmp_path):
    corpus = Corpus.from_trees([*random_trees(0), ("(", "smile:)"), ()])
    write_corpus(corpus, tmp_path / "a.ptb")
    assert list(read_corpus(tmp_path / "a.ptb", **AS_WRITTEN)) == list(corpus)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*"((())) \n#é.\\", "NP", "VP ", "VB ", "-NONE- ", "\n(ROOT ", "\xa0"])
    ),
    st.sampled_from(["auto", "penn", "plain"]),
    st.booleans(),
)
def test_any_text_gives_a_network_or_our_own_error(read, parts, format, skip_broken):
    corpus = read("".join(parts), format=format, skip_broken=skip_broken)
    try:
        network = SemanticNetwork.from_corpus(corpus)
    except ConjunctError:
        return
    assert set(network.words) == {word for sentence in corpus for word in leaves(sentence.tree)}


def test_every_shared_tree_agrees_with_nltk(data):
    def unlabelled(tree):
        if isinstance(tree, str):
            for escape, bracket in zip(("LRB", "RRB", "LSB", "RSB"), "()[]", strict=True):
                tree = tree.replace(f"-{escape}-", bracket)
            return tree
        return () if tree.label() == "-NONE-" else collapsed(map(unlabelled, tree))

    files = sorted((data / "treebanks/gum").iterdir())
    texts = [file.read_text(encoding="utf-8") for file in files]
    expected = [unlabelled(tree) for text in texts for tree in Tree.fromstring(f"(FILE {text})")]
    sentences = list(read_corpus(data / "treebanks/gum", **AS_WRITTEN))
    assert len(sentences) == 4636
    assert [sentence.tree for sentence in sentences] == expected
    assert [list(sentence.tokens) for sentence in sentences] == list(map(leaves, expected))


def test_words_in_capitals_are_not_taken_for_labels(read):
    assert [sentence.tree for sentence in read("(A1 (V1 T1))", **AS_WRITTEN)] == [
        ("A1", ("V1", "T1"))
    ]


def test_a_contraction_in_a_query_is_split_as_the_treebank_splits_it(read):
    network = SemanticNetwork.from_corpus(read("(S (VBP do) (RB n't) (VP (VB cut) (NN bread)))"))
    assert network.infer("don't cut").phrase == ("do", "n't", "cut")
