"""The linear system that every readout reduces to, and the choice of how to solve it."""

from typing import Literal, Protocol, TypeAlias

from conjunct._core.errors import require_choice
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.dense import DenseSystem
from conjunct.kernel.gram import Kernel
from conjunct.kernel.index import ConjunctionIndex

Solver: TypeAlias = Literal["auto", "fast", "dense"]

_ALWAYS_DENSE = 400


class System(Protocol):
    """K, the similarities among distinct training rows, less the kernel's ``memory``.

    The full term adds only to the diagonal, so readouts handle it themselves. Under an
    intercept b, the dual coefficients a sum to zero; without one, b is 0.
    """

    def apply(self, dual: FloatArray) -> FloatArray:
        """K a, for a of shape (n_rows,)."""
        ...

    def take(self, rows: IntArray) -> "System":
        """The system on some of the rows."""
        ...

    def solve(
        self, y: FloatArray, diagonal: FloatArray, start: FloatArray | None = None
    ) -> tuple[FloatArray, FloatArray]:
        """(a, b) with (K + diagonal) a + b = y, for y of shape (n_rows, n_outputs)."""
        ...

    def least_squares(self, y: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """(a, b) that minimise Σ weights (K a + b − y)², and among those aᵀK a."""
        ...


def choose_system(
    kernel: Kernel,
    codes: IntArray,
    index: ConjunctionIndex | None,
    *,
    intercept: bool,
    solver: Solver,
) -> System:
    """The dense system where that is cheaper or there is no index, otherwise the fast one."""
    require_choice("solver", solver, ("auto", "fast", "dense"))
    n_rows, n_components = codes.shape
    if solver == "auto":
        # Nanoseconds a row: some sixty group sums a term, or building and factoring the matrix.
        fast_cost = 120 * len(index.terms) if index else float("inf")
        dense_cost = n_rows * n_components + n_rows**2 / 100
        solver = "dense" if n_rows <= _ALWAYS_DENSE or dense_cost < fast_cost else "fast"
    if solver == "dense":
        return DenseSystem.of(kernel, codes, intercept=intercept)

    from conjunct.kernel.fast import FastSystem  # Small tasks should not wait for numba to load.

    return FastSystem.of(kernel, codes, index, intercept=intercept)
