"""Will a model generalize on this split and, if not, why?"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, LimitError
from conjunct._core.results import Result, plain, with_columns
from conjunct._core.types import Progress, no_progress
from conjunct.analysis import findings as find
from conjunct.analysis.ceiling import Ceiling, ceiling
from conjunct.analysis.comparison import Comparison, compare
from conjunct.analysis.coverage import KINDS, Coverage, coverage
from conjunct.analysis.determination import Determination, determination
from conjunct.analysis.forecast import Forecast, forecast
from conjunct.analysis.landscape import Landscape, affordable_resolution, landscape
from conjunct.analysis.scores import Scores, metric_of
from conjunct.analysis.verdict import Evidence, verdict
from conjunct.kernel.geometry import DEFAULT_GEOMETRY, GeometryLike
from conjunct.tasks.task import Task

_MAX_ORDER = 5
_STAGES = 5


@dataclass(frozen=True, eq=False)
class Audit(Result):
    """What ``audit`` found. A part is ``None`` if it needs targets that the task lacks.

    Attributes:
        determined: For each order below the full term's, then for any named terms.
        landscape: The forecast over all valid geometries.
        omitted: The parts that were too costly for this table, each with the reason.
    """

    task: Task = field(repr=False)
    verdict: str
    coverage: Coverage
    ceiling: Ceiling | None
    forecast: Forecast | None
    determined: tuple[Determination, ...]
    findings: tuple[find.Finding, ...]
    comparisons: tuple[Comparison, ...]
    landscape: Landscape | None
    omitted: dict[str, str]
    notes: tuple[str, ...]

    @property
    def additive(self) -> bool | None:
        """Whether a sum of trained conjunctions gets every test row right, if that is known."""
        return None if self.ceiling is None else self.ceiling.additive

    def to_dict(self) -> dict[str, Any]:
        task, metric = self.task, metric_of(self.task)
        content = {
            "task": task.name,
            "components": list(task.components),
            "target": task.target,
            "target_type": task.target_type,
            "train_rows": len(task.train),
            "test_rows": len(task.test),
            "scored_rows": int(task.test.has_target.sum()),
            "left_out": dict(task.left_out),
            "additive": self.additive,
            **super().to_dict(),
            "model": None if self.forecast is None else plain(self.forecast.settings()),
        }
        if self.forecast is not None:  # Scripts find the same keys whether or not there are scores.
            content["ceiling"] = content["ceiling"] or dict.fromkeys(Ceiling(metric).to_dict())
            content["ceiling"]["metric"] = metric
        elif task.target is not None:
            content["forecast"] = Scores(metric).to_dict()
        return content

    def to_frame(self) -> pd.DataFrame:
        """The test rows in input order, with ``coverage`` and the forecast's columns added.

        A column of the input that has one of those names is kept, with ``input_`` before it.
        """
        added = {"coverage": np.array(KINDS)[self.coverage.kinds]}
        if self.forecast is not None:
            added |= {str(name): c.to_numpy() for name, c in self.forecast.to_frame().items()}
        return with_columns(self.task.test.frame, added)


def audit(
    task: Task,
    *,
    geometry: GeometryLike = DEFAULT_GEOMETRY,
    readout: str | None = None,
    alpha: float | None = None,
    intercept: bool = True,
    terms: Sequence[Sequence[str]] | None = None,
    compare: Sequence[str] = (),
    seed: int = 0,
    progress: Progress = no_progress,
) -> Audit:
    """Forecast a wide network's test score, bound any such model's, and explain the gap.

    Args:
        task: A built-in task or a table. Without a target, only the design is audited.
        geometry: With ``readout``, ``alpha`` and ``intercept``, as for ``forecast``.
        terms: Terms that the target is thought to be a sum over, such as ``[("a", "b"), ("c",)]``.
        compare: Columns of the test rows that hold other models' predictions.
        seed: Of the shuffles behind the ceiling's ``chance``, and of any sample of geometries.
        progress: Called after each stage.
    """
    if not len(task.test):
        raise InputError("the split has no test rows, so there is nothing to audit.")
    omitted: dict[str, str] = {}
    predicted, bound, outcomes = None, None, None
    progress(0, _STAGES)
    covered = coverage(task)
    if task.target is not None and len(task.train):
        predicted = forecast(
            task, geometry=geometry, readout=readout, alpha=alpha, intercept=intercept
        )
    comparisons = _compare(predicted, covered, [compare] if isinstance(compare, str) else compare)
    progress(1, _STAGES)
    determined = _determine(task, terms, omitted)
    progress(2, _STAGES)
    if task.test.has_target.any():
        with _unless_too_costly("ceiling", omitted):
            bound = ceiling(task, seed=seed)
    progress(3, _STAGES)
    found = _findings(task, covered, bound, determined, predicted, omitted)
    progress(4, _STAGES)
    if predicted is not None and predicted.value is not None and len(task.components) > 1:
        with _unless_too_costly("other geometries", omitted):
            outcomes = _landscape(predicted, seed)
    return Audit(
        task=task,
        verdict=verdict(Evidence(task, covered, bound, predicted, determined, found, outcomes)),
        coverage=covered,
        ceiling=bound,
        forecast=predicted,
        determined=determined,
        findings=found,
        comparisons=comparisons,
        landscape=outcomes,
        omitted=omitted,
        notes=task.notes + (predicted.notes if predicted else ()),
    )


@contextmanager
def _unless_too_costly(part: str, omitted: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        omitted[part] = str(error)


def _compare(
    predicted: Forecast | None, covered: Coverage, columns: Iterable[str]
) -> tuple[Comparison, ...]:
    if predicted is None:
        if columns:
            raise InputError("comparing a model needs a target. Name the target column.")
        return ()
    return tuple(compare(predicted, covered, column) for column in columns)


def _determine(
    task: Task, terms: Sequence[Sequence[str]] | None, omitted: dict[str, str]
) -> tuple[Determination, ...]:
    determined: list[Determination] = []
    highest = max(1, len(task.components) - 1)
    for order in range(1, highest + 1):
        part = f"determined rows at order {order}" + " and above" * (order < highest)
        with _unless_too_costly(part, omitted):
            if order > _MAX_ORDER:
                raise LimitError(f"an audit lists the first {_MAX_ORDER} orders. Name the terms.")
            determined.append(determination(task, order=order))
        if part in omitted:
            break
    if terms:
        with _unless_too_costly("determined rows for the named terms", omitted):
            determined.append(determination(task, terms=terms))
    return tuple(determined)


def _findings(
    task: Task,
    covered: Coverage,
    bound: Ceiling | None,
    determined: Sequence[Determination],
    predicted: Forecast | None,
    omitted: dict[str, str],
) -> tuple[find.Finding, ...]:
    found = [*find.seen(task, covered), *find.new_item(task, covered, predicted)]
    if bound is not None:
        found += find.non_additive(task, bound)
    named = [entry for entry in determined if entry.terms]
    for entry in named or [entry for entry in determined if entry.order == 1]:
        found += find.undetermined(task, entry, predicted)
    if predicted is not None:
        with _unless_too_costly("the check for shortcuts", omitted):
            found += find.shortcuts(predicted)
        with _unless_too_costly("the check for a memorization leak", omitted):
            found += find.memorization_leak(predicted)
    return tuple(sorted(found, key=lambda finding: finding.severity != "problem"))


def _landscape(predicted: Forecast, seed: int) -> Landscape:
    task, fit = predicted.task, predicted.fit
    readout, alpha = fit.readout, fit.readout.alpha
    if fit.learned and alpha is not None:  # These geometries have variance 1, and so must noise.
        alpha /= fit.model.kernel.scale or alpha
    return landscape(
        task,
        readout=readout.name,
        alpha=alpha,
        intercept=readout.intercept,
        resolution=affordable_resolution(task, fit.model.rows, readout),
        seed=seed,
    )
