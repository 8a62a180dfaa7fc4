"""Which test rows the training rows determine, if the truth is a sum over certain terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from conjunct._core.errors import InputError
from conjunct._core.grouping import group_sums
from conjunct._core.types import BoolArray, Term
from conjunct.analysis.designs import Design, term_design, terms_of_order
from conjunct.analysis.scores import varies
from conjunct.kernel.span import Span
from conjunct.kernel.terms import mask_of, term_of
from conjunct.tasks.task import Task


@dataclass(frozen=True, eq=False)
class Determination:
    """What training settles for the terms up to one order, or for some named terms.

    Attributes:
        rows: The test rows whose conjunctions lie in the span of the training rows'.
        rows_needed: The fewest added rows that would determine every test row.
        train_r2: How well least squares on these terms fits the training targets (classes as ±1).
        terms: The terms, if they were named.
        is_determined: Whether each test row is determined.
    """

    order: int
    rows: int
    rows_needed: int
    train_r2: float | None
    terms: tuple[Term, ...] | None
    is_determined: BoolArray = field(repr=False)


def chosen_terms(task: Task, order: int | None, terms: Sequence[Sequence[str]] | None) -> list[int]:
    """The masks of the named terms, or else of those of one order, by default the first."""
    if terms:
        if order is not None:
            raise InputError("give an order or name the terms, not both.")
        return sorted({mask_of(term, task.components) for term in terms})
    order = 1 if order is None else order
    if not 1 <= order <= len(task.components):
        raise InputError(f"the order must be from 1 to {len(task.components)}, but got {order}.")
    return terms_of_order(task, order)


def joint_design(task: Task, masks: Sequence[int]) -> Design:
    """The training rows, then the test rows, on these terms."""
    return term_design(task, np.concatenate([task.train.codes, task.test.codes]), masks)


def determination(
    task: Task,
    *,
    order: int | None = None,
    terms: Sequence[Sequence[str]] | None = None,
) -> Determination:
    """Count the determined test rows. It needs no target."""
    masks = chosen_terms(task, order, terms)
    design = joint_design(task, masks)
    trained = np.unique(design.line[: len(task.train)])
    # Weights change no span, and let the same factorisation fit the replicates.
    weights = np.sqrt(np.bincount(design.line[: len(task.train)])[trained])
    train = Span(sparse.csr_array(sparse.diags_array(weights) @ design.matrix[trained]))
    train.require_factor()
    is_determined = train.contains(design.matrix)[design.line[len(task.train) :]]
    return Determination(
        order=max(mask.bit_count() for mask in masks),
        rows=int(is_determined.sum()),
        rows_needed=0 if is_determined.all() else Span(design.matrix).rank - train.rank,
        train_r2=_train_r2(task, train, design),
        terms=tuple(term_of(mask, task.components) for mask in masks) if terms else None,
        is_determined=is_determined,
    )


def _train_r2(task: Task, train: Span, design: Design) -> float | None:
    if task.target is None or not varies(task.train.y):
        return None
    y = task.encoded(task.train.y)
    y = y - y.mean(axis=0)
    _, line, counts = np.unique(design.line[: len(y)], return_inverse=True, return_counts=True)
    scaled_means = group_sums(line, y, len(counts)) / np.sqrt(counts)[:, None]
    explained = np.sum(scaled_means**2) - np.sum(train.residuals(scaled_means) ** 2)
    return float(np.clip(explained / np.sum(y**2), 0, 1).round(12))
