"""Are a model's outputs, or people's choices, conjunction-wise additive?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, quoted
from conjunct._core.results import Result, plain
from conjunct._core.types import FloatArray, Progress, no_progress
from conjunct.analysis.additivity import Additivity, OrderFit, Responses
from conjunct.analysis.best_geometry import BestGeometry, best_geometry
from conjunct.analysis.spread import Spread
from conjunct.kernel.terms import term_label
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.columns import counted, encode, find_column
from conjunct.tasks.targets import read_target
from conjunct.tasks.task import Rows, TargetType, Task

_MOST_ORDERS = 8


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
            numbers |= {
                f"similarity_{k}": s if self.geometry.identified else np.nan for k, s in inner
            }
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
        response: A column of the task's table, or one value for each training row and then for
            each test row. Blank or NaN is no response.
        response_type: By default, numbers with more than two values are numbers.
        by: A column of subjects, to analyse one by one as well as together. A subject with no
            training rows of their own is taken to have seen them all.
        progress: Called after each subject.
    """
    answered, notes = _with_responses(task, response, response_type)
    if not answered.test.has_target.any():
        raise InputError(f"no test row has a response in {answered.target!r}.")
    pooled = _probe(task, answered)
    pooled = replace(pooled, notes=(*notes, *pooled.notes))
    if by is None:
        return pooled
    everyone = dict(_by_subject(task, answered, by))
    silent = [name for name, (_, own) in everyone.items() if not own.test.has_target.any()]
    subjects = {}
    for name in (name for name in everyone if name not in silent):
        subjects[name] = _probe(*everyone[name])
        progress(len(subjects), len(everyone) - len(silent))
    table = pd.DataFrame([probe.summary() for probe in subjects.values()])
    left_out = [f"left out {quoted(silent, 4)} of {by!r}, with no test response."] if silent else []
    return replace(
        pooled,
        by=by,
        subjects=subjects,
        group={name: Spread.of(table[name]) for name in table.columns},
        notes=(*pooled.notes, *left_out),
    )


def _with_responses(
    task: Task, response: str | FloatArray, response_type: TargetType | None
) -> tuple[Task, list[str]]:
    """The task with the responses in its target's place."""
    n_train, n_rows = len(task.train), len(task.train) + len(task.test)
    if isinstance(response, str):
        name = find_column(task.test.frame, response)
        frames = [task.train.frame.reindex(columns=[name], fill_value=""), task.test.frame]
    elif np.size(response) == n_rows:
        name, frames = "response", [pd.DataFrame({"response": np.ravel(response)})]
    else:
        raise InputError(
            f"the responses have shape {np.shape(response)}, but the task needs one for each of "
            f"its {n_train:,} training rows and then of its {len(task.test):,} test rows."
        )
    read = read_target(frames, name, response_type)
    notes = list(read.notes)
    if missing := np.count_nonzero(np.isnan(read.y)):
        notes.append(f"left out {counted(missing)} with no response.")
    train, test = replace(task.train, y=read.y[:n_train]), replace(task.test, y=read.y[n_train:])
    return replace(task, train=train, test=test, target=name, classes=read.classes), notes


def _by_subject(task: Task, answered: Task, by: str) -> Iterator[tuple[str, tuple[Task, Task]]]:
    column = find_column(task.test.frame, by)
    in_training = task.train.frame.reindex(columns=[column], fill_value="")[column]
    (train, test), names = encode(in_training, task.test.frame[column])
    for code, name in enumerate(names):
        trained = train == code if (train == code).any() else np.ones(len(train), bool)
        if name or (test == code).any():
            first, second = (
                replace(each, train=each.train.take(trained), test=each.test.take(test == code))
                for each in (task, answered)
            )
            yield name, (first, second)


def _probe(task: Task, answered: Task) -> ResponseProbe:
    train, test = _averaged(answered, answered.train), _averaged(answered, answered.test)
    n_components, notes = len(task.components), []
    orders = sorted({*range(1, min(n_components, _MOST_ORDERS)), n_components})
    highest = Additivity(task)
    fits = [*(Additivity(task, k).fit(train, test) for k in orders[:-1]), highest.fit(train, test)]
    learned = answered.mirrored(answered.train.take(answered.train.has_target))
    geometry = None
    if len(learned):
        geometry = best_geometry(TrainingSet.of(answered, learned), test)
    elif task.target is not None and task.classes == answered.classes:
        geometry = best_geometry(TrainingSet.of(task), test)
        notes.append("no training row has a response, so the geometry is fitted to the targets.")
    else:
        notes.append("a geometry needs responses on training rows, or targets of the same kind.")
    return ResponseProbe(
        response=str(answered.target),
        classes=answered.classes,
        train_combinations=len(train.codes),
        test_combinations=len(test.codes),
        additivity=fits[-1].r2,
        orders=tuple(fits),
        geometry=geometry,
        values=Additivity(answered).inferred_values(train + test),
        notes=tuple(notes),
    )


def _averaged(answered: Task, rows: Rows) -> Responses:
    given = rows.take(rows.has_target)
    return Responses.of(given.codes, answered.encoded(given.y))
