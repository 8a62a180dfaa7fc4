"""Parse raw text with a spaCy model."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from conjunct._core.errors import InputError, import_extra
from conjunct.corpora.dependencies import dependency_parse
from conjunct.corpora.parse import Parse, Tokens
from conjunct.corpora.tags import tag_position
from conjunct.corpora.vocabulary import Numbering

# spaCy's memory grows with the length of a passage, and its speed with their number.
_LONGEST_PASSAGE = 10_000
_PASSAGES_AT_ONCE = 64


def load_parser(model: str) -> Any:
    """A spaCy pipeline that can parse, by the name of its package or its folder."""
    spacy = import_extra("spacy", "text")
    try:
        parser = spacy.load(model, exclude=["ner"])
    except (OSError, ValueError, AttributeError, ImportError) as error:
        raise InputError(
            f"cannot load the spaCy model {model!r}. "
            f"Install it with: python -m spacy download {model}"
        ) from error
    if not any("token.dep" in parser.get_pipe_meta(name).assigns for name in parser.pipe_names):
        raise InputError(f"the spaCy model {model!r} has no dependency parser. Name one that has.")
    return parser


def parse_text(pieces: Iterable[bytes], parser: Any, *, by_line: bool) -> Iterator[Parse]:
    """Parse UTF-8 text. No sentence runs past a blank line, or with ``by_line`` past any line."""
    documents = parser.pipe(_passages(pieces, by_line), batch_size=_PASSAGES_AT_ONCE)
    while some := list(islice(documents, _PASSAGES_AT_ONCE)):
        yield _parse([sentence for document in some for sentence in document.sents])


def _passages(pieces: Iterable[bytes], by_line: bool) -> Iterator[str]:
    words: list[str] = []
    length = 0
    for line in _lines(pieces):
        for word in line.split():
            words.append(word[:_LONGEST_PASSAGE])
            length += len(word) + 1
            if length > _LONGEST_PASSAGE * (1 if word.endswith((".", "?", "!")) else 2):
                yield " ".join(words)
                words, length = [], 0
        if words and (by_line or not line.strip()):
            yield " ".join(words)
            words, length = [], 0


def _lines(pieces: Iterable[bytes]) -> Iterator[str]:
    """Every line, then a blank one."""
    pending = ""
    for piece in codecs.iterdecode(pieces, "utf-8"):
        *lines, pending = (pending + piece).split("\n")
        yield from lines
    yield from (pending, "")


def _parse(sentences: list[Any]) -> Parse:
    words = [word for sentence in sentences for word in sentence]
    texts, relations = Numbering(), Numbering()
    forms = texts.numbers(word.text for word in words)
    lemmas = texts.numbers(word.lemma_ or word.text for word in words)
    tags = np.array([tag_position(word.pos_ or word.tag_) for word in words], np.uint8)
    owners = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    shifts = np.array([word.head.i - word.i for word in words])
    heads = np.where(shifts, np.arange(len(words)) + shifts, -1)
    codes = relations.numbers(word.dep_ for word in words)
    tokens = Tokens(list(texts), forms, lemmas, tags, owners)
    return dependency_parse(tokens, heads, codes, list(relations))
