"""Test a network on sentences it was not built from: can it tell which noun was taken out?

Ratings are too few to choose options on. A treebank gives thousands of cases.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, require_choice
from conjunct._core.results import Result
from conjunct._core.types import BoolArray, FloatArray, IntArray, Progress, no_progress
from conjunct.corpora.batch import EVENT_COLUMNS, Batch
from conjunct.corpora.corpus import Corpus
from conjunct.corpora.options import CorpusOptions
from conjunct.graph.counts import Counts, count_batch
from conjunct.graph.scoring import METHODS, PAPER, Method, Scorer, Spreading, with_ties

Rivals: TypeAlias = Literal["tokens", "types"]

ROLES = ("object", "instrument")
FOLDS, RIVALS = 5, 10

_POOL = 10 * RIVALS
_VERB = EVENT_COLUMNS.index("verb")


@dataclass(frozen=True)
class HeldOutScore:
    """The share of rivals that one method puts below the right noun. Chance is 0.5.

    Attributes:
        seen: Whether the verb and the noun share a sentence of those the network was built from.
        error: The standard error of ``accuracy``.
    """

    role: str
    seen: bool
    method: str
    cases: int
    accuracy: float
    error: float


@dataclass(frozen=True, eq=False)
class HeldOutEvaluation(Result):
    """How each method does on held-out objects and instruments.

    Attributes:
        cases: How many were drawn.
        covered: How many of them are scored: the network knows all their words and some rival.
    """

    cases: int
    covered: int
    scores: tuple[HeldOutScore, ...]
    table: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """One row a covered case, with each method's accuracy on it."""
        return self.table.copy()


@dataclass(frozen=True, eq=False)
class _Cases:
    """Events with one noun taken out, in the corpus's numbers for words.

    Attributes:
        events: As ``Batch.events``, up to the role's column, which holds the answer.
        pools: Shape (n_cases, n_drawn). The nouns from which each case takes its rivals.
    """

    role: str
    events: IntArray
    pools: IntArray


def evaluate_held_out(
    corpus: Corpus,
    *,
    spreading: Spreading = PAPER,
    methods: Sequence[Method] = METHODS,
    rivals: Rivals = "tokens",
    cases: int = 2000,
    fraction: float = 1.0,
    seed: int = 0,
    progress: Progress = no_progress,
) -> HeldOutEvaluation:
    """Rank removed objects and instruments against rivals, in five-fold cross-validation.

    The phrase is the verb with whichever of its subject and object are nouns and remain. The right
    noun has up to ten rivals, which fill the same role elsewhere. They have been seen with the verb
    if and only if it has, so that mere co-occurrence does not give it away.

    Args:
        corpus: Sentences with dependencies: CoNLL-U or raw text. Instruments follow English "with".
        spreading: How activation spreads, in both graphs.
        methods: The methods to score.
        rivals: Draw them from ``"tokens"``, in proportion to how often they fill the role, so that
            a noun gains nothing by being frequent; or evenly from ``"types"``, so that it does.
        cases: At most this many are drawn for each role.
        fraction: Build from only this share of the other folds, to see what more text is worth.
        seed: Decides the folds, the cases and the rivals, which the corpus's options do not change.
        progress: Told of the folds done.
    """
    require_choice("rivals", rivals, get_args(Rivals))
    if cases < 1 or not 0 < fraction <= 1:
        raise InputError(
            f"cases must be 1 or more and the fraction in (0, 1]: got {cases}, {fraction}."
        )
    batch = corpus.gather()
    if not len(batch.events):
        raise InputError(
            "no verb in the corpus has a noun for its object. Use CoNLL-U or raw text."
        )
    rng = np.random.default_rng(seed)
    folds, used = rng.integers(FOLDS, size=len(batch)), rng.random(len(batch)) < fraction
    drawn = [_draw(batch.events, role, rivals, cases, rng) for role in ROLES]
    tables = []
    for fold in range(FOLDS):
        progress(fold, FOLDS)
        counts, numbers = _train(batch, (folds != fold) & used, corpus.options)
        scorers = [Scorer(counts, method, spreading) for method in methods]
        tables += [_test(c, folds[c.events[:, 0]] == fold, numbers, counts, scorers) for c in drawn]
    table = pd.concat(tables, ignore_index=True)
    scores = tuple(
        _summarise(role, seen, method, table[(table["role"] == role) & (table["seen"] == seen)])
        for role in ROLES
        for seen in (True, False)
        for method in methods
    )
    return HeldOutEvaluation(sum(len(c.events) for c in drawn), len(table), scores, table)


def _draw(
    events: IntArray, role: str, rivals: Rivals, most: int, rng: np.random.Generator
) -> _Cases:
    events = events[:, : EVENT_COLUMNS.index(role) + 1]
    events = events[(events[:, -1] >= 0) & (events[:, _VERB] >= 0)]
    chosen = rng.permutation(events)[:most]
    nouns = events[:, -1] if rivals == "tokens" else np.unique(events[:, -1])
    return _Cases(role, chosen, rng.choice(nouns, size=(len(chosen), _POOL)))


def _train(batch: Batch, sentences: BoolArray, options: CorpusOptions) -> tuple[Counts, IntArray]:
    """A network's counts, and its number for each of the corpus's strings, or -1."""
    counts = count_batch(batch.take(sentences), options)
    numbers = np.full(len(batch.vocabulary.strings) + 1, -1)
    numbers[batch.vocabulary.strings.numbers(counts.lexicon.words)] = range(
        len(counts.lexicon.words)
    )
    return counts, numbers


def _test(
    cases: _Cases, in_fold: BoolArray, numbers: IntArray, counts: Counts, scorers: Sequence[Scorer]
) -> pd.DataFrame:
    given = cases.events[in_fold, 1:]
    words = numbers[given]
    known = ((words >= 0) == (given >= 0)).all(axis=1) & (words[:, :-1] != words[:, -1:]).all(
        axis=1
    )
    words = words[known]
    candidates, seen = _candidates(words, numbers[cases.pools[in_fold][known]], counts)
    covered = candidates[:, 1] != candidates[:, 0]
    candidates, names = candidates[covered], counts.lexicon.words
    phrases = [[word for word in row if word >= 0] for row in words[covered, :-1].tolist()]
    fair = candidates[:, 1:] != candidates[:, :1]
    return pd.DataFrame(
        {
            "role": cases.role,
            "phrase": [" ".join(names[word] for word in phrase) for phrase in phrases],
            "answer": [names[word] for word in candidates[:, 0]],
            "seen": seen[covered],
        }
        | {s.method: _accuracy(s.score_rows(phrases, candidates), fair) for s in scorers}
    )


def _candidates(words: IntArray, pools: IntArray, counts: Counts) -> tuple[IntArray, BoolArray]:
    """Each case's answer then its rivals, padded with the answer; and whether its pair was seen."""
    candidates = np.repeat(words[:, -1:], 1 + RIVALS, axis=1)
    seen = np.zeros(len(words), bool)
    for case, (event, pool) in enumerate(zip(words, pools, strict=True)):
        nouns = np.append(event[-1], pool[(pool >= 0) & (pool[:, None] != event).all(axis=1)])
        with_verb = counts.occurrences.shared(int(event[_VERB - 1]), nouns) > 0
        alike = nouns[with_verb == with_verb[0]][: 1 + RIVALS]
        candidates[case, : len(alike)], seen[case] = alike, with_verb[0]
    return candidates, seen


def _accuracy(logs: FloatArray, fair: BoolArray) -> FloatArray:
    """Each row's share of fair rivals that score below its first column. A tie earns half."""
    answer, rivals = np.hsplit(with_ties(logs), [1])
    earned = (answer > rivals) + (answer == rivals) / 2
    return np.asarray((earned * fair).sum(axis=1) / fair.sum(axis=1))


def _summarise(role: str, seen: bool, method: str, cases: pd.DataFrame) -> HeldOutScore:
    values = cases[method].to_numpy(float)
    mean = values.mean() if len(values) else np.nan
    error = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan
    return HeldOutScore(role, seen, method, len(values), float(mean), float(error))
