"""Conjunctions that the user names, as codes."""

from collections.abc import Mapping

import numpy as np

from conjunct._core.errors import InputError, quoted
from conjunct._core.types import IntArray
from conjunct.tasks.components import find_component, item_code
from conjunct.tasks.task import Task


def conjunction_codes(task: Task, conjunction: Mapping[str, object]) -> dict[int, int]:
    """{component: item} as {the component's position: the item's code}."""
    codes = {}
    for component, value in conjunction.items():
        component = find_component(task.components, component)
        position = task.components.index(component)
        codes[position] = item_code(component, task.items[position], value)
    return codes


def combination_codes(task: Task, combination: Mapping[str, object]) -> IntArray:
    """An item for every component, as one row of codes."""
    codes = conjunction_codes(task, combination)
    missing = [name for position, name in enumerate(task.components) if position not in codes]
    if missing:
        raise InputError(f"the combination has no item for {quoted(missing)}.")
    return np.array([codes[position] for position in range(len(task.components))])
