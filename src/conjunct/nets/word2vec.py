"""Skip-gram word vectors, which compose a phrase by element-wise product."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from conjunct._core.errors import import_extra
from conjunct._core.types import FloatArray, Progress, no_progress
from conjunct.corpora.corpus import Corpus
from conjunct.nets.settings import Word2Vec
from conjunct.nets.vocabulary import Vocabulary, sentences_of


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A vector a word: row ``n - 1`` of ``matrix`` is that of word number ``n``."""

    matrix: FloatArray
    vocabulary: Vocabulary

    def vectors(self, words: Sequence[str]) -> FloatArray:
        """The words' vectors, shape (n_words, width)."""
        return self.matrix[np.array(self.vocabulary.numbers(words), np.intp) - 1]

    def log_scores(self, phrase: Sequence[str], candidates: Sequence[str]) -> FloatArray:
        """Each candidate's cosine with the product of the phrase's vectors."""
        composed = self.vectors(phrase).prod(axis=0, dtype=np.float64)
        lengths = np.linalg.norm(self.matrix, axis=1) * np.linalg.norm(composed)
        return self.vocabulary.score(candidates, self.matrix @ composed / lengths)


def train_word2vec(
    corpus: Corpus, net: Word2Vec, *, seed: int = 0, progress: Progress = no_progress
) -> WordVectors:
    """Train with gensim, on one thread so that the seed decides the result."""
    models = import_extra("gensim.models", "word2vec")
    sentences = sentences_of(corpus)
    epochs_done = itertools.count(1)
    reporter = import_extra("gensim.models.callbacks", "word2vec").CallbackAny2Vec()
    reporter.on_epoch_end = lambda model: progress(next(epochs_done), net.epochs)
    trained = models.Word2Vec(
        sentences,
        vector_size=net.width,
        window=net.window,
        epochs=net.epochs,
        sg=1,
        min_count=1,
        workers=1,
        seed=seed,
        callbacks=[reporter],
    )
    vocabulary = Vocabulary(trained.wv.index_to_key)
    return WordVectors(trained.wv[vocabulary.words], vocabulary)
