"""A language model's words, and a corpus written in their numbers."""

from collections.abc import Iterable, Sequence

import numpy as np

from conjunct._core.errors import InputError, hint
from conjunct._core.types import FloatArray
from conjunct.corpora.corpus import Corpus


class Vocabulary:
    """Numbers the words from 1, in sorted order. 0 marks where a sentence starts and ends."""

    BOUNDARY = 0

    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(sorted(set(words)))
        self._numbers = {word: number for number, word in enumerate(self.words, start=1)}

    def __len__(self) -> int:
        return len(self.words) + 1

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def numbers(self, words: Sequence[str]) -> list[int]:
        """Each word's number. An unknown word is refused."""
        for word in words:
            if word not in self:
                raise InputError(f"the model has never seen {word!r}. {hint(word, self.words)}")
        return [self._numbers[word] for word in words]

    def score(self, candidates: Sequence[str], by_word: FloatArray) -> FloatArray:
        """The candidates' entries in an array that follows ``words``; ``-inf`` if unknown."""
        padded = np.concatenate([[-np.inf], by_word])
        return padded[[self._numbers.get(word, 0) for word in candidates]]


def sentences_of(corpus: Corpus) -> list[tuple[str, ...]]:
    """The tokens of each sentence that has any."""
    sentences = [sentence.tokens for sentence in corpus if sentence.tokens]
    if not sentences:
        raise InputError("the corpus has no words to train on.")
    return sentences
