"""Which words share a sentence, and the baseline that counts it."""

from dataclasses import dataclass

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Occurrences:
    """The sentences that hold each word.

    This gives any pair's count, in space that grows with a sentence's length and not its square.

    Attributes:
        offsets: Shape (n_words + 1,). Where each word's sentences start.
        sentences: Their numbers, in increasing order.
    """

    offsets: IntArray
    sentences: IntArray

    def shared(self, word: int, others: IntArray) -> IntArray:
        """How many sentences hold both this word and each of the others."""
        return _shared(self.offsets, self.sentences, word, others.astype(np.int64))

    def ppmi(self, word: int, others: IntArray, n_sentences: int) -> FloatArray:
        """max(0, log(P(both) / (P(word) P(other)))), each P being a share of the sentences."""
        alone = float(self.offsets[word + 1] - self.offsets[word])
        expected = alone * (self.offsets[others + 1] - self.offsets[others]) / n_sentences
        return np.log(np.maximum(self.shared(word, others) / expected, 1.0))


@compiled
def _shared(offsets: IntArray, sentences: IntArray, word: int, others: IntArray) -> IntArray:
    own = sentences[offsets[word] : offsets[word + 1]]
    counts = np.zeros(len(others), np.int64)
    for position, other in enumerate(others):
        theirs = sentences[offsets[other] : offsets[other + 1]]
        few, many = (own, theirs) if len(own) < len(theirs) else (theirs, own)
        for sentence in few:
            found = np.searchsorted(many, sentence)
            counts[position] += found < len(many) and many[found] == sentence
    return counts
