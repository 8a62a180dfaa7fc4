"""One type for built-in tasks and users' tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from conjunct._core.types import BoolArray, FloatArray, IntArray
from conjunct.tasks.columns import as_frame

TargetType: TypeAlias = Literal["number", "class"]


@dataclass(frozen=True, eq=False)
class Rows:
    """The training rows or the test rows of a task, in input order.

    Attributes:
        frame: The rows as they came, with every column.
        codes: Shape (n_rows, n_components). Each item's position in ``Task.items``.
        y: Shape (n_rows,). The number, or the position in ``Task.classes``; NaN if absent.
    """

    frame: pd.DataFrame
    codes: IntArray
    y: FloatArray

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def has_target(self) -> BoolArray:
        """Which rows have a target."""
        return ~np.isnan(self.y)

    def take(self, rows: IntArray | BoolArray) -> "Rows":
        """Some of the rows, by position or by mask."""
        return Rows(self.frame.iloc[rows], self.codes[rows], self.y[rows])


@dataclass(frozen=True, eq=False)
class Task:
    """Combinations of items, their targets, and which are held out.

    Attributes:
        name: What to call the task in summaries.
        components: The names of the columns that hold items.
        items: For each component, its items as text, in natural order.
        train: The training rows. If the task has a target, each of them has one.
        test: The test rows, whose targets may be absent.
        target: The name of the target column, if there is one.
        classes: The target's classes, or ``None`` for numbers. Of two, the second is +1.
        excluded_classes: Classes that are trained on but are never an answer to a test row.
        symmetric: Two components that share their items and whose order means nothing.
        letters: The packed column that the components were taken from, if there is one.
        unmeasured: Whether the test rows are just what is left to measure, and no benchmark.
        left_out: How many rows of the table are in neither set, by reason.
        notes: What the user should know about how the table was understood.
    """

    name: str
    components: tuple[str, ...]
    items: tuple[tuple[str, ...], ...] = field(repr=False)
    train: Rows = field(repr=False)
    test: Rows = field(repr=False)
    target: str | None = None
    classes: tuple[str, ...] | None = None
    excluded_classes: tuple[str, ...] = ()
    symmetric: tuple[str, str] | None = None
    letters: str | None = None
    unmeasured: bool = False
    left_out: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @staticmethod
    def from_frame(
        frame: Any,
        *,
        components: Sequence[str] | None = None,
        letters: str | None = None,
        target: str | None = None,
        target_type: TargetType | None = None,
        split: Any = None,
        test_value: object = None,
        test: Any = None,
        train_rows: int | None = None,
        unmeasured: bool = False,
        symmetric: Sequence[str] | None = None,
        excluded_classes: Sequence[str] = (),
        name: str | None = None,
    ) -> "Task":
        """Make a task of a pandas or polars DataFrame, which is not changed.

        Give one of ``components`` and ``letters``, and one of ``split``, ``test``,
        ``train_rows`` and ``unmeasured``. Training rows with no target are left out and counted.

        Args:
            frame: One row a measurement.
            components: The columns that hold items.
            letters: A column in which each position that varies is a component.
            target: The column to predict, or ``None`` for an experiment not yet run.
            target_type: By default, numbers with more than two values are numbers.
            split: A column that says train or test, or booleans that are true for test rows.
            test_value: The value that marks test rows in the ``split`` column.
            test: A second frame, of test rows, which needs no target.
            train_rows: How many rows train, from the top. The rest test.
            unmeasured: Test on every combination of the table's items that has no target.
            symmetric: Two components that share their items and whose order means nothing.
            excluded_classes: Classes that are trained on but are never an answer.
            name: What to call the task in summaries.
        """
        from conjunct.tasks.tabular import Layout, assemble, divide  # It builds on this module.

        frame = as_frame(frame)
        layout = Layout.of(frame, components, letters, target)
        test = None if test is None else layout.align(as_frame(test))
        return assemble(
            [frame] if test is None else [frame, test],
            layout,
            divide(frame, split, test_value, test, train_rows, unmeasured),
            target_type=target_type,
            symmetric=symmetric,
            excluded_classes=excluded_classes,
            name=name,
        )

    @property
    def target_type(self) -> TargetType | None:
        """``"number"``, ``"class"``, or ``None`` for an experiment not yet run."""
        if self.target is None:
            return None
        return "number" if self.classes is None else "class"

    def combinations(self, codes: IntArray) -> pd.DataFrame:
        """The items that ``codes`` stand for, one column a component."""
        columns = zip(self.components, self.items, codes.T, strict=True)
        return pd.DataFrame({name: np.array(items, object)[c] for name, items, c in columns})

    def mirror(self, codes: IntArray) -> IntArray:
        """``codes`` with the symmetric components swapped; the same codes if there are none."""
        if self.symmetric is None:
            return codes
        first, second = map(self.components.index, self.symmetric)
        swapped = codes.copy()
        swapped[:, [first, second]] = codes[:, [second, first]]
        return swapped

    def both_orders(self, codes: IntArray) -> IntArray:
        """``codes`` and then, in a symmetric task, the mirror image of each."""
        return np.concatenate([codes, self.mirror(codes)]) if self.symmetric else codes

    def unordered(self, codes: IntArray) -> IntArray:
        """``codes`` with any symmetric pair sorted, so that mirror images are replicates."""
        if self.symmetric is None:
            return codes
        first, second = map(self.components.index, self.symmetric)
        return np.where((codes[:, first] > codes[:, second])[:, None], self.mirror(codes), codes)

    def mirrored(self, rows: Rows) -> Rows:
        """``rows``, then their mirror images: what a model of a symmetric task trains on."""
        if self.symmetric is None:
            return rows
        images = self.mirror(rows.codes)
        differs = np.flatnonzero((images != rows.codes).any(axis=1))
        both = rows.take(np.concatenate([np.arange(len(rows)), differs]))
        return Rows(both.frame, np.concatenate([rows.codes, images[differs]]), both.y)

    def encoded(self, y: FloatArray) -> FloatArray:
        """Targets as a model's outputs, shape (n_rows, n_outputs).

        A number is one output. So are two classes, as ±1. More have a ±1 output each.
        """
        if self.classes is None:
            return y[:, None]
        return one_versus_rest(y, len(self.classes))


def one_versus_rest(labels: FloatArray | IntArray, n_classes: int) -> FloatArray:
    """Class positions as ±1 columns: one a class, or a single one for two classes."""
    positive = np.arange(n_classes) if n_classes > 2 else np.array([1])
    return np.where(labels[:, None] == positive, 1.0, -1.0)
