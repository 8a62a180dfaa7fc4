"""The dense path: hold the matrix and factor it. Best for few rows or many components."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from conjunct._core.errors import ConvergenceError, LimitError
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.gram import Kernel
from conjunct.kernel.linalg import LowRank

MAX_ROWS = 16_000
"""The most rows of a dense matrix: 2 GB."""


@dataclass(frozen=True, eq=False)
class DenseSystem:
    """A ``System`` that holds its matrix."""

    matrix: FloatArray
    intercept: bool

    @classmethod
    def of(cls, kernel: Kernel, codes: IntArray, *, intercept: bool) -> "DenseSystem":
        """The system on these distinct rows."""
        if len(codes) > MAX_ROWS:
            raise LimitError(
                f"{len(codes):,} training combinations of {codes.shape[1]} components need a "
                f"dense matrix, whose limit is {MAX_ROWS:,} rows. Use fewer components or rows."
            )
        matrix = kernel.matrix(codes, codes)
        np.fill_diagonal(matrix, kernel.scale - kernel.memory)
        return cls(matrix, intercept)

    def apply(self, dual: FloatArray) -> FloatArray:
        return self.matrix @ dual

    def take(self, rows: IntArray) -> "DenseSystem":
        return DenseSystem(self.matrix[np.ix_(rows, rows)], self.intercept)

    def solve(
        self, y: FloatArray, diagonal: FloatArray, start: FloatArray | None = None
    ) -> tuple[FloatArray, FloatArray]:
        matrix = self.matrix.copy()
        np.fill_diagonal(matrix, matrix.diagonal() + diagonal)
        try:
            factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            raise ill_conditioned() from None
        dual = linalg.cho_solve(factor, y, check_finite=False)
        if not self.intercept:
            return dual, np.zeros(y.shape[1])
        of_ones = linalg.cho_solve(factor, np.ones(len(y)), check_finite=False)
        offset = dual.sum(axis=0) / of_ones.sum()
        return dual - np.outer(of_ones, offset), offset

    def least_squares(self, y: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        # Centring rows and columns on their weighted means takes the intercept out.
        shares = weights / weights.sum() * self.intercept
        means = self.matrix @ shares
        root = np.sqrt(weights)[:, None]
        gram = self.matrix - means
        gram -= means[:, None] - shares @ means
        gram *= root
        gram *= root.T
        rounding = 1e-14 * len(y) * self.matrix.diagonal().max() * weights.max()
        factor = LowRank.of(gram, rounding)
        dual = root * factor.solve(factor.project(root * (y - shares @ y)))
        dual -= np.outer(shares, dual.sum(axis=0))
        return dual, shares @ y - means @ dual


def ill_conditioned() -> ConvergenceError:
    """The failure of a system that is too near singular to solve."""
    return ConvergenceError(
        "the fit did not converge: the kernel is too near singular on these rows. "
        "Use the ridge or logistic readout with a larger alpha, or a more conjunctive geometry."
    )
