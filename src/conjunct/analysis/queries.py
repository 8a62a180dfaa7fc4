"""Put a table of questions to a network, one a row."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError
from conjunct._core.results import with_columns
from conjunct._core.types import FloatArray, Progress, no_progress
from conjunct.corpora.vocabulary import spelling
from conjunct.graph.lexicon import Lexicon
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import PAPER, Method, Scorer, Spreading
from conjunct.graph.threads import in_threads
from conjunct.tasks.columns import as_frame, factorize, find_column

UNKNOWN, BLANK, REPEATED = "unknown word", "blank", "candidate in the phrase"


class Cell(NamedTuple):
    """The words of a cell that the network has, and those that it lacks."""

    words: tuple[int, ...]
    unknown: tuple[str, ...]


class Queries:
    """A table's rows in a network's words. A cell of the phrase may hold several words, or none.

    Attributes:
        cells: For each column asked about, each row's cell.
        phrases: Each row's phrase.
        candidates: Each row's candidate, or ``None`` if no column of them was named.
        unknown: Each row's words that the network lacks.
        problems: Why each row cannot be answered, or ``""``.
        answerable: Which rows have no problem.
    """

    def __init__(
        self, lexicon: Lexicon, table: Any, phrase: str | Sequence[str], candidate: str | None
    ) -> None:
        self.frame = frame = as_frame(table)
        phrase = [phrase] if isinstance(phrase, str) else phrase
        names = [find_column(frame, name) for name in phrase]
        candidate = None if candidate is None else find_column(frame, candidate)
        if not names or len({*names, candidate}) <= len(names):
            raise InputError("name one or more columns for the phrase, and no column twice.")

        self.cells = {name: _look_up(lexicon, frame[name], split=True) for name in names}
        rows = zip(*self.cells.values(), strict=True)
        self.phrases = [tuple(word for cell in row for word in cell.words) for row in rows]
        self.candidates: Sequence[tuple[int, ...] | None] = [None] * len(frame)
        if candidate is not None:
            self.cells[candidate] = _look_up(lexicon, frame[candidate], split=False)
            self.candidates = [cell.words for cell in self.cells[candidate]]
        rows = zip(*self.cells.values(), strict=True)
        self.unknown = [tuple(text for cell in row for text in cell.unknown) for row in rows]
        self.problems = list(map(_problem, self.phrases, self.candidates, self.unknown))
        self.answerable = np.array([not problem for problem in self.problems], bool)

    def log_scores(
        self, scorer: Scorer, threads: int | None = None, progress: Progress = no_progress
    ) -> FloatArray:
        """The log score of each row's candidate for its phrase; NaN if it cannot be answered."""
        rows = np.flatnonzero(self.answerable).tolist()
        candidates = np.array([self.candidates[row] for row in rows], np.int64).reshape(-1, 1)
        scores = np.full(len(self.frame), np.nan)
        phrases = [self.phrases[row] for row in rows]
        scores[rows] = scorer.score_rows(phrases, candidates, threads, progress)[:, 0]
        return scores

    def annotated(self) -> pd.DataFrame:
        """The table, with why each row was ``left_out``, if it was, and its ``unknown`` words."""
        unknown = np.array([" ".join(texts) for texts in self.unknown], object)
        return with_columns(
            self.frame, {"left_out": np.array(self.problems, object), "unknown": unknown}
        )


def _look_up(lexicon: Lexicon, column: "pd.Series[Any]", *, split: bool) -> list[Cell]:
    codes, items = factorize(column)
    cells = []
    for item in items:
        texts = lexicon.split(item)[0]
        if not split and len(texts) > 1:  # A candidate is one word, once any article is gone.
            texts = [item]
        found = [(spelling(text, lowercase=False), lexicon.find(text)) for text in texts]
        words = tuple(word for _, word in found if word is not None)
        cells.append(Cell(words, tuple(text for text, word in found if word is None)))
    return [cells[code] for code in codes]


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
    queries = Queries(network.counts.lexicon, table, phrase, candidate)
    scorer = Scorer(network.counts, method, spreading)
    if candidate is not None:
        if pos is not None or top != 1:
            raise InputError("--pos and --top choose among all words, so not with --candidate.")
        logs = queries.log_scores(scorer, threads, progress)
        return with_columns(queries.annotated(), {"score": np.exp(logs), "log_score": logs})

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
    for row, words in enumerate(asked):
        if words and not rankings[words]:
            queries.problems[row] = "no word to rank"
    rows = np.repeat(np.arange(len(by_row)), [len(row) for row in by_row])
    return with_columns(
        queries.annotated().iloc[rows], {str(n): c.array for n, c in answers.items()}
    )
