"""Find the table in a grid of cells: its header, and the rows that are data."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, quoted
from conjunct._core.types import BoolArray
from conjunct.io.tables.grid import Grid
from conjunct.io.tables.remarks import without_remarks
from conjunct.tasks.columns import counted, fold
from conjunct.tasks.division import SPLIT_WORDS
from conjunct.tasks.numbers import MISSING, looks_numeric

_SAMPLE_ROWS = 1000
_SAMPLE_COLUMNS = 60
_MOST_ABOVE = 50


class _Sample:
    """The first rows of a grid, to judge whether a row is like those below it.

    Rows are positions among the rows that are not empty.
    """

    def __init__(self, cells: pd.DataFrame) -> None:
        self.cells = cells.iloc[:_SAMPLE_ROWS, :_SAMPLE_COLUMNS].to_numpy(object)
        flat = pd.Series(self.cells.ravel(), dtype=str)
        self.filled = self.cells != ""
        self.numeric = looks_numeric(flat).reshape(self.cells.shape)
        missing = flat.str.lower().isin(MISSING).to_numpy().reshape(self.cells.shape)
        self.word = ~self.numeric & ~missing
        self.split_word = flat.str.lower().isin(SPLIT_WORDS).to_numpy().reshape(self.cells.shape)
        self.after_gap = np.diff(cells.index[:_SAMPLE_ROWS], prepend=0) > 1

    def first_full_row(self, padded: BoolArray) -> int:
        """The first row that reaches across the table, as titles and remarks do not.

        ``padded`` marks the rows with a cell, if only a blank one, in the last column.
        """
        wide = self.filled[self.filled.sum(axis=1) > 1]
        if not len(wide):
            return 0
        dense = np.flatnonzero(wide.mean(axis=0) >= 0.5)
        if not dense.size:
            return int(self.filled.sum(axis=1).argmax())
        counts = self.filled.sum(axis=1)
        all_but_one = padded[: len(counts)] & (counts >= max(dense.size - 1, 3))
        reaches = self.filled[:, dense[-1]] | all_but_one
        return int(np.argmax((2 * counts > max(dense.size, 2)) & reaches))

    def evidence(self, row: int) -> tuple[BoolArray, BoolArray, BoolArray]:
        """By column: whether numbers lie below, whether items recur, whether the cell fits."""
        below = np.arange(len(self.cells)) > row
        below &= (self.cells != self.cells[row]).any(axis=1)  # A header may be repeated.
        numbers = self.numeric[below].sum(axis=0) > self.word[below].sum(axis=0)
        filled = [column[column != ""] for column in self.cells[below].T]
        recurring = np.array([0 < 2 * len(set(column)) <= len(column) for column in filled])
        recurs = (self.cells[below] == self.cells[row]).any(axis=0) & self.filled[row]
        return numbers, recurring & ~numbers, np.where(numbers, self.numeric[row], recurs)

    def is_data(self, row: int) -> bool:
        """Whether a row is plainly one of the rows below it."""
        numbers, items, fits = self.evidence(row)
        if not numbers.any():
            return bool(fits[self.filled[row]].all())
        has_numbers = fits[numbers].any() and not self.word[row, numbers].any()
        under_names = row > 0 and self.word[row - 1].mean() > 0.5
        return bool(has_numbers and (fits[items].any() or not items.any() or under_names))

    def is_odd(self, row: int) -> bool:
        """Whether a row is like none of those below, in columns where rows are alike."""
        if row >= len(self.cells):
            return False
        numbers, items, fits = self.evidence(row)
        telling = numbers if numbers.any() else items
        if not self.word[row, telling].any() or fits.any():
            return False
        # In a short table, new items are no surprise; a word over every number still is.
        return bool(numbers.sum() + items.sum() > 1 and (numbers.any() or items.sum() > 2))

    def is_second_header(self, row: int) -> bool:
        """Whether an odd row is plainly a header. A control with a word for a number is odd too."""
        if not self.is_odd(row):
            return False
        numbers, _, _ = self.evidence(row)
        upper, own = self.cells[row - 1], self.cells[row]
        names = upper[(self.filled[row - 1] | self.filled[row]).nonzero()]
        under_groups = len(set(names) - {""}) < len(names) or self.numeric[row - 1].any()
        rewords = any(
            a and fold(a) in fold(b) for a, b in zip(upper, own, strict=True) if len(a) > 2
        )
        all_words = numbers.sum() > 1 and self.word[row, numbers].all()
        under_title = self.after_gap[row] or upper[0].startswith("# ")
        over_split = (
            self.split_word[row + 1 :].any(axis=0) & self.word[row] & ~self.split_word[row]
        ).any()
        signs = (under_groups, under_title, rewords, all_words, over_split, self.is_units(row))
        return any(signs)

    def is_units(self, row: int) -> bool:
        """Whether a row is a second header with no cell that could be an item."""
        if not self.is_odd(row):
            return False
        numbers, _, _ = self.evidence(row)
        return all(cell[:1] in "([" for cell in self.cells[row, ~numbers])


def find_table(
    grid: Grid, name: str, header_row: int | None, columns: Sequence[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    """The data under its column names, and notes on whatever was not taken as data."""
    if header_row is not None and columns:
        raise InputError("give --header-row or --columns, not both.")
    filled = grid.cells != ""
    cells = grid.cells.loc[filled.any(axis="columns"), filled.any()]
    if cells.empty:
        raise InputError(f"{name} is empty.")
    widths = pd.Series(grid.widths, grid.cells.index)
    notes: list[str] = []
    if columns:
        header = _given_header(cells, name, columns, grid.cells.columns)
        body, width = cells, int(widths[cells.index].mode().max())
    else:
        header, row, last = _find_header(cells, widths, name, header_row, notes)
        body, width = cells.loc[last + 1 :], int(widths[row])
    body = without_remarks(body, header, widths, name, notes)
    if not columns and _has_row_names(body, widths, width):
        header, width = header.shift(1, fill_value=""), width + 1
        notes.append(f"the header of {name} is one cell short: its first column names the rows.")
    _check_widths(body, header, widths, width, name, notes)
    if body.empty:
        raise InputError(f"{name} has a header but no rows.")
    header = header[(header != "") | (body != "").any()]
    names = _unique_names(header, name, notes)
    return body[header.index].set_axis(names, axis="columns"), notes


def _given_header(
    cells: pd.DataFrame, name: str, columns: Sequence[str], every_column: pd.Index
) -> "pd.Series[str]":
    """The user's names, which may count the empty columns or pass over them."""
    for labels in (cells.columns, every_column):
        if len(labels) == len(columns):
            return pd.Series(list(columns), labels, dtype=str)[cells.columns]
    raise InputError(
        f"--columns gives {counted(len(columns), 'name')}, but {name} has "
        f"{counted(cells.shape[1], 'column')}. Name them all, or check --delimiter."
    )


def _find_header(
    cells: pd.DataFrame,
    widths: "pd.Series[int]",
    name: str,
    header_row: int | None,
    notes: list[str],
) -> tuple["pd.Series[str]", int, int]:
    """The names, the row that they are in, and the last row above the data."""
    if header_row is not None:
        if header_row not in cells.index:
            raise InputError(f"--header-row: {name} has nothing in row {header_row}.")
        below = cells.loc[header_row:]
        if not _Sample(below).is_units(1):
            return below.iloc[0], header_row, header_row
        notes.append(f"skipped row {below.index[1]} of {name}, which holds units.")
        return below.iloc[0], header_row, int(below.index[1])
    sample = _Sample(cells)
    last = sample.first_full_row(widths[cells.index].to_numpy() >= int(cells.columns[-1]))
    if sample.is_data(last):
        if last == 0 or sample.filled[last - 1].sum() < 2:
            raise InputError(
                f"{name}, row {cells.index[last]}: {quoted(cells.iloc[last], 5)} looks like data, "
                f"not a header. Name the columns with --columns A,B,... or, if it is the header, "
                f"pass --header-row {cells.index[last]}."
            )
        last -= 1
    else:
        while last < _MOST_ABOVE and sample.is_second_header(last + 1):
            last += 1
        if sample.is_odd(last + 1):
            odd = cells.iloc[last + 1]
            notes.append(
                f"{name}, row {odd.name} ({quoted(odd, 4)}) is unlike the rest, and was read as "
                f"data. If it is a header, pass --header-row {odd.name}."
            )
    rows = [cells.iloc[last]]
    if last > 0 and _is_upper_header(cells, last - 1):
        rows.insert(0, cells.iloc[last - 1])
    header = max(rows, key=lambda row: row[row != ""].nunique())
    row = int(str(header.name))
    if last > 0:
        notes.append(
            f"took row {row} of {name} as the header, and the data from row "
            f"{cells.index[last] + 1} on. If that is wrong, pass --header-row."
        )
    for other in rows:
        header = header.where(header != "", other)
    return header, row, int(cells.index[last])


def _is_upper_header(cells: pd.DataFrame, position: int) -> bool:
    """Whether a row is the upper of two header rows, and not a title that holds delimiters."""
    row = cells.iloc[position]
    in_use = (cells.iloc[position + 1 : position + _SAMPLE_ROWS] != "").any()
    touches = cells.index[position + 1] == cells.index[position] + 1
    is_comment = row.iloc[0].startswith("# ")
    overhangs = (row[~in_use] != "").sum() > 1
    return bool((row != "").sum() > 1 and touches and not is_comment and not overhangs)


def _has_row_names(body: pd.DataFrame, widths: "pd.Series[int]", width: int) -> bool:
    """Whether this is a table as R writes it, with no name over its first column."""
    one_longer = len(body) > 1 and (widths[body.index] == width + 1).all()
    return bool(one_longer and width + 1 in body.columns and body.iloc[:, 0].is_unique)


def _check_widths(
    body: pd.DataFrame,
    header: "pd.Series[str]",
    widths: "pd.Series[int]",
    width: int,
    name: str,
    notes: list[str],
) -> None:
    """Refuse a row whose cells have shifted past the header, and note rows that stop short."""
    named = int(header.index[header != ""].max()) if (header != "").any() else width
    own = widths[body.index]
    spills = (own > width) & (body.loc[:, named + 1 :] != "").any(axis="columns")
    for row in body.index[spills][:1]:
        raise InputError(
            f"{name}, row {row}: {counted(int(own[row]), 'cell')}, but the header has {width}. "
            "Put quotes around a cell that holds the delimiter, or check --delimiter and "
            "--header-row."
        )
    if len(short := body.index[own < named]):
        notes.append(
            f"{name} has {counted(len(short))} with fewer cells than the header, from row "
            f"{short[0]}. The cells missing at the end were read as blank."
        )


def _unique_names(header: "pd.Series[str]", name: str, notes: list[str]) -> list[str]:
    """Name the unnamed columns by position, and number those that share a name."""
    names = [" ".join(text.split()) or f"column {label}" for label, text in header.items()]
    while repeated := [text for text, count in Counter(names).items() if count > 1]:
        places = [place for place, text in enumerate(names) if text == repeated[0]]
        for number, place in enumerate(places, start=1):
            names[place] += f" ({number})"
        notes.append(
            f"{name} has {len(places)} columns called {repeated[0]!r}. "
            f"They are now {quoted((names[place] for place in places), 4)}."
        )
    return names
