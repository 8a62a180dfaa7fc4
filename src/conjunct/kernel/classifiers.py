"""The max-margin and logistic readouts, by Newton's method on any ``System``.

Both minimise ½ aᵀQ a + Σ loss(Q a + b). A Newton step is one ridge solve, so neither needs the
dense matrix that a quadratic-programming solver would.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from conjunct._core.errors import FitError
from conjunct._core.types import FloatArray
from conjunct.kernel.dense import ill_conditioned
from conjunct.kernel.gram import Kernel
from conjunct.kernel.system import System

Derivatives: TypeAlias = Callable[[FloatArray], tuple[FloatArray, FloatArray]]
"""A loss's first and second derivative at each row's decision value."""

_TOLERANCE = 1e-10
_MAX_STEPS = 300
_LEAST_MARGIN = 1e-6


def max_margin(system: System, kernel: Kernel, labels: FloatArray) -> tuple[FloatArray, float]:
    """(a, b) of the function of least norm with label × decision value ≥ 1 on every row.

    The full term lets each row close its own gap to the margin, at a cost of gap²/2δ_full, which
    makes this a smooth problem in the other terms. Where δ_full is (nearly) 0, the method of
    multipliers lends the rows such a slack and then takes it back.
    """
    dual, offset = np.zeros_like(labels), 0.0
    if kernel.memory > 1e-3 * kernel.scale:
        return _newton(system, 0.0, _squared_hinge(labels, 1.0, kernel.memory), dual, offset)
    for round_ in range(40):
        slack = kernel.scale * 10.0 ** -min(1 + round_, 8)
        previous = dual
        loss = _squared_hinge(labels, 1 + slack * labels * dual, kernel.memory + slack)
        dual, offset = _newton(system, 0.0, loss, dual, offset)
        if slack * np.abs(dual - previous).max() <= 10 * _TOLERANCE:
            return dual, offset
        # Any multipliers bound the margin from above (weak duality).
        squared_norm = dual @ system.apply(dual) + kernel.memory * (dual @ dual)
        if squared_norm <= kernel.scale * (_LEAST_MARGIN * np.abs(dual).sum()) ** 2:
            raise FitError(
                "no function with this geometry separates the training rows, so there is no "
                "max-margin fit. Give the full term some salience, or use the logistic readout."
            )
    raise ill_conditioned()


def logistic(
    system: System, kernel: Kernel, mean_labels: FloatArray, counts: FloatArray, alpha: float
) -> tuple[FloatArray, float]:
    """(a, b) that minimise the summed cross-entropy plus ½ alpha ‖f‖²."""
    positive = (1 + mean_labels) / 2

    def cross_entropy(decision: FloatArray) -> tuple[FloatArray, FloatArray]:
        p, q = expit(decision), expit(-decision)
        slope = (1 - positive) * p - positive * q
        return counts / alpha * slope, counts / alpha * np.maximum(p * q, 1e-12)

    return _newton(system, kernel.memory, cross_entropy, np.zeros(len(counts)), 0.0)


def _squared_hinge(labels: FloatArray, margin: float | FloatArray, slack: float) -> Derivatives:
    def derivatives(decision: FloatArray) -> tuple[FloatArray, FloatArray]:
        gap = np.maximum(margin - labels * decision, 0)
        return -labels * gap / slack, (gap > 0) / slack

    return derivatives


def _newton(
    system: System, diagonal: float, loss: Derivatives, dual: FloatArray, offset: float
) -> tuple[FloatArray, float]:
    """Minimise ½ aᵀQ a + Σ loss(Q a + b) from (dual, offset), where Q = K + diagonal."""
    image = system.apply(dual) + diagonal * dual
    for _ in range(_MAX_STEPS):
        decision = image + offset
        slope, curvature = loss(decision)
        active = np.flatnonzero(curvature)
        new_dual, new_offset = np.zeros_like(dual), offset
        if len(active):
            working = decision[active] - slope[active] / curvature[active]
            solved, offsets = system.take(active).solve(
                working[:, None], diagonal + 1 / curvature[active], dual[active, None]
            )
            new_dual[active], new_offset = solved[:, 0], float(offsets[0])
        new_image = system.apply(new_dual) + diagonal * new_dual
        change = new_image + new_offset - decision
        # Group sums of large dual coefficients cancel, and leave their rounding in the values.
        noise = 1e-13 * np.abs(new_dual).max() * len(dual) ** 0.5
        if np.abs(change).max() <= _TOLERANCE * max(1, np.abs(decision).max()) + noise:
            return new_dual, new_offset
        direction = new_dual - dual
        length = _step_length(
            loss, decision, change, float(direction @ image), float(direction @ (new_image - image))
        )
        dual = dual + length * direction
        image = image + length * (new_image - image)
        offset += length * (new_offset - offset)
    raise ill_conditioned()


def _step_length(
    loss: Derivatives, decision: FloatArray, change: FloatArray, linear: float, quadratic: float
) -> float:
    """The best share of a Newton step, given the first two derivatives of the norm along it."""

    def slope_at(length: float) -> float:
        return linear + length * quadratic + float(loss(decision + length * change)[0] @ change)

    if slope_at(1.0) <= 0 or slope_at(0.0) >= 0:
        return 1.0
    return float(brentq(slope_at, 0.0, 1.0, xtol=1e-14, rtol=1e-6))
