"""Which combinations to measure next."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, LimitError, require_choice
from conjunct._core.grouping import distinct
from conjunct._core.results import Result, with_columns
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.analysis.determination import chosen_terms, joint_design
from conjunct.analysis.forecast import fit_task
from conjunct.analysis.held_out import GiveAway, Protected, give_aways, is_protected
from conjunct.kernel.fitting import is_learned
from conjunct.kernel.geometry import DEFAULT_GEOMETRY, Geometry, GeometryLike
from conjunct.kernel.posterior import Posterior
from conjunct.kernel.readouts import Readout
from conjunct.kernel.selection import complete_span, greedy_batch
from conjunct.kernel.span import Span
from conjunct.kernel.training import TrainingSet
from conjunct.tasks.columns import counted
from conjunct.tasks.task import Task

Goal: TypeAlias = Literal["determine", "learn", "max", "min"]

DEFAULT_BUDGET = 10
_OPTIMISM = 1.0  # Standard deviations added to the forecast, for max and min.
_MAX_ENTRIES = 80_000_000
_MAX_WORK = 3e11


@dataclass(frozen=True, eq=False)
class Suggestion(Result):
    """Combinations to measure, each as {component: item}, the most useful first.

    Attributes:
        predictions: For ``max`` and ``min``, each one's forecast.
        deviations: For those, the forecast's standard deviation.
        undetermined: For ``determine``, the test rows that are open ``before`` and ``after``.
        give_aways: Held-out conjunctions that training on these would reveal.
    """

    goal: str
    combinations: tuple[dict[str, str], ...]
    components: tuple[str, ...] = field(repr=False)
    predictions: FloatArray | None = None
    deviations: FloatArray | None = None
    undetermined: dict[str, int] | None = None
    give_aways: tuple[GiveAway, ...] = ()
    notes: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        """A row a combination, with any ``prediction`` and ``deviation``."""
        frame = pd.DataFrame(list(self.combinations), columns=list(self.components))
        if self.predictions is None:
            return frame
        return with_columns(frame, {"prediction": self.predictions, "deviation": self.deviations})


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
    if goal == "determine":
        masks = chosen_terms(task, order, terms)
        picks, details = _determine(task, allowed, masks, budget)
        order = max(mask.bit_count() for mask in masks)
    else:
        posterior, mean = _process(task, goal, geometry, readout, alpha, intercept)
        picks, details = _explore(task, goal, allowed, posterior, mean, budget, progress)
    codes = task.test.codes
    items = task.combinations(codes[picks]).to_numpy().tolist()
    spoiled = give_aways(task, codes[picks], codes[np.setdiff1d(unseen, picks)], order or 0)
    return replace(
        details,
        combinations=tuple(dict(zip(task.components, row, strict=True)) for row in items),
        give_aways=spoiled,
        notes=details.notes + tuple(map(str, spoiled)),
    )


def _unseen_rows(task: Task) -> IntArray:
    """The first test row of each combination that training lacks."""
    codes = np.concatenate([task.train.codes, task.test.codes])
    _, group = distinct(task.both_orders(codes))
    group = group.reshape(-1, len(codes)).min(axis=0)  # A row and its mirror image are one.
    first = np.unique(group, return_index=True)[1] - len(task.train)
    return np.sort(first[first >= 0])


def _determine(
    task: Task, allowed: IntArray, masks: list[int], budget: int | None
) -> tuple[IntArray, Suggestion]:
    design = joint_design(task, masks)
    trained, tested = np.split(design.line, [len(task.train)])
    picks = allowed[
        complete_span(design.matrix[np.unique(trained)], design.matrix[tested[allowed]], budget)
    ]

    def n_open(lines: IntArray) -> int:
        return int(np.sum(~Span(design.matrix[np.unique(lines)]).contains(design.matrix)[tested]))

    left = {"before": n_open(trained), "after": n_open(np.append(trained, tested[picks]))}
    notes: tuple[str, ...] = ()
    if left["after"]:
        why = "the budget is spent" if len(picks) == budget else "the rows they need are protected"
        notes = (f"{counted(left['after'], 'test row')} would stay undetermined: {why}.",)
    return picks, Suggestion("determine", (), task.components, undetermined=left, notes=notes)


def _process(
    task: Task,
    goal: Goal,
    geometry: GeometryLike,
    readout: str | None,
    alpha: float | None,
    intercept: bool,
) -> tuple[Posterior, FloatArray | None]:
    """The uncertainty of the test rows and, if the goal is an extreme, their forecast."""
    if goal == "learn" and not is_learned(geometry):  # Uncertainty does not depend on targets.
        settled = Readout(readout or ("min-norm" if alpha is None else "ridge"), alpha, intercept)
        kernel = settled.effective(Geometry.of(geometry).kernel(task.components))
        rows = task.mirrored(task.train)
        blind = TrainingSet.of(task, replace(rows, y=np.zeros(len(rows))))
        return Posterior(kernel, blind, settled.alpha or 0.0, intercept=intercept), None
    if goal != "learn" and task.classes is not None and len(task.classes) > 2:
        raise InputError(f"the goal {goal!r} needs a number, or two classes, for a target.")
    if task.target is None or not len(task.train):
        needs = "a learned geometry" if goal == "learn" else f"the goal {goal!r}"
        raise InputError(f"{needs} needs measurements. For a first batch, use the goal 'learn'.")
    fit = fit_task(task, geometry, readout, alpha, intercept)
    return fit.posterior(), None if goal == "learn" else fit.model.predict(task.test.codes)[:, 0]


def _explore(
    task: Task,
    goal: Goal,
    allowed: IntArray,
    posterior: Posterior,
    mean: FloatArray | None,
    budget: int | None,
    progress: Progress,
) -> tuple[IntArray, Suggestion]:
    notes, budget = [], budget or DEFAULT_BUDGET
    if budget > len(allowed):
        notes.append(f"there are only {counted(len(allowed), 'combination')} to pick from.")
        budget = len(allowed)
    promise, scale = np.zeros(len(task.test)), 1.0
    if mean is not None:
        scale = posterior.amplitude() ** 0.5
        promise = (1 if goal == "max" else -1) * (mean - mean.mean()) / (_OPTIMISM * scale or 1)
    known = len(posterior) + budget
    pool = int(min(_MAX_ENTRIES / max(known, 1), _MAX_WORK / max(known, 1) ** 2))
    if pool < budget:
        raise LimitError(
            f"a batch of {budget:,} is too large to plan at once. Use a smaller budget."
        )
    if pool < len(allowed):
        which = "drawn at random" if mean is None else "with the best forecasts"
        notes.append(
            f"to limit the work, picks are from {pool:,} of {len(allowed):,} candidates, {which}."
        )
        allowed = allowed[np.argsort(-promise[allowed], kind="stable")[:pool]]
    chosen, deviations = greedy_batch(
        posterior, task.test.codes[allowed], promise[allowed], budget, progress
    )
    picks, details = allowed[chosen], Suggestion(goal, (), task.components, notes=tuple(notes))
    if mean is not None:
        details = replace(details, predictions=mean[picks], deviations=scale * deviations)
    return picks, details
