"""Ways to hold out part of a table. Each is also a ``cv=`` object for scikit-learn."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, quoted
from conjunct._core.grouping import distinct
from conjunct._core.types import BoolArray, FloatArray, IntArray
from conjunct.tasks.columns import as_frame
from conjunct.tasks.components import (
    component_columns,
    find_component,
    item_code,
    read_components,
    symmetric_pair,
)


@dataclass(frozen=True)
class _Coded:
    """A table's combinations.

    ``views`` has shape (n_views, n_rows, n_components): the rows' codes and, for a symmetric
    pair, their mirror images. A row and its image must land on the same side.
    """

    names: tuple[str, ...]
    items: tuple[tuple[str, ...], ...]
    views: IntArray

    def code(self, position: int, item: object) -> int:
        """The code of one of a component's items."""
        return item_code(self.names[position], self.items[position], item)

    def holds(self, hold: Mapping[str, Any]) -> BoolArray:
        """Whether a held item is there, shape (n_held_components, n_views, n_rows)."""
        held: dict[int, list[int]] = {}
        for name, items in hold.items():
            position = self.names.index(find_component(self.names, str(name)))
            listed = items if pd.api.types.is_list_like(items) else [items]
            held.setdefault(position, []).extend(self.code(position, item) for item in listed)
        return np.array([np.isin(self.views[..., at], codes) for at, codes in held.items()])

    def by_item(self, values: Sequence[FloatArray]) -> FloatArray:
        """Each row's value from one array a component, shape (n_components, n_views, n_rows)."""
        return np.array([own[self.views[..., at]] for at, own in enumerate(values)])


@dataclass(frozen=True, kw_only=True)
class Splitter(ABC):
    """What every splitter takes.

    Attributes:
        components: The columns that hold items. By default, all of them.
        test_fraction: The share to aim at, where the test rows are not named outright.
        symmetric: Two components whose order means nothing, so that mirror images stay together.
        n_splits: How many splits to draw, each on its own, where they are drawn at random.
        seed: The seed of those draws. They do not depend on the order of the rows.
    """

    components: Sequence[str] | None = None
    test_fraction: float = 0.2
    symmetric: Sequence[str] | None = None
    n_splits: int = 5
    seed: int = 0

    def test_mask(self, X: Any) -> BoolArray:
        """The first split, shape (n_rows,), true for test rows: a ``split=`` for a ``Task``."""
        return next(self._masks(X))

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[IntArray, IntArray]]:
        """The positions of the training rows and of the test rows, for each split."""
        for is_test in self._masks(X):
            yield np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """How many splits there are: one, unless they are drawn at random."""
        return self.n_splits

    @abstractmethod
    def _draw(self, table: _Coded, rng: np.random.Generator) -> BoolArray:
        """Which rows test."""

    def _masks(self, X: Any) -> Iterator[BoolArray]:
        if not 0 < self.test_fraction < 1:
            raise InputError(f"--test-fraction must be between 0 and 1, not {self.test_fraction}.")
        if self.n_splits < 1:
            raise InputError(f"n_splits must be at least 1, not {self.n_splits}.")
        table, rng = self._coded(X), np.random.default_rng(self.seed)
        for _ in range(self.get_n_splits()):
            is_test = self._draw(table, rng)
            if is_test.all() or not is_test.any():
                side = "training" if is_test.all() else "test"
                raise InputError(
                    f"this split leaves no {side} rows. Hold out something else, "
                    "or use another scheme."
                )
            yield is_test

    def _coded(self, X: Any) -> _Coded:
        frame = as_frame(pd.DataFrame(X) if isinstance(X, np.ndarray | list) else X)
        if frame.empty:
            raise InputError("there are no rows to split.")
        asked = list(frame.columns) if self.components is None else self.components
        names = component_columns(frame, asked)
        pair = symmetric_pair(names, self.symmetric) if self.symmetric else ()
        found = read_components([frame], names, pair)
        views = [found.codes[0]]
        if pair:
            other = dict(zip(pair, reversed(pair), strict=True))
            views.append(views[0][:, [names.index(other.get(name, name)) for name in names]])
        return _Coded(names, found.items, np.array(views))


@dataclass(frozen=True, kw_only=True)
class RandomSplit(Splitter):
    """Test on ``test_fraction`` of the combinations, at random. Replicates stay together."""

    def _draw(self, table: _Coded, rng: np.random.Generator) -> BoolArray:
        ids = distinct(np.concatenate(table.views))[1].reshape(len(table.views), -1)
        combinations, ids = np.unique(ids.min(axis=0), return_inverse=True)
        count = np.clip(
            round(self.test_fraction * len(combinations)), 1, max(len(combinations) - 1, 1)
        )
        is_test: BoolArray = (rng.permutation(len(combinations)) < count)[ids]
        return is_test


@dataclass(frozen=True, kw_only=True)
class DistanceSplit(Splitter):
    """Train near a reference combination, such as a wild type, and test further out.

    Attributes:
        reference: One item for each component, or a string of letters. By default, the first row.
        distance: Rows train if at most this many of their items differ from the reference's.
            By default, the distance that comes nearest to ``test_fraction``.
    """

    reference: Sequence[object] | None = None
    distance: int | None = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """There is one such split."""
        return 1

    def _draw(self, table: _Coded, rng: np.random.Generator) -> BoolArray:
        distances: IntArray = (table.views != self._reference(table)).sum(axis=2).min(axis=0)
        if self.distance is not None:
            return distances > self.distance
        return _earliest(-distances.astype(float), self.test_fraction)

    def _reference(self, table: _Coded) -> list[int]:
        if self.reference is None:
            return list(table.views[0, 0])
        if len(self.reference) != len(table.names):
            raise InputError(
                f"--reference needs one item for each of {quoted(table.names)}, "
                f"but got {quoted(self.reference)}."
            )
        return [table.code(position, item) for position, item in enumerate(self.reference)]


@dataclass(frozen=True, kw_only=True)
class _Holding(Splitter):
    hold: Mapping[str, Any] | None = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """One if the items are named, and otherwise ``n_splits``."""
        return 1 if self.hold else self.n_splits


@dataclass(frozen=True, kw_only=True)
class BlockSplit(_Holding):
    """Test on the rows that have a held item in *every* held component.

    Attributes:
        hold: An item or a list of items, by component. By default some items of every component
            are drawn, never all of one, so that on a full grid every item still trains.
    """

    def _draw(self, table: _Coded, rng: np.random.Generator) -> BoolArray:
        if self.hold:
            return np.asarray(table.holds(self.hold).all(axis=0).any(axis=0))
        # Items join the block at random moments, starting from one real combination's.
        combinations = distinct(table.views[0])[1]
        start = table.views[0, np.argmax(combinations == rng.integers(combinations.max() + 1))]
        moments = [rng.random(len(items)) for items in table.items]
        for moment, first in zip(moments, start, strict=True):
            moment[first] = -1
            moment[moment.argmax()] = np.inf if len(moment) > 1 else -1
        return _earliest(table.by_item(moments).max(axis=0).min(axis=0), self.test_fraction)


@dataclass(frozen=True, kw_only=True)
class ItemSplit(_Holding):
    """Test on the rows that have *any* held item, so that those items never train.

    Attributes:
        hold: An item or a list of items, by component. By default they are drawn at random.
    """

    def _draw(self, table: _Coded, rng: np.random.Generator) -> BoolArray:
        if self.hold:
            return np.asarray(table.holds(self.hold).any(axis=(0, 1)))
        moments = [rng.random(len(items)) for items in table.items]
        for moment in moments:
            moment[moment.argmax()] = np.inf  # One item of each component is never held.
        return _earliest(table.by_item(moments).min(axis=(0, 1)), self.test_fraction)


def _earliest(moments: FloatArray, fraction: float) -> BoolArray:
    """The rows that have joined the test by the moment when its share is nearest ``fraction``."""
    times, counts = np.unique(moments, return_counts=True)
    shares = np.cumsum(counts)[:-1] / len(moments)
    if not shares.size:
        return np.zeros(len(moments), bool)
    return np.asarray(moments <= times[np.abs(shares - fraction).argmin()])


SCHEMES: dict[str, type[Splitter]] = {
    "random": RandomSplit,
    "distance": DistanceSplit,
    "block": BlockSplit,
    "item": ItemSplit,
}
