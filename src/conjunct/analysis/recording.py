"""Activations grouped by combination, and what can be learned by splitting their repeats."""

import numpy as np
import pandas as pd

from conjunct._core.grouping import distinct
from conjunct._core.types import BoolArray, FloatArray, IntArray, Progress
from conjunct.analysis.distances import Means, distance_matrix, distances_by_term, unit_mean
from conjunct.kernel.gram import overlaps
from conjunct.kernel.index import ConjunctionIndex

_FOLDS = 10
_MOST_COMPARED = 2000


class Recording:
    """Activations by combination, in an order that owes nothing to the order they came in."""

    def __init__(self, values: FloatArray, codes: IntArray, rng: np.random.Generator) -> None:
        first, group = distinct(codes)
        fingerprint = (np.nan_to_num(values) * rng.standard_normal(values.shape[1])).sum(axis=1)
        order = np.lexsort((fingerprint, group))[rng.permutation(len(values))]
        order = order[np.argsort(group[order], kind="stable")]
        self.values, self.group, self.codes = values[order], group[order], codes[first]
        self.values -= np.nanmean(self.values, axis=0)
        self.repeats = np.bincount(group)
        self.index = ConjunctionIndex(self.codes, range(1 << codes.shape[1]))
        self.means = self._means(np.ones(len(values), bool))
        self.rng = rng

    def without_each_fold(self, progress: Progress) -> FloatArray:
        """The distances with each tenth of the repeats left out. A lone row is never left out."""
        repeated = self.repeats[self.group] > 1
        fold = np.where(repeated, np.cumsum(repeated) % _FOLDS, -1)
        folds, distances = np.unique(fold[repeated]), []
        for done, left_out in enumerate(folds, start=1):
            means = self._means(fold != left_out)
            distances.append(unit_mean(distances_by_term(means, self.index)))
            progress(done, len(folds))
        return np.reshape(distances, (len(folds), len(self.index.terms)))

    def structure(self) -> float:
        """R² of distance on overlap, from the covariance of two halves of the repeats."""
        chosen = np.flatnonzero(self.repeats >= min(2, self.repeats.max()))
        chosen = self.rng.permutation(chosen)[:_MOST_COMPARED]
        odd = np.arange(len(self.group)) % 2 == 1
        halves = [self._means(odd), self._means(~odd)] if self.repeats.max() > 1 else [self.means]
        variances = self.means.variances[chosen]
        matrices = [
            distance_matrix(Means(half.counts[chosen], half.means[chosen], variances))
            for half in halves
        ]
        known = ~np.isnan(matrices[0] + matrices[-1]) & ~np.eye(len(chosen), dtype=bool)
        shared = overlaps(self.codes[chosen], self.codes[chosen], as_masks=True)[known]
        a, b = (pd.Series(matrix[known]) for matrix in (matrices[0], matrices[-1]))
        total = (a - a.mean()) @ (b - b.mean())
        left = (a - a.groupby(shared).transform("mean")) @ (b - b.groupby(shared).transform("mean"))
        telling = total > 0 and len(np.unique(shared)) > 1
        return float(np.clip(1 - left / total, 0, 1)) if telling else np.nan

    def _means(self, rows: BoolArray) -> Means:
        return Means.of(self.values, self.group, len(self.codes), rows)
