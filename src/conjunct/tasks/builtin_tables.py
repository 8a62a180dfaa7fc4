"""The tables of the built-in tasks. A builder's keyword arguments are the task's settings."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, LimitError
from conjunct._core.types import BoolArray
from conjunct.corpora.language import CATEGORIES, PHRASES

Operation: TypeAlias = Callable[[Any, Any], Any]
Numbers: TypeAlias = Sequence[float]

MAX_ROWS = 5_000_000
NO_INSTRUMENT = "none"
CDM_GROUPS = (
    "right conjunction",
    "wrong conjunction",
    "sensory features",
    "context only",
    "memorization",
)


def arithmetic(
    operation: Operation, default_anchors: str, *, items: int = 9, anchors: Numbers = ()
) -> pd.DataFrame:
    """Items are values around 0, and the pairs that hold an anchor train."""
    return _anchored(_centred(items), operation, default_anchors, anchors)


def positive_arithmetic(
    operation: Operation, *, items: int = 9, anchors: Numbers = ()
) -> pd.DataFrame:
    """The same on the values from 1."""
    _require("items", items, 3, 50)  # Beyond that, powers overflow.
    return _anchored(range(1, items + 1), operation, "ends", anchors)


def dispersed_addition(*, items: int = 9, seed: int = 0) -> pd.DataFrame:
    """Each item trains in two random pairs, which form one cycle so that all are linked."""
    _require("seed", seed, 0)
    values, rng = _centred(items), np.random.default_rng(seed)
    grid = _grid(item1=values, item2=values)
    first, second = rng.permutation(values), rng.permutation(values)
    pairs = [*zip(first, second, strict=True), *zip(first, np.roll(second, 1), strict=True)]
    return _finish(grid, grid.item1 + grid.item2, ~pd.MultiIndex.from_frame(grid).isin(pairs))


def equivalence(*, classes: int = 2, items: int = 5, anchors: int = 1) -> pd.DataFrame:
    """Are two items of one class? ``items`` and ``anchors`` are counted within a class."""
    _require("classes", classes, 2, 26)
    return _related(np.equal, classes, items, anchors)


def logic(operation: Operation, *, items: int = 5, anchors: int = 1) -> pd.DataFrame:
    """Items of class A are false and those of class B true."""
    return _related(operation, 2, items, anchors)


def ordering(*, items: int = 7) -> pd.DataFrame:
    """Does the first item come before the second? Adjacent pairs train."""
    _require("items", items, 3)
    grid = _grid(item1=range(1, items + 1), item2=range(1, items + 1))
    grid = grid[grid.item1 != grid.item2]
    return _finish(grid, np.sign(grid.item2 - grid.item1), (grid.item1 - grid.item2).abs() > 1)


def cross_list_ordering(*, items: int = 5, lists: int = 2) -> pd.DataFrame:
    """Adjacent pairs within a list train; pairs across lists, at unequal ranks, test."""
    _require("items", items, 2)
    _require("lists", lists, 2, 26)
    grid, (list1, rank1), (list2, rank2) = _grouped_pairs(lists, items)
    across = (list1 != list2) & (rank1 != rank2)
    adjacent = (list1 == list2) & (abs(rank1 - rank2) == 1)
    used: BoolArray = across | adjacent
    return _finish(grid, np.sign(rank2 - rank1), across)[used]


def cdm(
    *, held_out: int, features: int = 6, decision1: Numbers = (), decision2: Numbers = ()
) -> pd.DataFrame:
    """The context says which feature decides. A block where they disagree is held out."""
    grid, target = _decisions(1, features, decision1, decision2)
    _require("held_out", held_out, 1, features // 2)
    block = (grid.feature1 > features - held_out) & (grid.feature2 <= held_out)
    return _finish(grid, target, block)


def cdm_rule(
    *, features: int = 6, decision1: Numbers = (), decision2: Numbers = ()
) -> pd.DataFrame:
    """Two contexts stand for each rule, and the second never meets one feature of each half."""
    grid, target = _decisions(2, features, decision1, decision2)
    unmet = grid[["feature1", "feature2"]].isin([features // 2, features]).any(axis=1)
    return _finish(grid, target, unmet & (grid.context % 2 == 0))


def cdm_group(conjunction: Mapping[str, str]) -> str | None:
    """The paper's five groups of coefficients on ``cdm-1`` to ``cdm-3`` (D.2.4)."""
    right, wrong, sensory, context, memorization = CDM_GROUPS
    if "context" not in conjunction:
        return sensory if conjunction else None
    if len(conjunction) == 2:
        return right if f"feature{conjunction['context']}" in conjunction else wrong
    return context if len(conjunction) == 1 else memorization


def invariance(exposed: bool, *, items: int = 2) -> pd.DataFrame:
    """Only the second item matters. The first never varies in training or, if exposed, barely."""
    _require("items", items, 2)
    grid = _grid(item1=range(1, items + 1), item2=[1, 2])
    is_test = (grid.item1 > 1) & ((grid.item2 == 2) | (not exposed))
    return _finish(grid, np.where(grid.item2 == 1, 1, -1), is_test)


def instruments(experiment: int) -> pd.DataFrame:
    """Verb and theme → instrument. Control themes train and experimental themes test."""
    return _instrument_rows(
        (p.verb, p.theme, p.instrument, "test" if p.condition == "experimental" else "train")
        for p in PHRASES
        if p.experiment == experiment
    )


def linked_instruments(*, bare_phrases: bool = False) -> pd.DataFrame:
    """Experiment 2, with the verbs that take no instrument to show which themes are alike.

    ``bare_phrases`` also trains on the test phrases without their instruments, as a language
    model does.
    """
    table = instruments(2)
    pairs = [(v, t) for c in CATEGORIES for v in c.verbs[:2] for t in c.themes]
    if bare_phrases:
        pairs += table.loc[table.split == "test", ["verb", "theme"]].to_numpy().tolist()
    links = _instrument_rows((verb, theme, NO_INSTRUMENT, "train") for verb, theme in pairs)
    return pd.concat([table, links])


def _instrument_rows(rows: Iterable[tuple[str, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["verb", "theme", "target", "split"])


def _centred(items: int) -> range:
    _require("items", items, 3)
    return range(-(items // 2), items - items // 2)


def _anchored(values: range, operation: Operation, default: str, anchors: Numbers) -> pd.DataFrame:
    anchors = anchors or {"zero": [0], "low": [values[0]], "ends": [values[0], values[-1]]}[default]
    if not all(anchor in values for anchor in anchors):
        raise InputError(f"anchors must be whole numbers from {values[0]} to {values[-1]}.")
    grid = _grid(item1=values, item2=values)
    target = operation(grid.item1.astype(float), grid.item2) + 0.0
    return _finish(grid, target, ~grid.isin(anchors).any(axis=1))


def _related(operation: Operation, classes: int, items: int, anchors: int) -> pd.DataFrame:
    _require("items", items, 2)
    _require("anchors", anchors, 1, items - 1)
    grid, (class1, rank1), (class2, rank2) = _grouped_pairs(classes, items)
    target = np.where(operation(class1, class2), 1, -1)
    return _finish(grid, target, np.minimum(rank1, rank2) >= anchors)


def _grouped_pairs(groups: int, items: int) -> tuple[pd.DataFrame, Any, Any]:
    """All pairs of the items A1, A2, ... B1, ..., and each side's group and rank in it."""
    grid = _grid(item1=range(groups * items), item2=range(groups * items))
    pairs = itertools.product(range(groups), range(items))
    names = np.array([f"{chr(ord('A') + group)}{rank + 1}" for group, rank in pairs])
    first, second = grid.to_numpy().T
    named = pd.DataFrame({"item1": names[first], "item2": names[second]})
    return named, np.divmod(first, items), np.divmod(second, items)


def _decisions(
    cues: int, features: int, decision1: Numbers, decision2: Numbers
) -> tuple[pd.DataFrame, Any]:
    """Eq. 19, where each of the two rules has ``cues`` contexts."""
    _require("features", features, 2)
    levels = range(1, features + 1)
    grid = _grid(context=range(1, 2 * cues + 1), feature1=levels, feature2=levels)
    halves = [1 if level <= features // 2 else -1 for level in levels]
    first, second = np.array(decision1 or halves), np.array(decision2 or halves)
    if len(first) != features or len(second) != features:
        raise InputError(
            f"decision1 and decision2 take one number for each of {features} features."
        )
    return grid, np.where(grid.context <= cues, first[grid.feature1 - 1], second[grid.feature2 - 1])


def _grid(**levels: Sequence[int]) -> pd.DataFrame:
    n_rows = np.prod([float(len(items)) for items in levels.values()])
    if n_rows > MAX_ROWS:
        raise LimitError(f"a built-in task has at most {MAX_ROWS:,} rows. Use smaller sizes.")
    return pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(False)


def _finish(grid: pd.DataFrame, target: Any, is_test: Any) -> pd.DataFrame:
    return grid.assign(target=target, split=np.where(is_test, "test", "train"))


def _require(setting: str, value: int, least: int, most: int = MAX_ROWS) -> None:
    if not least <= value <= most:
        raise InputError(f"{setting} must be from {least} to {most:,}, but got {value}.")
