"""The goals that go by uncertainty: to learn the most, or to find extreme values."""

from dataclasses import dataclass, replace

import numpy as np

from conjunct._core.errors import InputError, LimitError
from conjunct._core.types import FloatArray, IntArray, Progress
from conjunct.analysis.forecast import fit_task
from conjunct.kernel.fitting import is_learned
from conjunct.kernel.geometry import Geometry, GeometryLike
from conjunct.kernel.posterior import Posterior
from conjunct.kernel.readouts import Readout
from conjunct.kernel.selection import greedy_batch
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.columns import counted, item_value
from conjunct.tasks.task import Task

_MAX_ENTRIES = 80_000_000
_MAX_WORK = 3e11


@dataclass(frozen=True, eq=False)
class Beliefs:
    """The uncertainty of the test rows and, if the goal is an extreme, their forecast."""

    posterior: Posterior
    mean: FloatArray | None = None
    notes: tuple[str, ...] = ()


def beliefs(
    task: Task,
    goal: str,
    geometry: GeometryLike,
    readout: str | None,
    alpha: float | None,
    intercept: bool,
) -> Beliefs:
    """What the training rows say."""
    if goal == "learn" and not is_learned(geometry):  # Uncertainty does not depend on targets.
        settled = Readout(readout or ("min-norm" if alpha is None else "ridge"), alpha, intercept)
        rows = task.mirrored(task.train)
        blind = TrainingSet.of(task, replace(rows, y=np.zeros(len(rows))))
        kernel = settled.effective(blind.kernel(Geometry.of(geometry)))
        return Beliefs(Posterior(kernel, blind, settled.alpha or 0.0, intercept=intercept))
    if task.target is None or not len(task.train):
        needs = "a learned geometry" if goal == "learn" else f"the goal {goal!r}"
        raise InputError(f"{needs} needs measurements. For a first batch, use the goal 'learn'.")
    task = _as_training_shows_it(task, keep_classes=readout is not None)
    if goal != "learn" and len(task.classes or ()) > 2:
        raise InputError(f"the goal {goal!r} needs a number, or two classes, for a target.")
    fit = fit_task(task, geometry, readout, alpha, intercept)
    notes = fit.notes
    if goal == "learn":
        return Beliefs(fit.posterior(), notes=notes)
    if task.classes is not None:
        notes += (
            f"the goal 'max' seeks the class {task.classes[1]!r}, and 'min' {task.classes[0]!r}. "
            "Predictions are decision values.",
        )
    return Beliefs(fit.posterior(), fit.model.predict(task.test.codes)[:, 0], notes)


def _as_training_shows_it(task: Task, *, keep_classes: bool) -> Task:
    """A test target must not decide which classes there are, nor that 0 and 1 are classes."""
    if task.classes is None:
        return task
    present, positions = np.unique(task.train.y.astype(int), return_inverse=True)
    classes = tuple(task.classes[position] for position in present)
    values = np.array([item_value(name) for name in classes], dtype=float)
    if keep_classes or len(classes) > 2 or np.isnan(values).any():
        return replace(task, classes=classes, train=replace(task.train, y=positions.astype(float)))
    return replace(task, classes=None, train=replace(task.train, y=values[positions]))


def explore(
    believed: Beliefs,
    codes: IntArray,
    allowed: IntArray,
    sign: int,
    budget: int,
    progress: Progress,
) -> tuple[IntArray, FloatArray, list[str]]:
    """Picks among the allowed rows of ``codes``, their standard deviations, and notes.

    A row's merit is one standard deviation, plus ``sign`` times any forecast.
    """
    posterior, mean, notes = believed.posterior, believed.mean, list(believed.notes)
    if budget > len(allowed):
        notes.append(f"there are only {counted(len(allowed), 'combination')} to pick from.")
        budget = len(allowed)
    promise, scale = np.zeros(len(codes)), 1.0
    if mean is not None:
        scale = posterior.amplitude() ** 0.5
        promise = sign * (mean - mean.mean()) / (scale or 1)
    known = max(len(posterior) + budget, 1)
    pool = int(min(_MAX_ENTRIES / known, _MAX_WORK / known**2))
    if pool < budget:
        raise LimitError(f"a batch of {budget:,} is too large to plan at once. Lower the budget.")
    if pool < len(allowed):
        which = "drawn at random" if mean is None else "with the best forecasts"
        notes.append(f"to limit the work, picks are from {pool:,} of {len(allowed):,}, {which}.")
        allowed = allowed[np.argsort(-promise[allowed], kind="stable")[:pool]]
    chosen, deviations = greedy_batch(posterior, codes[allowed], promise[allowed], budget, progress)
    return allowed[chosen], scale * deviations, notes
