"""Fig. 5: a shortcut explains where kernel models fail at context-dependent decisions."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from conjunct.analysis.forecast import forecast
from conjunct.analysis.landscape import landscape
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables, listed
from conjunct.report.style import BLUE, GREY, ORANGE, PALETTE, figure
from conjunct.sweep.jobs import Job
from conjunct.tasks.builtin import load
from conjunct.tasks.builtin_tables import CDM_GROUPS, cdm_group

TASKS = ("cdm-1", "cdm-2", "cdm-3")
# Stand-ins: the paper's text says only that both solve CDM-2, and that Rep. 2 alone solves CDM-3.
REPRESENTATIONS = {1: (0, 0.2, 0.5, 1), 2: (0, 0.1, 0.4, 1)}
COMPARED = (("cdm-3", 1), ("cdm-2", 1), ("cdm-3", 2))
GROUPS = list(CDM_GROUPS)


def geometry_map(task: str) -> dict[str, object]:
    """Max-margin accuracy at every valid geometry that can fit the training rows."""
    scores = landscape(load(task), readout="max-margin").to_frame().dropna()
    return {"map": scores[["similarity_1", "similarity_2", "accuracy"]]}


def shortcuts(task: str) -> dict[str, object]:
    """How well each component does alone, answering with its items' commoner training class."""
    loaded, rows = load(task), []
    for position, component in enumerate(loaded.components):
        labels = loaded.encoded(loaded.train.y)[:, 0]
        answer = np.sign(np.bincount(loaded.train.codes[:, position], labels))
        train, test = (
            np.mean(1 + answer[side.codes[:, position]] * loaded.encoded(side.y)[:, 0]) / 2
            for side in (loaded.train, loaded.test)
        )
        rows.append({"shortcut": component, "train": train, "test": test})
    return {"shortcuts": rows}


def coefficients(task: str, representation: int) -> dict[str, object]:
    """The five groups of coefficients (D.2.4), as shares of the largest."""
    result = forecast(load(task), geometry=REPRESENTATIONS[representation])
    magnitude = result.groups(cdm_group).set_index("group")["mean_magnitude"]
    groups = (magnitude / magnitude.max()).rename("magnitude").reset_index()
    return {"groups": groups, "scores": [result.to_dict()]}


def like_representation_1() -> dict[str, object]:
    """The groups on CDM-3 wherever a coarse map fits the paper's description of Rep. 1."""
    task = load("cdm-3")
    hard, easier = (landscape(t, resolution=17) for t in (task, load("cdm-2")))
    rows = []
    for geometry in hard.similarities[(hard.scores < 0.5) & (easier.scores == 1)]:
        groups = forecast(task, geometry=geometry).groups(cdm_group).set_index("group")
        place = {"similarity_1": geometry[1], "similarity_2": geometry[2]}
        rows.append(place | groups["mean_magnitude"].to_dict())
    return {"like_representation_1": rows}


def _magnitudes(tables: Tables) -> pd.DataFrame:
    by_model = tables["groups"].set_index(["task", "representation"])
    return by_model.pivot(columns="group", values="magnitude").reindex(list(COMPARED))[GROUPS]


def claims(tables: Tables) -> Iterator[Claim]:
    solved = tables["map"]["accuracy"].eq(1).groupby(tables["map"]["task"])
    share = solved.mean()
    yield Claim(
        name="CDM-3 depends strongly on the geometry, CDM-1 and 2 much less",
        paper="Fig. 5a",
        measured=(
            "on CDM-1, 2, 3 every test row is right in "
            + ", ".join(f"{row.sum():,} of {len(row):,}" for _, row in solved)
            + " geometries"
        ),
        check="between a quarter and three quarters solve CDM-3, and more solve each of the others",
        holds=0.25 < share["cdm-3"] < 0.75 < share[["cdm-1", "cdm-2"]].min(),
    )
    rules = tables["shortcuts"]
    context = rules.query("shortcut == 'context'")
    yield Claim(
        name="Shortcuts fit much of the training set, and are at best at chance in the test",
        paper="Fig. 5b",
        measured=(
            f"context alone scores {listed(context['train'])} in training and "
            f"{listed(context['test'])} in the test; no component passes {rules['test'].max():.2f}"
        ),
        check="all are over 0.5 in training and none in the test; context gains from CDM-1 to 3",
        holds=rules["train"].min() > 0.5 >= rules["test"].max()
        and (np.diff(context["train"]) > 0).all(),
    )
    accuracy = tables["scores"].set_index(["task", "representation"])["accuracy"][list(COMPARED)]
    failing, *succeeding = (row for _, row in _magnitudes(tables).iterrows())
    yield Claim(
        name="Models that succeed weigh the right conjunction most",
        paper="Rep. 1 on CDM-2 and Rep. 2 on CDM-3 (Fig. 5c)",
        measured=(
            f"accuracy {listed(accuracy.iloc[1:])}; the next group has "
            f"{listed([row.drop(GROUPS[0]).max() for row in succeeding])} of the largest weight"
        ),
        check="both get every test row right, and the right conjunction is the largest group",
        holds=accuracy.iloc[1:].min() == 1 and all(row.idxmax() == GROUPS[0] for row in succeeding),
    )
    alike = tables["like_representation_1"]
    mixed = alike[["context only", "memorization"]].min(axis="columns") > alike[GROUPS[0]]
    yield Claim(
        name="The model that fails leans on context and memorization",
        paper="Rep. 1 on CDM-3 (Fig. 5c)",
        measured=(
            f"accuracy {accuracy.iloc[0]:.2f}; context {failing['context only']:.2f}, memorization "
            f"{failing['memorization']:.2f}, right conjunction {failing[GROUPS[0]]:.2f}"
        ),
        check="accuracy under 0.5, and both groups larger than the right conjunction",
        holds=accuracy.iloc[0] < 0.5
        and failing[["context only", "memorization"]].min() > failing[GROUPS[0]],
        why=(
            f"The paper's text gives no values for Rep. 1, and our stand-in, {REPRESENTATIONS[1]}, "
            "gives whole combinations little salience. Of the geometries on a coarse map that "
            f"also solve CDM-2 and fail CDM-3, {mixed.sum()} of {len(mixed)} pass this check."
        ),
    )


def figures(tables: Tables) -> Iterator[Plate]:
    with figure(7.5, 5.2) as fig:
        rows = fig.add_gridspec(2)
        top, bottom = fig.add_subfigure(rows[0]), fig.add_subfigure(rows[1])
        _maps(top, tables["map"])
        left, right = bottom.subplots(1, 2, width_ratios=[2, 3])
        _shortcut_bars(left, tables["shortcuts"])
        _group_bars(right, _magnitudes(tables))
    yield Plate(
        "fig5",
        fig,
        "Fig. 5. a: max-margin test accuracy over all valid geometries, with our stand-ins for the "
        "two representations numbered. b: accuracy of one component alone. c: mean magnitude of "
        "each group of coefficients, as a share of the model's largest.",
    )


def _maps(fig: SubFigure, scores: pd.DataFrame) -> None:
    panels = fig.subplots(1, len(TASKS), sharex=True, sharey=True)
    scores = scores[scores["similarity_2"] > 0]
    scores = scores.assign(ratio=(scores["similarity_1"] / scores["similarity_2"]).round(9))
    for axes, task in zip(panels, TASKS, strict=True):
        grid = scores[scores["task"] == task].pivot(
            index="ratio", columns="similarity_2", values="accuracy"
        )
        mesh = axes.pcolormesh(grid.columns, grid.index, grid, vmin=0, vmax=1, rasterized=True)
        circle = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "linewidth": 0.6}
        for number, (_, one, two, _) in REPRESENTATIONS.items():
            axes.text(two, one / two, str(number), ha="center", va="center", size=7, bbox=circle)
        axes.set(title=("a  " if task == TASKS[0] else "") + task.upper(), xlabel="κ₂ / κ₃")
    panels[0].set(ylabel="κ₁ / κ₂")
    fig.colorbar(mesh, ax=panels, label="test accuracy")


def _shortcut_bars(axes: Axes, rules: pd.DataFrame) -> None:
    places = np.arange(len(TASKS))
    for shift, shortcut, color in ((-0.18, "context", BLUE), (0.18, "feature1", ORANGE)):
        rows = rules[rules["shortcut"] == shortcut]
        axes.bar(places + shift, rows["train"], 0.34, color=color, label=f"{shortcut}, training")
        (test,) = axes.plot(places + shift, rows["test"], "Dk", mfc="white", ms=4, clip_on=False)
    test.set_label("test")
    axes.axhline(0.5, color=GREY, linewidth=0.6, linestyle="--")
    axes.set_xticks(places, [task.upper() for task in TASKS])
    axes.set(title="b  Shortcuts", ylabel="accuracy", ylim=(0, 1.15), yticks=[0, 0.5, 1])
    axes.legend(fontsize=7, loc="upper left")


def _group_bars(axes: Axes, magnitudes: pd.DataFrame) -> None:
    places = np.arange(len(GROUPS))
    for index, (task, number) in enumerate(COMPARED):
        label = f"Rep. {number}, {task.upper()}"
        at = places + 0.27 * (index - 1)
        axes.bar(at, magnitudes.iloc[index], 0.25, color=PALETTE[index + 2], label=label)
    axes.set_xticks(places, [group.replace(" ", "\n") for group in GROUPS], fontsize=7.5)
    axes.set(
        title="c  Coefficients", ylabel="relative magnitude", ylim=(0, 1.2), yticks=[0, 0.5, 1]
    )
    axes.legend(fontsize=7, ncols=3, loc="upper center", columnspacing=1, handlelength=1)


def jobs(full: bool) -> Iterator[Job]:
    yield Job(like_representation_1)
    for function, task in itertools.product((geometry_map, shortcuts), TASKS):
        yield Job(function, {"task": task})
    for task, representation in itertools.product(TASKS, REPRESENTATIONS):
        yield Job(coefficients, {"task": task, "representation": representation})


EXPERIMENT = Experiment(
    title="Context-dependent decisions",
    covers="Lippl & Stachenfeld, Fig. 5",
    jobs=jobs,
    claims=claims,
    figures=figures,
)
