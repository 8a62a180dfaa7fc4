"""Say which rows of a table train and which test."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, quoted
from conjunct._core.types import BoolArray
from conjunct.tasks.columns import (
    factorize,
    find_column,
    locate,
    natural_order,
    rows_with,
    source_of,
)
from conjunct.tasks.numbers import MISSING

SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), "validation"),
}
_ROLES = SPLIT_WORDS | dict.fromkeys(MISSING, "blank split")


@dataclass(frozen=True)
class Division:
    """Masks of shape (n_rows,), and the number of rows in neither, by reason."""

    train: BoolArray
    test: BoolArray
    left_out: dict[str, int] = field(default_factory=dict)


def by_column(frame: pd.DataFrame, column: str, test_value: object = None) -> Division:
    """Divide by a column that says train or test, or in which ``test_value`` marks the test.

    Beside a ``test_value``, the rows that say train are the training rows. If none does, all the
    rest are, but for validation and blank rows.
    """
    column = find_column(frame, column)
    codes, labels = factorize(frame[column])
    roles = np.array([_ROLES.get(label.casefold(), "other") for label in labels], object)[codes]
    if test_value is not None:
        is_test = rows_with(frame, column, test_value, exact=False)
        is_test |= roles == SPLIT_WORDS.get(str(test_value).casefold())
        roles[roles == "test"] = "other split"
        roles[is_test] = "test"
        roles[roles == "other"] = "other split" if (roles == "train").any() else "train"
    for row in np.flatnonzero(roles == "other")[:1]:
        raise InputError(
            f"{locate(frame, row)}: {labels[codes[row]]!r} in column {column!r} is not train, test "
            f"or val. Say which of {quoted(natural_order(labels), 6)} marks the test rows "
            "with --test-value."
        )
    counts = {str(role): int(count) for role, count in pd.Series(roles).value_counts().items()}
    for role, name in (("train", "training"), ("test", "test")):
        if not counts.pop(role, 0):
            raise InputError(
                f"column {column!r} of {source_of(frame)} marks no {name} rows: it holds "
                f"{quoted(natural_order(labels), 6)}. Check --split and --test-value."
            )
    return Division(roles == "train", roles == "test", counts)


def by_mask(frame: pd.DataFrame, mask: Any) -> Division:
    """Divide by a mask that is true for the test rows."""
    is_test = np.asarray(mask)
    if is_test.dtype != bool or is_test.shape != (len(frame),):
        raise InputError(
            f"split must name a column or be {len(frame):,} booleans, true for the test rows, "
            f"but got {is_test.dtype} values of shape {is_test.shape}."
        )
    if is_test.all() or not is_test.any():
        raise InputError("split must be true for some rows, the test rows, and false for others.")
    return Division(~is_test, is_test)


def by_position(n_rows: int, train_rows: int) -> Division:
    """The first rows train and the rest test."""
    if not 0 < train_rows < n_rows:
        raise InputError(
            f"--train-rows must leave rows on both sides, but got {train_rows:,} of {n_rows:,}."
        )
    is_train = np.arange(n_rows) < train_rows
    return Division(is_train, ~is_train)
