"""Are a model's outputs, or people's choices, conjunction-wise additive?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, quoted
from conjunct._core.results import Result, plain
from conjunct._core.types import BoolArray, FloatArray, Progress, no_progress
from conjunct.analysis.additivity import Additivity, OrderFit, Responses
from conjunct.analysis.best_geometry import BestGeometry, best_geometry
from conjunct.analysis.spread import Spread
from conjunct.kernel.terms import term_label
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.columns import counted, encode, find_column, matching_columns
from conjunct.tasks.components import spelling_notes
from conjunct.tasks.targets import read_target
from conjunct.tasks.task import TargetType, Task, one_versus_rest


@dataclass(frozen=True, eq=False)
class ResponseProbe(Result):
    """The additivity analysis of some responses, with replicates averaged.

    Attributes:
        classes: The choices, if they are not numbers. Of two, the second counts as +1.
        additivity: The paper's R²: that of the highest order, on all combinations.
        geometry: The one that best explains the test responses, if it could be fitted.
        values: The inferred value of each seen conjunction, as ``Forecast.coefficients``.
        subjects: The same analysis for each value of the column ``by``.
        group: Over the subjects, the spread of each column of ``summary``.
    """

    response: str
    classes: tuple[str, ...] | None
    train_combinations: int
    test_combinations: int
    additivity: float
    orders: tuple[OrderFit, ...]
    geometry: BestGeometry | None
    values: pd.DataFrame = field(repr=False)
    by: str | None = None
    subjects: Mapping[str, "ResponseProbe"] = field(default_factory=dict)
    group: Mapping[str, Spread] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def summary(self) -> dict[str, float]:
        """The main numbers by name: the additivity, each order's test R², and the geometry."""
        numbers = {"additivity": self.additivity}
        numbers |= {f"test_r2_order_{fit.order}": fit.test_r2 for fit in self.orders}
        if self.geometry is not None:
            numbers["geometry_r2"] = self.geometry.r2
            inner = enumerate(self.geometry.similarities[1:-1], start=1)
            known = self.geometry.identified and not np.isnan(self.geometry.r2)
            numbers |= {f"similarity_{k}": s if known else np.nan for k, s in inner}
        return numbers

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"values": plain(self.values.to_dict("records"))}

    def to_frame(self) -> pd.DataFrame:
        """The inferred values, as text and numbers; each ``subject``'s, if there are subjects."""
        if self.subjects:
            frames = [probe.to_frame() for probe in self.subjects.values()]
            both = pd.concat(frames, keys=list(self.subjects), names=["subject"])
            return both.reset_index("subject").reset_index(drop=True)
        labels = {"term": self.values["term"].map(term_label)}
        return self.values.assign(**labels, items=self.values["items"].map(" × ".join))


def probe_responses(
    task: Task,
    response: str | FloatArray,
    *,
    response_type: TargetType | None = None,
    by: str | None = None,
    progress: Progress = no_progress,
) -> ResponseProbe:
    """Regress responses on the conjunctions seen in training, order by order.

    Args:
        task: It says which rows were trained on, and needs no target.
        response: A column of the task's table, or an array of shape (n_rows, ...) for the
            training rows and then the test rows, such as a layer from ``read_layers``. Blank or
            NaN is no response.
        response_type: Of a column. By default, numbers with more than two values are numbers.
        by: A column of subjects, to analyse one by one as well as together. A subject with no
            training rows of their own is taken to have seen them all.
        progress: Called after each subject.
    """
    answers, notes = _read(task, response, response_type)
    if not answers.has_test_response:
        raise InputError(f"no test row has a response in {answers.name!r}.")
    pooled = _probe(answers)
    pooled = replace(pooled, notes=(*notes, *pooled.notes))
    if by is None:
        return pooled
    everyone = dict(_by_subject(answers, by))
    silent = [name for name, own in everyone.items() if not own.has_test_response]
    subjects = {}
    for name in (name for name in everyone if name not in silent):
        subjects[name] = _probe(everyone[name])
        progress(len(subjects), len(everyone) - len(silent))
    table = pd.DataFrame([probe.summary() for probe in subjects.values()])
    left_out = [f"left out {quoted(silent, 4)} of {by!r}, with no test response."] if silent else []
    return replace(
        pooled,
        by=by,
        subjects=subjects,
        group={name: Spread.of(table[name]) for name in table.columns},
        notes=(*pooled.notes, *left_out, *_subject_notes(subjects, pooled)),
    )


def _subject_notes(subjects: Mapping[str, ResponseProbe], pooled: ResponseProbe) -> Iterator[str]:
    """Each note that only some subjects have, once, with their names."""
    for note in dict.fromkeys(note for own in subjects.values() for note in own.notes):
        if note not in pooled.notes:
            names = [name for name, own in subjects.items() if note in own.notes]
            yield f"for {quoted(names, 4)}: {note}"


@dataclass(frozen=True, eq=False)
class _Answers:
    """Responses to a task's rows, each of shape (n_rows, n_outputs), with NaN where absent."""

    task: Task
    train: FloatArray
    test: FloatArray
    name: str
    classes: tuple[str, ...] | None

    @property
    def has_test_response(self) -> bool:
        return not np.isnan(self.test).any(axis=1).all()

    def take(self, train: BoolArray, test: BoolArray) -> "_Answers":
        task = replace(self.task, train=self.task.train.take(train), test=self.task.test.take(test))
        return replace(self, task=task, train=self.train[train], test=self.test[test])


def _read(
    task: Task, response: str | FloatArray, response_type: TargetType | None
) -> tuple[_Answers, list[str]]:
    n_train, notes, classes = len(task.train), [], None
    if isinstance(response, str):
        name = find_column(task.test.frame, response)
        frames = [_in_training(task, name), task.test.frame]
        read = read_target(frames, name, response_type, flag="--response-type")
        classes = read.classes
        notes = [*read.notes, *spelling_notes(name, classes or ())]
        values = read.y[:, None] if classes is None else one_versus_rest(read.y, len(classes))
        values = np.where(np.isnan(read.y)[:, None], np.nan, values)
    else:
        name, values = "response", _as_outputs(response, task)
    if missing := np.count_nonzero(np.isnan(values).any(axis=1)):
        notes.append(f"left out {counted(missing)} with no response.")
    return _Answers(task, values[:n_train], values[n_train:], name, classes), notes


def _in_training(task: Task, column: str) -> pd.DataFrame:
    """The training rows with a column of the test rows, blank if they lack it."""
    frame = task.train.frame
    if not matching_columns(frame, column):
        return frame.assign(**{column: ""})
    return frame.rename(columns={find_column(frame, column): column})


def _as_outputs(response: FloatArray, task: Task) -> FloatArray:
    values = np.asarray(response)
    if values.shape[:1] != (len(task.train) + len(task.test),) or not values.size:
        raise InputError(
            f"the responses have shape {values.shape}, but the task needs one for each of its "
            f"{len(task.train):,} training rows and then of its {len(task.test):,} test rows."
        )
    if values.dtype.kind not in "biuf" or np.isinf(values).any():
        raise InputError("an array of responses must hold finite numbers. Put choices in a column.")
    return values.reshape(len(values), -1).astype(float)


def _by_subject(answers: _Answers, by: str) -> Iterator[tuple[str, _Answers]]:
    task = answers.task
    column = find_column(task.test.frame, by)
    (train, test), names = encode(_in_training(task, column)[column], task.test.frame[column])
    for code, name in enumerate(names):
        trained = train == code if (train == code).any() else np.ones(len(train), bool)
        if name or (test == code).any():
            yield name, answers.take(trained, test == code)


def _probe(answers: _Answers) -> ResponseProbe:
    task = answers.task
    train = Responses.of(task.train.codes, answers.train)
    test = Responses.of(task.test.codes, answers.test)
    highest = Additivity(task)
    notes = highest.notes
    lower = [Additivity(task, order) for order in range(1, highest.order)]
    fits = tuple(additivity.fit(train, test) for additivity in (*lower, highest))
    comparable = answers.classes == task.classes and task.target is not None
    geometry = None
    if len(train.codes):
        both = train + Responses(task.mirror(train.codes), train.values)
        learned = TrainingSet.merge(task.components, task.items, both.codes, both.values)
        geometry = best_geometry(learned, test)
    elif comparable and task.encoded(task.train.y).shape == answers.train.shape:
        geometry = best_geometry(TrainingSet.of(task), test)
        notes.append("no training row has a response, so the geometry is fitted to the targets.")
    else:
        notes.append("a geometry needs responses on training rows, or targets of the same kind.")
    return ResponseProbe(
        response=answers.name,
        classes=answers.classes,
        train_combinations=len(train.codes),
        test_combinations=len(test.codes),
        additivity=fits[-1].r2,
        orders=fits,
        geometry=geometry,
        values=highest.inferred_values(train + test, answers.classes),
        notes=tuple(notes),
    )
