"""Load a sweep's tasks here, so that its workers need no files."""

import dataclasses
import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from conjunct._core.errors import InputError, require_choice
from conjunct.io.tables.read import read_table
from conjunct.sweep.jobs import Input
from conjunct.sweep.spec import FRAME_KEYS, READ_KEYS, Entry
from conjunct.tasks.builtin import catalogue, load
from conjunct.tasks.splitters import SCHEMES
from conjunct.tasks.tabular import Layout
from conjunct.tasks.task import Rows, Task


def load_tasks(entry: Entry, seeds: Sequence[int], folder: Path) -> Iterator[Input]:
    """An entry's task for each seed. The seed matters only where the split is drawn."""
    if "task" in entry:
        return _built_in(entry["task"], entry.get("set", {}), seeds)
    return _from_table(entry, seeds, folder)


def task_labels(entry: Entry) -> dict[str, Any]:
    """The columns that say which task a run was on."""
    labels = {"task": entry.get("name") or entry.get("task") or entry["file"]}
    labels |= {f"set_{key}": str(value) for key, value in entry.get("set", {}).items()}
    return labels | {
        key: value
        for key, value in entry.items()
        if key not in ("name", "task") and not isinstance(value, list | dict)
        if key != "file" or "name" in entry
    }


def _built_in(name: str, settings: Entry, seeds: Sequence[int]) -> Iterator[Input]:
    fixed = _packed(load(name, **settings))
    defaults = catalogue().set_index("name")["settings"][name]
    is_drawn = "seed" in defaults and "seed" not in settings
    for seed in seeds:
        yield _packed(load(name, **settings, seed=seed)) if is_drawn else fixed


def _from_table(entry: Entry, seeds: Sequence[int], folder: Path) -> Iterator[Input]:
    reading = {key: entry[key] for key in READ_KEYS if key in entry}
    options = {key: entry[key] for key in FRAME_KEYS if key in entry}
    frame = read_table(folder / entry["file"], **reading)
    if "test" in entry:
        options["test"] = read_table(folder / entry["test"], **reading)
    if "target" not in entry:
        raise InputError(f"{entry['file']} needs a target, for there to be scores.")
    if "scheme" not in entry:
        if "test_fraction" in entry:
            raise InputError("test_fraction goes with scheme.")
        yield from [_packed(Task.from_frame(frame, **options))] * len(seeds)
        return
    require_choice("scheme", entry["scheme"], SCHEMES)
    if options.keys() & {"split", "test", "train_rows"}:
        raise InputError("scheme draws a split, so it does not go with split, test or train_rows.")
    layout = Layout.of(frame, entry.get("components"), entry.get("letters"))
    (unpacked,), components = layout.unpack(frame)
    drawing = {key: entry[key] for key in ("test_fraction", "symmetric") if key in entry}
    for seed in seeds:
        splitter = SCHEMES[entry["scheme"]](components=components, seed=seed, **drawing)
        yield _packed(Task.from_frame(frame, split=splitter.test_mask(unpacked), **options))


def _packed(task: Task) -> Input:
    """A task without the table's other columns, and a digest of all that a model sees of it."""
    described = [task.components, task.items, task.classes, task.excluded_classes, task.symmetric]
    digest = hashlib.sha256(json.dumps([described, len(task.train), len(task.test)]).encode())
    sides = []
    for rows in (task.train, task.test):
        digest.update(np.ascontiguousarray(rows.codes, "<i8").tobytes())
        digest.update(np.where(rows.has_target, rows.y, np.inf).astype("<f8").tobytes())
        sides.append(Rows(rows.frame[[]], rows.codes, rows.y))
    return Input(dataclasses.replace(task, train=sides[0], test=sides[1]), digest.hexdigest())
