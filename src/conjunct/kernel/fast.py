"""The fast path: K = Σ δ_S Z_S Z_Sᵀ, so K·v is one group sum a term and K is never built."""

import contextlib
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, lsqr

from conjunct._core.compile import compiled
from conjunct._core.errors import ConvergenceError, LimitError
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.dense import DenseSystem, ill_conditioned
from conjunct.kernel.gram import Kernel
from conjunct.kernel.index import ConjunctionIndex
from conjunct.kernel.one_hot import OneHot

TOLERANCE = 1e-11
"""The relative residual at which conjugate gradients stop."""

_MAX_STEPS = 2000
_MAX_COARSE = 4000
_DENSE_RESCUE_ROWS = 6000
_DENSE_SINGULAR_ROWS = 3000


@compiled
def _combine(a: float, x: FloatArray, b: float, y: FloatArray) -> None:
    """x ← a x + b y, in one pass."""
    for i in range(len(x)):
        x[i] = a * x[i] + b * y[i]


class _Preconditioner:
    """The exact inverse, by Woodbury's identity, of the diagonal plus the coarsest terms.

    Terms with few conjunctions hold the large eigenvalues, and are also the cheap ones to invert.
    """

    def __init__(
        self, design: OneHot, diagonal: FloatArray, max_side: float, *, intercept: bool
    ) -> None:
        n_coarse = int(np.searchsorted(design.offsets[1:], max_side, side="right"))
        self._coarse = design.head(n_coarse)
        self._weights = 1 / (diagonal + design.salience[design.offsets[n_coarse:-1]].sum())
        inner = self._coarse.gram(self._weights) + np.diag(1 / self._coarse.salience)
        self._factor = linalg.cho_factor(inner, lower=True, check_finite=False)
        self._of_ones = self._invert(np.ones(len(diagonal))) if intercept else None

    def _invert(self, values: FloatArray) -> FloatArray:
        sums = self._coarse.gather(self._weights * values)
        explained = linalg.cho_solve(self._factor, sums, check_finite=False)
        left = self._coarse.spread(-explained, values.copy())
        left *= self._weights
        return left

    def __call__(self, residual: FloatArray) -> FloatArray:
        """The next direction. Under an intercept, ``residual`` loses its constant, in place."""
        direction = self._invert(residual)
        if self._of_ones is not None:
            constant = direction.sum() / self._of_ones.sum()
            residual -= constant
            _combine(1.0, direction, -constant, self._of_ones)
        return direction


@dataclass(frozen=True, eq=False)
class FastSystem:
    """A ``System`` that is solved by preconditioned conjugate gradients."""

    kernel: Kernel
    codes: IntArray
    design: OneHot
    intercept: bool

    @classmethod
    def of(
        cls, kernel: Kernel, codes: IntArray, index: ConjunctionIndex | None, *, intercept: bool
    ) -> "FastSystem":
        """The system on the indexed rows."""
        if index is None:
            raise LimitError("these rows have too many terms for solver='fast'. Use 'auto'.")
        salience = kernel.listed_saliences()[index.terms]
        full = (1 << codes.shape[1]) - 1
        used = np.flatnonzero((salience > 0) & (np.array(index.terms) != full))
        design = OneHot.of(index, used, salience[used])
        return cls(kernel, codes, design, intercept)

    def apply(self, dual: FloatArray) -> FloatArray:
        return self.design.apply(dual)

    def take(self, rows: IntArray) -> "FastSystem":
        return replace(self, codes=self.codes[rows], design=self.design.take(rows))

    def solve(
        self, y: FloatArray, diagonal: FloatArray, start: FloatArray | None = None
    ) -> tuple[FloatArray, FloatArray]:
        starts = [None] * y.shape[1] if start is None else start.T
        # At first the preconditioner may cost no more a step than K·v does. If that is too weak,
        # the kernel is near singular, and a large one pays for itself.
        cheap = max(200, 0.5 * (len(self.design.ids) * len(y)) ** 0.5)
        for max_side, steps in ((cheap, _MAX_STEPS // 5), (_MAX_COARSE, _MAX_STEPS)):
            with contextlib.suppress(ConvergenceError, linalg.LinAlgError):
                inverse = _Preconditioner(self.design, diagonal, max_side, intercept=self.intercept)
                solutions = [
                    self._conjugate_gradients(column, diagonal, inverse, guess, steps)
                    for column, guess in zip(y.T, starts, strict=True)
                ]
                duals, offsets = zip(*solutions, strict=True)
                return np.column_stack(duals), np.array(offsets)
        return self._dense().solve(y, diagonal)

    def _conjugate_gradients(
        self,
        y: FloatArray,
        diagonal: FloatArray,
        precondition: _Preconditioner,
        start: FloatArray | None,
        max_steps: int,
    ) -> tuple[FloatArray, float]:
        # Rows with a huge diagonal barely matter, and must not decide when to stop.
        weights = 1 / (diagonal + self.kernel.scale)
        shares = weights / weights.sum() * self.intercept
        residual = y - shares @ y
        goal = TOLERANCE**2 * (weights @ residual**2) + 1e-30 * (weights @ y**2)
        dual = np.zeros(len(y))
        if start is not None:
            dual += start - shares * start.sum()
            residual -= self.apply(dual) + diagonal * dual
        direction, previous = np.zeros(len(y)), 1.0
        for _ in range(max_steps):
            steepest = precondition(residual)
            current = float(residual @ steepest)
            if weights @ residual**2 <= goal:
                break
            _combine(current / previous, direction, 1.0, steepest)
            image = self.design.apply(direction, onto=diagonal * direction)
            curvature, previous = float(direction @ image), current
            if not (current > 0 and curvature > 0):
                raise ill_conditioned()
            _combine(1.0, dual, current / curvature, direction)
            _combine(1.0, residual, -current / curvature, image)
        else:
            raise ill_conditioned()
        # The running residual drifts from the true one in an ill-conditioned system.
        residual = y - self.apply(dual) - diagonal * dual
        offset = float(shares @ residual)
        if not weights @ (residual - offset) ** 2 <= 1e8 * goal:
            raise ill_conditioned()
        return dual, offset

    def least_squares(self, y: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        if len(y) > _DENSE_SINGULAR_ROWS:
            with contextlib.suppress(ConvergenceError):
                return self._iterative_least_squares(y, weights)
        return self._dense().least_squares(y, weights)

    def _iterative_least_squares(
        self, y: FloatArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """LSQR from zero finds the least-norm weights, then dual coefficients that give them."""
        shares = weights / weights.sum() * self.intercept
        root, lengths = np.sqrt(weights), np.sqrt(self.design.salience)

        def dual_of(scaled: FloatArray) -> FloatArray:
            return np.asarray(root * scaled - shares * (root @ scaled))

        def forward(readout: FloatArray) -> FloatArray:
            values = self.design.spread(lengths * readout)
            return np.asarray(root * (values - shares @ values))

        features = LinearOperator(
            (len(y), len(lengths)),
            matvec=forward,
            rmatvec=lambda scaled: lengths * self.design.gather(dual_of(scaled)),
            dtype=np.float64,
        )
        targets = root * (y - shares @ y).T
        duals = [dual_of(_lsqr(features.T, _lsqr(features, target))) for target in targets]
        fitted = np.column_stack([self.apply(dual) for dual in duals])
        return np.column_stack(duals), shares @ (y - fitted)

    def _dense(self) -> DenseSystem:
        if len(self.codes) > _DENSE_RESCUE_ROWS:
            raise ill_conditioned()
        return DenseSystem.of(self.kernel, self.codes, intercept=self.intercept)


def _lsqr(operator: "LinearOperator[np.float64]", target: FloatArray) -> FloatArray:
    solution, reason, *_ = lsqr(
        operator, target, atol=1e-13, btol=1e-13, conlim=0, iter_lim=2 * _MAX_STEPS
    )
    if reason >= 6:
        raise ill_conditioned()
    return solution
