"""A task's rows as sparse matrices of conjunctions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from conjunct._core.grouping import distinct
from conjunct._core.types import IntArray
from conjunct.kernel import terms
from conjunct.kernel.index import ConjunctionIndex, check_size
from conjunct.tasks.task import Task

_MAX_ENTRIES = 1 << 25
_MAX_TERMS = 20_000


@dataclass(frozen=True, eq=False)
class Design:
    """Rows as the conjunctions that they have. Rows that have the same ones share a line.

    Attributes:
        matrix: Shape (n_lines, n_conjunctions). In a symmetric task, a row's line counts the
            conjunctions of its mirror image too.
        line: Shape (n_rows,). Each row's line.
        first: Shape (n_lines,). Each line's first row.
    """

    matrix: sparse.csr_array
    line: IntArray
    first: IntArray

    @classmethod
    def of(cls, task: Task, index: ConjunctionIndex, ids: IntArray) -> "Design":
        """From ids located for ``Task.both_orders`` of the rows."""
        matrix = index.design(ids)
        if task.symmetric:
            matrix = matrix[: ids.shape[1] // 2] + matrix[ids.shape[1] // 2 :]
        # Rows are told apart by 64-bit fingerprints: sums of a random token a conjunction.
        tokens = np.random.default_rng(0).bit_generator.random_raw(matrix.shape[1])
        fingerprints, _ = pd.factorize(matrix.astype(np.uint64) @ tokens)
        first, line = distinct(fingerprints[:, None])
        return cls(matrix[first], line, first)


def trained_design(task: Task, codes: IntArray) -> tuple[Design, bool]:
    """Describe rows by their conjunctions that occur in training (Proposition 4.2).

    The flag says whether all the terms are there. Many components allow only the low orders.
    """
    train, codes = task.both_orders(task.train.codes), task.both_orders(codes)
    n_components, n_rows = len(task.components), max(len(train), len(codes))
    order = terms.highest_order(n_components, min(_MAX_TERMS, _MAX_ENTRIES // n_rows))
    index = ConjunctionIndex(train, terms.terms_up_to(order, n_components))
    ids = index.locate(codes)
    _drop_redundant(index, ids, n_components)
    # If no row has a conjunction of the highest order listed, none has a larger one.
    highest = [mask.bit_count() == order for mask in index.terms]
    return Design.of(task, index, ids), order == n_components or bool((ids[highest] < 0).all())


def term_design(task: Task, codes: IntArray, masks: Sequence[int]) -> Design:
    """Describe rows by all their conjunctions on these terms, which span the smaller terms too."""
    codes = task.both_orders(codes)
    index = ConjunctionIndex(codes, masks)
    return Design.of(task, index, index.ids)


def terms_of_order(task: Task, order: int) -> list[int]:
    """The masks of the terms of exactly this order."""
    n_components = len(task.components)
    check_size(max(len(task.train) + len(task.test), 2048), terms.count_terms(order, n_components))
    return [mask for mask in terms.terms_up_to(order, n_components) if mask.bit_count() == order]


def _drop_redundant(index: ConjunctionIndex, ids: IntArray, n_components: int) -> None:
    """Set to -1 each conjunction that is, on these rows, a sum of larger ones."""
    position = {mask: t for t, mask in enumerate(index.terms)}
    for t, mask in enumerate(index.terms):  # Smaller terms come first, so larger ones are intact.
        needed = np.ones(index.sizes[t] + 1, dtype=bool)
        for larger in {mask | 1 << c for c in range(n_components)} - {mask}:
            if larger in position:
                uncovered = np.zeros_like(needed)
                uncovered[ids[t][ids[position[larger]] < 0]] = True
                needed &= uncovered
        ids[t][~needed[ids[t]]] = -1
