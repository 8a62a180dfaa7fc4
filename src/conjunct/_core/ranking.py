"""What graphs and language models have in common: they score candidates for a phrase."""

from collections.abc import Sequence
from typing import Protocol

from conjunct._core.types import FloatArray


class Ranker(Protocol):
    """A model of which word goes with a phrase."""

    def log_scores(self, phrase: Sequence[str], candidates: Sequence[str]) -> FloatArray:
        """One score a candidate, higher for a better one, and ``-inf`` for an impossible one."""
        ...
