"""Choose rows to measure: to complete a span, or greedily by a Gaussian process."""

import numpy as np
from scipy import linalg, sparse

from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.kernel.posterior import Posterior
from conjunct.kernel.span import Span

_CHUNK = 1500


def complete_span(
    known: sparse.csr_array, candidates: sparse.csr_array, budget: int | None
) -> IntArray:
    """The fewest candidates that, with the known rows, span all the candidates."""
    chosen = np.zeros(0, dtype=np.intp)
    while budget is None or len(chosen) < budget:
        span = Span(sparse.csr_array(sparse.vstack([known, candidates[chosen]])))
        span.require_factor()
        chunk = np.flatnonzero(~span.contains(candidates))[:_CHUNK]
        if not len(chunk):
            break
        # Rows are independent, given the span, just when their images under its null space are.
        nullity = candidates.shape[1] - span.rank
        images = candidates[chunk] @ span.null_vectors(min(len(chunk), nullity) + 5)
        triangle, order = linalg.qr(images.T, mode="r", pivoting=True)
        pivots = np.abs(triangle.diagonal())
        chosen = np.append(chosen, chunk[order[: np.sum(pivots > 1e-7 * pivots[0])]])
    return chosen[:budget]


def greedy_batch(
    posterior: Posterior,
    codes: IntArray,
    promise: FloatArray,
    budget: int,
    progress: Progress = no_progress,
) -> tuple[IntArray, FloatArray]:
    """Take, again and again, the row with the most ``promise`` + standard deviation.

    Each pick is then treated as measured. That needs no value, and makes rows like it less
    uncertain, which keeps the batch varied. With no promise, each pick gains the most
    information. Returns the picks and their standard deviations before any is measured.
    """
    start = posterior.uncertainty(codes)
    variance = start.variance.copy()
    updates = np.zeros((budget, len(codes)))
    chosen = np.zeros(budget, dtype=np.intp)
    for step in range(budget):
        progress(step, budget)
        merit = promise + np.sqrt(variance.clip(min=0))
        merit[chosen[:step]] = -np.inf
        pick = chosen[step] = np.argmax(merit >= merit.max() - 1e-9 * abs(merit.max()))
        covariance = posterior.prior(codes[[pick]], codes)[0] + start.level[pick] * start.level
        covariance -= start.explained[:, pick] @ start.explained
        covariance -= updates[:step, pick] @ updates[:step]
        updates[step] = covariance / np.sqrt(max(variance[pick], 0) + posterior.noise)
        variance -= updates[step] ** 2
    return chosen, np.sqrt(start.variance[chosen])
