"""The RNN and the Transformer: trained to predict the next word, and ranking words by that."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from conjunct._core.errors import FitError, InputError
from conjunct._core.types import FloatArray, Progress, no_progress
from conjunct.corpora.corpus import Corpus
from conjunct.nets._torch import find_device, seeded, to_numpy, torch
from conjunct.nets.sequence_layers import Attentive, Recurrent
from conjunct.nets.settings import Rnn, Transformer
from conjunct.nets.vocabulary import Vocabulary, sentences_of

MAX_WORDS = 127
"""A longer sentence is trained on up to this many words."""

_PADDING = -1


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """A trained next-word predictor.

    Attributes:
        losses: The mean training loss of each epoch, in nats a word.
        before: Words put before every phrase that is asked about.
        after: Words put between the phrase and the candidate.
    """

    module: Recurrent | Attentive
    vocabulary: Vocabulary
    losses: tuple[float, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    def framed(self, before: Sequence[str] = (), after: Sequence[str] = ()) -> Self:
        """The same model, asked about "john PHRASE with" for ``["john"]`` and ``["with"]``."""
        return replace(self, before=tuple(before), after=tuple(after))

    def log_scores(self, phrase: Sequence[str], candidates: Sequence[str]) -> FloatArray:
        """The log probability that each candidate is next, in a sentence that starts so."""
        numbers = self.vocabulary.numbers([*self.before, *phrase, *self.after])
        if len(numbers) > MAX_WORDS:
            raise InputError(f"a phrase can have {MAX_WORDS} words, but got {len(numbers):,}.")
        device = self.module.embedding.weight.device
        with torch.no_grad():
            state = self.module(torch.tensor([[Vocabulary.BOUNDARY, *numbers]], device=device))
            scores = to_numpy(self.module.readout(state[0, -1]).double().log_softmax(0))
        return self.vocabulary.score(candidates, scores[1:])

    def vectors(self, words: Sequence[str]) -> FloatArray:
        """The words' input embeddings, shape (n_words, width)."""
        return to_numpy(self.module.embedding.weight[self.vocabulary.numbers(words)])


def train_language_model(
    corpus: Corpus,
    net: Rnn | Transformer,
    *,
    seed: int = 0,
    device: str = "cpu",
    progress: Progress = no_progress,
) -> LanguageModel:
    """Train on a corpus's sentences, each on its own and in a new random order every epoch."""
    place = find_device(device)
    sentences = sentences_of(corpus)
    vocabulary = Vocabulary(itertools.chain.from_iterable(sentences))
    table = _table(sentences, vocabulary)
    n_batches = math.ceil(len(table) / net.batch)
    total, losses = net.epochs * n_batches, []
    with seeded(seed, place):
        module, optimizer, schedule = _build(net, len(vocabulary), total, place)
        for epoch in range(net.epochs):
            summed = torch.zeros((), device=place)
            for done, rows in enumerate(
                torch.split(torch.randperm(len(table)), net.batch), start=1
            ):
                loss = _next_word_loss(module, table[rows].to(place, torch.int64))
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
                optimizer.step()
                schedule.step()
                summed += loss.detach()
                progress(epoch * n_batches + done, total)
            losses.append(float(summed) / n_batches)
            if not math.isfinite(losses[-1]):
                raise FitError(f"training diverged in epoch {epoch + 1}. Use a lower rate.")
    return LanguageModel(module.eval(), vocabulary, tuple(losses))


def _table(sentences: Sequence[Sequence[str]], vocabulary: Vocabulary) -> torch.Tensor:
    """A row a sentence: a boundary, its words, a boundary, and padding."""
    length = min(max(map(len, sentences)), MAX_WORDS) + 2
    table = np.full((len(sentences), length), _PADDING, np.int32)
    for row, words in zip(table, sentences, strict=True):
        numbers = [Vocabulary.BOUNDARY, *vocabulary.numbers(words), Vocabulary.BOUNDARY][:length]
        row[: len(numbers)] = numbers
    return torch.from_numpy(table)


def _build(
    net: Rnn | Transformer, n_words: int, n_steps: int, device: torch.device
) -> tuple[Recurrent | Attentive, torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    optim = torch.optim
    if isinstance(net, Rnn):
        recurrent = Recurrent(net, n_words).to(device)
        adagrad = optim.Adagrad(recurrent.parameters(), net.rate, foreach=True)
        return recurrent, adagrad, optim.lr_scheduler.ConstantLR(adagrad, factor=1.0)
    attentive = Attentive(net, n_words, MAX_WORDS + 1).to(device)
    adam = optim.Adam(attentive.parameters(), net.rate, fused=True)
    return attentive, adam, optim.lr_scheduler.LinearLR(adam, 1.0, 0.0, n_steps)


def _next_word_loss(module: Recurrent | Attentive, rows: torch.Tensor) -> torch.Tensor:
    rows = rows[:, : int((rows != _PADDING).sum(1).max())]
    states, following = module(rows[:, :-1].clamp(min=0)), rows[:, 1:]
    real = following != _PADDING
    return torch.nn.functional.cross_entropy(module.readout(states[real]), following[real])
