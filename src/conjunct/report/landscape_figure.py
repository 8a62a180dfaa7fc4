"""The test score over all valid geometries."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from conjunct._core.types import FloatArray
from conjunct.analysis.landscape import Landscape
from conjunct.analysis.scores import METRIC_NAMES
from conjunct.report.style import BLUE, RED, figure


def landscape_figure(landscape: Landscape) -> Figure:
    """A curve for two components, the map of Fig. 5a for three, a scatter for more."""
    with figure(5.6, 3.8) as fig:
        draw_landscape(fig.subplots(), landscape)
    return fig


def draw_landscape(ax: Axes, landscape: Landscape) -> None:
    """Draw it on given axes, with random networks marked by depth."""
    metric = f"test {METRIC_NAMES[landscape.metric]}"
    marks = np.array([similarity for similarity, _ in landscape.networks.values()])
    if landscape.kind == "map":
        _draw_map(ax, landscape, metric)
        x, y = marks[:, 2], marks[:, 1] / marks[:, 2]
    else:
        style = "-" if landscape.kind == "curve" else "."
        ax.plot(_position(landscape.similarities), landscape.scores, style, color=BLUE)
        last = landscape.similarities.shape[1] - 2
        ax.set(xlabel=f"κ{_subscript(last)}: similarity when one component differs", ylabel=metric)
        low, high = float(np.nanmin(landscape.scores)), float(np.nanmax(landscape.scores))
        if landscape.metric == "accuracy":
            ax.set_ylim(-0.04, 1.08)
        elif high - low < 0.02:
            ax.set_ylim(low - 0.1, high + 0.1)
        x, y = _position(marks), np.array([score for _, score in landscape.networks.values()])
    ax.scatter(x, y, s=150, facecolor="white", edgecolor=RED, zorder=3)
    for name, point in zip(landscape.networks, zip(x, y, strict=True), strict=True):
        ax.annotate(name.rpartition(":")[2], point, ha="center", va="center_baseline", fontsize=8)


def _draw_map(ax: Axes, landscape: Landscape, metric: str) -> None:
    n, (_, one, two, _) = landscape.resolution, landscape.similarities.T
    ratio = np.divide(one, two, out=np.zeros_like(one), where=two > 0)
    grid = np.full((n, n), np.nan)
    columns, rows = np.rint(1.5 * two * (n - 1)), np.rint(2 * ratio * (n - 1))
    grid[rows.astype(int), columns.astype(int)] = landscape.scores
    grid[:, 0] = grid[0, 0]  # At κ₂ = 0 every ratio is the same geometry.
    scale = Normalize(0, 1) if landscape.metric == "accuracy" else None
    mesh = ax.pcolormesh(
        np.linspace(0, 2 / 3, n), np.linspace(0, 0.5, n), grid, norm=scale, rasterized=True
    )
    ax.figure.colorbar(mesh, ax=ax, label=metric)
    ax.set(xlabel="κ₂ (white: no such geometry)", ylabel="κ₁ / κ₂")


def _position(similarities: FloatArray) -> FloatArray:
    return similarities[:, -2]


def _subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
