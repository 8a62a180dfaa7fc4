"""How well any model's outputs match a task's test targets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.grouping import mean_ranks
from conjunct._core.results import Result, plain
from conjunct._core.types import BoolArray, FloatArray
from conjunct.tasks.task import Task

TIE = 1e-9
"""Values this close are tied: the order of a sum changes its last digits."""

METRIC_NAMES = {"r2": "R²", "accuracy": "accuracy"}
KEYS = {"r2": ("r2", "spearman", "slope", "offset"), "accuracy": ("accuracy", "min_margin")}


@dataclass(frozen=True, eq=False)
class Scores(Result):
    """Test scores. Those that are undefined, or for the other kind of target, are ``None``.

    Attributes:
        metric: The main one: ``"r2"`` for numbers, ``"accuracy"`` for classes.
        slope: With ``offset``, the regression of prediction on target.
        accuracy: Where t classes tie, the right one among them earns 1/t.
        min_margin: The least label × decision value or, of many classes, the right one's lead.
    """

    metric: str
    r2: float | None = None
    spearman: float | None = None
    slope: float | None = None
    offset: float | None = None
    accuracy: float | None = None
    min_margin: float | None = None

    @property
    def value(self) -> float | None:
        """The score in the main metric."""
        return self.r2 if self.metric == "r2" else self.accuracy

    def to_dict(self) -> dict[str, Any]:
        return {key: plain(getattr(self, key)) for key in KEYS[self.metric]}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.to_dict()])


def metric_of(task: Task) -> str:
    """The main metric for a task's kind of target."""
    return "r2" if task.classes is None else "accuracy"


def score(task: Task, outputs: FloatArray) -> Scores:
    """Score outputs for the test rows, laid out as ``Task.encoded``, where there are targets."""
    y, outputs = task.test.y[task.test.has_target], outputs[task.test.has_target]
    if task.classes is None:
        return number_scores(y, outputs[:, 0])
    if not len(y):
        return Scores("accuracy")
    accuracy, margin = credit(task, outputs, y).mean(), margins(task, outputs, y).min()
    return Scores("accuracy", accuracy=float(accuracy), min_margin=float(margin))


def main_score(task: Task, outputs: FloatArray) -> FloatArray:
    """R² or accuracy, or NaN, for outputs of shape (..., n_test_rows, n_outputs)."""
    y, outputs = task.test.y[task.test.has_target], outputs[..., task.test.has_target, :]
    if task.classes is not None and len(y):
        return np.asarray(credit(task, outputs, y).mean(axis=-1))
    if not varies(y):
        return np.full(outputs.shape[:-2], np.nan)
    return np.asarray(1 - ((outputs[..., 0] - y) ** 2).mean(axis=-1) / y.var())


def row_losses(task: Task, outputs: FloatArray) -> FloatArray:
    """For each test row with a target, a loss whose mean is 1 less the main score."""
    y, outputs = task.test.y[task.test.has_target], outputs[task.test.has_target]
    if task.classes is not None:
        return 1 - credit(task, outputs, y)
    return np.asarray((outputs[:, 0] - y) ** 2 / (y.var() if varies(y) else 1.0))


def number_scores(y: FloatArray, predicted: FloatArray) -> Scores:
    """The scores of numbers against their targets."""
    if not varies(y):
        return Scores("r2")
    slope = float(np.mean((y - y.mean()) * (predicted - predicted.mean())) / y.var())
    return Scores(
        "r2",
        r2=float(1 - np.mean((predicted - y) ** 2) / y.var()),
        spearman=correlation(_ranks(y, 0.0), _ranks(predicted, TIE * y.std())),
        slope=slope,
        offset=float(predicted.mean() - slope * y.mean()),
    )


def varies(values: FloatArray) -> bool:
    """Whether the values differ by more than their rounding."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-14 * np.abs(values).max())


def correlation(first: FloatArray, second: FloatArray) -> float | None:
    """Pearson's r, or ``None`` if either is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if varies(first) and varies(second) else None


def answerable(task: Task) -> BoolArray:
    """Which classes a model may answer: those it was trained on, unless they are excluded."""
    classes = task.classes or ()
    trained = np.isin(np.arange(len(classes)), task.train.y)
    return trained & ~np.isin(classes, task.excluded_classes)


def unanswerable(task: Task) -> BoolArray:
    """Which test rows are of a class that no model may answer."""
    return np.isin(task.test.y, np.flatnonzero(~answerable(task)))


def class_values(task: Task, outputs: FloatArray) -> FloatArray:
    """One value a class on the last axis, so that the answer is the largest."""
    if outputs.shape[-1] == 1:
        outputs = np.concatenate([np.zeros_like(outputs), outputs], axis=-1)
    return np.where(answerable(task), outputs, -np.inf)


def best_classes(task: Task, outputs: FloatArray) -> BoolArray:
    """Which classes are first, or tied for it, in each row."""
    values = class_values(task, outputs)
    return np.asarray(values >= values.max(axis=-1, keepdims=True) - TIE)


def credit(task: Task, outputs: FloatArray, y: FloatArray) -> FloatArray:
    """What each row earns: 1 if right, 0 if wrong, a share if tied."""
    best = best_classes(task, outputs)
    return np.asarray(best[..., np.arange(len(y)), y.astype(int)] / best.sum(axis=-1))


def margins(task: Task, outputs: FloatArray, y: FloatArray) -> FloatArray:
    """How far each row's own class leads the best of the others."""
    values = class_values(task, outputs)
    is_own = np.arange(values.shape[-1]) == y[:, None]
    rival = np.where(is_own, -np.inf, values).max(axis=-1)
    return np.asarray(np.where(is_own, values, -np.inf).max(axis=-1) - rival)


def _ranks(values: FloatArray, tie: float) -> FloatArray:
    """Mean ranks, where values within ``tie`` of their neighbour are equal."""
    order = np.argsort(values)
    group = np.zeros(len(values), dtype=np.intp)
    group[order[1:]] = np.cumsum(np.diff(values[order]) > tie)
    return mean_ranks(group)
