"""Figs. 7, 10 and 11c, e."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from conjunct.papers.convnet.claims import pooled_additivity
from conjunct.papers.convnet.runs import EQUIVALENCE, FAR
from conjunct.papers.experiment import Plate, Tables
from conjunct.papers.trained import (
    CDM,
    SPLITS,
    draw_groups,
    draw_means,
    draw_values,
    frame_values,
    kernel_values,
)
from conjunct.report.style import GREY, figure

_DISTANCE = "distance (pixels)"


def figures(tables: Tables) -> Iterator[Plate]:
    additivity = pooled_additivity(tables["outputs"])
    yield _overview(tables)
    yield _addition(tables, additivity)
    yield _decisions(tables, additivity)


def _overview(tables: Tables) -> Plate:
    scores, values = tables["scores"], tables["values"]
    with figure(7.2, 4.4) as fig:
        grid = fig.add_gridspec(2)
        top, bottom = fig.add_subfigure(grid[0]), fig.add_subfigure(grid[1])
        row = top.subplots(1, 4, sharey=True)
        for axes, split in zip(row, SPLITS, strict=True):
            own = values[(values["task"] == split) & (values["distance"] == FAR)]
            draw_values(axes, own, 0, "ConvNet")
            draw_values(axes, kernel_values(split), 1, "kernel")
            frame_values(axes, f"a: {split}")
        row[0].legend(fontsize=7)
        similarity, inferred, decisions, equivalence = bottom.subplots(1, 4)
        draw_means(similarity, scores, "distance", "similarity", "task", ["extrapolation"])
        similarity.set(title="b", xlabel=_DISTANCE, ylabel="similarity of overlapping rows")
        _draw_by_distance(inferred, values, "extrapolation", "c")
        inferred.set_ylabel("inferred value")
        inferred.legend(title="distance", fontsize=7, title_fontsize=7, handlelength=1)
        for axes, title, tasks in ((decisions, "d", CDM), (equivalence, "e", [EQUIVALENCE])):
            draw_means(axes, scores, "distance", "accuracy", "task", tasks)
            axes.axhline(0.5, color=GREY, linewidth=0.5)
            axes.set(title=title, xlabel=_DISTANCE, ylabel="test accuracy", ylim=(0, 1.03))
        decisions.legend(fontsize=7, loc="lower center", labelspacing=0.1, borderpad=0)
    return Plate(
        "fig7",
        fig,
        f"Fig. 7. a: inferred values at distance {FAR} beside the default kernel's, solid for the "
        "first component and dashed for the second. b: similarity after the last convolution. "
        "c: inferred values on extrapolation. d: context-dependent decisions. e: transitive "
        "equivalence. Bars are standard deviations over seeds.",
    )


def _addition(tables: Tables, additivity: pd.DataFrame) -> Plate:
    with figure(7.2, 4.4) as fig:
        grid = fig.add_gridspec(2)
        top, bottom = fig.add_subfigure(grid[0]), fig.add_subfigure(grid[1])
        left, right = top.subplots(1, 2)
        draw_means(left, tables["scores"], "distance", "r2", "task", SPLITS)
        left.set(title="a", xlabel=_DISTANCE, ylabel="test R²")
        draw_means(right, additivity, "distance", "additivity", "task", SPLITS)
        right.axhline(0.975, color=GREY, linewidth=0.5)
        right.set(title="b", xlabel=_DISTANCE, ylabel="additivity")
        right.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
        row = bottom.subplots(1, 4, sharey=True)
        for axes, split in zip(row, SPLITS, strict=True):
            _draw_by_distance(axes, tables["values"], split, f"c: {split}")
        row[0].legend(title="distance", fontsize=7, title_fontsize=7, handlelength=1)
    return Plate(
        "fig10",
        fig,
        "Fig. 10. ConvNets on addition. a: generalization, on single images. b: the additivity of "
        "outputs averaged over assignments of digits, and the paper's 0.975. c: inferred values.",
    )


def _decisions(tables: Tables, additivity: pd.DataFrame) -> Plate:
    groups = tables["groups"]
    with figure(7.2, 2.5) as fig:
        left, *row = fig.subplots(1, 4, width_ratios=[1.2, 1, 1, 1])
        draw_means(left, additivity, "distance", "additivity", "task", CDM)
        left.set(title="c", xlabel=_DISTANCE, ylabel="additivity")
        left.set_ylim(min(0.95, left.get_ylim()[0]), 1.003)
        left.legend(fontsize=7, loc="lower left")
        for axes, task in zip(row, CDM, strict=True):
            draw_groups(axes, groups[groups["task"] == task], "distance")
            axes.set(title=f"e: {task}", xlabel="rel. magnitude")
            axes.tick_params(labelleft=task == CDM[0])
        row[0].legend(title="distance", fontsize=7, title_fontsize=7, handlelength=1)
    return Plate(
        "fig11ce",
        fig,
        "Fig. 11c, e. ConvNets on context-dependent decisions: their additivity, and the mean "
        "magnitude of each group of inferred values, relative to the largest.",
    )


def _draw_by_distance(axes: Axes, values: pd.DataFrame, split: str, title: str) -> None:
    for index, distance in enumerate(sorted(values["distance"].unique())):
        rows = values[(values["task"] == split) & (values["distance"] == distance)]
        if len(rows):
            draw_values(axes, rows, index, str(distance))
    frame_values(axes, title)
