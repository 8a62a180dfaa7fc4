"""A semantic network, and the questions it answers."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from conjunct._core.errors import InputError
from conjunct._core.ranking import Ranker
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.corpora.corpus import Corpus
from conjunct.graph.answers import Candidate, Inference, NetworkSummary, Path, Relatedness
from conjunct.graph.counts import Counts, count_batch
from conjunct.graph.paths import strongest_paths
from conjunct.graph.scoring import PAPER, Method, Scorer, Spreading, with_ties
from conjunct.graph.spreading import between


class SemanticNetwork:
    """The Constituent Tree Network of a corpus, with its baselines.

    ``method`` chooses among them: ``"ctn"``, ``"lon"`` (the Linear Order Network), ``"ppmi"`` and
    ``"frequency"``. The network is itself a ``Ranker``, by the CTN and the paper's rule.
    """

    def __init__(self, counts: Counts) -> None:
        self.counts = counts

    @classmethod
    def from_corpus(cls, corpus: Corpus, *, progress: Progress = no_progress) -> "SemanticNetwork":
        """Join a corpus's trees at their shared nodes. Progress is counted in sentences."""
        return cls(count_batch(corpus.gather(progress), corpus.options))

    def __repr__(self) -> str:
        size = self.summary()
        return (
            f"<SemanticNetwork: {size.words:,} words, {size.nodes:,} nodes, {size.edges:,} edges>"
        )

    def __contains__(self, word: str) -> bool:
        return self.counts.lexicon.find(word) is not None

    @property
    def words(self) -> Sequence[str]:
        """Every word, in sorted order."""
        return self.counts.lexicon.words

    def summary(self) -> NetworkSummary:
        """The size of the corpus and of its Constituent Tree Network."""
        counts = self.counts
        return NetworkSummary(
            sentences=counts.sentences,
            words=len(self.words),
            nodes=counts.ctn.n_nodes,
            edges=len(counts.ctn.neighbours) // 2,
            skipped=counts.skipped,
            options=counts.lexicon.options,
        )

    def ranker(self, method: Method = "ctn", spreading: Spreading = PAPER) -> Ranker:
        """One method, in the form that any model of phrases shares."""
        return Scorer(self.counts, method, spreading)

    def log_scores(self, phrase: Sequence[str], candidates: Sequence[str]) -> FloatArray:
        """One score a candidate: ``-inf`` if it is unknown, unreachable or in the phrase."""
        return self.ranker().log_scores(phrase, candidates)

    def relate(
        self, source: str, target: str, *, method: Method = "ctn", spreading: Spreading = PAPER
    ) -> Relatedness:
        """The activation that reaches one word from another. The reverse usually differs."""
        log = float(self.log_relatedness([(source, target)], method=method, spreading=spreading)[0])
        source, target = (self.words[self.counts.lexicon.require(t)] for t in (source, target))
        return Relatedness(source, target, method, math.exp(log), log, log > -math.inf)

    def log_relatedness(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        method: Method = "ctn",
        spreading: Spreading = PAPER,
        threads: int | None = None,
    ) -> FloatArray:
        """The log relatedness of many (source, target) pairs, by default on every core."""
        require = self.counts.lexicon.require
        words = np.array([(require(s), require(t)) for s, t in pairs], np.int64).reshape(-1, 2)
        scorer = Scorer(self.counts, method, spreading)
        return scorer.score_rows(words[:, :1].tolist(), words[:, 1:], threads)[:, 0]

    def infer(
        self,
        phrase: str | Sequence[str],
        *,
        candidates: Iterable[str] | None = None,
        method: Method = "ctn",
        top: int | None = 10,
        pos: str | None = None,
        explain: int = 0,
        spreading: Spreading = PAPER,
        threads: int | None = None,
    ) -> Inference:
        """Rank the words that go with a phrase, by the product of its words' relatedness to each.

        Args:
            phrase: Text, to which the network's build options are applied, or its exact words.
            candidates: The words to rank. By default, all but the phrase's own.
            method: The CTN, or a baseline.
            top: How many words to return; ``None`` for all.
            pos: Keep to one universal part of speech, such as ``"NOUN"``.
            explain: How many paths to give from each word of the phrase to the best candidate.
            spreading: How activation spreads. By default, as in the paper.
            threads: How many threads search. By default, one a core.
        """
        if (top is not None and top < 1) or explain < 0:
            raise InputError(f"top must be 1 or more and explain 0 or more: got {top}, {explain}.")
        scorer = Scorer(self.counts, method, spreading)
        notes: list[str] = []
        words = self._phrase(phrase, notes)
        choices = self._candidates(candidates, pos, words, notes)
        logs = scorer.score(words, choices, threads)
        order = np.argsort(-with_ties(logs), kind="stable")[:top]
        ranking = tuple(
            Candidate(self.words[word], math.exp(min(log, 700)), log, log > -math.inf)
            for word, log in zip(choices[order].tolist(), logs[order].tolist(), strict=True)
        )
        explained = explain and ranking and ranking[0].reachable
        return Inference(
            phrase=tuple(self.words[word] for word in words),
            method=method,
            seen=self.counts.phrases.find(words, self.counts.ctn) is not None,
            ranking=ranking,
            paths=self._paths(scorer, words, int(choices[order[0]]), explain) if explained else (),
            notes=tuple(notes),
        )

    def _phrase(self, phrase: str | Sequence[str], notes: list[str]) -> list[int]:
        lexicon = self.counts.lexicon
        texts, left_out = lexicon.split(phrase) if isinstance(phrase, str) else (phrase, [])
        if not texts:
            raise InputError("the phrase has no words.")
        notes += [f"{text!r} is left out, as it was from the corpus." for text in left_out]
        words = [lexicon.require(text) for text in texts]
        for name in (self.words[word] for word in words):
            if (lemma := lexicon.lemma(name)) != name:
                notes.append(f"{name!r} is taken as itself, but is more often a form of {lemma!r}.")
        return words

    def _candidates(
        self, texts: Iterable[str] | None, pos: str | None, phrase: list[int], notes: list[str]
    ) -> IntArray:
        lexicon = self.counts.lexicon
        allowed = np.zeros(len(self.words), bool)
        allowed[slice(None) if pos is None else lexicon.with_pos(pos)] = True
        allowed[phrase] = False
        if texts is None:
            return np.flatnonzero(allowed)
        named = {
            lexicon.require(text, pos) for text in ([texts] if isinstance(texts, str) else texts)
        }
        words = np.array(sorted(named), np.int64)
        for word in words[~allowed[words]].tolist():
            reason = "it is in the phrase" if word in phrase else f"it is not usually a {pos}"
            notes.append(f"{self.words[word]!r} is not a candidate: {reason}.")
        return words[allowed[words]]

    def _paths(
        self, scorer: Scorer, phrase: list[int], target: int, count: int
    ) -> tuple[Path, ...]:
        graph, extra_steps = scorer.graph, scorer.spreading.extra_steps
        paths = []
        for source, cut in dict(zip(phrase, scorer.cuts(phrase), strict=True)).items():
            total = between(graph, np.array([[source, target, *cut]]), extra_steps)[0]
            for nodes, log in strongest_paths(graph, source, target, cut, extra_steps, count):
                labels = tuple(self.counts.phrases.label(node, self.words) for node in nodes)
                paths.append(Path(labels, math.exp(min(log - total, 0))))
        return tuple(paths)
