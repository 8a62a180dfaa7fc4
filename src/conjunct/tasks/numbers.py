"""Read a column as numbers, however they are spelt, and never guess between two values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from conjunct._core.errors import InputError
from conjunct._core.types import BoolArray, FloatArray
from conjunct.tasks.columns import as_items, find_column, locate

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".")
"""How a missing number is written, in lower case."""

_SPACERS = " '’\u00a0\u202f\u2009"
_UNIT = r"^[$€£]\s*|\s*[%$€£]$"


def _pattern(decimal: str) -> str:
    """A number with this decimal mark, whose thousands may be set off by the other mark."""
    spacers = _SPACERS + ("," if decimal == "." else ".")
    whole = rf"(\d+|[1-9]\d{{0,2}}([{spacers}]\d{{3}})+)"
    return rf"^[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


@dataclass(frozen=True)
class Parsed:
    """A column sorted into numbers, words and missing cells. Both arrays have shape (n_rows,)."""

    values: FloatArray
    is_word: BoolArray


def as_numbers(frame: pd.DataFrame, column: str) -> FloatArray:
    """A column as finite numbers, with NaN where one is missing. A stray word is an error."""
    column = find_column(frame, column)
    parsed = parse_numbers(frame, column)
    refuse_words(frame, column, parsed)
    return parsed.values


def refuse_words(frame: pd.DataFrame, column: str, parsed: Parsed, advice: str = "") -> None:
    """Name the first row whose cell is neither a finite number nor missing."""
    strays = np.flatnonzero(parsed.is_word | np.isinf(parsed.values))
    if strays.size:
        others = f" (nor are {strays.size - 1:,} more)" if strays.size > 1 else ""
        cell = as_items(frame[column].iloc[strays[:1]]).iloc[0]
        raise InputError(
            f"{locate(frame, strays[0])}: {cell[:60]!r} in column {column!r} is not a finite "
            f"number{others}. Correct it or leave it blank{advice}."
        )


def parse_numbers(frame: pd.DataFrame, column: str) -> Parsed:
    """Read what numbers there are in a column.

    The decimal mark is ``frame.attrs["decimal"]``, or else the one that fits more of the cells.
    """
    cells = frame[column]
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return Parsed(cells.to_numpy(float, na_value=np.nan), np.zeros(len(cells), bool))
    text = _arrow_text(cells)
    is_missing = _mask(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)))
    mark = frame.attrs.get("decimal")
    values = None if mark == "," or _comma_is_usual(frame) else _read_plain(text, is_missing)
    if values is None:
        text = _without_unit(pc.replace_substring(text, "−", "-"), is_missing)
        values = _read(text, mark) if mark else _read_either_way(text, frame, column)
    return Parsed(values, np.isnan(values) & ~is_missing)


def looks_numeric(cells: "pd.Series[Any]") -> BoolArray:
    """Which cells spell a number, with either decimal mark."""
    text = pc.replace_substring(_arrow_text(cells), "−", "-")
    text = pc.replace_substring_regex(text, _UNIT, "")
    return _mask(pc.match_substring_regex(text, f"{_pattern('.')}|{_pattern(',')}"))


def _arrow_text(cells: "pd.Series[Any]") -> Any:
    text = cells if isinstance(cells.dtype, pd.StringDtype) else as_items(cells)
    return pc.utf8_trim_whitespace(pc.fill_null(pa.array(text, pa.large_string()), ""))


def _mask(flags: Any) -> BoolArray:
    return np.asarray(flags, dtype=bool)


def _without_unit(text: Any, is_missing: BoolArray) -> Any:
    """Drop a percent or currency sign that most cells carry; those without it become words."""
    has_unit = _mask(pc.match_substring_regex(text, _UNIT))
    if 2 * has_unit.sum() <= (~is_missing).sum():
        return text
    return pc.if_else(has_unit, pc.replace_substring_regex(text, _UNIT, ""), "")


def _comma_is_usual(frame: pd.DataFrame) -> bool:
    """Semicolons part the cells in the countries where the comma is the decimal mark."""
    return frame.attrs.get("delimiter") == ";"


def _read_plain(text: Any, is_missing: BoolArray) -> FloatArray | None:
    """The fast way, for a column that is all numbers as programs write them."""
    try:
        return np.array(pc.cast(pc.if_else(is_missing, "nan", text), pa.float64()), dtype=float)
    except pa.ArrowInvalid:
        return None


def _read(text: Any, decimal: str) -> FloatArray:
    """The cells' values under one decimal mark, with NaN for those that do not fit it."""
    numbers = pc.if_else(pc.match_substring_regex(text, _pattern(decimal)), text, "nan")
    digits = pc.replace_substring_regex(numbers, rf"[^0-9eEna+\-{decimal}]", "")
    return np.array(pc.cast(pc.replace_substring(digits, ",", "."), pa.float64()), dtype=float)


def _read_either_way(text: Any, frame: pd.DataFrame, column: str) -> FloatArray:
    has_commas = bool(pc.any(pc.match_substring(text, ",")).as_py())
    comma_is_usual = _comma_is_usual(frame)
    by_point = _read(text, ".")
    if not has_commas and not comma_is_usual:
        return by_point
    by_comma = _read(text, ",")
    lead = int(np.isnan(by_point).sum() - np.isnan(by_comma).sum())
    if lead:
        return by_comma if lead > 0 else by_point
    if has_commas and comma_is_usual:
        return by_comma
    differ = np.flatnonzero((by_point < by_comma) | (by_point > by_comma))
    if differ.size:
        row = differ[0]
        raise InputError(
            f"{locate(frame, row)}: {frame[column].iloc[row]!r} in column {column!r} could be "
            f"{by_point[row]:g} or {by_comma[row]:g}. Say which with --decimal . or --decimal ,"
        )
    return by_point
