"""A geometry as numbers, for a known list of components."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from conjunct._core.errors import LimitError
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel import terms

_BLOCK_ENTRIES = 1 << 22


@dataclass(frozen=True, eq=False)
class Kernel:
    """The similarity of any two rows.

    Attributes:
        components: The names, in the order of the rows' columns.
        similarity: Indexed by the mask of shared components, or by their count if there are
            too many components to list the terms.
        salience: Indexed by mask, or ``None`` if there are too many components.
    """

    components: tuple[str, ...]
    similarity: FloatArray
    salience: FloatArray | None

    @classmethod
    def from_saliences(cls, components: tuple[str, ...], salience: FloatArray) -> "Kernel":
        """The kernel with these saliences, indexed by mask."""
        return cls(components, terms.similarities(salience), salience)

    @property
    def scale(self) -> float:
        """The similarity of a row to itself."""
        return float(self.similarity[-1])

    @property
    def memory(self) -> float:
        """The part of ``scale`` that a row is known to share with no other: δ of the full term."""
        return 0.0 if self.salience is None else float(self.salience[-1])

    def listed_saliences(self) -> FloatArray:
        """``salience``, for work that cannot be done without it."""
        if self.salience is None:
            raise too_many_terms(len(self.components))
        return self.salience

    def without(self, mask: int) -> "Kernel":
        """The same kernel with one term's salience at 0."""
        if mask == 0 and self.salience is None:
            return Kernel(self.components, self.similarity - self.similarity[0], None)
        salience = self.listed_saliences().copy()
        salience[mask] = 0.0
        return Kernel.from_saliences(self.components, salience)

    def matrix(self, left: IntArray, right: IntArray) -> FloatArray:
        """The similarities, shape (len(left), len(right))."""
        result = np.empty((len(left), len(right)))
        for rows in row_blocks(len(left), len(right)):
            shared = overlaps(left[rows], right, as_masks=self.salience is not None)
            result[rows] = self.similarity[shared]
        return result


def overlaps(left: IntArray, right: IntArray, *, as_masks: bool) -> IntArray:
    """The components that each pair of rows shares, as a mask or as a count."""
    shared = np.zeros((len(left), len(right)), dtype=np.uint16)
    for c in reversed(range(left.shape[1])):
        if as_masks:
            shared <<= 1
        shared += left[:, c, None] == np.ascontiguousarray(right[:, c])
    return shared


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Slices of a matrix's rows, each few enough to hold at once."""
    step = max(1, _BLOCK_ENTRIES // max(1, n_columns))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def too_many_terms(n_components: int) -> LimitError:
    """The refusal of work that goes term by term."""
    return LimitError(
        f"{n_components} components have too many terms to list (the limit is "
        f"{terms.MAX_COMPONENTS} components). Use fewer, or a geometry by overlap count."
    )
