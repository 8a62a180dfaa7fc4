"""Figs. 4 and 8: kernel models compress the values that they infer in symbolic addition."""

from collections.abc import Iterator

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from conjunct.analysis.forecast import Forecast, forecast
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables, listed, spread
from conjunct.report.style import BLUE, GREY, PALETTE, figure
from conjunct.sweep.jobs import Job
from conjunct.tasks.builtin import load

SPLITS = ("extrapolation", "asymmetric", "interpolation", "dispersed")
SIMILARITIES = (0.1, 0.2, 0.3, 0.4, 0.5)
TYPICAL = 0.4
SEEDS = 10
EXACT = 1e-8


def measure(split: str, seed: int) -> dict[str, object]:
    """The min-norm forecast on one training set, at each similarity of overlapping rows."""
    task = load(f"addition-{split}", **({"seed": seed} if split == "dispersed" else {}))
    scores, values = [], []
    for similarity in SIMILARITIES:
        result = forecast(task, geometry=[0, similarity, 1])
        error = np.sqrt(np.mean((result.outputs[:, 0] - task.test.y) ** 2))
        scores.append({"similarity": similarity, "error": error, **result.to_dict()})
        values.append(_inferred_values(result).assign(similarity=similarity))
    pairs = task.combinations(task.train.codes).astype(int)
    return {"scores": scores, "values": pd.concat(values), "training_pairs": pairs}


def _inferred_values(result: Forecast) -> pd.DataFrame:
    """Each item's coefficient and half of the constant: two of them sum to a test prediction."""
    coefficients = result.coefficients()
    constant = coefficients.query("order == 0")["coefficient"].sum()
    single = coefficients.query("order == 1")
    return pd.DataFrame(
        {
            "component": single["term"].str[0],
            "value": single["items"].str[0].astype(int),
            "inferred": single["coefficient"] + constant / 2,
        }
    )


def claims(tables: Tables) -> Iterator[Claim]:
    scores = tables["scores"]
    slopes = scores.query("split == 'extrapolation'").set_index("similarity")["slope"]
    gap = max(abs(slope - s / (1 - s)) for s, slope in zip(SIMILARITIES, slopes, strict=True))
    yield Claim(
        name="Extrapolation compresses values by κ̂/(1−κ̂)",
        paper="Eq. 18 (§5.3's 2κ̂ contradicts the paper's own derivation)",
        measured=f"slopes {listed(slopes, 3)} at κ̂ = {listed(SIMILARITIES, 1)}",
        check=f"within {EXACT:.0e} of Eq. 18",
        holds=gap < EXACT,
    )
    typical = scores[scores["similarity"] == TYPICAL]
    error, slope = (typical.groupby("split")[key].mean() for key in ("error", "slope"))
    for split, name, harder in (
        ("asymmetric", "Asymmetric extrapolation compresses too, and is harder", True),
        ("interpolation", "Interpolation is easier, but still leaks", False),
    ):
        yield Claim(
            name=name,
            paper=f"Fig. 4b, at κ̂ = {TYPICAL}",
            measured=(
                f"slope {slope[split]:.3f}; test RMSE {error[split]:.2f} against "
                f"extrapolation's {error['extrapolation']:.2f}"
            ),
            check=f"slope under 0.99, and a {'larger' if harder else 'smaller'} error",
            holds=slope[split] < 0.99 and (error[split] > error["extrapolation"]) == harder,
        )
    dispersed = typical.query("split == 'dispersed'")["error"]
    yield Claim(
        name="Dispersed training sets lie between those two",
        paper=f"Fig. 4b, at κ̂ = {TYPICAL}",
        measured=(
            f"test RMSE {spread(dispersed)} over {SEEDS} sets, against "
            f"{error['interpolation']:.2f} and {error['asymmetric']:.2f}"
        ),
        check="the mean error is between interpolation's and asymmetric extrapolation's",
        holds=error["interpolation"] < dispersed.mean() < error["asymmetric"],
    )
    curves = scores.pivot(index=["split", "seed"], columns="similarity", values="error")
    falling = np.diff(curves).max(axis=1) < 0
    yield Claim(
        name="A more conjunctive geometry distorts more",
        paper="consistently (Fig. 8b)",
        measured=f"so on {falling.sum()} of {len(falling)} training sets",
        check="on every training set, test error falls at each step up in κ̂",
        holds=falling.all(),
    )


def figures(tables: Tables) -> Iterator[Plate]:
    values = tables["values"]
    with figure(6.5, 2.9) as fig:
        left, right = fig.subplots(1, 2, sharey=True)
        _by_similarity(left, values.query("split == 'extrapolation'"))
        left.legend(title="κ₁ / κ₂", fontsize=8, ncols=2, columnspacing=1)
        left.set(title="a  Extrapolation", ylabel="inferred value")
        typical = values.query(f"similarity == {TYPICAL} and seed == 0 and component == 'item1'")
        for split, color, marker in zip(SPLITS, PALETTE, "os^D", strict=False):
            rows = typical[typical["split"] == split]
            right.plot(
                "value", "inferred", data=rows, color=color, marker=marker, ms=3, label=split
            )
        _truth(right)
        right.legend(fontsize=8)
        right.set(title=f"b  Training sets, at κ₁ / κ₂ = {TYPICAL}")
    caption = "The first item's inferred value. The dashed line is the truth."
    yield Plate("fig4", fig, f"Fig. 4. The memorization leak. {caption}")

    shown = [*((split, 0) for split in SPLITS), ("dispersed", 1), ("dispersed", 2)]
    with figure(8.5, 3.4) as fig:
        top, bottom = fig.subplots(2, len(shown), sharey="row")
        for (split, seed), grid, curves in zip(shown, top, bottom, strict=True):
            which = f"split == {split!r} and seed == {seed}"
            _training_grid(grid, tables["training_pairs"].query(which))
            grid.set_title(f"{split} {seed + 1}" if split == "dispersed" else split, fontsize=9)
            _by_similarity(curves, values.query(which))
        top[0].set(ylabel="second item")
        bottom[0].set(ylabel="inferred value")
        fig.legend(
            *bottom[0].get_legend_handles_labels(), title="κ₁ / κ₂", loc="outside right center"
        )
    yield Plate(
        "fig8", fig, f"Fig. 8. Above: the training pairs, in blue. Below: {caption.lower()}"
    )


def _by_similarity(axes: Axes, values: pd.DataFrame) -> None:
    colors = mpl.colormaps["viridis"](np.linspace(0, 0.9, len(SIMILARITIES)))
    for similarity, color in zip(SIMILARITIES, colors, strict=True):
        rows = values.query(f"similarity == {similarity} and component == 'item1'")
        axes.plot(rows["value"], rows["inferred"], color=color, label=f"{similarity}")
    _truth(axes)


def _truth(axes: Axes) -> None:
    axes.plot([-4, 4], [-4, 4], "--", color=GREY, linewidth=0.8)
    axes.set(xlabel="true value", xticks=[-4, 0, 4])


def _training_grid(axes: Axes, pairs: pd.DataFrame) -> None:
    trained = np.zeros((9, 9))
    trained[pairs["item2"] + 4, pairs["item1"] + 4] = 1
    edges = np.arange(-4.5, 5)
    colors = ListedColormap(["#E8E8E8", BLUE])
    axes.pcolormesh(edges, edges, trained, cmap=colors, edgecolors="white", linewidth=0.5)
    axes.set(aspect="equal", xlabel="first item", xticks=[-4, 0, 4], yticks=[-4, 0, 4])


EXPERIMENT = Experiment(
    title="Symbolic addition",
    covers="Lippl & Stachenfeld, Figs. 4 and 8",
    jobs=lambda full: [
        Job(measure, {"split": split, "seed": seed})
        for split in SPLITS
        for seed in range(SEEDS if split == "dispersed" else 1)
    ],
    claims=claims,
    figures=figures,
)
