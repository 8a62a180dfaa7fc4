"""Where the user's own model stands, beside the forecast."""

from dataclasses import dataclass, replace

import numpy as np

from conjunct._core.errors import InputError, quoted
from conjunct._core.types import BoolArray, FloatArray
from conjunct.analysis.coverage import KINDS, Coverage
from conjunct.analysis.forecast import Forecast
from conjunct.analysis.scores import best_classes, correlation, number_scores, row_losses, score
from conjunct.tasks.columns import factorize, find_column, locate, loosely
from conjunct.tasks.numbers import as_numbers, parse_numbers
from conjunct.tasks.task import Task


@dataclass(frozen=True)
class Errors:
    """On the test rows of one coverage: root mean squared error, or the share that are wrong."""

    rows: int
    model: float
    forecast: float


@dataclass(frozen=True)
class Comparison:
    """A column of predictions, on the test rows where it and the target are both given.

    Attributes:
        score: R² or accuracy.
        forecast: The forecast's, on the same rows.
        spearman: For numbers.
        agreement: Its correlation with the forecast or, for classes, how often they answer alike.
    """

    column: str
    rows: int
    score: float | None
    forecast: float | None
    spearman: float | None
    agreement: float | None
    errors: dict[str, Errors]


def compare(forecast: Forecast, coverage: Coverage, column: str) -> Comparison:
    """Score a column of the test rows that holds another model's predictions."""
    task = forecast.task
    column = find_column(task.test.frame, column)
    if task.classes is None:
        answers = as_numbers(task.test.frame, column)
    else:
        answers = _class_answers(task, task.classes, column)
    rows = ~np.isnan(answers) & task.test.has_target
    if not rows.any():
        raise InputError(f"no test row has both a target and a prediction in {column!r}.")
    shared = replace(task, test=task.test.take(rows))
    y, answers, outputs = shared.test.y, answers[rows], forecast.outputs[rows]
    losses: tuple[FloatArray, FloatArray]
    if task.classes is None:
        own = number_scores(y, answers)
        value, spearman, agreement = own.r2, own.spearman, correlation(answers, outputs[:, 0])
        losses = (answers - y) ** 2, (outputs[:, 0] - y) ** 2
    else:
        best = best_classes(task, outputs)
        alike = best[np.arange(len(y)), answers.astype(int)] / best.sum(axis=1)
        value, spearman, agreement = float(np.mean(answers == y)), None, float(alike.mean())
        losses = (answers != y).astype(float), row_losses(shared, outputs)

    def errors(among: BoolArray) -> Errors:
        power = 0.5 if task.classes is None else 1
        return Errors(int(among.sum()), *(float(loss[among].mean() ** power) for loss in losses))

    by_kind = {kind: coverage.rows(kind)[rows] for kind in KINDS}
    by_coverage = {kind: errors(among) for kind, among in by_kind.items() if among.any()}
    expected = score(shared, outputs).value
    return Comparison(column, len(y), value, expected, spearman, agreement, by_coverage)


def _class_answers(task: Task, classes: tuple[str, ...], column: str) -> FloatArray:
    """Each row's answer as a position in ``classes``, or NaN where there is none."""
    frame = task.test.frame
    codes, labels = factorize(frame[column])
    exact = {label: position for position, label in enumerate(classes)}
    loose = {loosely(label): position for label, position in exact.items()}
    known = np.array([exact.get(label, loose.get(loosely(label), np.nan)) for label in labels])
    answers, parsed = known[codes].astype(float), parse_numbers(frame, column)
    strays = np.flatnonzero(np.isnan(answers) & (parsed.is_word | ~np.isnan(parsed.values)))
    if len(strays):
        raise InputError(
            f"{locate(frame, strays[0])}: {labels[codes[strays[0]]]!r} in {column!r} is not one of "
            f"the classes ({quoted(classes)}). Turn probabilities or scores into classes first."
        )
    return answers
