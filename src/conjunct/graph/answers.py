"""What a network answers."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from conjunct._core.results import Result
from conjunct.corpora.options import CorpusOptions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class NetworkSummary(Result):
    """The size of a network. ``skipped`` counts the broken sentences that were left out."""

    sentences: int
    words: int
    nodes: int
    edges: int
    skipped: int
    options: CorpusOptions

    def to_frame(self) -> "pd.DataFrame":
        """One row, with a column for each count and option."""
        import pandas as pd

        return pd.json_normalize(self.to_dict())


@dataclass(frozen=True)
class Candidate:
    """A word and its score. One that no path reaches scores 0, and its log is ``-inf``."""

    word: str
    score: float
    log_score: float
    reachable: bool


@dataclass(frozen=True)
class Relatedness(Result):
    """The activation that reaches one word from another: 0 if no path joins them."""

    source: str
    target: str
    method: str
    score: float
    log_score: float
    reachable: bool

    def to_frame(self) -> "pd.DataFrame":
        """One row."""
        import pandas as pd

        return pd.DataFrame([asdict(self)])


@dataclass(frozen=True)
class Path:
    """A walk from a word of the phrase to a candidate.

    Attributes:
        nodes: Its words and phrases, both ends included.
        share: Its part of all the activation that the last word gets from the first.
    """

    nodes: tuple[str, ...]
    share: float


@dataclass(frozen=True)
class Inference(Result):
    """The words that go with a phrase.

    Attributes:
        phrase: Its words, as the network knows them.
        seen: Whether the corpus has just these words, in this order, as a constituent.
        ranking: Best first, and unreachable words last.
        paths: If asked for, the strongest paths from each word of the phrase to the best word.
        notes: What the user should know about how the question was understood.
    """

    phrase: tuple[str, ...]
    method: str
    seen: bool
    ranking: tuple[Candidate, ...]
    paths: tuple[Path, ...] = ()
    notes: tuple[str, ...] = field(default=(), repr=False)

    def to_frame(self) -> "pd.DataFrame":
        """The ranking, one row a word."""
        import pandas as pd

        columns = ["word", "score", "log_score", "reachable"]
        return pd.DataFrame([asdict(candidate) for candidate in self.ranking], columns=columns)
