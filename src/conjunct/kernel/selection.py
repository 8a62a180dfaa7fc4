"""Choose rows to measure: to complete a span, or greedily by a Gaussian process."""

import numpy as np
from scipy import linalg, sparse

from conjunct._core.grouping import distinct
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.kernel.posterior import Posterior
from conjunct.kernel.span import Span

_CHUNK = 1500
_MAX_GREEDY_WORK = 2e9


def complete_span(known: sparse.csr_array, candidates: sparse.csr_array) -> IntArray:
    """The fewest candidates that, with the known rows, span all the candidates."""
    chosen = np.zeros(0, dtype=np.intp)
    while True:
        span = Span(sparse.csr_array(sparse.vstack([known, candidates[chosen]])))
        span.require_factor()
        chunk = np.flatnonzero(~span.contains(candidates))[:_CHUNK]
        if not len(chunk):
            return chosen
        # Rows are independent, given the span, just when their images under its null space are.
        nullity = candidates.shape[1] - span.rank
        images = candidates[chunk] @ span.null_vectors(min(len(chunk), nullity) + 5)
        triangle, order = linalg.qr(images.T, mode="r", pivoting=True)
        pivots = np.abs(triangle.diagonal())
        chosen = np.append(chosen, chunk[order[: np.sum(pivots > 1e-7 * pivots[0])]])


def widen_span(known: sparse.csr_array, candidates: sparse.csr_array, budget: int) -> IntArray:
    """Up to ``budget`` candidates, each the one that brings the most others into the span."""
    span = Span(known)
    span.require_factor()
    steps = min(budget, candidates.shape[1] - span.rank)
    if candidates.shape[0] * steps**2 > _MAX_GREEDY_WORK:
        return complete_span(known, candidates)[:budget]
    images, chosen = candidates @ span.null_vectors(steps + 5), []
    for _ in range(steps):
        lengths = np.linalg.norm(images, axis=1)
        outside = np.flatnonzero(lengths > 1e-6)
        if not len(outside):
            break
        # A candidate brings in those whose images are parallel to its own.
        directions = np.abs(images[outside, :3] / lengths[outside, None])
        _, group = distinct(np.rint(1e6 * directions).astype(np.int64))
        chosen.append(outside[np.argmax(np.bincount(group)[group])])
        unit = images[chosen[-1]] / lengths[chosen[-1]]
        images -= np.outer(images @ unit, unit)
    return np.array(chosen, dtype=np.intp)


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
