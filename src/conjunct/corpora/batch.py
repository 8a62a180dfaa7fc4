"""Many sentences as a few arrays: the form in which a corpus is streamed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from conjunct._core.types import BoolArray, IntArray
from conjunct.corpora.vocabulary import Vocabulary

EVENT_COLUMNS = ("sentence", "subject", "verb", "object", "instrument")


def no_events() -> IntArray:
    """The events of sentences that came without grammatical relations."""
    return np.empty((0, len(EVENT_COLUMNS)), np.int32)


def offsets(sizes: IntArray) -> IntArray:
    """Where each of some consecutive runs starts, then where the last one stops."""
    bounds = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive sentences of a corpus.

    Attributes:
        vocabulary: What the numbers stand for. The batches of one pass share it.
        tokens: Shape (n_tokens,). Each word's number, in the order said.
        tags: Shape (n_tokens,). Positions in ``TAGS``.
        lengths: Shape (n_sentences,). How many tokens each sentence has, possibly none.
        steps: The trees, children before parents. A word's number pushes that word on a stack;
            ``-k`` joins the top k entries into a phrase.
        step_counts: Shape (n_sentences,). How many steps each sentence has.
        events: Shape (n_events, 5), as ``EVENT_COLUMNS``: a sentence's position in the batch,
            then the numbers of a verb and its nouns, -1 for an absent one.
        skipped: What was wrong with each broken sentence that was passed over.
    """

    vocabulary: Vocabulary
    tokens: IntArray
    tags: IntArray
    lengths: IntArray
    steps: IntArray
    step_counts: IntArray
    events: IntArray = field(default_factory=no_events)
    skipped: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, sentences: BoolArray) -> "Batch":
        """Some of the sentences, by mask."""
        tokens = np.repeat(sentences, self.lengths)
        events = self.events[sentences[self.events[:, 0]]]
        events[:, 0] = np.cumsum(sentences)[events[:, 0]] - 1
        return replace(
            self,
            tokens=self.tokens[tokens],
            tags=self.tags[tokens],
            lengths=self.lengths[sentences],
            steps=self.steps[np.repeat(sentences, self.step_counts)],
            step_counts=self.step_counts[sentences],
            events=events,
        )


def concatenate(batches: Sequence[Batch]) -> Batch:
    """Some batches of one pass as a single one."""
    arrays = {
        name: np.concatenate([getattr(batch, name) for batch in batches])
        for name in ("tokens", "tags", "lengths", "steps", "step_counts", "events")
    }
    starts = offsets(np.array([len(batch) for batch in batches]))[:-1]
    arrays["events"][:, 0] += np.repeat(starts, [len(batch.events) for batch in batches])
    skipped = tuple(fault for batch in batches for fault in batch.skipped)
    return Batch(batches[0].vocabulary, skipped=skipped, **arrays)
