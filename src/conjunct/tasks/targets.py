"""Decide whether a target holds numbers or classes, and read it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, require_choice
from conjunct._core.types import BoolArray, FloatArray
from conjunct.tasks.columns import as_text, encode, source_of
from conjunct.tasks.numbers import MISSING, Parsed, parse_numbers, refuse_words

# "none" and "." stand for a missing number, but are as good a class as any.
_MISSING_CLASS = set(MISSING) - {"none", "."}
_FEW_CLASSES = 4
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Target:
    """A target column: numbers or positions in ``classes``, shape (n_rows,), NaN if absent."""

    y: FloatArray
    classes: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()

    def within(self, used: BoolArray) -> "Target":
        """The same target, without the classes that none of the used rows has."""
        if self.classes is None:
            return self
        known = used & ~np.isnan(self.y)
        kept, positions = np.unique(self.y[known].astype(int), return_inverse=True)
        y = np.full(len(self.y), np.nan)
        y[known] = positions
        return Target(y, tuple(self.classes[position] for position in kept), self.notes)


def read_target(
    frames: Sequence[pd.DataFrame],
    column: str,
    target_type: str | None,
    flag: str = "--target-type",
) -> Target:
    """The target of every row of the frames, one frame after another.

    Numbers with more than two values are numbers. Anything else is a class.
    """
    if target_type is not None:
        require_choice("target type", target_type, ("number", "class"))
    parts = [parse_numbers(frame, column) for frame in frames]
    has_words = any(part.is_word.any() for part in parts)
    if has_words and target_type == "class":
        return _text_classes(frames, column, {""}, flag)
    if has_words and target_type is None and not _mostly_numbers(frames, column, parts):
        return _text_classes(frames, column, _MISSING_CLASS, flag)
    advice = "" if target_type else f", or pass {flag} class if the values are classes"
    for frame, part in zip(frames, parts, strict=True):
        refuse_words(frame, column, part, advice)
    y = np.concatenate([part.values for part in parts])
    values = np.unique(y[~np.isnan(y)])
    if target_type == "number" or (target_type is None and len(values) > 2):
        check_magnitude(values, f"{column!r} in {source_of(frames[0])}")
        return Target(y)
    _refuse_free_text(frames[0], column, len(values), int((~np.isnan(y)).sum()))
    positions = np.where(np.isnan(y), np.nan, np.searchsorted(values, y))
    return Target(positions, tuple(map(as_text, values)))


def check_magnitude(values: FloatArray, name: str) -> None:
    """Refuse numbers whose squares would overflow or vanish."""
    largest = np.abs(values).max(initial=0)
    if largest and not 1e-100 <= largest <= 1e100:
        raise InputError(
            f"{name} reaches {largest:.3g}, and must reach between 1e-100 and 1e100. "
            "Change its unit, or take logarithms."
        )


def _mostly_numbers(frames: Sequence[pd.DataFrame], column: str, parts: Sequence[Parsed]) -> bool:
    """Whether numbers hold their own against words, by rows or by distinct values."""
    values = np.concatenate([part.values[~np.isnan(part.values)] for part in parts])
    words = pd.concat([f[column][part.is_word] for f, part in zip(frames, parts, strict=True)])
    return len(values) >= len(words) or len(np.unique(values)) > words.astype(str).nunique()


def _text_classes(
    frames: Sequence[pd.DataFrame], column: str, missing: set[str], flag: str
) -> Target:
    parts, texts = encode(*(frame[column] for frame in frames))
    codes = np.concatenate(parts)
    is_class = np.array([text.casefold() not in missing for text in texts])
    _refuse_free_text(frames[0], column, int(is_class.sum()), int(is_class[codes].sum()))
    notes = tuple(
        f"{text!r} in {column!r} was read as a missing target. If it is a class, pass {flag} class."
        for text, kept in zip(texts, is_class, strict=True)
        if text and not kept
    )
    return Target(codes.astype(float), texts, notes).within(is_class[codes])


def _refuse_free_text(frame: pd.DataFrame, column: str, n_classes: int, n_rows: int) -> None:
    if n_classes > max(_FEW_CLASSES, _NEARLY_ALL * n_rows):
        raise InputError(
            f"{column!r} in {source_of(frame)} has {n_classes:,} different values in {n_rows:,} "
            "rows, so they are not classes. Free text and sequences are out of scope: "
            "name a target that holds numbers or classes."
        )
