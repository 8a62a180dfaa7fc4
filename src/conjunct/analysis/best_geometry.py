"""The geometry whose kernel model comes closest to someone's test responses."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from conjunct._core.types import FloatArray
from conjunct.analysis.additivity import Responses, explained
from conjunct.kernel import terms
from conjunct.kernel.geometry import Geometry
from conjunct.kernel.readouts import Readout
from conjunct.kernel.training import TrainingSet

# A little salience for the full term keeps every fit well conditioned.
_LARGEST_SHARE = 0.999
_STARTS = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class BestGeometry:
    """The best geometry by overlap count, for a min-norm fit to the training responses.

    Attributes:
        similarities: At 0, 1, ... shared components, as ``audit --geometry`` takes them.
        r2: The share of the test responses' variance that its forecast explains.
        identified: Whether every small change of geometry changes the forecast. If not, others
            do just as well.
    """

    similarities: tuple[float, ...]
    r2: float
    identified: bool


def best_geometry(train: TrainingSet, test: Responses) -> BestGeometry:
    """Search the valid geometries for the least squared error on the test responses."""
    n_free = len(train.components) - 1
    unit = max(np.ptp(test.values), np.ptp(train.y)) or 1.0

    def errors(shares: FloatArray) -> FloatArray:
        kernel = Geometry.of(_similarities(shares)).kernel(train.components)
        forecast = Readout("min-norm").fit(kernel, train).predict(test.codes)
        return np.asarray((forecast - test.values).ravel() / unit)

    shares = min((np.full(n_free, s) for s in _STARTS), key=lambda s: np.sum(errors(s) ** 2))
    identified = True
    if n_free:
        found = least_squares(
            errors,
            shares,
            bounds=(0, _LARGEST_SHARE),
            diff_step=[1e-4] * n_free,
            ftol=1e-5,
            max_nfev=30,
        )
        shares = found.x
        # Judged at the centre, since at an edge of the simplex some shares cease to matter.
        centre = np.full(n_free, 0.5)
        changes = np.array([errors(centre + step) for step in 1e-3 * np.eye(n_free)])
        identified = bool(np.linalg.matrix_rank(changes - errors(centre), tol=1e-7) == n_free)
    r2 = explained(test.values, errors(shares) * unit)
    return BestGeometry(tuple(_similarities(shares).tolist()), r2, identified)


def _similarities(shares: FloatArray) -> FloatArray:
    """Each order, from 1, takes its share of the salience that the lower ones have left."""
    left = np.cumprod([1, *(1 - shares)])
    counts = terms.subset_counts(len(left))
    return np.asarray(counts @ (np.array([0, *(left * [*shares, 1])]) / counts[-1]))
