"""The built-in tasks as terminal text."""

import pandas as pd

from conjunct.report.text import table


def catalogue_text(catalogue: pd.DataFrame) -> str:
    """A line a task, with its settings and their defaults."""
    rows = [
        (name, summary, " ".join(_setting(*pair) for pair in settings.items()))
        for name, summary, settings in catalogue.itertuples(index=False)
    ]
    return table(["task", "what must be learned", "--set"], rows, left=3, indent=0)


def _setting(name: str, default: object) -> str:
    return f"{name}=.." if default == () else f"{name}={str(default).lower()}"
