"""Rows among the data that are not data: comments, repeated headers, totals and footnotes."""

import numpy as np
import pandas as pd

from conjunct.tasks.columns import counted
from conjunct.tasks.numbers import looks_numeric

_MOST_BELOW = 60
_TOTALS = ("total", "totals", "grand total")
_STATISTICS = ("sum", "mean", "average", "median", "sd", "std", "stdev", "sem")


def without_remarks(
    body: pd.DataFrame,
    header: "pd.Series[str]",
    widths: "pd.Series[int]",
    name: str,
    notes: list[str],
) -> pd.DataFrame:
    """Drop copies of the header, comment lines, and totals and remarks under the table."""
    if body.shape[1] < 2 or body.empty:
        return body
    first, own = body.iloc[:, 0], widths[body.index]
    suspects = body[first == header.iloc[0]]
    repeats = suspects.index[(suspects == header).all(axis="columns")]
    is_comment = first.str.startswith("#") & (own == 1)
    is_comment |= first.str.startswith("# ") & (own != own.median())
    footer = pd.Index(_footer(body, widths), dtype=int)
    dropped = repeats.union(body.index[is_comment]).union(footer)
    if len(dropped):
        notes.append(
            f"skipped {counted(len(dropped))} of {name} as remarks, totals or repeated headers, "
            f"from row {dropped[0]} ({first[dropped[0]][:40]!r})."
        )
        return body.drop(index=dropped)
    return body


def _footer(body: pd.DataFrame, widths: "pd.Series[int]") -> list[int]:
    """The last rows, if they are a total, or remarks set apart from the table."""
    tail = body.iloc[-_MOST_BELOW:]
    footer: list[int] = []
    lone: list[int] = []
    for position in range(len(tail) - 1, 0, -1):
        row, cells = int(tail.index[position]), tail.iloc[position]
        is_summary = _is_summary(cells, body.loc[: row - 1])
        is_short = widths[row] < widths[tail.index].median()
        is_apart = tail.index[position - 1] < row - 1
        if not (is_summary or (cells != "").sum() == 1 or (is_short and is_apart)):
            break
        lone.append(row)
        if is_summary or widths[row] == 1 or is_apart:
            footer = lone.copy()
    return footer


def _is_summary(cells: "pd.Series[str]", above: pd.DataFrame) -> bool:
    """Whether a row sums up those above it. "Mean" and "sum" are also items, so it must show."""
    texts = cells[cells != ""]
    label = texts.iloc[0].casefold().rstrip(":")
    if label not in _TOTALS + _STATISTICS or (above[texts.index[0]] == texts.iloc[0]).any():
        return False
    numbers = texts[texts != texts.iloc[0]]
    if not looks_numeric(numbers).all():
        return False
    blank = above[cells.index[cells == ""]]
    if label in _TOTALS and not blank.empty:
        return True
    if any((c != "").mean() > 0.5 and not looks_numeric(c).any() for _, c in blank.items()):
        return True  # It lacks an item, where rows have one.
    values = pd.concat([above[numbers.index], numbers.to_frame().T]).apply(
        pd.to_numeric, errors="coerce"
    )
    summary = values.iloc[:-1].agg("sum" if label in (*_TOTALS, "sum") else "mean")
    return (
        len(above) > 2
        and len(numbers) > 0
        and bool(np.isclose(values.iloc[-1], summary, rtol=1e-3).all())
    )
