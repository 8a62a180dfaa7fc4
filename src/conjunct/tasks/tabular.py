"""Assemble a task from a table: the work behind ``Task.from_frame``."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, LimitError, require_choice
from conjunct._core.types import BoolArray
from conjunct.tasks.columns import as_text, counted, find_column, matching_columns, source_of
from conjunct.tasks.components import (
    component_columns,
    component_notes,
    pack_letters,
    read_components,
    spelling_notes,
    symmetric_pair,
    unpack_letters,
)
from conjunct.tasks.division import Division, by_column, by_mask, by_position
from conjunct.tasks.targets import Target, read_target
from conjunct.tasks.task import Rows, Task

MAX_GRID = 5_000_000
"""The most combinations that ``unmeasured`` will list."""

_LEFT_OUT = {
    "validation": "marked for validation",
    "blank split": "with a blank split",
    "other split": "of other splits",
    "missing target": "of the training set with no target",
}


@dataclasses.dataclass(frozen=True)
class Layout:
    """What a table's columns are for, under the table's own spelling of their names."""

    components: tuple[str, ...]
    letters: str | None
    target: str | None

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        components: Sequence[str] | None,
        letters: str | None,
        target: str | None = None,
    ) -> "Layout":
        """Find the named columns."""
        if len(frame) == 0:
            raise InputError(f"{source_of(frame)} has no rows.")
        if letters is not None and components is not None and len(components):
            raise InputError("give --components or --letters, not both.")
        layout = cls(
            () if letters is not None else component_columns(frame, components),
            None if letters is None else find_column(frame, letters),
            None if target is None else find_column(frame, target),
        )
        if layout.target in layout.item_columns:
            raise InputError(f"{layout.target!r} cannot be both a component and the target.")
        return layout

    @property
    def item_columns(self) -> tuple[str, ...]:
        """The columns that the items come from."""
        return self.components if self.letters is None else (self.letters,)

    def unpack(self, *frames: pd.DataFrame) -> tuple[Sequence[pd.DataFrame], tuple[str, ...]]:
        """The frames with a column for each component, and those columns' names."""
        if self.letters is None:
            return frames, self.components
        return unpack_letters(frames, self.letters)

    def align(self, test: pd.DataFrame) -> pd.DataFrame:
        """A separate table of test rows, with these spellings and a target, if only a blank one."""
        if len(test) == 0:
            raise InputError(f"{source_of(test)} has no test rows.")
        names = list(self.item_columns)
        if self.target is not None:
            names.append(self.target)
            if not matching_columns(test, self.target):
                test = test.assign(**{self.target: ""})
        return test.rename(columns={find_column(test, name): name for name in names})


def divide(
    frame: pd.DataFrame,
    split: Any,
    test_value: object,
    test: pd.DataFrame | None,
    train_rows: int | None,
    unmeasured: bool,
) -> Division | None:
    """Divide the rows of ``frame``, and then of ``test``, in the one way asked for.

    Under ``unmeasured`` the targets decide, so there is no division yet.
    """
    if sum([split is not None, test is not None, train_rows is not None, unmeasured]) != 1:
        raise InputError(
            "say which rows are the test, with exactly one of --split COLUMN, --test FILE, "
            "--train-rows N and --unmeasured. `conjunct split` adds a split to a table."
        )
    if isinstance(split, str):
        return by_column(frame, split, test_value)
    if test_value is not None:
        raise InputError("--test-value needs --split, the column to look for it in.")
    if split is not None:
        return by_mask(frame, split)
    if test is not None:
        return by_position(len(frame) + len(test), len(frame))
    return None if train_rows is None else by_position(len(frame), train_rows)


def assemble(
    frames: Sequence[pd.DataFrame],
    layout: Layout,
    division: Division | None,
    *,
    target_type: str | None,
    symmetric: Sequence[str] | None,
    excluded_classes: Sequence[str],
    name: str | None,
) -> Task:
    """The task whose training rows are in the first frame and whose test rows are in the last."""
    target = _read_target(frames, layout, target_type)
    measured = ~np.isnan(target.y)
    rows = division or Division(measured, ~measured)
    if layout.target is not None:
        rows = _without_missing_targets(rows, measured, frames[0], layout.target)
    target = target.within(rows.train | rows.test)
    (train, test), names = layout.unpack(
        frames[0][rows.train[: len(frames[0])]], frames[-1][rows.test[-len(frames[-1]) :]]
    )
    pair = symmetric_pair(names, symmetric) if symmetric else None
    components = read_components([train, test], names, pair or ())
    has_target = layout.target is not None and bool(measured.any())
    for excluded in excluded_classes:
        if target.classes is None:
            raise InputError("--exclude-class needs a target that holds classes.")
        require_choice("class", as_text(excluded), target.classes)
    notes = [
        *(note for frame in frames for note in frame.attrs.get("notes", ())),
        *(f"left out {counted(n)} {_LEFT_OUT[reason]}." for reason, n in rows.left_out.items()),
        *target.notes,
        *spelling_notes(layout.target or "", target.classes or ()),
        *component_notes(components),
    ]
    if has_target and division and (absent := np.count_nonzero(rows.test & ~measured)):
        notes.append(f"no target in {counted(absent, 'test row')}: predicted, but not scored.")
    task = Task(
        name=name or PurePath(frames[0].attrs.get("source", "table")).name,
        components=names,
        items=components.items,
        train=Rows(train, components.codes[0], target.y[rows.train]),
        test=Rows(test, components.codes[1], target.y[rows.test]),
        target=layout.target if has_target else None,
        classes=target.classes if has_target else None,
        excluded_classes=tuple(map(as_text, excluded_classes)),
        symmetric=pair,
        letters=layout.letters,
        unmeasured=division is None,
        left_out=rows.left_out,
        notes=tuple(notes),
    )
    return task if division else _test_on_unmeasured(task)


def _read_target(frames: Sequence[pd.DataFrame], layout: Layout, target_type: str | None) -> Target:
    if layout.target is not None:
        return read_target(frames, layout.target, target_type)
    if target_type is not None:
        raise InputError("--target-type needs --target.")
    return Target(np.full(sum(map(len, frames)), np.nan))


def _without_missing_targets(
    rows: Division, measured: BoolArray, frame: pd.DataFrame, target: str
) -> Division:
    missing = int(np.count_nonzero(rows.train & ~measured))
    if not missing:
        return rows
    if missing == rows.train.sum():
        raise InputError(
            f"no training row of {source_of(frame)} has a value for {target!r}. "
            "For an experiment not yet run, leave out --target."
        )
    return Division(rows.train & measured, rows.test, rows.left_out | {"missing target": missing})


def _test_on_unmeasured(task: Task) -> Task:
    """Make the test rows every combination of known items that no training row has."""
    shape = tuple(map(len, task.items))
    if (size := math.prod(shape)) > MAX_GRID:
        raise LimitError(
            f"--unmeasured would list {size:,} combinations, and the limit is {MAX_GRID:,}. "
            "List the candidates in a table of their own, and pass it with --test."
        )
    is_open = np.ones(size, bool)
    is_open[np.ravel_multi_index(tuple(task.mirrored(task.train).codes.T), shape)] = False
    codes = np.stack(np.unravel_index(np.flatnonzero(is_open), shape), axis=1)
    if task.symmetric is not None:
        first, second = map(task.components.index, task.symmetric)
        listed = np.concatenate([task.train.codes, task.test.codes])
        # An item goes with itself only if the table shows that it can.
        least_gap = 0 if (listed[:, first] == listed[:, second]).any() else 1
        codes = codes[codes[:, second] - codes[:, first] >= least_gap]
    if not len(codes):
        raise InputError(
            f"every combination in {task.name} has a target, so --unmeasured leaves none to test. "
            "Hold some out with `conjunct split`."
        )
    frame = task.combinations(codes)
    if (letters := task.letters) is not None:
        example = (task.train if len(task.train) else task.test).frame[letters].iloc[0]
        frame.insert(0, letters, pack_letters(frame, as_text(example)))
    notes = task.notes
    if not len(task.train):
        notes += (f"no row has a target, so all {len(codes):,} combinations count as unmeasured.",)
    return dataclasses.replace(
        task, test=Rows(frame, codes, np.full(len(codes), np.nan)), notes=notes
    )
