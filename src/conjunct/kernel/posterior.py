"""How uncertain a forecast is: the kernel read as a Gaussian process."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from conjunct._core.errors import LimitError
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.dense import MAX_ROWS
from conjunct.kernel.gram import Kernel, row_blocks
from conjunct.kernel.training import TrainingSet

_JITTER = 1e-9


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The posterior covariance of some rows: prior − explainedᵀ explained + level levelᵀ.

    ``level`` is what the intercept, which has no prior, leaves open.
    """

    variance: FloatArray
    explained: FloatArray
    level: FloatArray


class Posterior:
    """A process with this kernel, measured on the training rows with this noise variance."""

    def __init__(self, kernel: Kernel, rows: TrainingSet, noise: float, *, intercept: bool) -> None:
        self._kernel, self._rows = kernel, rows.independent()
        if len(self._rows) > MAX_ROWS:
            raise LimitError(
                f"uncertainty needs a dense matrix of the {len(self._rows):,} training "
                f"combinations, and the limit is {MAX_ROWS:,}. Train on fewer."
            )
        self.noise = max(noise, _JITTER * (kernel.scale or 1))
        covariance = self.prior(self._rows.codes, self._rows.codes)
        np.fill_diagonal(covariance, covariance.diagonal() + self.noise / self._rows.counts)
        self._factor = linalg.cholesky(
            covariance.T, lower=True, overwrite_a=True, check_finite=False
        )
        self._ones = self._whiten(np.full(len(self._rows), float(intercept)))

    def __len__(self) -> int:
        return len(self._rows)

    def prior(self, left: IntArray, right: IntArray) -> FloatArray:
        """The covariance before any measurement, shape (len(left), len(right))."""
        covariance = self._kernel.matrix(left, right)
        for order in self._rows.orderings()[1:]:
            covariance += self._kernel.matrix(left, right[:, order])
        return covariance

    def uncertainty(self, codes: IntArray) -> Uncertainty:
        """The joint uncertainty of these rows' noiseless values."""
        explained = self._whiten(self.prior(codes, self._rows.codes).T)
        level: FloatArray = np.zeros(len(codes))
        if self._ones.any():
            level = (1 - self._ones @ explained) / np.linalg.norm(self._ones)
        variance = self._prior_variance(codes) - np.einsum("ij,ij->j", explained, explained)
        return Uncertainty((variance + level**2).clip(min=0), explained, level)

    def predictive_variance(self, codes: IntArray) -> FloatArray:
        """The variance of a new measurement of each row, noise included."""
        variance = np.empty(len(codes))
        for block in row_blocks(len(codes), len(self._rows)):
            variance[block] = self.uncertainty(codes[block]).variance
        return variance + self.noise

    def amplitude(self) -> float:
        """The most likely factor between this process's variance and that of the targets."""
        whitened = self._whiten(self._rows.y)
        if self._ones.any():
            whitened -= np.outer(self._ones, self._ones @ whitened) / (self._ones @ self._ones)
        return float(np.mean(whitened**2))

    def _prior_variance(self, codes: IntArray) -> FloatArray:
        if not self._rows.swap:
            return np.full(len(codes), self._kernel.scale)
        first, second = self._rows.swap
        examples = np.zeros((2, codes.shape[1]), dtype=int)
        examples[0, first] = 1
        unlike, alike = self.prior(examples, examples).diagonal()
        return np.asarray(np.where(codes[:, first] == codes[:, second], alike, unlike))

    def _whiten(self, values: FloatArray) -> FloatArray:
        solved = linalg.solve_triangular(self._factor, values, lower=True, check_finite=False)
        return np.asarray(solved)
