"""A corpus: sentences, each with its tokens and its tree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np

from conjunct._core.errors import InputError, LimitError
from conjunct._core.types import Progress, no_progress
from conjunct.corpora.batch import Batch, concatenate
from conjunct.corpora.options import AS_GIVEN, CorpusOptions
from conjunct.corpora.vocabulary import Numbering, Vocabulary

MAX_TOKENS = 500_000_000
"""A token can add four entries to a network's matrix, whose positions have 32 bits."""

Tree: TypeAlias = "str | tuple[Tree, ...]"
"""A word, or an ordered tuple of trees."""


@dataclass(frozen=True)
class Sentence:
    """The words in the order they were said, and their tree: ``()`` if no word was kept."""

    tokens: tuple[str, ...]
    tree: Tree


class Corpus:
    """A stream of sentences that can be read any number of times.

    Make one with ``read_corpus``, ``artificial_corpus`` or ``Corpus.from_trees``.

    Attributes:
        options: What has been done to the sentences.
        notes: What the user should know about how the input was understood.
        skipped: What was wrong with each broken sentence that the latest pass left out.
    """

    def __init__(
        self,
        read: Callable[[], Iterable[Batch]],
        options: CorpusOptions,
        notes: Iterable[str] = (),
    ) -> None:
        self._read = read
        self.options = options
        self.notes = list(notes)
        self.skipped: list[str] = []

    @classmethod
    def from_trees(cls, trees: Iterable[Tree]) -> "Corpus":
        """A corpus of nested tuples of words, taken as they are."""
        batch = _encode(trees)
        return cls(lambda: [batch], AS_GIVEN)

    def batches(self) -> Iterator[Batch]:
        """One pass over the corpus, as arrays."""
        self.skipped = []
        for batch in self._read():
            self.skipped += batch.skipped
            yield batch

    def gather(self, progress: Progress = no_progress) -> Batch:
        """The whole corpus as one batch. Progress is counted in sentences."""
        batches, n_sentences, n_tokens = [], 0, 0
        for batch in self.batches():
            n_sentences, n_tokens = n_sentences + len(batch), n_tokens + len(batch.tokens)
            if n_tokens > MAX_TOKENS:
                raise LimitError(
                    f"the corpus has more than {MAX_TOKENS:,} words, which is the limit. "
                    "Use fewer files, or --keep content."
                )
            batches.append(batch)
            progress(n_sentences, None)
        return concatenate(batches) if batches else _encode([])

    def __iter__(self) -> Iterator[Sentence]:
        for batch in self.batches():
            words = list(batch.vocabulary.strings)
            tokens = map(words.__getitem__, batch.tokens.tolist())
            trees = iter(_decode(batch.steps.tolist(), words))
            for length in batch.lengths.tolist():
                yield Sentence(tuple(islice(tokens, length)), next(trees) if length else ())


def _decode(steps: list[int], words: list[str]) -> list[Tree]:
    stack: list[Tree] = []
    for step in steps:
        if step >= 0:
            stack.append(words[step])
        else:
            stack[step:] = [tuple(stack[step:])]
    return stack


def _encode(trees: Iterable[Tree]) -> Batch:
    texts = Numbering()
    by_tree = [_steps(tree, texts) for tree in trees]
    steps = np.array([step for tree in by_tree for step in tree], np.int32)
    step_counts = np.array([len(tree) for tree in by_tree], np.int32)
    is_word = steps >= 0
    vocabulary = Vocabulary(lowercase=False)
    tokens = steps[is_word] = vocabulary.numbers(list(texts))[steps[is_word]]
    sentences = np.repeat(np.arange(len(by_tree)), step_counts)
    lengths = np.bincount(sentences[is_word], minlength=len(by_tree))
    return Batch(vocabulary, tokens, np.zeros(len(tokens), np.uint8), lengths, steps, step_counts)


def _steps(tree: Tree, texts: Numbering) -> list[int]:
    """Visit parents first and children last to first, then reverse: no recursion is needed."""
    steps: list[int] = []
    pending = [] if tree == () else [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, str) and node.strip():
            steps.append(texts[node])
        elif isinstance(node, tuple | list) and node:
            steps += [-len(node)] if len(node) > 1 else []
            pending += node
        else:
            raise InputError(f"a tree is a word or a tuple of trees, but one holds {node!r}.")
    return steps[::-1]
