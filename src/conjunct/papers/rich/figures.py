"""Figs. 6, 9 and 11a, b, d."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from conjunct.nets.settings import LAZY, RICH
from conjunct.papers.experiment import Plate, Tables
from conjunct.papers.rich.runs import ALL_SPLITS, OVERLAPS
from conjunct.papers.trained import (
    CDM,
    SPLITS,
    draw_groups,
    draw_means,
    draw_values,
    frame_values,
)
from conjunct.report.style import BLUE, GREEN, GREY, ORANGE, PALETTE, PURPLE, figure

_REGIMES = (("lazy", LAZY, BLUE), ("rich", RICH, ORANGE))


def figures(tables: Tables) -> Iterator[Plate]:
    yield _equivalence(tables)
    yield _scales(tables)
    yield _values(tables["values"])
    yield _decisions(tables)


def _equivalence(tables: Tables) -> Plate:
    units = tables["units"].query("scale == @RICH and loss == 'cross-entropy'")
    with figure(7.2, 2.9) as fig:
        time, plane, pairs = fig.subplots(1, 3, width_ratios=[1.3, 1, 1])
        _draw_history(time, tables["history"])
        for sign, label, color, marker in ((1, "equal", PURPLE, "o"), (-1, "unequal", GREEN, "x")):
            own = units[np.sign(units["readout"]) == sign]
            style = {"color": color, "marker": marker, "markersize": 3, "linestyle": ""}
            plane.plot(own["contrast1"], own["contrast2"], label=f"votes {label}", **style)
            other = "A3" if sign > 0 else "B2"
            pairs.plot(units["A2"], units[other], label=f"{other}, {label}", **style)
        plane.set(title="b", xlabel="item 1: class A − class B", ylabel="item 2: class A − class B")
        pairs.set(title="c", xlabel="weight from item A2", ylabel="weight from another item")
        for axes, columns in ((time, 2), (plane, 1), (pairs, 1)):
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.3), ncols=columns, fontsize=7)
    return Plate(
        "fig6",
        fig,
        "Fig. 6. Transitive equivalence. a: test accuracy during training, with its range over "
        "seeds. b: each hidden unit of one rich network takes one of XOR's four conjunctions. "
        "c: each has the same weight for equivalent items.",
    )


def _draw_history(axes: Axes, history: pd.DataFrame) -> None:
    for regime, scale, color in _REGIMES:
        for loss, line in (("squared", "-"), ("cross-entropy", "--")):
            rows = history[(history["scale"] == scale) & (history["loss"] == loss)]
            by_step = rows.groupby("step")["accuracy"].agg(["mean", "min", "max"])
            axes.plot(by_step["mean"], line, color=color, label=f"{regime}, {loss}")
            axes.fill_between(
                by_step.index, by_step["min"], by_step["max"], color=color, alpha=0.15
            )
    axes.axhline(0.5, color=GREY, linewidth=0.5)
    axes.set(title="a", xlabel="step", ylabel="test accuracy")


def _scales(tables: Tables) -> Plate:
    similarities = tables["similarities"]
    stages = (("before", LAZY, "before"), ("lazy", LAZY, "after"), ("rich", RICH, "after"))
    with figure(7.2, 4.4) as fig:
        grid = fig.add_gridspec(2, height_ratios=[1.3, 1])
        top, bottom = fig.add_subfigure(grid[0]), fig.add_subfigure(grid[1])
        panels = (("a", "r2", "test R²"), ("b", "additivity", "additivity"))
        for axes, (title, column, label) in zip(top.subplots(1, 2), panels, strict=True):
            draw_means(axes, tables["scores"], "scale", column, "task", SPLITS)
            axes.set(title=title, xscale="log", xlabel="initial scale", ylabel=label)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
        row = bottom.subplots(1, 3, sharex=True, sharey=True)
        for axes, (title, scale, stage) in zip(row, stages, strict=True):
            rows = similarities[(similarities["scale"] == scale) & (similarities["stage"] == stage)]
            values = [rows.loc[rows["overlap"] == name, "similarity"] for name in OVERLAPS]
            bodies = axes.violinplot(values, showextrema=False, widths=0.9)["bodies"]
            for body, color in zip(bodies, PALETTE, strict=False):
                body.set(facecolor=color, alpha=0.8)
            axes.set(title=f"c: {title}", xticks=[1, 2, 3], xlabel="pairs of rows")
            axes.set_xticklabels(OVERLAPS, fontsize=8)
        row[0].set_ylabel("hidden similarity")
    return Plate(
        "fig9abc",
        fig,
        "Fig. 9a–c. Addition from rich (left) to lazy (right): generalization and additivity, as "
        "mean and standard deviation over seeds. c: one network's hidden similarities on the "
        "extrapolation split, before training and after it, relative to identical rows' mean.",
    )


def _values(values: pd.DataFrame) -> Plate:
    with figure(7.2, 4.2) as fig:
        grid = fig.subplots(2, 3, sharey=True)
        for axes, split in zip(grid.flat, ALL_SPLITS, strict=True):
            for index, (regime, scale, _) in enumerate(_REGIMES):
                rows = values[(values["task"] == split) & (values["scale"] == scale)]
                draw_values(axes, rows, index, regime)
            frame_values(axes, split)
        grid[0, 0].legend(fontsize=8)
    return Plate(
        "fig9d",
        fig,
        "Fig. 9d. The values that the additivity analysis infers, averaged over seeds: solid for "
        "the first component and dashed for the second. The dotted line has no compression.",
    )


def _decisions(tables: Tables) -> Plate:
    scores = tables["scores"]
    with figure(7.2, 2.4) as fig:
        accuracy, additivity, groups = fig.subplots(1, 3, width_ratios=[1, 1, 1.5])
        for index, name in enumerate(CDM):
            runs = scores[scores["task"] == name]
            places = index + np.linspace(-0.25, 0.25, len(runs))
            accuracy.plot(places, runs["accuracy"], ".", markersize=3)
            additivity.plot(places, runs["additivity"], ".", markersize=3)
        ticks = {"xticks": range(3), "xticklabels": ["1", "2", "3"], "xlabel": "CDM"}
        accuracy.set(title="a", ylabel="test accuracy", **ticks)
        additivity.set(title="b", ylabel="additivity", **ticks)
        additivity.set_ylim(min(0.9, additivity.get_ylim()[0]), 1.005)
        draw_groups(groups, tables["groups"], "task")
        groups.set_title("d")
        groups.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
    return Plate(
        "fig11abd",
        fig,
        "Fig. 11a, b, d. Rich networks on context-dependent decisions, a dot a seed. On CDM-3 "
        "they are additive too, but rest on context alone.",
    )
