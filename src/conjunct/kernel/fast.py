"""The fast path: K = Σ δ_S Z_S Z_Sᵀ, so K·v is one group sum a term and K is never built."""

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

TOLERANCE = 1e-11
"""The relative residual at which conjugate gradients stop."""

_MAX_STEPS = 2000
_DENSE_RESCUE_ROWS = 6000
_DENSE_SINGULAR_ROWS = 3000


@compiled
def _gather(ids: IntArray, offsets: IntArray, values: FloatArray) -> FloatArray:
    """Zᵀ v: the sum of ``values`` over each conjunction's rows."""
    sums = np.zeros(offsets[-1])
    for t in range(len(ids)):
        of_term, groups = sums[offsets[t] :], ids[t]
        for row in range(len(values)):
            of_term[groups[row]] += values[row]
    return sums


@compiled
def _spread(ids: IntArray, offsets: IntArray, coefficients: FloatArray) -> FloatArray:
    """Z w: the sum of ``coefficients`` over each row's conjunctions."""
    values = np.zeros(ids.shape[1])
    for t in range(len(ids)):
        of_term, groups = coefficients[offsets[t] :], ids[t]
        for row in range(len(values)):
            values[row] += of_term[groups[row]]
    return values


@dataclass(frozen=True, eq=False)
class _Design:
    """Z for some terms, and the salience of each of its columns."""

    ids: IntArray  # Unsigned, which spares compiled code the check for negative indices.
    offsets: IntArray
    salience: FloatArray

    def gather(self, values: FloatArray) -> FloatArray:
        return _gather(self.ids, self.offsets, np.ascontiguousarray(values))

    def spread(self, coefficients: FloatArray) -> FloatArray:
        return _spread(self.ids, self.offsets, coefficients)

    def head(self, n_terms: int) -> "_Design":
        offsets = self.offsets[: n_terms + 1]
        return _Design(self.ids[:n_terms], offsets, self.salience[: offsets[-1]])

    def gram(self, weights: FloatArray) -> FloatArray:
        """The lower triangle of Zᵀ diag(weights) Z."""
        gram = np.zeros((self.offsets[-1], self.offsets[-1]))
        spans = [slice(*ends) for ends in zip(self.offsets, self.offsets[1:], strict=False)]
        for s, row_ids in enumerate(self.ids):
            for t, column_ids in enumerate(self.ids[: s + 1]):
                block = gram[spans[s], spans[t]]
                cells = row_ids.astype(np.intp) * block.shape[1] + column_ids
                block[:] = np.bincount(cells, weights, block.size).reshape(block.shape)
        return gram


class _Preconditioner:
    """The exact inverse, by Woodbury's identity, of the diagonal plus the coarsest terms.

    Terms with few conjunctions hold the large eigenvalues, and are also the cheap ones to invert.
    """

    def __init__(self, design: _Design, diagonal: FloatArray, *, intercept: bool) -> None:
        n_terms, n_rows = design.ids.shape
        # The factorisation may cost as much as a few dozen steps, and so may applying it.
        work = n_terms * n_rows
        affordable = min((1000 * work) ** (1 / 3), 1.5 * work**0.5, 4000)
        n_coarse = int(np.searchsorted(design.offsets[1:], affordable, side="right"))
        self._coarse = design.head(n_coarse)
        self._weights = 1 / (diagonal + design.salience[design.offsets[n_coarse:-1]].sum())
        inner = self._coarse.gram(self._weights) + np.diag(1 / self._coarse.salience)
        self._factor = linalg.cho_factor(inner, lower=True, check_finite=False)
        self._of_ones = self._invert(np.ones(n_rows)) if intercept else None

    def _invert(self, values: FloatArray) -> FloatArray:
        sums = self._coarse.gather(self._weights * values)
        explained = self._coarse.spread(linalg.cho_solve(self._factor, sums, check_finite=False))
        return self._weights * (values - explained)

    def __call__(self, residual: FloatArray) -> FloatArray:
        """The next direction. Under an intercept, ``residual`` loses its constant, in place."""
        direction = self._invert(residual)
        if self._of_ones is not None:
            constant = direction.sum() / self._of_ones.sum()
            residual -= constant
            direction -= constant * self._of_ones
        return direction


@dataclass(frozen=True, eq=False)
class FastSystem:
    """A ``System`` that is solved by preconditioned conjugate gradients."""

    kernel: Kernel
    codes: IntArray
    design: _Design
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
        used = used[np.argsort(index.sizes[used], kind="stable")]
        sizes = index.sizes[used]
        design = _Design(
            index.ids[used].view(np.uint32),
            np.concatenate([[0], np.cumsum(sizes)]),
            np.repeat(salience[used], sizes),
        )
        return cls(kernel, codes, design, intercept)

    def apply(self, dual: FloatArray) -> FloatArray:
        return self.design.spread(self.design.salience * self.design.gather(dual))

    def take(self, rows: IntArray) -> "FastSystem":
        design = replace(self.design, ids=self.design.ids.take(rows, axis=1))
        return replace(self, codes=self.codes[rows], design=design)

    def solve(
        self, y: FloatArray, diagonal: FloatArray, start: FloatArray | None = None
    ) -> tuple[FloatArray, FloatArray]:
        try:
            precondition = _Preconditioner(self.design, diagonal, intercept=self.intercept)
            solutions = [
                self._conjugate_gradients(
                    column, diagonal, precondition, None if start is None else start[:, k]
                )
                for k, column in enumerate(y.T)
            ]
        except (ConvergenceError, linalg.LinAlgError):
            return self._dense(_DENSE_RESCUE_ROWS).solve(y, diagonal)
        duals, offsets = zip(*solutions, strict=True)
        return np.column_stack(duals), np.array(offsets)

    def _conjugate_gradients(
        self,
        y: FloatArray,
        diagonal: FloatArray,
        precondition: _Preconditioner,
        start: FloatArray | None,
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
        for _ in range(_MAX_STEPS):
            steepest = precondition(residual)
            if (weights * residual) @ residual <= goal:
                break
            current = float(residual @ steepest)
            direction *= current / previous
            direction += steepest
            image = self.apply(direction)
            image += diagonal * direction
            curvature, previous = float(direction @ image), current
            if not (current > 0 and curvature > 0):
                raise ill_conditioned()
            dual += current / curvature * direction
            residual -= current / curvature * image
        # The running residual drifts from the true one in an ill-conditioned system.
        residual = y - self.apply(dual) - diagonal * dual
        offset = float(shares @ residual)
        if not weights @ (residual - offset) ** 2 <= 1e8 * goal:
            raise ill_conditioned()
        return dual, offset

    def least_squares(self, y: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        if len(y) > _DENSE_SINGULAR_ROWS:
            try:
                return self._iterative_least_squares(y, weights)
            except ConvergenceError:
                pass
        return self._dense(_DENSE_RESCUE_ROWS).least_squares(y, weights)

    def _iterative_least_squares(
        self, y: FloatArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """LSQR from zero finds the least-norm weights, then dual coefficients that give them."""
        shares = weights / weights.sum() * self.intercept
        root, lengths = np.sqrt(weights), np.sqrt(self.design.salience)

        def dual_of(scaled: FloatArray) -> FloatArray:
            return root * scaled - shares * (root @ scaled)

        def forward(readout: FloatArray) -> FloatArray:
            values = self.design.spread(lengths * readout)
            return root * (values - shares @ values)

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

    def _dense(self, max_rows: int) -> DenseSystem:
        if len(self.codes) > max_rows:
            raise ill_conditioned()
        return DenseSystem.of(self.kernel, self.codes, intercept=self.intercept)


def _lsqr(operator: "LinearOperator[np.float64]", target: FloatArray) -> FloatArray:
    solution, reason, *_ = lsqr(
        operator, target, atol=1e-13, btol=1e-13, conlim=0, iter_lim=2 * _MAX_STEPS
    )
    if reason >= 6:
        raise ill_conditioned()
    return solution
