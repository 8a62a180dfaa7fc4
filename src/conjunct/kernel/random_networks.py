"""The similarities in an infinitely wide random network (Appendix B).

Layers have no bias, and each one's weights are scaled so that its units receive unit variance
(He initialisation, for ReLU). A layer then maps correlation to correlation.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy import special

from conjunct._core.errors import InputError, require_choice
from conjunct._core.types import FloatArray

Activation: TypeAlias = Callable[[FloatArray], FloatArray]
Moments: TypeAlias = Callable[[FloatArray], tuple[FloatArray, FloatArray]]
"""From the correlation of standard normal u and v to E[φ(u)φ(v)] and E[φ'(u)φ'(v)]."""

_CLOSED_FORMS = ("relu", "leaky-relu", "erf", "sine")
_BY_QUADRATURE: dict[str, Activation] = {
    "tanh": np.tanh,
    "sigmoid": special.expit,
    "softplus": lambda u: np.logaddexp(0, u),
    "gelu": lambda u: u * special.ndtr(u),
    "silu": lambda u: u * special.expit(u),
    "elu": lambda u: np.where(u > 0, u, np.expm1(u)),
    "linear": lambda u: u,
}


def network_similarities(
    moments: Moments, hidden_layers: int, n_components: int, *, tangent: bool
) -> FloatArray:
    """The NNGP, or the NTK if ``tangent``, by overlap count, scaled to run from 0 to 1."""
    nngp: FloatArray = np.linspace(0.0, 1.0, n_components + 1)
    ntk = nngp
    for _ in range(hidden_layers):
        product, slope_product = moments(np.clip(nngp, -1, 1))
        if not (np.isfinite(product).all() and product[-1] > 0):
            raise InputError("the activation must be finite, and not zero everywhere.")
        nngp = product / product[-1]
        ntk = nngp + ntk * slope_product / product[-1]
    kernel = ntk if tangent else nngp
    if not np.isfinite(kernel).all():
        raise InputError(f"the tangent kernel overflows in {hidden_layers} layers. Use fewer.")
    spread = kernel[-1] - kernel[0]
    if not spread > 1e-9 * kernel[-1]:
        raise InputError(
            f"after {hidden_layers} hidden layers this network gives every input the same "
            "representation. Use fewer layers or another activation."
        )
    return np.asarray((kernel - kernel[0]) / spread)


def moments_of(activation: str | Activation, negative_slope: float) -> Moments:
    """An activation's moments: in closed form where one is known, otherwise by quadrature."""
    if callable(activation):
        return partial(_quadrature, activation)
    name = activation.lower().replace("_", "-")
    name = {"sin": "sine", "leaky": "leaky-relu"}.get(name, name)
    require_choice("activation", name, [*_CLOSED_FORMS, *_BY_QUADRATURE])
    if name in _BY_QUADRATURE:
        return partial(_quadrature, _BY_QUADRATURE[name])
    if name.endswith("relu"):
        return partial(_leaky_relu, 0.0 if name == "relu" else negative_slope)
    return _erf if name == "erf" else _sine


def _leaky_relu(slope: float, rho: FloatArray) -> tuple[FloatArray, FloatArray]:
    both_positive = (np.pi - np.arccos(rho)) / (2 * np.pi)
    relu = rho * both_positive + np.sqrt(1 - rho**2) / (2 * np.pi)
    return (1 - slope) ** 2 * relu + slope * rho, (1 - slope) ** 2 * both_positive + slope


def _erf(rho: FloatArray) -> tuple[FloatArray, FloatArray]:
    return 2 / np.pi * np.arcsin(2 * rho / 3), 4 / np.pi / np.sqrt(9 - 4 * rho**2)


def _sine(rho: FloatArray) -> tuple[FloatArray, FloatArray]:
    return np.sinh(rho) / np.e, np.cosh(rho) / np.e


def _quadrature(activation: Activation, rho: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Integrate in polar coordinates, in arcs on which neither u nor v changes sign.

    A kink at zero then lies between arcs and costs no accuracy.
    """
    nodes, weights = special.roots_legendre(120)
    nodes, weights = (nodes + 1) / 2, weights / 2
    radius = 10 * nodes
    radial = 10 * weights * radius * np.exp(-(radius**2) / 2) / (2 * np.pi)

    def slope(u: FloatArray) -> FloatArray:
        step = 1e-5 * np.minimum(np.abs(u), 1) + 1e-9
        return np.asarray((activation(u + step) - activation(u - step)) / (2 * step))

    def expectation(function: Activation, shift: float) -> float:
        ends = np.array([0, shift, np.pi, np.pi + shift, 2 * np.pi])
        widths = np.diff(ends)[:, None]
        angle = (ends[:-1, None] + widths * nodes).ravel()
        u, v = np.outer(np.sin(angle), radius), np.outer(np.sin(angle - shift), radius)
        return float((widths * weights).ravel() @ (function(u) * function(v)) @ radial)

    shifts = np.arccos(rho)
    return (
        np.array([expectation(activation, shift) for shift in shifts]),
        np.array([expectation(slope, shift) for shift in shifts]),
    )
