"""A quantity's spread over runs or subjects."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Spread:
    """The mean and the sample standard deviation; NaN where there are too few values."""

    mean: float
    sd: float

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Spread":
        """Of those values that are defined."""
        known = [value for value in values if value is not None and np.isfinite(value)]
        return cls(
            float(np.mean(known)) if known else np.nan,
            float(np.std(known, ddof=1)) if len(known) > 1 else np.nan,
        )
