"""Find a frame's columns by name, and read them as items.

A frame from ``read_table`` is indexed by its file's row numbers and carries the file's name in
``attrs["source"]``, so that a message can point at the cell. Any other frame is "the table".
"""

import datetime
import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, hint, quoted
from conjunct._core.types import BoolArray, IntArray

_NUMBER = re.compile(r"[+\-−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")


def as_frame(frame: Any) -> pd.DataFrame:
    """A pandas or polars frame, an Arrow table or a dict of columns, with text for names."""
    if isinstance(frame, dict):
        frame = pd.DataFrame(frame)
    elif hasattr(frame, "to_pandas"):
        frame = frame.to_pandas()
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"expected a pandas or polars DataFrame, but got {type(frame).__name__}.")
    return frame.set_axis([str(name) for name in frame.columns], axis="columns")


def source_of(frame: pd.DataFrame) -> str:
    """What to call a frame in messages."""
    return str(frame.attrs.get("source", "the table"))


def locate(frame: pd.DataFrame, position: int | np.integer[Any]) -> str:
    """``yields.csv, row 12``: where the row at this position came from."""
    return f"{source_of(frame)}, row {frame.index[int(position)]}"


def matching_columns(frame: pd.DataFrame, name: str) -> list[str]:
    """The columns of exactly this name, or else those that differ only in case and spaces."""
    exact = [column for column in frame.columns if column == name]
    # NumPy writes "# " before the first name.
    spellings = (fold(name), f"# {fold(name)}")
    return exact or [column for column in frame.columns if fold(str(column)) in spellings]


def find_column(frame: pd.DataFrame, name: str) -> str:
    """The frame's own spelling of a column's name, or an error with the nearest one."""
    found = matching_columns(frame, str(name))
    if len(found) == 1:
        return found[0]
    numbered = re.compile(re.escape(fold(str(name))) + r" \(\d+\)")
    found = found or [column for column in frame.columns if numbered.fullmatch(fold(str(column)))]
    if len(found) > 1:
        way_out = "Name one of them" if len(set(found)) > 1 else "Rename all but one"
        raise InputError(
            f"{source_of(frame)} has {len(found)} columns called {name!r}: {quoted(found)}. "
            f"{way_out}."
        )
    advice = hint(str(name), map(str, frame.columns))
    if "source" in frame.attrs and advice.startswith("Choose"):
        advice += " If these are not the names, use --header-row or --columns."
    raise InputError(f"{source_of(frame)} has no column {name!r}. {advice}")


def fold(name: str) -> str:
    """A name without regard to letter case or stray spaces."""
    return " ".join(name.split()).casefold()


def as_text(cell: object) -> str:
    """One cell as an item. Text stays as typed but for outer spaces; 1.0 is 1; missing is blank."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, (float, np.floating)):
        return "" if math.isnan(cell) else str(cell + 0).removesuffix(".0")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).strip()


def factorize(column: "pd.Series[Any]") -> tuple[IntArray, list[str]]:
    """A column as codes, shape (n_rows,), into its distinct items in order of first appearance."""
    if column.dtype == object:  # Cells of mixed types: True equals 1, and a list has no hash.
        column = column.map(as_text)
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    is_float = pd.api.types.is_float_dtype(column)  # As Python floats, float32's would grow digits.
    cells = distinct.to_numpy(None if is_float else object)
    merged, items = pd.factorize(np.array([as_text(cell) for cell in cells], object))
    return merged[codes], list(items)


def as_items(column: "pd.Series[Any]") -> "pd.Series[str]":
    """A column as items: text, with a blank for a missing cell."""
    codes, items = factorize(column)
    return pd.Series(np.array(items, object)[codes], column.index, name=column.name)


def encode(*columns: "pd.Series[Any]") -> tuple[list[IntArray], tuple[str, ...]]:
    """Each column's codes into the items that they hold between them, in natural order."""
    parts = [factorize(column) for column in columns]
    items = natural_order({item for _, own in parts for item in own})
    position = {item: index for index, item in enumerate(items)}
    return [np.array([position[i] for i in own], int)[codes] for codes, own in parts], items


def natural_order(items: Iterable[str]) -> tuple[str, ...]:
    """Blank first, then numbers by value, then words, with ``a2`` before ``a10``."""

    def key(item: str) -> tuple[Any, ...]:
        if (value := item_value(item)) is not None:
            return 1, value, item
        pieces: list[Any] = re.split(r"([0-9]+)", item.casefold())
        pieces[1::2] = map(float, pieces[1::2])
        return 2 if item else 0, pieces, item

    return tuple(sorted(items, key=key))


def item_value(item: str) -> float | None:
    """The number that an item spells, if it spells one."""
    return float(item.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(item) else None


def loosely(item: str) -> str | float:
    """What an item has in common with its other spellings: ``Wt`` and ``WT``, ``1`` and ``1.0``."""
    value = item_value(item)
    return fold(item) if value is None else value


def rows_with(frame: pd.DataFrame, column: str, value: object, *, exact: bool = True) -> BoolArray:
    """Which rows hold a value, in any spelling or, if ``exact``, in this one if any row has it."""
    column = find_column(frame, column)
    codes, items = factorize(frame[column])
    wanted = as_text(value)
    found = [item == wanted for item in items]
    if not (exact and any(found)):
        found = [loosely(item) == loosely(wanted) for item in items]
    if not any(found):
        raise InputError(
            f"no row of {source_of(frame)} has {wanted!r} in {column!r}. "
            f"{hint(wanted, natural_order(items))}"
        )
    return np.array(found)[codes]


def counted(count: int | np.integer[Any], noun: str = "row") -> str:
    """``1 row``, ``2,000 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
