"""The four readouts: how a linear function of the representation is fitted."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np

from conjunct._core.errors import FitError, InputError, require_choice
from conjunct._core.types import FloatArray, IntArray
from conjunct.kernel.classifiers import logistic, max_margin
from conjunct.kernel.gram import Kernel
from conjunct.kernel.model import KernelModel
from conjunct.kernel.system import Solver, System, choose_system
from conjunct.kernel.training import TrainingSet

ReadoutName: TypeAlias = Literal["min-norm", "ridge", "max-margin", "logistic"]

DEFAULT_ALPHA = 1.0
PENALISED = ("ridge", "logistic")
FOR_CLASSES = ("max-margin", "logistic")


@dataclass(frozen=True)
class Readout:
    """A way to fit f = Σ a_i K(·, x_i) + b, where ‖f‖² = aᵀK a and b is not penalised.

    - ``min-norm``: the least ‖f‖ among the functions with least squared error.
    - ``ridge``: the least Σ (f − y)² + alpha ‖f‖².
    - ``max-margin``: the least ‖f‖ with y f ≥ 1 on every row.
    - ``logistic``: the least Σ log(1 + exp(−y f)) + ½ alpha ‖f‖².
    """

    name: str
    alpha: float | None = None
    intercept: bool = True

    def __post_init__(self) -> None:
        require_choice("readout", self.name, get_args(ReadoutName))
        if self.name not in PENALISED:
            if self.alpha is not None:
                raise InputError(
                    f"alpha is the penalty of ridge and logistic, but the readout is {self.name}. "
                    "Choose one of those, or leave alpha out."
                )
            return
        alpha = DEFAULT_ALPHA if self.alpha is None else self.alpha
        usable = isinstance(alpha, Real) and 0 <= alpha < np.inf
        if not usable or (alpha == 0 and self.name == "logistic"):
            raise InputError(f"alpha must be a positive number, but got {alpha!r}.")
        object.__setattr__(self, "alpha", float(alpha))

    def fit(self, kernel: Kernel, rows: TrainingSet, solver: Solver = "auto") -> KernelModel:
        """Fit each output of the training rows on its own."""
        kernel = self.effective(kernel)
        system = choose_system(
            kernel, rows.codes, rows.index, intercept=self.intercept, solver=solver
        )
        if self.name in FOR_CLASSES:
            dual, offset = self._classify(system, kernel, rows)
        elif kernel.memory or self.alpha:
            dual, offset = system.solve(rows.y, kernel.memory + (self.alpha or 0) / rows.counts)
        else:
            dual, offset = system.least_squares(rows.y, rows.counts)
        return KernelModel(kernel, rows, dual, offset)

    def effective(self, kernel: Kernel) -> Kernel:
        """The kernel as this readout meets it: an intercept takes the constant term's place."""
        if self.intercept:
            kernel = kernel.without(0)
        elif kernel.similarity[0] < 0:
            raise InputError(
                f"the constant term has salience {kernel.similarity[0]:.3g}. It may be negative "
                "only when there is an intercept."
            )
        return kernel

    def _classify(
        self, system: System, kernel: Kernel, rows: TrainingSet
    ) -> tuple[FloatArray, FloatArray]:
        if self.name == "max-margin" and len(rows.disagreeing):
            raise _disagreement(rows, rows.disagreeing)
        if not kernel.scale:
            raise FitError("this geometry makes all rows alike, so it cannot tell classes apart.")
        dual, offset = np.zeros_like(rows.y), np.zeros(rows.y.shape[1])
        for k, labels in enumerate(rows.y.T):
            if self.intercept and abs(labels.mean()) == 1:
                offset[k] = labels[0]  # A class that no training row has: nothing to separate.
            elif self.alpha is None:
                dual[:, k], offset[k] = max_margin(system, kernel, labels)
            else:
                dual[:, k], offset[k] = logistic(system, kernel, labels, rows.counts, self.alpha)
        return dual, offset


def settle_readout(
    rows: TrainingSet, name: str | None, alpha: float | None, intercept: bool, *, classes: bool
) -> Readout:
    """The readout named or, by default, min-norm for numbers and max-margin for classes.

    The default is the penalised form if there is an alpha, or if replicates disagree on a class.
    """
    if name is None and classes:
        name = "max-margin" if alpha is None and not len(rows.disagreeing) else "logistic"
    elif name is None:
        name = "min-norm" if alpha is None else "ridge"
    elif name in FOR_CLASSES and not classes:
        raise InputError(
            f"the {name} readout is for classes, and the target is a number. Use min-norm or ridge."
        )
    return Readout(name, alpha, intercept)


def _disagreement(rows: TrainingSet, which: IntArray) -> FitError:
    named = "; ".join(rows.describe(int(row)) for row in which[:3])
    more = f"; and {len(which) - 3:,} more" if len(which) > 3 else ""
    return FitError(
        f"max-margin cannot fit replicates that disagree on the class ({named}{more}). "
        "Use the logistic readout."
    )
