"""Fig. 12a: the test margins of invariance and partial exposure."""

from collections.abc import Iterator

import numpy as np

from conjunct.analysis.forecast import forecast
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables
from conjunct.report.style import BLUE, GREY, ORANGE, figure
from conjunct.sweep.jobs import Job
from conjunct.tasks.builtin import load

SIMILARITIES = np.arange(1, 26) / 50
EXACT = 1e-8


def measure() -> dict[str, object]:
    """The least test margin of min-norm readouts, at each similarity of overlapping rows."""
    tasks = {name: load(name) for name in ("invariance", "partial-exposure")}
    rows = [
        {
            "task": name,
            "intercept": intercept,
            "similarity": similarity,
            "margin": forecast(
                task, geometry=[0, similarity, 1], readout="min-norm", intercept=intercept
            ).min_margin,
        }
        for name, task in tasks.items()
        for intercept in (False, True)
        for similarity in SIMILARITIES
    ]
    return {"margins": rows}


def claims(tables: Tables) -> Iterator[Claim]:
    margins = tables["margins"].query("not intercept")
    curves = margins.pivot_table(index="similarity", columns="task", values="margin")
    similarity = curves.index.to_numpy()
    formulas = {
        "invariance": ("κ̂/(1−κ̂) (Eq. 27)", similarity / (1 - similarity)),
        "partial-exposure": ("2κ̂²/(1−2κ̂²) (Eq. 31)", 2 * similarity**2 / (1 - 2 * similarity**2)),
    }
    for task, (formula, expected) in formulas.items():
        error = np.abs(curves[task] - expected).max()
        yield Claim(
            name=f"The margin of {task.replace('-', ' ')} has a closed form",
            paper=formula,
            measured=f"largest error {error:.0e} over {len(similarity)} values of κ̂",
            check=f"within {EXACT:.0e}, with no intercept",
            holds=error < EXACT,
        )
    gap = (curves["invariance"] - curves["partial-exposure"])[similarity < 0.5]
    yield Claim(
        name="A shortcut costs margin beyond the memorization leak",
        paper="partial exposure's margin falls faster (§5.2)",
        measured=f"lower by {gap.min():.3f} to {gap.max():.3f}",
        check="lower than invariance's at every κ̂ under 0.5",
        holds=gap.min() > 0,
    )


def figures(tables: Tables) -> Iterator[Plate]:
    curves = (
        ("invariance", False, "invariance", BLUE, "-"),
        ("partial-exposure", False, "partial exposure", ORANGE, "--"),
        ("partial-exposure", True, "partial exposure, intercept", ORANGE, ":"),
    )
    by_curve = tables["margins"].groupby(["task", "intercept"])
    with figure(3.6, 2.8) as fig:
        axes = fig.subplots()
        axes.axhline(0, color=GREY, linewidth=0.5)
        for task, intercept, label, color, style in curves:
            rows = by_curve.get_group((task, intercept))
            axes.plot(rows["similarity"], rows["margin"], style, color=color, label=label)
        axes.set(xlabel="similarity of overlapping rows", ylabel="test margin")
        axes.legend(loc="upper left", fontsize=8)
    yield Plate(
        "fig12a",
        fig,
        "Fig. 12a. Test margins fall as the representation becomes more conjunctive. With an "
        "intercept, which the paper's formula leaves out, partial exposure can fail outright.",
    )


EXPERIMENT = Experiment(
    title="Memorization leak and shortcut distortion",
    covers="Lippl & Stachenfeld, Fig. 12a",
    jobs=lambda full: [Job(measure)],
    claims=claims,
    figures=figures,
)
