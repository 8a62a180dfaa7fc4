"""The figures of an audit."""

from typing import Literal, TypeAlias, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from conjunct._core.errors import InputError, require_choice
from conjunct.analysis.audit import Audit
from conjunct.analysis.coverage import KINDS, Coverage
from conjunct.analysis.forecast import Forecast, group_coefficients
from conjunct.analysis.scores import best_classes
from conjunct.report.audit_text import conjunction_label
from conjunct.report.landscape_figure import landscape_figure
from conjunct.report.split_figure import split_figure
from conjunct.report.style import BLUE, GREEN, GREY, ORANGE, figure, label

FigureName: TypeAlias = Literal["split", "forecast", "coefficients", "geometry"]

_BARS = 15
_MAX_NAMED_CLASSES = 40


def available_figures(result: Audit) -> list[FigureName]:
    """The figures that this audit has the parts for."""
    forecast = result.forecast
    has: dict[FigureName, bool] = {
        "split": True,
        "forecast": forecast is not None and bool(result.task.test.has_target.any()),
        "coefficients": forecast is not None,
        "geometry": result.landscape is not None and not np.isnan(result.landscape.scores).all(),
    }
    return [name for name, possible in has.items() if possible]


def plot(result: Audit, name: FigureName) -> Figure:
    """One figure of the report: split, forecast, coefficients or geometry."""
    require_choice("figure", name, get_args(FigureName))
    if name not in available_figures(result):
        raise InputError(
            f"this audit has no {name} figure: it lacks targets, or left the part out."
        )
    if name == "geometry" and result.landscape is not None:
        return landscape_figure(result.landscape)
    if name == "split" or result.forecast is None:
        return split_figure(result.task)
    if name == "coefficients":
        return _coefficients(result.forecast)
    with figure(5.2, 4.2) as fig:
        if result.task.classes is None:
            _scatter(fig.subplots(), result.forecast, result.coverage)
        else:
            _confusion(fig.subplots(), result.forecast, result.task.classes)
    return fig


def _scatter(ax: Axes, forecast: Forecast, coverage: Coverage) -> None:
    test = forecast.task.test
    crowd = np.clip(300 / len(test), 0.02, 1)
    colours, markers = (GREEN, BLUE, ORANGE), "so^"
    for kind, colour, marker in zip(KINDS, colours, markers, strict=True):
        rows = coverage.rows(kind) & test.has_target
        if rows.any():
            name = f"{kind.replace('_', ' ')} ({rows.sum():,})"
            style = {"markersize": 2 + 3 * crowd, "markeredgewidth": 0, "alpha": 0.3 + 0.5 * crowd}
            y, predicted = test.y[rows], forecast.outputs[rows, 0]
            ax.plot(y, predicted, marker, color=colour, label=name, rasterized=True, **style)
    ends = [np.nanmin(test.y), np.nanmax(test.y)]
    ax.plot(ends, ends, "--", color=GREY, linewidth=1, label="perfect")
    ax.set(xlabel=f"true {label(str(forecast.task.target), 40)}", ylabel="forecast")
    legend = ax.figure.legend(loc="outside upper center", ncols=4, columnspacing=1)
    for handle in legend.get_lines():
        handle.set(alpha=1, markersize=6)


def _confusion(ax: Axes, forecast: Forecast, classes: tuple[str, ...]) -> None:
    test = forecast.task.test
    best = best_classes(forecast.task, forecast.outputs[test.has_target])
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, test.y[test.has_target].astype(int), best / best.sum(axis=1, keepdims=True))
    image = ax.imshow(counts, cmap="Blues", vmin=0, interpolation="none")
    ax.figure.colorbar(image, ax=ax, label="test rows (ties shared)", shrink=0.8)
    names = [label(name, 16) for name in classes] if len(classes) <= _MAX_NAMED_CLASSES else []
    ax.set_xticks(range(len(names)), names, rotation=90 * (len(classes) > 4))
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="forecast", ylabel=f"true {label(str(forecast.task.target), 40)}")
    if len(classes) <= 6:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if count > counts.max() / 2 else "black"
            ax.text(column, row, f"{count:,.6g}", ha="center", va="center", color=colour)


def _coefficients(forecast: Forecast) -> Figure:
    table = forecast.coefficients()
    terms = group_coefficients(table).nlargest(_BARS, "mean_magnitude")
    # A whole combination's coefficient is memory, and plays no part in any new one.
    table = table[table["order"].between(1, max(1, len(forecast.task.components) - 1))]
    top = table.loc[table["coefficient"].abs().round(9).nlargest(_BARS).index]
    names = list(map(conjunction_label, top["term"], top["items"]))
    if "class" in top:
        names = [f"{name} → {answer}" for name, answer in zip(names, top["class"], strict=True)]
    with figure(9.2, 1.1 + 0.2 * max(len(terms), len(top), 6)) as fig:
        left, right = fig.subplots(1, 2)
        _bars(left, list(terms["group"]), list(terms["mean_magnitude"]))
        left.set(title="By term", xlabel="mean size of its coefficients")
        _bars(right, names, list(top["coefficient"]))
        right.set(title="Largest conjunctions", xlabel="coefficient")
    return fig


def _bars(ax: Axes, names: list[str], values: list[float]) -> None:
    ax.barh(range(len(names)), values, color=[BLUE if value >= 0 else ORANGE for value in values])
    ax.set_yticks(range(len(names)), [label(name, 44) for name in names], fontsize=8)
    ax.set_ylim(max(len(names), 6) - 0.4, -0.6)
