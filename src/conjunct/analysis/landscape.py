"""Does the geometry matter? The forecast over all valid geometries."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, LimitError
from conjunct._core.results import Result, plain
from conjunct._core.types import FloatArray, Progress, no_progress
from conjunct.analysis.scores import main_score, metric_of
from conjunct.kernel.batch import can_stack, predict_each
from conjunct.kernel.geometry import Geometry
from conjunct.kernel.gram import row_blocks
from conjunct.kernel.readouts import FOR_CLASSES, Readout, settle_readout
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.task import Task

DEPTHS = (1, 2, 4, 8)
FULL_RESOLUTION = 50


@dataclass(frozen=True, eq=False)
class Landscape(Result):
    """Test scores under many geometries, each by overlap count from κ₀ = 0 to κ_C = 1.

    Attributes:
        kind: ``"curve"`` for two components, ``"map"`` for three, ``"sample"`` for more.
        similarities: Shape (n_geometries, n_components + 1).
        scores: Shape (n_geometries,). NaN where the readout cannot fit the training rows.
        networks: Random ReLU networks by depth, as ``ntk:relu:1`` and so on, with their
            similarities and scores.
    """

    kind: str
    metric: str
    resolution: int
    similarities: FloatArray = field(repr=False)
    scores: FloatArray = field(repr=False)
    networks: dict[str, tuple[FloatArray, float]] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        fitted = self.scores[~np.isnan(self.scores)]
        low, median, high = np.quantile(fitted, [0, 0.5, 1]) if len(fitted) else [None] * 3
        summary = {"geometries": len(fitted), "low": low, "median": median, "high": high}
        networks = {name: score for name, (_, score) in self.networks.items()}
        return {**super().to_dict(), **plain(summary), "networks": plain(networks)}

    def to_frame(self) -> pd.DataFrame:
        """A row a geometry: ``similarity_0`` and so on, then the score."""
        return (
            pd.DataFrame(self.similarities)
            .add_prefix("similarity_")
            .assign(**{self.metric: self.scores})
        )


def landscape(
    task: Task,
    *,
    readout: str | None = None,
    alpha: float | None = None,
    intercept: bool = True,
    resolution: int = FULL_RESOLUTION,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Landscape:
    """Score the forecast over the valid geometries.

    ``resolution`` is the number of points on the curve or on each side of the map (Fig. 5a).
    A sample has four times as many.
    """
    n_components = len(task.components)
    if n_components < 2 or not len(task.train) or not task.test.has_target.any():
        raise InputError("this needs two or more components, and targets in training and test.")
    rows = TrainingSet.of(task)
    settled = settle_readout(rows, readout, alpha, intercept, classes=task.classes is not None)
    grid = valid_geometries(n_components, resolution, seed)
    networks = [Geometry.ntk("relu", depth) for depth in DEPTHS]
    marks = np.array([network.by_overlap(n_components) for network in networks])
    scores = _scores(task, rows, np.concatenate([grid, marks]), settled, progress)
    marked = zip(marks, scores[len(grid) :].tolist(), strict=True)
    return Landscape(
        kind={2: "curve", 3: "map"}.get(n_components, "sample"),
        metric=metric_of(task),
        resolution=resolution,
        similarities=grid,
        scores=scores[: len(grid)],
        networks=dict(zip(map(str, networks), marked, strict=True)),
    )


def affordable_resolution(task: Task, rows: TrainingSet, readout: Readout) -> int:
    """The finest resolution that takes a second or two, by a count of the work."""
    n_components, n_rows = len(task.components), len(rows)
    n_terms = 2.0 ** min(n_components, 64)
    steps = 10 if readout.name in FOR_CLASSES else 1
    # Microseconds a geometry, on the fast path or the dense one.
    fit = min(0.3 * n_rows * n_terms, n_rows**2 * (0.002 * n_components + n_rows / 1e5))
    predict = len(task.test) * min(0.02 * n_terms, 0.002 * n_rows * n_components)
    overhead = 0 if can_stack(rows, task.test.codes, readout) else 500
    cost = rows.y.shape[1] * (steps * (fit + overhead) + predict)
    for resolution in (FULL_RESOLUTION, 25, 12, 6):
        if cost * len(valid_geometries(n_components, resolution)) <= 1.5e6:
            return resolution
    raise LimitError("each geometry is a fit of its own, and these are large. Use conjunct sweep.")


def valid_geometries(n_components: int, resolution: int, seed: int = 0) -> FloatArray:
    """Similarities by overlap count, a geometry a row, that cover the valid ones."""
    if resolution < 2:
        raise InputError(f"the resolution must be at least 2, but got {resolution}.")
    if n_components == 2:
        inner = np.linspace(0, 0.5, resolution + 1)[1:, None]
    elif n_components == 3:
        two, ratio = np.meshgrid(np.linspace(0, 2 / 3, resolution), np.linspace(0, 0.5, resolution))
        inner = np.column_stack([(two * ratio).ravel(), two.ravel()])
        inner = inner[1 - 3 * inner[:, 1] + 3 * inner[:, 0] >= -1e-12]
    else:  # Uniform over the ways to share the variance among the orders.
        shares = np.random.default_rng(seed).dirichlet(np.ones(n_components), 4 * resolution)
        # Rows that share k components share this fraction of the terms of each order.
        k, taken = np.arange(1, n_components)[:, None], np.arange(n_components)
        inner = shares @ np.cumprod((k - taken).clip(min=0) / (n_components - taken), axis=1).T
    return np.column_stack([np.zeros(len(inner)), inner, np.ones(len(inner))])


def _scores(
    task: Task, rows: TrainingSet, similarities: FloatArray, readout: Readout, progress: Progress
) -> FloatArray:
    scores = np.empty(len(similarities))
    for block in row_blocks(len(similarities), len(task.test) * rows.y.shape[1]):

        def advance(done: int, _: int | None, start: int = block.start) -> None:
            progress(start + done, len(similarities))

        outputs = predict_each(rows, task.test.codes, similarities[block], readout, advance)
        failed = np.isnan(outputs).any(axis=(1, 2))
        outputs[failed] = 0.0
        scores[block] = np.where(failed, np.nan, main_score(task, outputs))
    return scores
