"""What the experiments on trained networks share: their seeds, tables and panels."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from conjunct.analysis.additivity import Additivity, Responses
from conjunct.analysis.forecast import forecast, group_coefficients
from conjunct.analysis.train import Training, mean_responses
from conjunct.report.style import GREY, PALETTE
from conjunct.tasks.builtin import load
from conjunct.tasks.builtin_tables import CDM_GROUPS, cdm_group
from conjunct.tasks.task import Task

SEEDS = range(100, 110)
"""The seeds that are reported. Settings and tolerances were chosen on seeds from 1,000 up."""

CDM = ("cdm-1", "cdm-2", "cdm-3")
SPLITS = ("extrapolation", "asymmetric", "interpolation", "dispersed-0")
MARKERS = "osD^vP"


def load_named(name: str) -> Task:
    """A built-in task, or one of addition's splits, such as ``dispersed-2``."""
    kind, _, seed = name.partition("-")
    if kind == "dispersed":
        return load("addition-dispersed", seed=int(seed))
    return load(f"addition-{name}" if name in SPLITS else name)


def run_tables(result: Training) -> dict[str, pd.DataFrame]:
    """Each run's ``scores`` and, as its task has them, inferred ``values`` or ``groups``."""
    task, additivity = result.task, Additivity(result.task)
    scores, coefficients = [], []
    for run in result.runs:
        train, test = mean_responses(task, result.networks, [r is run for r in result.runs])
        fit = additivity.fit(train, test)
        scores.append(
            {"seed": run.seed, "status": run.status, "misfit": run.misfit, **run.test}
            | {"additivity": fit.r2, "test_additivity": fit.test_r2}
        )
        coefficients.append(additivity.inferred_values(train + test))
    tables = {"scores": pd.DataFrame(scores)}
    seeds = [run.seed for run in result.runs]
    if task.classes is None:
        tables["values"] = _stacked(seeds, [_item_values(table) for table in coefficients])
    elif task.name in CDM:
        tables["groups"] = _stacked(seeds, [_groups(table) for table in coefficients])
    return tables


def kernel_values(split: str) -> pd.DataFrame:
    """The values that the same analysis infers from the default forecast."""
    task = load_named(split)
    train = Responses.of(task.train.codes, task.encoded(task.train.y))
    test = Responses.of(task.test.codes, forecast(task).outputs)
    return _item_values(Additivity(task).inferred_values(train + test))


def mean_groups(groups: pd.DataFrame) -> "pd.Series[float]":
    """The mean relative magnitude of each group of coefficients, the largest first."""
    return groups.groupby("group")["magnitude"].mean().sort_values(ascending=False)


def draw_values(axes: Axes, values: pd.DataFrame, index: int, label: str) -> None:
    """The mean inferred value of each item: solid for the first component, dashed for the other."""
    means = values.pivot_table("value", "item", "component")
    for component, line, name in (("item1", "-", label), ("item2", "--", None)):
        style = line + MARKERS[index]
        axes.plot(means[component], style, color=PALETTE[index], ms=2.5, linewidth=1, label=name)


def frame_values(axes: Axes, title: str) -> None:
    """The diagonal, on which values are inferred without compression."""
    axes.plot([-4, 4], [-4, 4], ":", color=GREY, linewidth=0.8, zorder=0)
    axes.set(title=title, xlabel="true value", xticks=[-4, 0, 4])
    if (place := axes.get_subplotspec()) is not None and place.is_first_col():
        axes.set_ylabel("inferred value")


def draw_means(
    axes: Axes, table: pd.DataFrame, x: str, y: str, by: str, order: Sequence[Any] = ()
) -> None:
    """A line of means, with standard deviations over seeds, for each value of ``by``."""
    for index, (name, rows) in enumerate(_in_order(table, by, order)):
        summary = rows.groupby(x)[y].agg(["mean", "std"])
        axes.errorbar(
            summary.index,
            summary["mean"],
            summary["std"].fillna(0),
            color=PALETTE[index],
            marker=MARKERS[index],
            markersize=3.5,
            linewidth=1,
            label=str(name),
        )


def draw_groups(axes: Axes, groups: pd.DataFrame, by: str) -> None:
    """Bars of the five groups' magnitudes, side by side for each value of ``by``."""
    parts = list(_in_order(groups, by, ()))
    height = 0.8 / len(parts)
    for index, (name, rows) in enumerate(parts):
        summary = rows.groupby("group")["magnitude"].agg(["mean", "std"]).loc[list(CDM_GROUPS)]
        places = np.arange(len(CDM_GROUPS)) - 0.4 + height * (index + 0.5)
        errors: dict[str, Any] = {"xerr": summary["std"].fillna(0), "error_kw": {"linewidth": 0.7}}
        axes.barh(places, summary["mean"], height, label=str(name), **errors)
    axes.set(
        yticks=range(len(CDM_GROUPS)), yticklabels=CDM_GROUPS, ylim=(len(CDM_GROUPS) - 0.5, -0.5)
    )
    axes.set(xlabel="relative magnitude", xlim=(0, 1.1))


def _in_order(
    table: pd.DataFrame, by: str, order: Sequence[Any]
) -> Iterator[tuple[Any, pd.DataFrame]]:
    for name in order or sorted(table[by].unique()):
        yield name, table[table[by] == name]


def _item_values(coefficients: pd.DataFrame) -> pd.DataFrame:
    singles = coefficients[coefficients["order"] == 1]
    columns = {"component": singles["term"].str[0], "item": singles["items"].str[0].astype(int)}
    return pd.DataFrame(columns).assign(value=singles["coefficient"])


def _groups(coefficients: pd.DataFrame) -> pd.DataFrame:
    groups = group_coefficients(coefficients, cdm_group)
    magnitude = groups["mean_magnitude"] / groups["mean_magnitude"].max()
    return pd.DataFrame({"group": groups["group"], "magnitude": magnitude})


def _stacked(seeds: Sequence[int], tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, keys=seeds, names=["seed"]).reset_index("seed")
