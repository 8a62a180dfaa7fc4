"""Put a table of questions to a network, one a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError
from conjunct._core.types import BoolArray, FloatArray, Progress, no_progress
from conjunct.graph.lexicon import Lexicon
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import PAPER, Method, Scorer, Spreading
from conjunct.graph.threads import in_threads
from conjunct.tasks.columns import as_frame, as_items, find_column

UNKNOWN, BLANK, REPEATED = "unknown word", "blank", "candidate in the phrase"


@dataclass(frozen=True, eq=False)
class Queries:
    """A table's rows in a network's words.

    Attributes:
        cells: For each column asked about, each row's words. The candidate's column is last.
        phrases: Each row's phrase.
        unknown: Each row's words that the network lacks, as typed.
        problems: Why each row cannot be answered, or ``""``.
    """

    frame: pd.DataFrame
    cells: dict[str, list[tuple[int, ...]]]
    phrases: list[tuple[int, ...]]
    unknown: list[tuple[str, ...]]
    problems: list[str]

    @classmethod
    def of(
        cls, lexicon: Lexicon, table: Any, phrase: str | Sequence[str], candidate: str | None
    ) -> "Queries":
        """Look up the cells. A cell of the phrase may hold several words, or none."""
        frame = as_frame(table)
        names = [
            find_column(frame, name) for name in ([phrase] if isinstance(phrase, str) else phrase)
        ]
        n_phrase = len(names)
        names += [] if candidate is None else [find_column(frame, candidate)]
        if not n_phrase or len(set(names)) < len(names):
            raise InputError("name one or more columns for the phrase, and no column twice.")

        @cache
        def look_up(text: str, whole: bool) -> tuple[tuple[int, ...], tuple[str, ...]]:
            texts = [text] if whole and text else lexicon.split(text)[0]
            found = [(each, lexicon.find(each)) for each in texts]
            return tuple(w for _, w in found if w is not None), tuple(
                t for t, w in found if w is None
            )

        columns = [
            [look_up(text, position == n_phrase) for text in as_items(frame[name])]
            for position, name in enumerate(names)
        ]
        cells = {
            name: [words for words, _ in column]
            for name, column in zip(names, columns, strict=True)
        }
        rows = list(zip(*columns, strict=True))
        phrases = [tuple(word for words, _ in row[:n_phrase] for word in words) for row in rows]
        unknown = [tuple(text for _, texts in row for text in texts) for row in rows]
        problems = [
            _problem(words, None if candidate is None else row[-1][0], missing)
            for words, row, missing in zip(phrases, rows, unknown, strict=True)
        ]
        return cls(frame, cells, phrases, unknown, problems)

    @property
    def answerable(self) -> BoolArray:
        """Which rows have no problem."""
        return np.array([not problem for problem in self.problems], bool)

    def log_scores(
        self, scorer: Scorer, threads: int | None = None, progress: Progress = no_progress
    ) -> FloatArray:
        """The log score of each row's candidate for its phrase; NaN if it cannot be answered."""
        rows = np.flatnonzero(self.answerable)
        named = list(self.cells.values())[-1]
        candidates = np.array([named[row] for row in rows], np.int64).reshape(-1, 1)
        scores = np.full(len(self.frame), np.nan)
        phrases = [self.phrases[row] for row in rows]
        scores[rows] = scorer.score_rows(phrases, candidates, threads, progress)[:, 0]
        return scores

    def annotated(self) -> pd.DataFrame:
        """The table, with why each row was ``left_out``, if it was, and its ``unknown`` words."""
        return self.frame.assign(
            left_out=np.array(self.problems, object),
            unknown=np.array([" ".join(texts) for texts in self.unknown], object),
        )


def _problem(
    phrase: tuple[int, ...], candidate: tuple[int, ...] | None, unknown: tuple[str, ...]
) -> str:
    if unknown:
        return UNKNOWN
    if not phrase or candidate == ():
        return BLANK
    return REPEATED if candidate and candidate[0] in phrase else ""


def answer_queries(
    network: SemanticNetwork,
    table: Any,
    *,
    phrase: str | Sequence[str],
    candidate: str | None = None,
    method: Method = "ctn",
    top: int = 1,
    pos: str | None = None,
    spreading: Spreading = PAPER,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """The table with an answer to each row. A row that has none says why, in ``left_out``.

    Args:
        network: The network to ask.
        table: A pandas or polars frame.
        phrase: The columns that hold the phrase, in order.
        candidate: A column of words to score, which adds ``score`` and ``log_score``. Without it,
            each row is repeated for its ``top`` words, with ``rank`` and ``word`` as well.
        method: The CTN, or a baseline.
        top: How many words to give for each row.
        pos: Rank only words of this part of speech.
        spreading: How activation spreads.
        threads: How many threads search. By default, one a core.
        progress: Told of the searches done.
    """
    queries = Queries.of(network.counts.lexicon, table, phrase, candidate)
    scorer = Scorer(network.counts, method, spreading)
    if candidate is not None:
        logs = queries.log_scores(scorer, threads, progress)
        return queries.annotated().assign(score=np.exp(logs), log_score=logs)

    def rank(words: tuple[int, ...]) -> list[tuple[int, str, float, float]]:
        texts = [network.words[word] for word in words]
        best = network.infer(texts, method=method, top=top, pos=pos, spreading=spreading, threads=1)
        return [(n, c.word, c.score, c.log_score) for n, c in enumerate(best.ranking, start=1)]

    asked = [
        words if fit else () for words, fit in zip(queries.phrases, queries.answerable, strict=True)
    ]
    distinct = [words for words in dict.fromkeys(asked) if words]
    rankings = dict(zip(distinct, in_threads(rank, distinct, threads, progress), strict=True))
    by_row: list[Sequence[Any]] = [
        rankings.get(words) or [(None, "", np.nan, np.nan)] for words in asked
    ]
    answers = pd.DataFrame(
        [answer for row in by_row for answer in row], columns=["rank", "word", "score", "log_score"]
    ).astype({"rank": "Int64"})
    rows = np.repeat(np.arange(len(by_row)), [len(row) for row in by_row])
    return queries.annotated().iloc[rows].assign(**{str(n): c.array for n, c in answers.items()})
