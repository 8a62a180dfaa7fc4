"""What training has shown of each test row."""

from dataclasses import dataclass, field

import numpy as np

from conjunct._core.grouping import distinct
from conjunct._core.types import BoolArray, IntArray
from conjunct.tasks.task import Task

KINDS = ("seen", "novel", "new_item")


@dataclass(frozen=True, eq=False)
class Coverage:
    """How many test rows are of each kind.

    Attributes:
        seen: The combination is in training.
        novel: Every item is in training, but not the combination.
        new_item: One of the items is not in training.
        kinds: Each test row's kind, as a position in ``KINDS``.
    """

    seen: int
    novel: int
    new_item: int
    kinds: IntArray = field(repr=False)

    def rows(self, kind: str) -> BoolArray:
        """Which test rows are of one kind."""
        return np.asarray(self.kinds == KINDS.index(kind))


def coverage(task: Task) -> Coverage:
    """Sort the test rows into seen, novel and new item."""
    train = task.mirrored(task.train).codes
    _, group = distinct(np.concatenate([train, task.test.codes]))
    seen = np.isin(group[len(train) :], group[: len(train)])
    kinds = np.where(seen, 0, 1 + new_items(task).any(axis=1))
    n_seen, n_novel, n_new = np.bincount(kinds, minlength=3).tolist()
    return Coverage(n_seen, n_novel, n_new, kinds)


def new_items(task: Task) -> BoolArray:
    """Shape (n_test_rows, n_components): whether the item is absent from training."""
    columns = zip(task.test.codes.T, task.mirrored(task.train).codes.T, strict=True)
    return np.column_stack([~np.isin(test, train) for test, train in columns])
