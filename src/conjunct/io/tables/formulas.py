"""Keep text from becoming a formula in a spreadsheet, in a way that reading undoes.

Text that starts like a formula gets an apostrophe in front. So does such text that already has
apostrophes in front, which is what makes the rule reversible.
"""

import numpy as np
import pandas as pd

from conjunct._core.types import BoolArray
from conjunct.tasks.numbers import looks_numeric


def defuse(text: "pd.Series[str]") -> "pd.Series[str]":
    """Put an apostrophe before each cell that a spreadsheet would run."""
    risky = _is_risky(text, r"'*[=+\-@]")
    return text.mask(risky, "'" + text) if risky.any() else text


def restore(text: "pd.Series[str]") -> "pd.Series[str]":
    """Undo ``defuse``."""
    if not text.str.startswith("'").any():
        return text
    defused = _is_risky(text, r"'+[=+\-@]")
    return text.mask(defused, text.str.slice(1)) if defused.any() else text


def _is_risky(text: "pd.Series[str]", start: str) -> BoolArray:
    risky = np.array(text.str.match(start), bool)
    if risky.any():
        bare = text[risky].str.lstrip("'")
        risky[risky] = ~looks_numeric(bare) & ~bare.isin(["+", "-"]).to_numpy()
    return risky
