"""Which combinations to measure next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, require_choice
from conjunct._core.grouping import distinct
from conjunct._core.results import Result, with_columns
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.analysis.determination import chosen_terms, joint_design
from conjunct.analysis.exploration import beliefs, explore
from conjunct.analysis.held_out import GiveAway, Protected, give_aways, is_protected
from conjunct.kernel.geometry import DEFAULT_GEOMETRY, GeometryLike
from conjunct.kernel.selection import complete_span, widen_span
from conjunct.kernel.span import Span
from conjunct.tasks.columns import counted
from conjunct.tasks.task import Task

Goal: TypeAlias = Literal["determine", "learn", "max", "min"]

DEFAULT_BUDGET = 10


@dataclass(frozen=True, eq=False)
class Suggestion(Result):
    """Combinations to measure, each as {component: item}.

    Attributes:
        predictions: For ``max`` and ``min``, each one's forecast.
        deviations: For those, the forecast's standard deviation.
        undetermined: For ``determine``, the test rows that are open ``before`` and ``after``.
        give_aways: Held-out conjunctions that training on these would reveal.
    """

    goal: str
    combinations: tuple[dict[str, str], ...]
    predictions: FloatArray | None
    deviations: FloatArray | None
    undetermined: dict[str, int] | None
    give_aways: tuple[GiveAway, ...]
    notes: tuple[str, ...]
    table: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """A row a combination, with any ``prediction`` and ``deviation``."""
        added = {"prediction": self.predictions, "deviation": self.deviations}
        return with_columns(self.table, {} if self.predictions is None else added)


def suggest(
    task: Task,
    goal: Goal,
    *,
    budget: int | None = None,
    order: int | None = None,
    terms: Sequence[Sequence[str]] | None = None,
    protect: Sequence[Protected] = (),
    geometry: GeometryLike = DEFAULT_GEOMETRY,
    readout: str | None = None,
    alpha: float | None = None,
    intercept: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Suggestion:
    """Pick test combinations to add to training, without looking at their targets.

    Args:
        goal: ``"determine"``: the fewest that determine every test row. ``"learn"``: those that
            most reduce uncertainty. ``"max"``, ``"min"``: a varied batch of the most promising.
        budget: How many to pick: 10 by default or, to determine, as many as it takes.
        order: To determine, the target is a sum over terms of up to this order; 1 by default.
        terms: Or over these terms.
        protect: Conjunctions that must stay out of training: a term such as ``("a", "b")`` for
            all that it holds out, or one such as ``{"a": "x", "b": "y"}``.
        geometry: With ``readout``, ``alpha`` and ``intercept``, as for ``forecast``.
        seed: Breaks ties.
    """
    require_choice("goal", goal, get_args(Goal))
    if budget is not None and budget < 1:
        raise InputError(f"the budget must be at least 1, but got {budget}.")
    if goal != "determine" and (order is not None or terms):
        raise InputError("an order or terms go with the goal 'determine' only.")
    unseen = np.random.default_rng(seed).permutation(_unseen_rows(task))
    allowed = unseen[~is_protected(task, task.test.codes[unseen], protect)]
    codes, left, predictions, deviations = task.test.codes, None, None, None
    if goal == "determine":
        masks = chosen_terms(task, order, terms)
        picks, left, notes = _determine(task, allowed, masks, budget)
        order = max(mask.bit_count() for mask in masks)
    else:
        believed = beliefs(task, goal, geometry, readout, alpha, intercept)
        sign, budget = -1 if goal == "min" else 1, budget or DEFAULT_BUDGET
        picks, spread, notes = explore(believed, codes, allowed, sign, budget, progress)
        if believed.mean is not None:
            predictions, deviations = believed.mean[picks], spread
    spoiled = give_aways(task, codes[picks], codes[np.setdiff1d(unseen, picks)], order or 0)
    table = task.combinations(codes[picks])
    combinations = tuple(dict(zip(task.components, row, strict=True)) for row in table.to_numpy())
    if task.letters is not None:
        table.insert(0, task.letters, task.test.frame[task.letters].to_numpy()[picks])
    notes += map(str, spoiled)
    return Suggestion(
        goal, combinations, predictions, deviations, left, spoiled, tuple(notes), table
    )


def _unseen_rows(task: Task) -> IntArray:
    """The first test row of each combination that training lacks."""
    first, _ = distinct(task.unordered(np.concatenate([task.train.codes, task.test.codes])))
    return np.sort(first[first >= len(task.train)]) - len(task.train)


def _determine(
    task: Task, allowed: IntArray, masks: list[int], budget: int | None
) -> tuple[IntArray, dict[str, int], list[str]]:
    design = joint_design(task, masks)
    trained, tested = np.split(design.line, [len(task.train)])
    known, candidates = design.matrix[np.unique(trained)], design.matrix[tested[allowed]]
    picks = allowed[
        complete_span(known, candidates)
        if budget is None
        else widen_span(known, candidates, budget)
    ]

    def n_open(lines: IntArray) -> int:
        return int(np.sum(~Span(design.matrix[np.unique(lines)]).contains(design.matrix)[tested]))

    left = {"before": n_open(trained), "after": n_open(np.append(trained, tested[picks]))}
    if not left["after"]:
        return picks, left, []
    why = "the budget is spent" if len(picks) == budget else "the rows they need are protected"
    return picks, left, [f"{counted(left['after'], 'test row')} would stay undetermined: {why}."]
