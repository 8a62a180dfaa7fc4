"""The second paper's test: which instrument does a model infer for each of 96 phrases?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from conjunct._core.ranking import Ranker
from conjunct._core.results import Result
from conjunct._core.types import FloatArray
from conjunct.analysis.scores import TIE
from conjunct.corpora.language import INSTRUMENTS, PHRASES, Phrase


@dataclass(frozen=True, eq=False)
class InstrumentScores(Result):
    """The share of phrases that are right in each of Table 3's four conditions.

    Attributes:
        phrases: One row a phrase, with the model's ``first`` and ``second`` choices and whether
            it is ``right``.
    """

    exp1_control: float
    exp1_experimental: float
    exp2_control: float
    exp2_experimental: float
    phrases: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """One row a phrase."""
        return self.phrases.copy()


def score_instruments(ranker: Ranker) -> InstrumentScores:
    """Rank the artificial language's 32 instruments for each (verb, theme) phrase.

    A phrase is right if its instrument is strictly first and its runner-up, where it has one, is
    strictly second.
    """
    phrases = pd.DataFrame([asdict(phrase) | _judge(ranker, phrase) for phrase in PHRASES])
    accuracy = phrases.groupby(["experiment", "condition"])["right"].mean().to_dict()
    return InstrumentScores(
        exp1_control=accuracy[1, "control"],
        exp1_experimental=accuracy[1, "experimental"],
        exp2_control=accuracy[2, "control"],
        exp2_experimental=accuracy[2, "experimental"],
        phrases=phrases,
    )


def strictly_ranked(phrase: Phrase, words: Sequence[str], scores: FloatArray) -> bool:
    """Table 3's rule: the instrument strictly first, and any runner-up strictly second."""
    order = np.argsort(-scores)
    wanted = [word for word in (phrase.instrument, phrase.runner_up) if word]
    return all(
        words[order[rank]] == word and scores[order[rank]] > scores[order[rank + 1]] + TIE
        for rank, word in enumerate(wanted)
    )


def _judge(ranker: Ranker, phrase: Phrase) -> dict[str, object]:
    scores = np.asarray(ranker.log_scores((phrase.verb, phrase.theme), INSTRUMENTS), float)
    first, second = np.argsort(-scores, kind="stable")[:2]
    right = strictly_ranked(phrase, INSTRUMENTS, scores)
    return {"first": INSTRUMENTS[first], "second": INSTRUMENTS[second], "right": right}
