"""Least squares and rank on sparse designs of conjunctions, which are nearly always singular."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from conjunct._core.errors import LimitError
from conjunct._core.types import BoolArray, FloatArray, IntArray
from conjunct.kernel.linalg import LowRank

MAX_SIDE = 6000
"""The largest Gram matrix that is factored, after rows with a column to themselves are gone."""

_MAX_PEELS = 50
_ITERATIVE_WORK = 6e9
_ROUNDING = 1e-10


class Span:
    """The functions that a design Z, shape (n_rows, n_columns), can express on its rows.

    A row that has a column to itself can be fitted whatever the others need. Such rows are
    peeled off, round after round, and only the core that is left gets factored.
    """

    def __init__(self, design: sparse.csr_array) -> None:
        self.design = design
        self._peeled: list[tuple[IntArray, IntArray]] = []
        rows, core = np.arange(design.shape[0]), design
        for _ in range(_MAX_PEELS):
            private = np.flatnonzero(_column_counts(core)[core.indices] == 1)
            if not len(private):
                break
            owners = np.searchsorted(core.indptr, private, side="right") - 1
            owners, first = np.unique(owners, return_index=True)
            self._peeled.append((rows[owners], core.indices[private[first]]))
            kept = np.delete(np.arange(len(rows)), owners)
            rows, core = rows[kept], core[kept]
        self.core_rows = rows
        self._columns = np.flatnonzero(_column_counts(core))
        self._core = core[:, self._columns]

    @property
    def side(self) -> int:
        """The side of the matrix that must be factored."""
        return int(min(self._core.shape))

    @property
    def can_factor(self) -> bool:
        """Whether the core is small enough for an exact rank."""
        return self.side <= MAX_SIDE

    def require_factor(self) -> None:
        """Refuse a core that is not."""
        if not self.can_factor:
            raise self._too_large("an exact rank")

    @property
    def rank(self) -> int:
        """The rank of Z."""
        return self.design.shape[0] - len(self.core_rows) + self._factor.rank

    def fits_anything(self) -> bool:
        """Whether Z's rows are independent, or so nearly that iterations cannot tell."""
        if self.can_factor:
            return bool(self.rank == self.design.shape[0])
        if self._core.shape[0] > self._core.shape[1]:
            return False
        generic = np.random.default_rng(0).standard_normal((self.design.shape[0], 1))
        try:
            return bool(np.abs(self.residuals(generic)).max() < 1e-6)
        except LimitError:
            return True

    def solve(self, y: FloatArray) -> FloatArray:
        """Coefficients w with least ‖Z w − y‖, for y of shape (n_rows, n_outputs)."""
        w = np.zeros((self.design.shape[1], y.shape[1]))
        solve = self._solve_directly if self.can_factor else self._solve_iteratively
        w[self._columns] = solve(y[self.core_rows])
        for rows, columns in reversed(self._peeled):
            block = self.design[rows]
            pivots = np.asarray(block[np.arange(len(rows)), columns])
            w[columns] = (y[rows] - block @ w) / pivots[:, None]
        return w

    def residuals(self, y: FloatArray) -> FloatArray:
        """What the best fit leaves of y, shape (n_rows, n_outputs)."""
        return np.asarray(y - self.design @ self.solve(y))

    def null_vectors(self, count: int) -> FloatArray:
        """Generic coefficients that give 0 on every row, shape (n_columns, count)."""
        # Any generic draw gives the same answers, so this is not a random step for users to seed.
        draws = np.random.default_rng(0).standard_normal((self.design.shape[1], count))
        return np.asarray(draws - self.solve(self.design @ draws))

    def contains(self, rows: sparse.csr_array) -> BoolArray:
        """Which of these rows are linear combinations of Z's, so that Z's values fix theirs."""
        return np.asarray(np.abs(rows @ self.null_vectors(3)).max(axis=1) < 1e-6)

    @property
    def _is_tall(self) -> bool:
        return bool(self._core.shape[0] >= self._core.shape[1])

    @cached_property
    def _factor(self) -> LowRank:
        self.require_factor()
        core = self._core
        gram = (core.T @ core if self._is_tall else core @ core.T).toarray()
        # Conjunctions differ widely in size, so each pivot is judged against its own row's length.
        gram /= self._lengths
        gram /= self._lengths.T
        return LowRank.of(gram.T if gram.flags.f_contiguous else gram, _ROUNDING)

    @cached_property
    def _lengths(self) -> FloatArray:
        if self._is_tall:
            return self._column_lengths[:, None]
        return np.ones((self._core.shape[0], 1))

    @cached_property
    def _column_lengths(self) -> FloatArray:
        return np.sqrt(np.bincount(self._core.indices, self._core.data**2))

    def _solve_directly(self, y: FloatArray) -> FloatArray:
        core, factor, lengths = self._core, self._factor, self._lengths
        w = np.zeros((core.shape[1], y.shape[1]))
        for _ in range(2):  # The second pass wins back the digits that a Gram matrix costs.
            left = y - core @ w
            if self._is_tall:
                w += factor.solve(core.T @ left / lengths) / lengths
            else:
                w += core.T @ factor.solve(factor.project(left))
        return w

    def _solve_iteratively(self, y: FloatArray) -> FloatArray:
        scaled = self._core @ sparse.diags_array(1 / self._column_lengths)
        steps = int(np.clip(_ITERATIVE_WORK / scaled.nnz, 300, 10_000))
        solutions = []
        for column in y.T:
            w, reason, *_ = lsqr(scaled, column, atol=1e-12, btol=1e-12, conlim=0, iter_lim=steps)
            if reason >= 6:
                raise self._too_large(f"a direct solution, and {steps:,} iterations were too few")
            solutions.append(w / self._column_lengths)
        return np.column_stack(solutions)

    def _too_large(self, purpose: str) -> LimitError:
        n_rows, n_columns = self._core.shape
        return LimitError(
            f"{n_rows:,} interlocking rows × {n_columns:,} conjunctions are too many for {purpose} "
            f"(one or the other must be at most {MAX_SIDE:,}). Use a lower order or fewer rows."
        )


def _column_counts(design: sparse.csr_array) -> IntArray:
    return np.bincount(design.indices, minlength=design.shape[1])
