"""One small task under many geometries at once.

Rows that nothing tells apart (the cells of an equitable partition) have equal dual coefficients
under every geometry. The papers' tasks have a dozen cells or so, and one stacked solve serves all
the geometries.
"""

import contextlib

import numpy as np

from conjunct._core.errors import FitError
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.kernel import terms
from conjunct.kernel.geometry import Geometry
from conjunct.kernel.gram import overlaps, row_blocks
from conjunct.kernel.readouts import Readout
from conjunct.kernel.training import TrainingSet

MAX_STACKED_ROWS = 400
_MAX_PIVOTS = 25
_ROUNDING = 1e-11


def predict_each(
    rows: TrainingSet,
    codes: IntArray,
    similarities: FloatArray,
    readout: Readout,
    progress: Progress = no_progress,
) -> FloatArray:
    """Outputs on ``codes``, shape (n_geometries, n_rows, n_outputs); NaN where there is no fit.

    ``similarities`` has a valid geometry in each row, by overlap count.
    """
    outputs = np.full((len(similarities), len(codes), rows.y.shape[1]), np.nan)
    if can_stack(rows, codes, readout):
        diagonal = terms.saliences_by_order(similarities)[:, -1] + (readout.alpha or 0)
        regular = np.flatnonzero(diagonal > 1e-6 * similarities[:, -1])
        for k, y in enumerate(rows.y.T):
            outputs[regular, :, k] = _stacked(rows, y, codes, similarities[regular], readout)
    left = np.flatnonzero(np.isnan(outputs).any(axis=(1, 2)))
    for done, g in enumerate(left):
        progress(done, len(left))
        outputs[g] = np.nan
        with contextlib.suppress(FitError):
            kernel = Geometry.of(similarities[g]).kernel(rows.components)
            outputs[g] = readout.fit(kernel, rows).predict(codes)
    return outputs


def can_stack(rows: TrainingSet, codes: IntArray, readout: Readout) -> bool:
    """Whether the geometries can be solved together, not one by one."""
    if readout.name == "logistic" or (readout.name == "max-margin" and len(rows.disagreeing)):
        return False
    small = len(rows) <= MAX_STACKED_ROWS and len(rows) * len(codes) <= 4_000_000
    return small and len(rows.components) <= terms.MAX_COMPONENTS


def _stacked(
    rows: TrainingSet, y: FloatArray, codes: IntArray, similarities: FloatArray, readout: Readout
) -> FloatArray:
    shared = overlaps(rows.codes, rows.codes, as_masks=False)
    first, cell = _cells(shared, np.column_stack([y, rows.counts]))
    members = (cell[:, None] == np.arange(len(first))).astype(float)
    counts = range(similarities.shape[1])
    within = np.stack([(shared[first] == count) @ members for count in counts])
    shared = overlaps(codes, rows.codes, as_masks=False)
    across = np.stack([(shared == count) @ members for count in counts])
    outputs = np.empty((len(similarities), len(codes)))
    for block in row_blocks(len(similarities), (len(first) + 1) ** 2):
        matrices = np.tensordot(similarities[block], within, 1)
        matrices += np.diag((readout.alpha or 0) / rows.counts[first])
        bordered = _bordered(matrices, members.sum(axis=0), readout.intercept)
        solve = _max_margin if readout.name == "max-margin" else _interpolate
        solution = solve(bordered, y[first])
        weighted = similarities[block, :, None] * solution[:, None, :-1]
        outputs[block] = np.tensordot(weighted, across, ([1, 2], [0, 2])) + solution[:, -1:]
    return outputs


def _cells(shared: IntArray, traits: FloatArray) -> tuple[IntArray, IntArray]:
    """Split rows by their traits, then by their overlaps with each cell, until nothing splits."""
    rng, n_cells = np.random.default_rng(0), 0
    _, first, cell = np.unique(traits, axis=0, return_index=True, return_inverse=True)
    while len(first) > n_cells:
        n_cells = len(first)
        # Sums of random integers stand for the multisets of (overlap, cell).
        tokens = rng.integers(1 << 52, size=(int(shared.max()) + 1, n_cells))
        keys = tokens[shared, cell].sum(axis=1)
        _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
    return first, cell


def _bordered(matrices: FloatArray, sizes: FloatArray, intercept: bool) -> FloatArray:
    """Add the intercept as a last unknown, with the equation that settles it."""
    bordered = np.pad(matrices, [(0, 0), (0, 1), (0, 1)])
    bordered[:, :-1, -1] = 1
    bordered[:, -1] = np.append(sizes, 0) if intercept else np.append(0 * sizes, 1)
    return bordered


def _interpolate(bordered: FloatArray, y: FloatArray) -> FloatArray:
    return np.linalg.solve(bordered, np.append(y, 0))


def _max_margin(bordered: FloatArray, labels: FloatArray) -> FloatArray:
    """Guess the support, interpolate on it, and correct the guess. NaN where this never settles."""
    n = len(labels)
    solution = np.full((len(bordered), n + 1), np.nan)
    pending, support = np.arange(len(bordered)), np.ones((len(bordered), n + 1), dtype=bool)
    for _ in range(_MAX_PIVOTS):
        if not len(pending):
            break
        matrices = bordered[pending]
        pinned = np.where(support[:, :, None], matrices, np.eye(n + 1))
        trial = np.linalg.solve(pinned, (support * np.append(labels, 0))[..., None])
        margin, trial = labels * (matrices @ trial)[:, :n, 0], trial[..., 0]
        wrong = np.where(support[:, :n], labels * trial[:, :n], margin - 1) < -_ROUNDING
        settled = ~wrong.any(axis=1)
        solution[pending[settled]] = trial[settled]
        support[:, :n] ^= wrong
        going = ~settled & support[:, :n].any(axis=1)
        pending, support = pending[going], support[going]
    return solution
