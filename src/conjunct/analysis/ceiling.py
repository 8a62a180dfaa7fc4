"""Is the test set additive, and what is the best that an additive function can score on it?"""

import itertools
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import sparse, special

from conjunct._core.errors import InputError, LimitError
from conjunct._core.grouping import distinct
from conjunct._core.results import Result
from conjunct._core.types import FloatArray, IntArray
from conjunct.analysis.designs import Design, trained_design
from conjunct.analysis.scores import metric_of, varies
from conjunct.kernel.blocks import blocks
from conjunct.kernel.linalg import vertex
from conjunct.kernel.separability import Budget, least_errors
from conjunct.kernel.span import Span
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.task import Rows, Task

_NO_RESIDUAL = 1e-12  # As a share of the variance.
_SHUFFLES = 20


@dataclass(frozen=True)
class WitnessRow:
    """One of a few test rows that no additive function gets right together.

    For numbers, the sum of ``weight`` × value is 0 for every additive function, but not for the
    targets, each the mean of its replicates. ``row`` is the row's label in the table.
    """

    row: object
    combination: dict[str, str]
    target: float | str
    weight: float | None


@dataclass(frozen=True)
class Ceiling(Result):
    """The best test score of any sum of conjunctions seen in training (Proposition 4.2).

    Attributes:
        value: An upper bound on R² or accuracy, which is attained if ``exact``.
        chance: The same on shuffled targets. The fit is to the test rows, so it is generous.
        informative: False if every test row can be fitted on its own.
        noise_ceiling: The score that the noise among replicates allows any model.
        additive: ``None`` if the table is too large to tell.
        within_noise: Whether replicates show that noise alone accounts for the shortfall.
        reason: Why the value is not exact.
    """

    metric: str
    value: float | None = None
    chance: float | None = None
    exact: bool = True
    informative: bool = False
    noise_ceiling: float | None = None
    additive: bool | None = field(default=None, repr=False)
    within_noise: bool = field(default=False, repr=False)
    witness: tuple[WitnessRow, ...] = field(default=(), repr=False)
    reason: str | None = field(default=None, repr=False)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.to_dict() | {"additive": self.additive}])


def ceiling(task: Task, *, seed: int = 0) -> Ceiling:
    """Bound the test score of every model with a fixed, compositionally structured code."""
    if not task.test.has_target.any():
        raise InputError("a ceiling needs test rows with a target.")
    rows = task.test.take(task.test.has_target)
    design, complete = trained_design(task, rows.codes)
    solve = _for_numbers if task.classes is None else _for_classes
    result = solve(task, rows, design, np.random.default_rng(seed))
    if complete or result.additive:
        return result
    reason = f"{len(task.components)} components have too many terms to list for these rows."
    return Ceiling(metric_of(task), 1.0, exact=False, reason=reason)


def _for_numbers(task: Task, rows: Rows, design: Design, rng: np.random.Generator) -> Ceiling:
    counts = np.bincount(design.line)
    span = Span(sparse.csr_array(sparse.diags_array(np.sqrt(counts)) @ design.matrix))
    if not varies(rows.y):
        return Ceiling(
            "r2", additive=True, informative=len(counts) < len(rows) or not span.fits_anything()
        )
    y = (rows.y - rows.y.mean()) / rows.y.std()

    def by_line(values: FloatArray) -> tuple[FloatArray, float]:
        """Each line's mean, and the variance within lines."""
        means = np.bincount(design.line, values) / counts
        return means, float(np.mean((values - means[design.line]) ** 2))

    def unexplained(values: FloatArray) -> float:
        """The share of variance within lines, or left between them by the best fit."""
        means, within = by_line(values)
        between = span.residuals((means * np.sqrt(counts))[:, None])
        return within + float(np.sum(between**2) / len(y))

    noise, noise_freedom = _replicate_noise(task)
    noise_ceiling = max(0.0, 1 - noise / float(rows.y.var())) if noise_freedom else None
    try:
        left = unexplained(y)
        if span.can_factor:  # The mean over all shuffles, since the constant is in the span.
            chance = (span.rank - 1) / (len(y) - 1)
        else:
            chance = 1 - unexplained(rng.permutation(y))
    except LimitError as error:
        within = by_line(rows.y)[1] / float(rows.y.var())
        alike = within > _NO_RESIDUAL
        additive = False if alike else None
        return Ceiling(
            "r2", 1 - within, None, False, alike, noise_ceiling, additive, reason=str(error)
        )
    additive, within_noise = left <= _NO_RESIDUAL, False
    if noise and not additive:  # An F test of the residuals against the replicates.
        freedom = max(1.0, (1 - chance) * (len(y) - 1))
        ratio = left * len(y) * rows.y.var() / freedom / noise
        within_noise = bool(special.fdtrc(freedom, noise_freedom, ratio) > 0.01)
    return Ceiling(
        "r2",
        value=1.0 if additive else max(0.0, 1 - left),
        chance=chance,
        informative=chance < 1 - _NO_RESIDUAL,
        noise_ceiling=noise_ceiling,
        additive=additive,
        within_noise=within_noise,
        witness=() if additive else _number_witness(task, rows, design),
    )


def _replicate_noise(task: Task) -> tuple[float, int]:
    """The pooled variance among replicates anywhere in the task, and its degrees of freedom."""
    scored = task.test.has_target
    codes = np.concatenate([task.train.codes, task.test.codes[scored]])
    y = np.concatenate([task.train.y, task.test.y[scored]])
    merged = TrainingSet.merge(task.components, task.items, task.unordered(codes), y[:, None])
    freedom = len(y) - len(merged)
    return float(merged.scatter.sum()) / max(1, freedom), freedom


def _number_witness(task: Task, rows: Rows, design: Design) -> tuple[WitnessRow, ...]:
    """The least weights, in L1, that cancel on every conjunction but not on the targets."""
    first, group = distinct(task.unordered(rows.codes))
    line = design.line[first]
    rows = replace(rows.take(first), y=np.bincount(group, rows.y) / np.bincount(group))
    y = (rows.y - rows.y.mean()) / (rows.y.std() or 1)
    found: list[tuple[IntArray, FloatArray]] = []
    for block in itertools.islice(blocks(rows.codes, 400), 8):
        lines = design.matrix[line[block]]
        sums = sparse.vstack(
            [lines[:, np.unique(lines.indices)].T, sparse.csr_array(y[None, block])]
        )
        program = vertex(
            np.ones(2 * len(block)),
            A_eq=sparse.hstack([sums, -sums]),
            b_eq=np.append(np.zeros(sums.shape[0] - 1), 1.0),
        )
        if program.status == 0:
            weights = program.x[: len(block)] - program.x[len(block) :]
            used = np.abs(weights) > 1e-9 * np.abs(weights).max()
            found.append((block[used], (weights[used] / np.abs(weights[used]).min()).round(9)))
    if not found:
        return ()
    chosen, weights = min(found, key=lambda witness: len(witness[0]))
    return _witness(task, rows.take(chosen), weights.tolist())


def _for_classes(task: Task, rows: Rows, design: Design, rng: np.random.Generator) -> Ceiling:
    labels, codes = rows.y.astype(int), rows.codes[design.first]

    def counts(labels: IntArray) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(labels)), (design.line, labels)))

    errors = least_errors(design.matrix, counts(labels), codes, Budget(600))
    budget, shuffled = Budget(200), list[int]()
    while len(shuffled) < max(1, min(_SHUFFLES, 20_000 // len(rows))) and budget.programs > 100:
        mixed = counts(rng.permutation(labels))
        shuffled.append(least_errors(design.matrix, mixed, codes, budget).at_least)
    free = len(codes) == len(rows) and not errors.at_least and Span(design.matrix).fits_anything()
    cases = [
        np.argmax((design.line == line) & (labels == label)) for line, label in errors.conflict
    ]
    exact = errors.at_least == errors.at_most
    replicates = sparse.csr_array(
        (np.ones(len(rows)), (distinct(task.unordered(rows.codes))[1], labels))
    )
    disagreeing = len(rows) - int(replicates.max(axis=1).sum())
    return Ceiling(
        "accuracy",
        value=1 - errors.at_least / len(rows),
        chance=1 - float(np.mean(shuffled)) / len(rows),
        exact=exact,
        informative=not free,
        noise_ceiling=1 - disagreeing / len(rows) if disagreeing else None,
        within_noise=errors.at_most == disagreeing,
        additive=False if errors.at_least else exact or None,
        witness=_witness(task, rows.take(np.sort(np.array(cases, dtype=int))), [None] * len(cases)),
        reason=None if exact else "the search for the best additive classifier was cut short.",
    )


def _witness(task: Task, rows: Rows, weights: list[float] | list[None]) -> tuple[WitnessRow, ...]:
    combinations = task.combinations(rows.codes).to_numpy().tolist()
    targets = [float(y) if task.classes is None else task.classes[int(y)] for y in rows.y]
    labels = [row if isinstance(row, int) else str(row) for row in rows.frame.index.tolist()]
    return tuple(
        WitnessRow(row, dict(zip(task.components, items, strict=True)), target, weight)
        for row, items, target, weight in zip(labels, combinations, targets, weights, strict=True)
    )
