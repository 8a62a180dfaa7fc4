"""Score a network against human ratings, beside baselines from the same corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.grouping import mean_ranks
from conjunct._core.results import Result, with_columns
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.analysis.queries import Cell, Queries
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import METHODS, PAPER, Scorer, Spreading, with_ties
from conjunct.tasks.numbers import as_numbers

UNRATED = "no rating"

_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% bootstrap interval over rows. Each is NaN where it is undefined."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class RatingsEvaluation(Result):
    """How well each method's scores follow the ratings, all on the same rows.

    Attributes:
        rows: How many rows the table has.
        covered: How many of them are scored.
        questions: How many different (phrase, candidate) those are: each rater may have a row.
        left_out: How many rows are not scored, by reason.
        unknown_words: The words that the network lacks, commonest first.
        unreachable: How many covered rows have no path in the CTN, and so tie for last place.
        spearman: By method, its rank correlation with the ratings.
        ctn_lead: By baseline, the CTN's correlation less that one's.
        pairs: How many pairs of candidates share a phrase and differ in rating.
        pair_accuracy: By method, how often it puts the better of a pair first. A tie earns half.
    """

    rows: int
    covered: int
    questions: int
    left_out: Mapping[str, int]
    unknown_words: tuple[str, ...]
    unreachable: int
    spearman: Mapping[str, Estimate]
    ctn_lead: Mapping[str, Estimate]
    pairs: int
    pair_accuracy: Mapping[str, float]
    table: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """Every row of the table, with each method's log score and each column's word count."""
        return self.table.copy()


def evaluate_ratings(
    network: SemanticNetwork,
    table: Any,
    *,
    phrase: str | Sequence[str],
    candidate: str,
    rating: str,
    spreading: Spreading = PAPER,
    seed: int = 0,
    progress: Progress = no_progress,
) -> RatingsEvaluation:
    """Hold the CTN, the LON, PPMI and frequency against a table of ratings.

    Args:
        network: The network, which has the counts for all four.
        table: A pandas or polars frame, one row a rated candidate.
        phrase: The columns that hold the phrase, in order.
        candidate: The column of the word that was rated.
        rating: The column of ratings, higher for a better fit.
        spreading: How activation spreads, in both graphs.
        seed: Seed of the bootstrap.
        progress: Told of the searches done.
    """
    queries = Queries(network.counts.lexicon, table, phrase, candidate)
    ratings = as_numbers(queries.frame, rating)
    logs = {
        method: queries.log_scores(Scorer(network.counts, method, spreading), progress=progress)
        for method in METHODS
    }
    scored = with_columns(
        queries.annotated(),
        {
            **{f"{method}_log_score": values for method, values in logs.items()},
            **_word_counts(queries, network.counts.lexicon.counts),
        },
    )
    scored.loc[queries.answerable & np.isnan(ratings), "left_out"] = UNRATED
    covered = queries.answerable & ~np.isnan(ratings)
    scores = np.array([with_ties(logs[method][covered]) for method in METHODS])
    asked = [
        (queries.phrases[row], queries.candidates[row]) for row in np.flatnonzero(covered).tolist()
    ]
    numbers = {question: number for number, question in enumerate(dict.fromkeys(asked))}
    question = np.array([numbers[each] for each in asked], np.intp)
    values, resampled = _bootstrap_spearman(scores, ratings[covered], question, seed)
    first = np.unique(question, return_index=True)[1]
    means = np.bincount(question, ratings[covered]) / np.bincount(question)
    pairs, accuracies = _pair_accuracy(scores[:, first], means, [phrase for phrase, _ in numbers])
    unknown = Counter(text for texts in queries.unknown for text in texts)
    return RatingsEvaluation(
        rows=len(covered),
        covered=int(covered.sum()),
        questions=len(first),
        left_out=dict(Counter(scored["left_out"][~covered])),
        unknown_words=tuple(text for text, _ in unknown.most_common()),
        unreachable=int(np.isinf(scores[0]).sum()),
        spearman={m: _estimate(values[i], resampled[i]) for i, m in enumerate(METHODS)},
        ctn_lead={
            method: _estimate(values[0] - values[i], resampled[0] - resampled[i])
            for i, method in enumerate(METHODS[1:], start=1)
        },
        pairs=pairs,
        pair_accuracy=dict(zip(METHODS, accuracies.tolist(), strict=True)),
        table=scored,
    )


def _word_counts(queries: Queries, counts: IntArray) -> dict[str, list[int]]:
    """For each column, how often the corpus has each cell's word, or the rarest of several."""

    def count(cell: Cell) -> int:
        return 0 if cell.unknown else min((int(counts[word]) for word in cell.words), default=0)

    return {f"{name}_count": list(map(count, cells)) for name, cells in queries.cells.items()}


def _bootstrap_spearman(
    scores: FloatArray, ratings: FloatArray, question: IntArray, seed: int
) -> tuple[FloatArray, FloatArray]:
    """The correlations, shape (n_methods,), and their resamples, (n_methods, n_resamples).

    The rows of one question are not independent, and so are drawn together.
    """
    size = int(question.max(initial=-1)) + 1
    if size < 2:
        return np.full(len(scores), np.nan), np.full((len(scores), 0), np.nan)
    # Sorted once: a resample's ranks follow from how often it draws each distinct value.
    levels = [np.unique(values, return_inverse=True)[1] for values in (ratings, *scores)]

    def correlations(rows: IntArray) -> FloatArray:
        ranks = np.array([mean_ranks(level[rows]) for level in levels]) - len(rows) / 2
        norms = np.sqrt((ranks**2).sum(axis=1))
        with np.errstate(invalid="ignore"):
            return np.asarray(ranks[1:] @ ranks[0] / (norms[1:] * norms[0]))

    rng = np.random.default_rng(seed)
    every = np.arange(len(ratings))
    draws = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES))
    resamples = [correlations(every.repeat(times[question])) for times in draws]
    return correlations(every), np.transpose(resamples)


def _estimate(value: float, resampled: FloatArray) -> Estimate:
    defined = resampled[~np.isnan(resampled)]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
    return Estimate(float(value), float(low), float(high))


def _pair_accuracy(
    scores: FloatArray, ratings: FloatArray, phrases: Sequence[tuple[int, ...]]
) -> tuple[int, FloatArray]:
    by_phrase: dict[tuple[int, ...], list[int]] = {}
    for row, words in enumerate(phrases):
        by_phrase.setdefault(words, []).append(row)
    pairs, earned = 0, np.zeros(len(scores))
    for rows in map(np.array, by_phrase.values()):
        for row in rows:
            own, worse = scores[:, [row]], scores[:, rows[ratings[rows] < ratings[row]]]
            pairs += worse.shape[1]
            earned += ((own > worse) + (own == worse) / 2).sum(axis=1)
    return pairs, earned / (pairs or np.nan)
