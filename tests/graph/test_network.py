import math

import pytest
from oracles.graphs import PRESERVES
from oracles.treebanks import CHEF, CUTS, conllu

from conjunct._core.errors import InputError, LimitError
from conjunct.corpora.corpus import Corpus
from conjunct.graph import counts
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import Spreading
from conjunct.io.corpus import read_corpus
from conjunct.io.networks import read_network, write_network


@pytest.fixture(scope="module")
def network():
    trees = [*PRESERVES, ("far", "away"), ("eat", "ice cream")]
    return SemanticNetwork.from_corpus(Corpus.from_trees(trees))


@pytest.fixture
def saved(tmp_path):
    """A network of two tagged sentences, built with these options, saved and opened again."""

    def build(**options):
        (tmp_path / "a.conllu").write_text(conllu(CHEF, CHEF, CUTS))
        corpus = read_corpus(tmp_path / "a.conllu", **options)
        write_network(SemanticNetwork.from_corpus(corpus), tmp_path / "a.ctn")
        return read_network(tmp_path / "a.ctn")

    return build


def words(inference):
    return [candidate.word for candidate in inference.ranking]


def test_every_other_word_is_ranked_and_unreachable_ones_come_last(network):
    inference = network.infer("preserve pepper", top=None)
    assert set(words(inference)) == set(network.words) - {"preserve", "pepper"}
    assert words(inference)[-4:] == ["away", "eat", "far", "ice cream"]
    scores = inference.to_frame()
    assert scores["score"].is_monotonic_decreasing
    assert scores["reachable"].tolist() == [True] * 6 + [False] * 4
    assert inference.to_dict()["ranking"][-1]["log_score"] is None


def test_a_word_of_the_phrase_is_no_candidate(network):
    inference = network.infer("preserve pepper", candidates=["pepper", "vinegar", "vinegar"])
    assert words(inference) == ["vinegar"]
    assert "in the phrase" in inference.notes[0]
    assert network.log_scores(["pepper"], ["pepper", "nothing"]).tolist() == [-math.inf] * 2


@pytest.mark.parametrize(
    "phrase", ["eat ice cream", "eat  ice_cream", "eat_ice_cream", ["eat", "ice cream"]]
)
def test_a_word_may_hold_a_space(network, phrase):
    inference = network.infer(phrase)
    assert (inference.phrase, inference.seen) == (("eat", "ice cream"), True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"phrase": "preserve peper"}, r"'peper' is an unknown word.*Did you mean 'pepper'"),
        ({"phrase": "pepper", "candidates": ["vinegr"]}, "Did you mean 'vinegar'"),
        ({"phrase": " "}, "no words"),
        ({"phrase": "pepper", "method": "cnt"}, "Did you mean 'ctn'"),
        ({"phrase": "pepper", "method": "ppmi", "explain": 1}, "no paths"),
        ({"phrase": "pepper", "pos": "noun"}, "no parts of speech"),
        ({"phrase": "pepper", "top": 0}, "1 or more"),
    ],
)
def test_a_bad_question_is_explained(network, arguments, message):
    with pytest.raises(InputError, match=message):
        network.infer(**arguments)


@pytest.mark.parametrize("rule", [{"extra_steps": -1}, {"discount": -1}, {"discount": math.nan}])
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(InputError, match="must be"):
        Spreading(**rule)


def test_build_options_are_applied_to_queries(saved):
    inference = saved(keep="content").infer("Cuts the ONIONS, with knives.")
    assert (inference.phrase, inference.seen) == (("cut", "onion", "knife"), True)
    assert [note.split()[0] for note in inference.notes] == ["'the'", "','", "'with'", "'.'"]
    with pytest.raises(InputError, match="left out"):
        saved(keep="content").infer("the")


def test_a_function_word_with_a_rare_other_use_is_kept_only_at_the_end(tmp_path):
    modal, noun = "can/_/AUX/2/aux open/_/VERB/0/root", "open/_/VERB/0/root can/_/NOUN/1/obj"
    (tmp_path / "a.conllu").write_text(conllu(*[modal] * 200, noun))
    network = SemanticNetwork.from_corpus(read_corpus(tmp_path, keep="content"))
    assert network.infer("can open can.").phrase == ("open", "can")


def test_options_that_are_off_are_not_applied(saved):
    network = saved(lemmas=False, lowercase=False, punctuation=True)
    assert network.infer("The chef.").phrase == ("The", "chef", ".")
    assert "the" not in network
    assert "knife" not in network


def test_a_part_of_speech_can_have_its_own_node(saved):
    network = saved(by_pos=True)
    assert network.infer("Cuts onions").phrase == ("cut/VERB", "onion/NOUN")
    assert network.infer("deep CUT/noun").seen
    assert words(network.infer("hurt", candidates=["cut"], pos="noun")) == ["cut/NOUN"]
    assert not network.relate("cut/NOUN", "knife").reachable


def test_ranking_can_keep_to_a_part_of_speech(saved):
    assert set(words(saved().infer("deep", pos="NOUN"))) == {"chef", "onion", "knife"}


def test_nesting_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(counts, "MAX_NESTING", 2)
    with pytest.raises(LimitError, match=r"3 levels deep.*--binarize none"):
        SemanticNetwork.from_corpus(Corpus.from_trees([("a", ("b", ("c", "d")))]))


def test_a_corpus_of_lone_words_has_no_edges_and_an_empty_one_is_refused():
    network = SemanticNetwork.from_corpus(Corpus.from_trees(["a", "b"]))
    assert not network.infer("a", explain=1).ranking[0].reachable
    with pytest.raises(InputError, match="no sentence"):
        SemanticNetwork.from_corpus(Corpus.from_trees([]))
