"""How well a word goes with a phrase, by the CTN or by one of its baselines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from conjunct._core.errors import InputError, require_choice
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.graph.adjacency import Adjacency
from conjunct.graph.counts import Counts
from conjunct.graph.spreading import NO_CUT, Cut, between, spread
from conjunct.graph.threads import in_threads

Method: TypeAlias = Literal["ctn", "lon", "ppmi", "frequency"]
METHODS: tuple[Method, ...] = get_args(Method)

MAX_EXTRA_STEPS = 20
# One search of the whole network costs about as much as this many searches from both ends.
_FEW_CANDIDATES = 64
_PAIRS_A_JOB = 128


@dataclass(frozen=True, kw_only=True)
class Spreading:
    """How activation spreads and is scored. The defaults are the paper's rule.

    Attributes:
        skip_edge: If a two-word phrase is itself a node, activation from one of its words may not
            step from that node to the other word.
        extra_steps: Paths count if they are at most this much longer than the shortest.
        discount: Divide each relatedness by the candidate's count to this power, so that a word
            does not win merely by being frequent.
    """

    skip_edge: bool = True
    extra_steps: int = 1
    discount: float = 0.0

    def __post_init__(self) -> None:
        if self.extra_steps not in range(MAX_EXTRA_STEPS + 1):
            raise InputError(
                f"extra steps must be from 0 to {MAX_EXTRA_STEPS}, but got {self.extra_steps}."
            )
        if not math.isfinite(self.discount) or self.discount < 0:
            raise InputError(f"the discount must be 0 or more, but got {self.discount}.")


PAPER = Spreading()


def with_ties(log_scores: FloatArray) -> FloatArray:
    """Log scores rounded, so that those which differ only by the order of a sum are equal."""
    return log_scores.round(10)


@dataclass(frozen=True, eq=False)
class Scorer:
    """One method on one network. It is a ``Ranker``, and also takes words by their numbers.

    A phrase's log score is the sum of its words' log relatedness to the candidate, or of their
    PPMI with it. By frequency it is the log of the candidate's count.
    """

    counts: Counts
    method: Method = "ctn"
    spreading: Spreading = PAPER

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)

    @property
    def graph(self) -> Adjacency:
        """The graph that activation spreads through."""
        if self.method not in ("ctn", "lon"):
            raise InputError(f"{self.method} has no paths to follow. Use the method ctn or lon.")
        return self.counts.ctn if self.method == "ctn" else self.counts.lon

    def log_scores(self, phrase: Sequence[str], candidates: Sequence[str]) -> FloatArray:
        """One score a candidate: ``-inf`` if it is unknown, unreachable or in the phrase."""
        lexicon = self.counts.lexicon
        texts = lexicon.split(phrase)[0] if isinstance(phrase, str) else phrase
        words = [lexicon.require(text) for text in texts]
        found = [lexicon.find(text) for text in candidates]
        usable = np.array([word is not None and word not in words for word in found], bool)
        scores = np.full(len(found), -np.inf)
        scores[usable] = self.score(words, np.array(found)[usable].astype(np.int64))
        return scores

    def score(
        self, phrase: Sequence[int], candidates: IntArray, threads: int | None = None
    ) -> FloatArray:
        """The log score of each candidate for one phrase."""
        if self.method == "frequency":
            return np.log(self.counts.lexicon.counts[candidates])
        if self.method == "ppmi":
            ppmi, n_sentences = self.counts.occurrences.ppmi, self.counts.sentences
            terms = [ppmi(word, candidates, n_sentences) for word in phrase]
        elif len(candidates) <= _FEW_CANDIDATES:
            return np.asarray(self.score_rows([phrase], candidates[None], threads)[0])
        else:
            graph, extra_steps = self.graph, self.spreading.extra_steps
            terms = in_threads(
                lambda job: self._discounted(
                    spread(graph, job[0], candidates, job[1], extra_steps), candidates
                ),
                list(zip(phrase, self.cuts(phrase), strict=True)),
                threads,
            )
        return sum(terms, np.zeros(len(candidates)))

    def score_rows(
        self,
        phrases: Sequence[Sequence[int]],
        candidates: IntArray,
        threads: int | None = None,
        progress: Progress = no_progress,
    ) -> FloatArray:
        """The log scores of a few candidates for each phrase, both of shape (n_phrases, n_few)."""
        scores = np.zeros(candidates.shape)
        if self.method not in ("ctn", "lon"):
            for row, phrase in enumerate(phrases):
                scores[row] = self.score(phrase, candidates[row])
            return scores
        sources = np.array(
            [
                (row, word, *cut)
                for row, phrase in enumerate(phrases)
                for word, cut in zip(phrase, self.cuts(phrase), strict=True)
            ],
            np.int64,
        ).reshape(-1, 4)
        rows, width = sources[:, 0], candidates.shape[1]
        pairs = np.repeat(sources[:, [1, 1, 2, 3]], width, axis=0)
        pairs[:, 1] = candidates[rows].ravel()
        logs = self._relate(pairs, threads, progress)
        np.add.at(scores, rows, logs.reshape(len(rows), width))
        return scores

    def cuts(self, phrase: Sequence[int]) -> list[Cut]:
        """For each word of a phrase, the step that its activation may not take."""
        if self.method == "ctn" and self.spreading.skip_edge and len(phrase) == 2:
            node = self.counts.phrases.find(phrase, self.counts.ctn)
            if node is not None:
                return [(node, phrase[1]), (node, phrase[0])]
        return [NO_CUT] * len(phrase)

    def _relate(self, pairs: IntArray, threads: int | None, progress: Progress) -> FloatArray:
        graph, extra_steps = self.graph, self.spreading.extra_steps
        jobs = np.array_split(pairs, len(pairs) // _PAIRS_A_JOB + 1)
        logs = in_threads(lambda job: between(graph, job, extra_steps), jobs, threads, progress)
        return self._discounted(np.concatenate(logs), pairs[:, 1])

    def _discounted(self, logs: FloatArray, candidates: IntArray) -> FloatArray:
        return logs - self.spreading.discount * np.log(self.counts.lexicon.counts[candidates])
