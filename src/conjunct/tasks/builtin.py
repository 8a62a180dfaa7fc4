"""The papers' tasks, by name."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, hint, require_choice
from conjunct.tasks import builtin_tables as tables
from conjunct.tasks.task import Task


def _entry(summary: str, build: Callable[..., pd.DataFrame], *fixed: Any, **defaults: Any) -> Any:
    return summary, partial(build, *fixed, **defaults)


def _nor(first: Any, second: Any) -> Any:
    return ~np.logical_or(first, second)


_TASKS: dict[str, tuple[str, Callable[..., pd.DataFrame]]] = {
    "addition-extrapolation": _entry("a + b, from pairs with 0", tables.arithmetic, np.add, "zero"),
    "addition-asymmetric": _entry("a + b, from pairs with -4", tables.arithmetic, np.add, "low"),
    "addition-interpolation": _entry(
        "a + b, from pairs with ±4", tables.arithmetic, np.add, "ends"
    ),
    "addition-dispersed": _entry("a + b, from two pairs an item", tables.dispersed_addition),
    "subtraction": _entry("a - b", tables.arithmetic, np.subtract, "ends"),
    "multiplication": _entry("a × b", tables.arithmetic, np.multiply, "ends"),
    "division": _entry("a / b", tables.positive_arithmetic, np.divide),
    "exponentiation": _entry("a to the power b", tables.positive_arithmetic, np.power),
    "and": _entry("both items are true", tables.logic, np.logical_and),
    "or": _entry("either item is true", tables.logic, np.logical_or),
    "nor": _entry("neither item is true", tables.logic, _nor),
    "xor": _entry("just one item is true", tables.logic, np.logical_xor),
    "transitive-equivalence": _entry("a = b and b = c, so a = c", tables.equivalence),
    "transitive-ordering": _entry("a < b and b < c, so a < c", tables.ordering),
    "cross-list-ordering": _entry("ranks compared across lists", tables.cross_list_ordering),
    "cdm-1": _entry("context picks the feature; 1×1 held out", tables.cdm, held_out=1),
    "cdm-2": _entry("context picks the feature; 2×2 held out", tables.cdm, held_out=2),
    "cdm-3": _entry("context picks the feature; 3×3 held out", tables.cdm, held_out=3),
    "cdm-rule": _entry("a known rule under another cue", tables.cdm_rule),
    "invariance": _entry("ignore an item that never varied", tables.invariance, False),
    "partial-exposure": _entry("ignore an item that barely varied", tables.invariance, True),
    "instruments-1": _entry("the verb settles the instrument", tables.instruments, 1),
    "instruments-2": _entry("verb and theme settle it", tables.instruments, 2),
    "instruments-2-linked": _entry("the same, with themes linked", tables.linked_instruments),
}


def catalogue() -> pd.DataFrame:
    """The built-in tasks: each one's ``name``, ``summary``, and ``settings`` with defaults."""
    rows = [(name, summary, _defaults(build)) for name, (summary, build) in _TASKS.items()]
    return pd.DataFrame(rows, columns=["name", "summary", "settings"])


def load_table(name: str, /, **settings: Any) -> pd.DataFrame:
    """A built-in task as a table: its components, then ``target`` and ``split``."""
    require_choice("built-in task", name, _TASKS)
    _, build = _TASKS[name]
    defaults, parsed = _defaults(build), {}
    for given, value in settings.items():
        setting = given.replace("-", "_")
        if setting not in defaults:
            advice = hint(setting, defaults) if defaults else "It has none."
            raise InputError(f"{name} has no setting {given!r}. {advice}")
        parsed[setting] = _parse(setting, value, defaults[setting])
    return build(**parsed).reset_index(drop=True)


def load(name: str, /, **settings: Any) -> Task:
    """A built-in task, such as ``load("cdm-3", features=8)``. See ``catalogue``."""
    table = load_table(name, **settings)
    return Task.from_frame(
        table,
        components=list(table.columns[:-2]),
        target="target",
        split="split",
        excluded_classes=[tables.NO_INSTRUMENT] if name == "instruments-2-linked" else [],
        name=name,
    )


def _defaults(build: Callable[..., pd.DataFrame]) -> dict[str, Any]:
    return {name: p.default for name, p in inspect.signature(build).parameters.items()}


def _parse(setting: str, value: Any, default: Any) -> Any:
    """A setting, which may come as text, as the type of its default."""
    try:
        if isinstance(default, bool):
            expected = "true or false"
            return {"true": True, "1": True, "false": False, "0": False}[str(value).lower()]
        if isinstance(default, int):
            expected = "a whole number"
            return int(str(value))
        expected = "numbers, separated by commas"
        parts = value.split(",") if isinstance(value, str) else np.atleast_1d(value)
        return np.asarray_chkfinite(parts, dtype=float).tolist()
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{setting} takes {expected}, but got {value!r}.") from None
