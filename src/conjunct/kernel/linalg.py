"""Linear algebra for matrices that may be singular."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, optimize

from conjunct._core.types import FloatArray, IntArray


def vertex(cost: FloatArray, **constraints: Any) -> optimize.OptimizeResult:
    """Solve a sparse linear program by the simplex method, which leaves few variables nonzero."""
    return optimize.linprog(cost, **constraints, method="highs-ds", options={"maxiter": 20_000})


@dataclass(frozen=True, eq=False)
class LowRank:
    """A positive semidefinite matrix G, by pivoted Cholesky: ``G[order][:, order] = L Lᵀ``.

    Attributes:
        order: The rows, those of a basis first.
        factor: L, shape (n, rank).
    """

    order: IntArray
    factor: FloatArray

    @classmethod
    def of(cls, gram: FloatArray, rounding: float) -> "LowRank":
        """Factor ``gram``, which is overwritten. Pivots up to ``rounding`` count as zero."""
        if gram.diagonal().max(initial=0) <= rounding:
            return cls(np.arange(len(gram)), np.zeros((len(gram), 0)))
        packed, pivots, rank, _ = linalg.lapack.dpstrf(
            gram.T, tol=rounding, lower=True, overwrite_a=True
        )
        for column in range(1, rank):
            packed[:column, column] = 0.0
        return cls(pivots - 1, packed[:, :rank])

    @property
    def rank(self) -> int:
        """The rank of G."""
        return int(self.factor.shape[1])

    @property
    def basis(self) -> IntArray:
        """Rows of G that span all the others."""
        return self.order[: self.rank]

    @cached_property
    def _square(self) -> FloatArray:
        return np.asfortranarray(self.factor[: self.rank])

    @cached_property
    def _null_space(self) -> FloatArray:
        """Orthonormal columns, in pivoted order."""
        top = linalg.solve_triangular(
            self._square, self.factor[self.rank :].T, lower=True, trans="T", check_finite=False
        )
        spanning = np.vstack([-top, np.eye(len(self.order) - self.rank)])
        return np.asarray(linalg.qr(spanning, mode="economic", check_finite=False)[0])

    @cached_property
    def _range(self) -> FloatArray:
        """Orthonormal columns, in pivoted order."""
        return np.asarray(linalg.qr(self.factor, mode="economic", check_finite=False)[0])

    def solve(self, values: FloatArray) -> FloatArray:
        """An x, zero off the basis, with G x = ``values``. These must lie in the range of G."""
        x = np.zeros_like(values)
        if self.rank:
            x[self.basis] = linalg.cho_solve(
                (self._square, True), values[self.basis], check_finite=False
            )
        return x

    def project(self, values: FloatArray) -> FloatArray:
        """The nearest values in the range of G."""
        pivoted, nearest = values[self.order], np.zeros_like(values)
        if self.rank == len(self.order):
            return values
        if 2 * self.rank > len(self.order):
            nearest[self.order] = pivoted - self._null_space @ (self._null_space.T @ pivoted)
        elif self.rank:
            nearest[self.order] = self._range @ (self._range.T @ pivoted)
        return nearest
