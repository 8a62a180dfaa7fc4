"""Training rows as the readouts need them: replicates merged and conjunctions indexed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from conjunct._core.grouping import distinct, group_sums
from conjunct._core.types import BoolArray, FloatArray, IntArray
from conjunct.kernel import terms
from conjunct.kernel.geometry import Geometry
from conjunct.kernel.gram import Kernel
from conjunct.kernel.index import MAX_ENTRIES, ConjunctionIndex
from conjunct.tasks.task import Rows, Task


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Distinct training combinations.

    Attributes:
        components: The components' names.
        items: Each component's items.
        codes: Shape (n, n_components).
        y: Shape (n, n_outputs). The mean of each combination's replicates.
        counts: Shape (n,). How many replicates each has.
        scatter: Shape (n,). The replicates' summed squared distance from their mean.
        swap: The positions of two symmetric components. The rows then hold both orders.
    """

    components: tuple[str, ...]
    items: tuple[tuple[str, ...], ...]
    codes: IntArray
    y: FloatArray
    counts: FloatArray
    scatter: FloatArray
    swap: tuple[int, ...] = ()

    @classmethod
    def merge(
        cls,
        components: tuple[str, ...],
        items: tuple[tuple[str, ...], ...],
        codes: IntArray,
        y: FloatArray,
    ) -> "TrainingSet":
        """Merge replicates. ``y`` has shape (n_rows, n_outputs)."""
        first, group = distinct(codes)
        counts = np.bincount(group).astype(float)
        means = group_sums(group, y, len(first)) / counts[:, None]
        scatter = group_sums(group, (y - means[group]) ** 2, len(first)).sum(axis=1)
        return cls(components, items, codes.take(first, axis=0), means, counts, scatter)

    @classmethod
    def of(cls, task: Task, rows: Rows | None = None) -> "TrainingSet":
        """Some rows of a task: by default its training rows, with their mirror images."""
        rows = task.mirrored(task.train) if rows is None else rows
        merged = cls.merge(task.components, task.items, rows.codes, task.encoded(rows.y))
        return replace(merged, swap=tuple(map(task.components.index, task.symmetric or ())))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def index(self) -> ConjunctionIndex | None:
        """The index on every term, or ``None`` if that would be too large."""
        n = len(self.components)
        if n > terms.MAX_COMPONENTS or max(len(self), 2048) << n > MAX_ENTRIES:
            return None
        return ConjunctionIndex(self.codes, terms.terms_up_to(n, n))

    @property
    def disagreeing(self) -> IntArray:
        """The combinations whose replicates differ."""
        return np.flatnonzero(self.scatter)

    def independent(self) -> "TrainingSet":
        """The rows in one order only: a mirror image is not another measurement."""
        if not self.swap:
            return self
        return self.take(self.codes[:, self.swap[0]] <= self.codes[:, self.swap[1]])

    def take(self, rows: IntArray | BoolArray) -> "TrainingSet":
        """Some of the combinations."""
        arrays = {name: getattr(self, name)[rows] for name in ("codes", "y", "counts", "scatter")}
        return replace(self, **arrays)

    def orderings(self) -> list[list[int]]:
        """The orders of the components that mean the same: one, or two if symmetric."""
        plain = list(range(len(self.components)))
        swapped = dict(zip(self.swap, self.swap[::-1], strict=True))
        return [plain, [swapped.get(c, c) for c in plain]] if self.swap else [plain]

    def kernel(self, geometry: Geometry) -> Kernel:
        """A geometry on these rows. If order means nothing, it is the mean of both orders'."""
        kernels = [geometry.kernel([self.components[c] for c in o]) for o in self.orderings()]
        if len(kernels) == 1 or geometry.components is None:
            return kernels[0]
        salience = np.mean([kernel.listed_saliences() for kernel in kernels], axis=0)
        return Kernel.from_saliences(self.components, salience)

    def describe(self, row: int) -> str:
        """A combination in words."""
        named = zip(self.components, self.items, self.codes[row], strict=True)
        return ", ".join(f"{component}={items[code]!r}" for component, items, code in named)
