"""Squared distances between the mean activations of combinations, with the noise taken out.

A mean of n repeats is off by a variance of s²/n, which adds to its squared distance from every
other mean. Subtracting that equals averaging over all ways to pair independent repeats.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from conjunct._core.types import BoolArray, FloatArray, IntArray
from conjunct.kernel import terms
from conjunct.kernel.index import ConjunctionIndex


@dataclass(frozen=True, eq=False)
class Means:
    """Each combination's repeats, unit by unit. All have shape (n_combinations, n_units).

    Attributes:
        counts: How many repeats have a value.
        means: Their mean, or 0 if there are none.
        variances: Their variance. A lone repeat takes the unit's pooled one.
    """

    counts: FloatArray
    means: FloatArray
    variances: FloatArray

    @classmethod
    def of(cls, values: FloatArray, group: IntArray, n_groups: int, rows: BoolArray) -> Self:
        """Summarise some rows of ``values``, shape (n_rows, n_units), with NaN where missing."""
        present = ~np.isnan(values) & rows[:, None]
        summing = _summing(group, n_groups)
        counts = summing @ present.astype(float)
        means = ratio(summing @ np.where(present, values, 0), counts, 0)
        scatter = summing @ np.where(present, values - means[group], 0) ** 2
        freedom = np.maximum(counts - 1, 0)
        pooled = ratio(scatter.sum(axis=0), freedom.sum(axis=0), 0)
        return cls(counts, means, np.where(freedom > 0, ratio(scatter, freedom, 0), pooled))

    def uncorrected(self) -> Self:
        """The same means, taken to have no noise."""
        return replace(self, variances=np.zeros_like(self.variances))

    def moments(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Unbiased estimates of the true means' powers 0, 1 and 2, or 0 where there is no value."""
        noise = ratio(self.variances, self.counts, 0)
        return (self.counts > 0).astype(float), self.means, self.means**2 - noise


def distances_by_term(means: Means, index: ConjunctionIndex) -> FloatArray:
    """The mean squared distance between combinations that share exactly each term.

    The shape is (n_units, 2**n_components), with NaN where a unit has no such pair. ``index``
    lists every term in order of mask. Sums over the pairs that share at least a term are group
    sums, so no matrix of pairs is needed.
    """
    ones, first, second = means.moments()
    pairs, sums = np.zeros((2, ones.shape[1], len(index.terms)))
    noise = first**2 - second
    for mask, ids, size in zip(index.terms, index.ids, index.sizes, strict=True):
        summing = _summing(ids, size)
        n = summing @ ones
        pairs[:, mask] = (n * (n - 1)).sum(axis=0)
        within = n * (summing @ second) - (summing @ first) ** 2 + summing @ noise
        sums[:, mask] = 2 * within.sum(axis=0)
    # Reversed, a mask is its complement, so inverting over subsets inverts over supersets.
    distances = ratio(terms.saliences(sums[:, ::-1]), terms.saliences(pairs[:, ::-1]))[:, ::-1]
    distances[:, -1] = 0
    return distances


def distance_matrix(means: Means) -> FloatArray:
    """Squared distances a unit, shape (n_combinations, n_combinations); NaN if none is shared."""
    ones, first, second = means.moments()
    squares = second @ ones.T
    distances = ratio(squares + squares.T - 2 * first @ first.T, ones @ ones.T)
    np.fill_diagonal(distances, 0)
    return distances


def unit_mean(by_unit: FloatArray) -> FloatArray:
    """Distances by term, averaged over the units that have them."""
    return ratio(np.nansum(by_unit, axis=0), np.isfinite(by_unit).sum(axis=0))


def ratio(top: FloatArray, bottom: FloatArray, otherwise: float = np.nan) -> FloatArray:
    """``top / bottom`` where ``bottom`` is above 0."""
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), otherwise)


def _summing(group: IntArray, n_groups: int) -> sparse.csr_array:
    rows = np.arange(len(group))
    return sparse.csr_array((np.ones(len(group)), (group, rows)), shape=(n_groups, len(group)))
