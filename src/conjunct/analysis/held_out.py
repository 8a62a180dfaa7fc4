"""The conjunctions that a split holds out: keeping them so, and saying when they are not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from conjunct._core.grouping import distinct
from conjunct._core.types import BoolArray, IntArray, Term
from conjunct.kernel import terms
from conjunct.kernel.index import ConjunctionIndex
from conjunct.tasks.columns import counted
from conjunct.tasks.conjunctions import conjunction_codes
from conjunct.tasks.task import Task

Protected: TypeAlias = Sequence[str] | Mapping[str, object]
"""A term, for all of its conjunctions that training lacks, or one as {component: item}."""

_MAX_TERMS = 64


@dataclass(frozen=True)
class GiveAway:
    """Picks would show training the held-out conjunctions of ``rows`` other test combinations."""

    term: Term
    conjunctions: int
    rows: int

    def __str__(self) -> str:
        return (
            f"if this split is a benchmark, these picks give away the test: they show training "
            f"{counted(self.conjunctions, 'held-out conjunction')} of {terms.term_label(self.term)}"
            f", on which {counted(self.rows, 'other test combination')} rely. To keep them out, "
            f"use --protect {','.join(self.term)}."
        )


def is_protected(task: Task, codes: IntArray, protect: Sequence[Protected]) -> BoolArray:
    """Which rows hold a protected conjunction."""
    barred = np.zeros(len(codes), dtype=bool)
    for protected in protect:
        for rows in (codes, task.mirror(codes)):
            if isinstance(protected, Mapping):
                wanted = conjunction_codes(task, protected)
                barred |= (rows[:, list(wanted)] == list(wanted.values())).all(axis=1)
            else:
                mask = terms.mask_of(protected, task.components)
                barred |= _unseen(task, task.train.codes, rows, mask)
    return barred


def give_aways(task: Task, picks: IntArray, others: IntArray, order: int) -> tuple[GiveAway, ...]:
    """The smallest terms on which training on the picks would spoil the test of the others.

    A term counts if it is of at most ``order``, or if the split holds it out in every test row.
    """
    n_components = len(task.components)
    if task.unmeasured or not len(others):
        return ()
    highest = min(n_components - 1, terms.highest_order(n_components, _MAX_TERMS))
    after = np.concatenate([task.train.codes, picks])
    found: dict[int, GiveAway] = {}
    for mask in terms.terms_up_to(highest, n_components)[1:]:
        if any(smaller & mask == smaller for smaller in found):
            continue
        held_out = _unseen(task, task.train.codes, others, mask)
        exposed = held_out & ~_unseen(task, after, others, mask)
        if exposed.any() and (mask.bit_count() <= order or held_out.all()):
            shown = len(distinct(others[exposed][:, terms.positions(mask)])[0])
            found[mask] = GiveAway(terms.term_of(mask, task.components), shown, int(exposed.sum()))
    return tuple(found.values())


def _unseen(task: Task, train: IntArray, codes: IntArray, mask: int) -> BoolArray:
    index = ConjunctionIndex(task.both_orders(train), [mask])
    return np.asarray(index.locate(codes)[0] < 0)
