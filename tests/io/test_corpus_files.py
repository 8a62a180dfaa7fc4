import gzip
import importlib.util

import pytest
from oracles.treebanks import conllu

from conjunct._core.errors import InputError
from conjunct.io.corpus import read_corpus

TEXTS = {
    "penn": "(ROOT\n  (VP (VB Sauté)\n    (NP (NN crème))))\n\n" * 2,
    "plain": "(Sauté crème)\n" * 2,
    "conllu": "# a comment\n" + conllu(*["Sauté/_/VERB/0/root crème/_/NOUN/1/obj"] * 2),
}

needs_english = pytest.mark.skipif(
    not importlib.util.find_spec("en_core_web_sm"), reason="run .ci/install-english-model"
)


def trees(*arguments, **options):
    return [sentence.tree for sentence in read_corpus(*arguments, **options)]


@pytest.mark.parametrize("kind", TEXTS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_line_endings_and_gzip_change_nothing(tmp_path, kind, ending, encoding):
    content = TEXTS[kind].replace("\n", ending).encode(encoding)
    (tmp_path / "a").write_bytes(content)
    (tmp_path / "b.gz").write_bytes(gzip.compress(content))
    assert trees([tmp_path / "a", tmp_path / "b.gz"]) == [("sauté", "crème")] * 4


@pytest.mark.parametrize("kind", TEXTS)
def test_files_joined_with_their_byte_order_marks(tmp_path, kind):
    (tmp_path / "a").write_bytes(TEXTS[kind].encode("utf-8-sig") * 2)
    assert trees(tmp_path / "a") == [("sauté", "crème")] * 4


def test_a_folder_stands_for_its_treebanks_each_once(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, text in {
        "a.MRG": TEXTS["penn"],
        "sub/b.conllu": TEXTS["conllu"],
        "empty.ptb": "",
        "._a.mrg": "(",
        "LICENSE.txt": "Free to use.",
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    corpus = read_corpus([tmp_path, tmp_path / "a.MRG"])
    assert len(list(corpus)) == 4
    assert "'LICENSE.txt'" in corpus.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Plain prose.", "--model en_core_web_sm"),
        (b"\x00\x01\x02\x00\x00\x07", "not a text file"),
        (gzip.compress(b"(a b)\n" * 100)[:-12], "cut short"),
    ],
)
def test_a_file_that_is_no_treebank_is_explained(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        trees(tmp_path / "a")


def test_a_missing_file_an_empty_folder_and_a_missing_model_are_explained(tmp_path):
    with pytest.raises(InputError, match="holds no"):
        trees(tmp_path)
    with pytest.raises(InputError, match="cannot read"):
        trees(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_text("Plain prose.")
    with pytest.raises(InputError, match="cannot load the spaCy model 'no_such_model'"):
        trees(tmp_path, model="no_such_model")


@needs_english
def test_raw_text_is_parsed_by_the_real_model(tmp_path):
    text = "(Really.)\n\nThe chef sliced the onions\nwith a knife. Farmers grow potatoes."
    (tmp_path / "a.txt").write_text(text)
    corpus = read_corpus(tmp_path, model="en_core_web_sm", keep="content")
    assert [sentence.tree for sentence in corpus] == [
        "really",
        ("chef", (("slice", "onion"), "knife")),
        ("farmer", ("grow", "potato")),
    ]
    batch = corpus.gather()
    strings = list(batch.vocabulary.strings)
    assert [strings[word] for word in batch.events[0, 1:]] == ["chef", "slice", "onion", "knife"]


@needs_english
def test_lines_can_be_kept_apart(tmp_path):
    (tmp_path / "a.txt").write_text("she drinks\nwarm milk")
    corpus = read_corpus(tmp_path, model="en_core_web_sm", format="lines")
    assert [sentence.tokens for sentence in corpus] == [("she", "drink"), ("warm", "milk")]
