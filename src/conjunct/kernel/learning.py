"""Learn the saliences and the noise from the training rows.

Each conjunction's coefficient is taken to be normal, with its term's salience for variance. The
marginal likelihood (restricted, under an intercept) is maximised by Newton's method with the
average-information matrix, which needs a handful of factorisations where L-BFGS needs dozens.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg
from scipy.optimize import nnls

from conjunct._core.compile import compiled
from conjunct._core.errors import FitError, LimitError
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel import terms
from conjunct.kernel.geometry import Geometry
from conjunct.kernel.gram import overlaps
from conjunct.kernel.training import TrainingSet

MAX_ROWS = 12_000
MAX_BY_TERM = 6
"""Beyond this many components, terms of one order share a salience, up to ``_MAX_ORDER``."""

_MAX_ORDER = 3
_LEAST_NOISE = 1e-8
_MAX_STEPS = 200
_WARM_START_ROWS = 1500
_TOLERANCE = 0.01  # In twice the log-likelihood: under a tenth of a standard error.


@dataclass(frozen=True)
class Learned:
    """The geometry and noise variance that best explain the training rows, in target units²."""

    geometry: Geometry
    noise: float
    log_likelihood: float


def learn_geometry(rows: TrainingSet, *, intercept: bool = True) -> Learned:
    """Fit the saliences. Without replicates the full term cannot be told from noise, so is 0."""
    rows = rows.independent()
    if len(rows) > MAX_ROWS:
        raise LimitError(
            f"a geometry is learned from at most {MAX_ROWS:,} training combinations, and there are "
            f"{len(rows):,}. Learn it on a sample with --save-geometry, and pass that file."
        )
    centre = rows.y.mean(axis=0) if intercept else 0.0
    variance = float(np.mean((rows.y - centre) ** 2) + rows.scatter.sum() / rows.counts.sum())
    if len(rows) < 3 or not variance > 1e-24 * np.mean(rows.y**2):
        raise FitError(
            "a geometry cannot be learned from fewer than 3 training combinations, or from a "
            "constant target. Name a geometry instead."
        )
    by_term = len(rows.components) <= MAX_BY_TERM
    to_salience = _term_parameters(rows) if by_term else _order_parameters(len(rows.components))
    basis = (
        terms.similarities(to_salience)
        if by_term
        else to_salience @ terms.subset_counts(len(rows.components), _MAX_ORDER).T
    )
    keys = [overlaps(rows.codes, rows.codes[:, o], as_masks=by_term) for o in rows.orderings()]
    likelihood = _Likelihood(
        keys, basis, (rows.y - centre) / variance**0.5, rows, variance, intercept
    )
    best = _maximise(likelihood)
    salience = variance * best.parameters[:-1] @ to_salience
    if by_term:
        named = {terms.term_of(m, rows.components): s for m, s in enumerate(salience)}
        geometry = Geometry.from_saliences(named, rows.components)
    else:
        geometry = Geometry.from_saliences(np.pad(salience, (0, len(rows.components) - _MAX_ORDER)))
    n_values = (rows.counts.sum() - intercept) * rows.y.shape[1]
    log_likelihood = -(best.deviance + n_values * np.log(2 * np.pi * variance)) / 2
    return Learned(geometry, variance * float(best.parameters[-1]), float(log_likelihood))


def _term_parameters(rows: TrainingSet) -> FloatArray:
    """Saliences by mask, a row for each parameter. Mirror images of a term share one."""
    full = (1 << len(rows.components)) - 1
    fixed = np.ptp(rows.codes, axis=0) == 0
    groups = {
        tuple(sorted({sum(1 << o[c] for c in terms.positions(mask)) for o in rows.orderings()}))
        for mask in range(1, full + 1)
        if rows.swap or not fixed[terms.positions(mask)].any()  # It would repeat a smaller term.
    }
    if rows.counts.max() == 1:
        groups.discard((full,))
    parameters = np.zeros((len(groups), full + 1))
    for parameter, masks in zip(parameters, sorted(groups), strict=True):
        parameter[list(masks)] = 1
    return parameters


def _order_parameters(n_components: int) -> FloatArray:
    """Saliences by order, scaled so that each parameter is its order's whole variance."""
    return np.diag(1 / terms.subset_counts(n_components, _MAX_ORDER)[-1])[1:]


@compiled
def _add_similarities(matrix: FloatArray, keys: IntArray, similarity: FloatArray) -> None:
    for i in range(len(keys)):
        for j in range(i + 1):
            matrix[i, j] += similarity[keys[i, j]]


@compiled
def _sum_by_key(
    inverse: FloatArray, vectors: FloatArray, keys: IntArray, n_keys: int
) -> tuple[FloatArray, FloatArray]:
    """For each overlap's indicator matrix A: tr(inverse A), and A v for each row v of vectors."""
    traces = np.zeros(n_keys)
    products = np.zeros((len(vectors), len(keys), n_keys))
    for i in range(len(keys)):
        row = keys[i]
        for j in range(i):
            traces[row[j]] += 2 * inverse[i, j]
        traces[row[i]] += inverse[i, i]
        for k in range(len(vectors)):
            sums, vector = products[k, i], vectors[k]
            for j in range(len(row)):
                sums[row[j]] += vector[j]
    return traces, products


@dataclass(frozen=True, eq=False)
class _Point:
    """Saliences then noise, −2 log-likelihood there, and the covariance's Cholesky factor."""

    parameters: FloatArray
    deviance: float
    factor: FloatArray


@dataclass(frozen=True, eq=False)
class _Likelihood:
    """Of standardised targets, whose covariance is ``(parameters @ basis)[keys]`` plus noise."""

    keys: list[IntArray]
    basis: FloatArray
    y: FloatArray
    rows: TrainingSet
    variance: float
    intercept: bool

    @property
    def _replicates(self) -> tuple[float, float]:
        """The degrees of freedom within combinations, and the sum of squares there."""
        freedom = (self.rows.counts.sum() - len(self.y)) * self.y.shape[1]
        return freedom, self.rows.scatter.sum() / self.variance

    def at(self, parameters: FloatArray) -> _Point:
        noise, n_outputs = parameters[-1], self.y.shape[1]
        covariance = np.diag(noise / self.rows.counts)
        for keys in self.keys:
            _add_similarities(covariance, keys, parameters[:-1] @ self.basis)
        factor, failed = linalg.lapack.dpotrf(covariance.T, overwrite_a=True, clean=False)
        if failed:
            return _Point(parameters, np.inf, factor)
        dual, of_ones = self._project(factor, self.y)
        log_volume = 2 * np.log(factor.diagonal()).sum() + np.log(self.rows.counts).sum()
        if self.intercept:
            log_volume += np.log(of_ones.sum())
        freedom, scatter = self._replicates
        deviance = n_outputs * log_volume + np.sum(self.y * dual)
        return _Point(parameters, deviance + freedom * np.log(noise) + scatter / noise, factor)

    def _project(self, factor: FloatArray, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """V⁻¹ values, less what the intercept explains, and V⁻¹ 1."""
        both = np.column_stack([values, np.ones(len(values))])
        solved = linalg.cho_solve((factor, False), both, check_finite=False)
        solved, of_ones = solved[:, :-1], solved[:, -1]
        if self.intercept:
            solved = solved - np.outer(of_ones, solved.sum(axis=0) / of_ones.sum())
        return solved, of_ones

    def derivatives(self, point: _Point) -> tuple[FloatArray, FloatArray]:
        """The deviance's gradient, and the average of its observed and expected Hessians."""
        dual, of_ones = self._project(point.factor, self.y)
        inverse = linalg.lapack.dpotri(point.factor)[0].T
        vectors = np.ascontiguousarray(np.column_stack([dual, of_ones]).T)
        sums = [_sum_by_key(inverse, vectors, keys, self.basis.shape[1]) for keys in self.keys]
        traces = np.append(
            self.basis @ sum(trace for trace, _ in sums),
            inverse.diagonal() @ (1 / self.rows.counts),
        )
        images = np.dstack(
            [sum(product for _, product in sums) @ self.basis.T, vectors / self.rows.counts]
        )
        if self.intercept:
            traces -= of_ones @ images[-1] / of_ones.sum()
        gradient = dual.shape[1] * traces - np.einsum("kn,knp->p", vectors[:-1], images[:-1])
        hessian = np.sum([m.T @ self._project(point.factor, m)[0] for m in images[:-1]], axis=0)
        (freedom, scatter), noise = self._replicates, point.parameters[-1]
        gradient[-1] += freedom / noise - scatter / noise**2
        hessian[-1, -1] += scatter / noise**3
        return gradient, hessian


def _start(likelihood: _Likelihood) -> FloatArray:
    """Equal variances or, for many rows, the best ones for a third of them, at 1/27 of the cost."""
    n_rows, n_parameters = len(likelihood.y), len(likelihood.basis) + 1
    equal = np.full(n_parameters, 1 / n_parameters)
    if n_rows < _WARM_START_ROWS:
        return equal
    some = np.sort(np.random.default_rng(0).permutation(n_rows)[: n_rows // 3])
    keys = [keys[np.ix_(some, some)] for keys in likelihood.keys]
    part = replace(likelihood, keys=keys, y=likelihood.y[some], rows=likelihood.rows.take(some))
    # Newton's method is slow to raise a variance that starts far too low.
    return np.asarray(0.9 * _maximise(part).parameters + 0.1 * equal)


def _maximise(likelihood: _Likelihood) -> _Point:
    point = likelihood.at(_start(likelihood))
    for _ in range(_MAX_STEPS):
        gradient, hessian = likelihood.derivatives(point)
        step = _bounded_step(point.parameters, gradient, hessian)
        expected = -float(gradient @ step)
        if expected < _TOLERANCE:
            return point
        for length in 0.5 ** np.arange(20):
            trial = likelihood.at(point.parameters + length * step)
            if trial.deviance <= point.deviance - 0.05 * length * expected:
                break
        else:
            return point  # Rounding hides any further gain.
        point = trial
    raise FitError(f"the geometry was not learned in {_MAX_STEPS} steps. Name a geometry instead.")


def _bounded_step(parameters: FloatArray, gradient: FloatArray, hessian: FloatArray) -> FloatArray:
    """The Newton step within bounds.

    It overshoots badly from above, so a variance that matters may only fall so far at once.
    """
    floor = np.where(parameters > 0.01 * parameters[-1], parameters / 5, 0.0)
    floor[-1] = max(floor[-1], _LEAST_NOISE)
    hessian = hessian + np.diag(1e-6 / (parameters + parameters[-1]) ** 2)
    scale = 1 / np.sqrt(np.abs(hessian.diagonal()))
    values, vectors = np.linalg.eigh(hessian * np.outer(scale, scale))
    roots = np.sqrt(values.clip(min=1e-10))
    root = roots[:, None] * vectors.T
    target = root @ ((parameters - floor) / scale) - vectors.T @ (gradient * scale) / roots
    above_floor, _ = nnls(root, target, maxiter=100 * len(target))
    return np.asarray(floor + scale * above_floor - parameters)
