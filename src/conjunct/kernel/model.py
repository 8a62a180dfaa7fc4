"""A fitted readout: its predictions, and their exact split into conjunctions (Eq. 7)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from conjunct._core.errors import LimitError
from conjunct._core.grouping import group_sums
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel import terms
from conjunct.kernel.gram import Kernel, row_blocks
from conjunct.kernel.index import ConjunctionIndex
from conjunct.kernel.training import TrainingSet

MAX_TABLE_ROWS = 5_000_000
"""The most rows in a table of coefficients."""


@dataclass(frozen=True, eq=False)
class KernelModel:
    """f(x) = Σ_i dual[i] K(x, x_i) + offset = Σ_S f_S(x_S).

    Attributes:
        dual: Shape (n_training_combinations, n_outputs).
        offset: Shape (n_outputs,). The intercept, which counts as part of the constant term.
    """

    kernel: Kernel
    rows: TrainingSet
    dual: FloatArray
    offset: FloatArray

    def predict(self, codes: IntArray) -> FloatArray:
        """The outputs, shape (n_rows, n_outputs). The code -1 is an unknown item."""
        outputs = np.empty((len(codes), self.dual.shape[1]))
        index = self.rows.index
        if index is not None and len(index.terms) <= 16 * len(self.rows):
            for block in row_blocks(len(codes), len(index.terms)):
                outputs[block] = sum(part for _, part in self.contributions(codes[block]))
        else:
            for block in row_blocks(len(codes), len(self.rows)):
                similarity = self.kernel.matrix(codes[block], self.rows.codes)
                outputs[block] = similarity @ self.dual + self.offset
        return outputs

    def contributions(self, codes: IntArray) -> Iterator[tuple[int, FloatArray]]:
        """Each term's mask and its f_S on these rows, shape (n_rows, n_outputs)."""
        located = self._index.locate(codes)
        for mask, ids, values in zip(self._index.terms, located, self._values, strict=True):
            yield mask, values.take(ids, axis=0)

    def interpolates(self) -> bool:
        """Whether the outputs equal the targets on every training combination."""
        error = np.abs(self.predict(self.rows.codes) - self.rows.y).max()
        return bool(error <= 1e-6 * np.abs(self.rows.y).max())

    def memorized_share(self) -> float:
        """The full term's share of the fit's squared norm: δ_full Σa² / aᵀK a."""
        norm = np.sum(self.dual * (self.predict(self.rows.codes) - self.offset))
        return float(self.kernel.memory * np.sum(self.dual**2) / norm) if norm > 0 else 0.0

    def coefficients(self, outputs: Sequence[str] | None = None) -> pd.DataFrame:
        """One row for each conjunction in training, and for each output if they are named.

        Columns: ``term`` and ``items`` (tuples), ``order``, ``class``, ``coefficient``.
        """
        self._check_table(int(self._index.sizes.sum()))
        tables = []
        for mask, ids, values in zip(self._index.terms, self._index.ids, self._values, strict=True):
            example = np.zeros(len(values) - 1, dtype=np.intp)
            example[ids] = np.arange(len(ids))
            items = _items(self._named(self.rows.codes[example]), mask)
            tables.append(self._table(mask, items, values[:-1], outputs))
        return pd.concat(tables, ignore_index=True)

    def explain(
        self, codes: IntArray, items: Sequence[Sequence[str]], outputs: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """The coefficients that sum to each row's prediction.

        ``items`` names the rows' items, a sequence a row. The columns are those of
        ``coefficients``, after ``row``, and ``seen``: whether training has the conjunction.
        """
        self._check_table(len(codes) * len(self._index.terms))
        named = np.array(items, dtype=object).reshape(codes.shape)
        n_outputs = self.dual.shape[1]
        tables = []
        for (mask, part), ids in zip(
            self.contributions(codes), self._index.locate(codes), strict=True
        ):
            table = self._table(mask, _items(named, mask), part, outputs)
            table.insert(0, "row", np.arange(len(codes)).repeat(n_outputs))
            tables.append(table.assign(seen=(ids >= 0).repeat(n_outputs)))
        return pd.concat(tables).sort_values("row", kind="stable", ignore_index=True)

    @property
    def _index(self) -> ConjunctionIndex:
        if self.rows.index is None:
            raise LimitError(
                f"{len(self.rows):,} rows of {len(self.rows.components)} components have too many "
                "conjunctions to list. Use fewer components."
            )
        return self.rows.index

    @cached_property
    def _values(self) -> list[FloatArray]:
        """Each term's coefficients by conjunction, then a zero for an unseen one (id -1)."""
        index, salience = self._index, self.kernel.listed_saliences()
        values = [
            salience[mask] * group_sums(ids, self.dual, size + 1)
            for mask, ids, size in zip(index.terms, index.ids, index.sizes, strict=True)
        ]
        values[0][0] += self.offset
        return values

    def _named(self, codes: IntArray) -> np.ndarray:
        columns = zip(self.rows.items, codes.T, strict=True)
        return np.column_stack([np.array(items, dtype=object)[code] for items, code in columns])

    def _table(
        self,
        mask: int,
        items: list[tuple[str, ...]],
        values: FloatArray,
        outputs: Sequence[str] | None,
    ) -> pd.DataFrame:
        term = terms.term_of(mask, self.rows.components)
        repeated = [conjunction for conjunction in items for _ in range(values.shape[1])]
        table = pd.DataFrame({"term": [term] * values.size, "items": repeated, "order": len(term)})
        if outputs is not None:
            table["class"] = list(outputs) * len(values)
        return table.assign(coefficient=values.ravel())

    def _check_table(self, n_conjunctions: int) -> None:
        if n_conjunctions * self.dual.shape[1] > MAX_TABLE_ROWS:
            raise LimitError(
                f"the table would hold over {MAX_TABLE_ROWS:,} coefficients. "
                "Explain a few rows at a time instead."
            )


def _items(named: np.ndarray, mask: int) -> list[tuple[str, ...]]:
    return list(map(tuple, named[:, terms.positions(mask)].tolist()))
