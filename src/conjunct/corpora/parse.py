"""What every reader produces, and how the options turn it into a batch."""

import unicodedata
from dataclasses import dataclass, field

import numpy as np

from conjunct._core.errors import InputError
from conjunct._core.types import BoolArray, IntArray
from conjunct.corpora.batch import Batch, no_events
from conjunct.corpora.binarize import tree_steps
from conjunct.corpora.options import CorpusOptions
from conjunct.corpora.tags import CONTENT, PUNCT, TAGS, UNTAGGED
from conjunct.corpora.vocabulary import DROPPED, Vocabulary

_IS_CONTENT = np.isin(np.arange(len(TAGS)), CONTENT)


@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of consecutive sentences, in the order said. Arrays have shape (n_tokens,).

    Attributes:
        texts: The distinct forms and lemmas, as written.
        forms: Positions in ``texts``.
        lemmas: Positions in ``texts``: the form's, where no lemma is given.
        tags: Positions in ``TAGS``.
        sentences: Which sentence each token is in, counting from 0.
    """

    texts: list[str]
    forms: IntArray
    lemmas: IntArray
    tags: IntArray
    sentences: IntArray


@dataclass(frozen=True, eq=False)
class Parse:
    """Consecutive sentences as a file gives them, one tree each.

    Attributes:
        tokens: The words.
        leaves: Shape (n_tokens,). Each token's node.
        parents: Shape (n_nodes,). -1 for a root. Siblings, and roots, are in order.
        roles: Shape (n_nodes,). Each node's role among its siblings.
        events: As ``Batch.events``, with positions of tokens in place of words.
        broken: What is wrong with each sentence that could not be read, and on which line.
    """

    tokens: Tokens
    leaves: IntArray
    parents: IntArray
    roles: IntArray
    events: IntArray = field(default_factory=no_events)
    broken: tuple[str, ...] = ()


def to_batch(parse: Parse, options: CorpusOptions, vocabulary: Vocabulary) -> Batch:
    """Choose each token's word, drop the tokens that are not wanted, and binarise the trees."""
    tokens = parse.tokens
    numbers = vocabulary.numbers(tokens.texts)
    words = numbers[tokens.lemmas if options.lemmas else tokens.forms]
    kept = _wanted(tokens, options) & (words != DROPPED)
    if options.by_pos:
        words[kept] = _with_tags(words[kept], tokens.tags[kept], vocabulary)
    words[~kept] = DROPPED
    vocabulary.record(numbers[tokens.forms], words)

    node_words = np.full(len(parse.parents), DROPPED, np.int32)
    node_words[parse.leaves] = words
    steps, step_counts = tree_steps(parse.parents, node_words, parse.roles, options.binarize)
    lengths = np.bincount(tokens.sentences[kept], minlength=len(step_counts))
    events = parse.events.copy()
    events[:, 1:] = np.where(events[:, 1:] >= 0, words[events[:, 1:]], DROPPED)
    return Batch(
        vocabulary,
        words[kept],
        tokens.tags[kept],
        lengths,
        steps,
        step_counts,
        events,
        parse.broken,
    )


def _wanted(tokens: Tokens, options: CorpusOptions) -> BoolArray:
    untagged = tokens.tags == UNTAGGED
    if (options.keep == "content" or options.by_pos) and 2 * untagged.sum() > len(untagged):
        flag = "--by-pos" if options.by_pos else "--keep content"
        raise InputError(f"{flag} needs universal or Penn parts of speech, which most words lack.")
    is_mark = np.zeros(len(tokens.texts), bool)
    doubtful = np.flatnonzero(np.bincount(tokens.forms[untagged]))
    is_mark[doubtful] = [is_punctuation(tokens.texts[text]) for text in doubtful.tolist()]
    marks = np.where(untagged, is_mark[tokens.forms], tokens.tags == PUNCT)
    return np.where(marks, options.punctuation, _IS_CONTENT[tokens.tags] | (options.keep == "all"))


def is_punctuation(text: str) -> bool:
    """Whether text holds nothing but punctuation marks, in any script."""
    return all(mark == "`" or unicodedata.category(mark).startswith("P") for mark in text)


def _with_tags(words: IntArray, tags: IntArray, vocabulary: Vocabulary) -> IntArray:
    strings = list(vocabulary.strings)
    pairs, which = np.unique(words.astype(np.int64) * len(TAGS) + tags, return_inverse=True)
    names = [f"{strings[pair // len(TAGS)]}/{TAGS[pair % len(TAGS)]}" for pair in pairs.tolist()]
    return vocabulary.strings.numbers(names)[which]
