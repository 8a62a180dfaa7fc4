"""The additivity analysis (C.2): how well sums of seen conjunctions describe some responses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.linalg import lsqr

from conjunct._core.errors import LimitError
from conjunct._core.grouping import distinct, group_sums
from conjunct._core.types import FloatArray, IntArray
from conjunct.analysis.scores import varies
from conjunct.kernel import terms
from conjunct.kernel.index import ConjunctionIndex
from conjunct.kernel.span import Span
from conjunct.tasks.task import Task

_MAX_ITERATIONS = 20_000
_MAX_TERMS = 1024
_MAX_ENTRIES = 1 << 25


@dataclass(frozen=True)
class OrderFit:
    """The fit of the seen conjunctions of up to ``order`` components. NaN is undefined.

    Attributes:
        r2: On training and test combinations together. At the highest order this is the paper's
            additivity, which is generous: each training combination fits itself.
        test_r2: Of a fit to the test combinations alone.
        test_freedom: That fit's residual degrees of freedom. At 0, any responses would fit.
    """

    order: int
    r2: float
    test_r2: float
    test_freedom: int | None


@dataclass(frozen=True, eq=False)
class Responses:
    """The mean response to each distinct combination, ``values`` of shape (n, n_outputs)."""

    codes: IntArray
    values: FloatArray

    @classmethod
    def of(cls, codes: IntArray, values: FloatArray) -> "Responses":
        """Average replicates, and leave out the rows with no response."""
        given = ~np.isnan(values).any(axis=1)
        first, group = distinct(codes[given])
        sums = group_sums(group, values[given], len(first))
        return cls(codes[given][first], sums / np.bincount(group)[:, None])

    def __add__(self, other: "Responses") -> "Responses":
        codes, values = np.vstack([self.codes, other.codes]), np.vstack([self.values, other.values])
        return Responses(codes, values)


class Additivity:
    """Regresses responses on the conjunctions that a task's training rows have.

    By default that is on all terms or, of many components, on the low orders that can be listed.
    """

    def __init__(self, task: Task, order: int | None = None) -> None:
        self.task, self.order = task, _highest_order(task) if order is None else order
        self._seen = task.mirrored(task.train).codes
        masks = terms.terms_up_to(self.order, len(task.components))
        self._index = ConjunctionIndex(self._seen, masks)

    @property
    def notes(self) -> list[str]:
        """That the higher orders are left out, if they are."""
        if self.order == len(self.task.components):
            return []
        return [f"there are too many terms to list, so additivity goes up to order {self.order}."]

    def fit(self, train: Responses, test: Responses) -> OrderFit:
        """How much of the responses' variance the regression explains."""
        both, span = train + test, self._span(test)
        return OrderFit(
            self.order,
            explained(both.values, self._span(both).residuals(both.values)),
            explained(test.values, span.residuals(test.values)),
            len(test.codes) - span.rank if span.can_factor else None,
        )

    def inferred_values(
        self, responses: Responses, classes: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """The regression's coefficients: of those that fit best, the smallest about the mean.

        The columns are those of ``Forecast.coefficients``: ``term``, ``items``, ``order``,
        ``coefficient`` and, for several outputs, their ``class`` or else their ``output``.
        """
        design, mean = self._span(responses).design, responses.values.mean(axis=0)
        solutions = []
        for column in (responses.values - mean).T:
            # From a start at 0, LSQR converges to the solution of least norm.
            solution, reason, *_ = lsqr(design, column, 0, 1e-10, 1e-10, 0, _MAX_ITERATIONS)
            if reason == 7:
                raise LimitError(f"{_MAX_ITERATIONS:,} iterations did not settle the values.")
            solutions.append(solution)
        coefficients = np.column_stack(solutions)
        coefficients[0] += mean
        table = self._conjunctions()
        if len(mean) > 1:
            outputs = {"class": classes} if classes else {"output": range(len(mean))}
            table = table.merge(pd.DataFrame(outputs), how="cross")
        return table.assign(coefficient=coefficients.ravel())

    def _span(self, responses: Responses) -> Span:
        return Span(self._index.design(self._index.locate(responses.codes)))

    def _conjunctions(self) -> pd.DataFrame:
        named, rows = self.task.combinations(self._seen).to_numpy(), []
        for mask, ids in zip(self._index.terms, self._index.ids, strict=True):
            term = terms.term_of(mask, self.task.components)
            examples = named[np.unique(ids, return_index=True)[1]][:, terms.positions(mask)]
            rows += [(term, tuple(items), len(term)) for items in examples.tolist()]
        return pd.DataFrame(rows, columns=["term", "items", "order"])


def _highest_order(task: Task) -> int:
    most = min(_MAX_TERMS, _MAX_ENTRIES // (len(task.train) + len(task.test)))
    return terms.highest_order(len(task.components), most)


def explained(values: FloatArray, residuals: FloatArray) -> float:
    """R², pooled over the columns; NaN if none of them varies."""
    if not any(map(varies, values.T)):
        return np.nan
    return float(1 - np.sum(residuals**2) / np.sum((values - values.mean(axis=0)) ** 2))
