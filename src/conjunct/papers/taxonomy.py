"""Fig. 2c: which tasks are conjunction-wise additive, and so within a kernel model's reach."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from conjunct.analysis.ceiling import ceiling
from conjunct.analysis.forecast import forecast
from conjunct.analysis.landscape import landscape
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables, listed
from conjunct.report.style import BLUE, GREY, ORANGE, figure
from conjunct.sweep.jobs import Job
from conjunct.tasks.builtin import load

_ADDITION = [f"addition-{s}" for s in ("extrapolation", "asymmetric", "interpolation", "dispersed")]
# Each family: where the paper says so, whether it is additive, and its tasks.
FAMILIES = {
    "Addition and subtraction are additive": ("§3.1, D.5", True, [*_ADDITION, "subtraction"]),
    "Multiplication, division and exponentiation are not": (
        "D.5",
        False,
        ["multiplication", "division", "exponentiation"],
    ),
    "AND, OR and NOR are additive": ("D.6", True, ["and", "or", "nor"]),
    "XOR and transitive equivalence are not": (
        "§4.1, D.6",
        False,
        ["xor", "transitive-equivalence"],
    ),
    "Ordering is additive, within and across lists": (
        "D.7",
        True,
        ["transitive-ordering", "cross-list-ordering"],
    ),
    "New stimuli in known contexts are additive": ("D.2.2", True, ["cdm-1", "cdm-2", "cdm-3"]),
    "Known stimuli under a new cue are not": ("D.2.3", False, ["cdm-rule"]),
    "Invariance and partial exposure are additive": (
        "§5.2",
        True,
        ["invariance", "partial-exposure"],
    ),
}
ROUNDING = 1e-8


def measure(task: str) -> dict[str, object]:
    """A task's ceiling, its default forecast, and the best forecast over a grid of geometries."""
    loaded = load(task)
    bound = ceiling(loaded)
    row = {
        "additive": bound.additive,
        "informative": bound.informative,
        "metric": bound.metric,
        "ceiling": bound.value,
        "forecast": forecast(loaded).value,
        "best_forecast": np.nanmax(landscape(loaded, resolution=12).scores),
    }
    return {"tasks": [row]}


def claims(tables: Tables) -> Iterator[Claim]:
    tasks = tables["tasks"].set_index("task")
    for name, (place, additive, members) in FAMILIES.items():
        rows = tasks.loc[members]
        trivial = [str(task) for task in rows.index[~rows["informative"]]]
        caveat = f" (any labels would fit {' and '.join(trivial)})" if trivial else ""
        yield Claim(
            name=name,
            paper=f"{'additive' if additive else 'not additive'} ({place})",
            measured=f"ceiling {listed(rows['ceiling'], 3)}{caveat}",
            check=f"{'a' if additive else 'no'} sum of trained conjunctions fits every test row",
            holds=rows["additive"].eq(additive).all(),
        )
    beyond = tasks[tasks["additive"].eq(False)]
    excess = (beyond["best_forecast"] - beyond["ceiling"]).max()
    yield Claim(
        name="No geometry lifts a kernel model past the ceiling",
        paper="Propositions 4.1 and 4.2",
        measured=(
            f"best {listed(beyond['best_forecast'])} under ceilings of {listed(beyond['ceiling'])}"
        ),
        check="on every task that is not additive, over a grid of valid geometries",
        holds=excess < ROUNDING,
    )


def figures(tables: Tables) -> Iterator[Plate]:
    tasks = tables["tasks"].sort_values("additive", ascending=False, kind="stable")
    with figure(5.5, 4.6) as fig:
        axes = fig.subplots()
        ceiling_bars(axes, tasks)
        axes.set(xlabel="test R² or accuracy")
        fig.legend(loc="outside lower center", ncols=3, fontsize=8)
    yield Plate(
        "fig2c",
        fig,
        "Fig. 2c. The best test score of any sum of conjunctions seen in training, and the "
        "forecast of a lazy network with one hidden layer. A negative R² is drawn at 0.",
    )


def ceiling_bars(axes: Axes, tasks: pd.DataFrame) -> None:
    """A bar for each ``task``'s ``ceiling``, coloured by ``additive``, and its ``forecast``."""
    places = np.arange(len(tasks))
    for additive, color, label in ((True, BLUE, "additive"), (False, ORANGE, "not additive")):
        own = tasks["additive"].eq(additive).to_numpy()
        axes.barh(places[own], tasks["ceiling"][own], 0.7, color=color, label=f"ceiling, {label}")
    forecasts = tasks["forecast"].clip(lower=0)
    axes.plot(forecasts, places, "Dk", mfc="white", ms=4, clip_on=False, label="forecast")
    axes.axvline(1, color=GREY, linewidth=0.5)
    axes.set_yticks(places, list(tasks["task"]), fontsize=8)
    axes.set(ylim=(len(tasks) - 0.4, -0.6), xlim=(0, 1.02))


EXPERIMENT = Experiment(
    title="Which tasks are additive",
    covers="Lippl & Stachenfeld, Fig. 2c, with the tasks of Fig. 1 and Appendix D",
    jobs=lambda full: [
        Job(measure, {"task": task}) for _, _, members in FAMILIES.values() for task in members
    ],
    claims=claims,
    figures=figures,
)
