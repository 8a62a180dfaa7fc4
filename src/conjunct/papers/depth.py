"""Fig. 3: how a random network's depth and nonlinearity set its geometry."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from conjunct.kernel.geometry import Geometry
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables, listed, spread
from conjunct.report.style import PALETTE, figure
from conjunct.sweep.jobs import Job

MARKERS = {"relu": "o", "leaky-relu": "s", "erf": "^", "sine": "D"}
DEPTH, LEAK = 10, 0.3
WIDTH, SEEDS = 1000, 10


def wide_networks() -> dict[str, object]:
    """The normalised similarities of §5.1 in infinitely wide networks."""
    rows = []
    for activation in MARKERS:
        for depth in range(DEPTH + 1):
            geometry = Geometry.nngp(activation, depth, negative_slope=LEAK)
            two, three = geometry.by_overlap(2), geometry.by_overlap(3)
            rows.append((activation, depth, two[1], three[1] / three[2], three[2]))
    columns = ["activation", "depth", "k1_of_2", "k1_over_k2_of_3", "k2_of_3"]
    return {"similarities": pd.DataFrame(rows, columns=columns)}


def sampled_network(seed: int) -> dict[str, object]:
    """The same for two components, in one ReLU network of finite width with real weights."""
    rng, items = np.random.default_rng(seed), 5
    codes = np.indices((items, items)).reshape(2, -1).T
    shared = (codes[:, None] == codes).sum(axis=2)
    hidden = np.eye(items)[codes].reshape(len(codes), -1)
    rows = []
    for depth in range(1, DEPTH + 1):
        weights = rng.normal(size=(hidden.shape[1], WIDTH)) * np.sqrt(2 / hidden.shape[1])
        hidden = np.maximum(hidden @ weights, 0)
        none, one, both = ((hidden @ hidden.T)[shared == count].mean() for count in range(3))
        rows.append({"depth": depth, "k1_of_2": (one - none) / (both - none)})
    return {"sampled": rows}


def claims(tables: Tables) -> Iterator[Claim]:
    by_depth = tables["similarities"].pivot(index="depth", columns="activation")
    two, ratio, pair = (by_depth[key] for key in ("k1_of_2", "k1_over_k2_of_3", "k2_of_3"))
    yield Claim(
        name="Depth makes the representation of two components more conjunctive",
        paper="κ̂₁ is 0.5 at the input and falls with depth (Fig. 3a)",
        measured=f"ReLU at depths 0, 1, 2 and {DEPTH}: {listed(two['relu'][[0, 1, 2, DEPTH]], 3)}",
        check="starts at 0.5 and falls at every layer, for all four nonlinearities",
        holds=np.allclose(two.loc[0], 0.5) and (np.diff(two, axis=0) < 0).all(),
    )
    falls = np.diff(np.hstack([ratio, pair]), axis=0) < 0
    yield Claim(
        name="With three components, both similarities fall with depth",
        paper="generally both fall (Fig. 3b)",
        measured=f"they fall in {falls.sum()} of {falls.size} steps",
        check="both fall at every layer, for all four nonlinearities",
        holds=falls.all(),
    )
    midway = [np.interp(0.5, pair[name][::-1], ratio[name][::-1]) for name in ("relu", "erf")]
    yield Claim(
        name="The nonlinearity sets the path that they take",
        paper="trajectories differ (Fig. 3b)",
        measured=f"where κ̂₂ is 0.5, κ̂₁ is {midway[0]:.3f} for ReLU and {midway[1]:.3f} for erf",
        check="they differ by over 0.01",
        holds=abs(midway[0] - midway[1]) > 0.01,
    )
    sampled = tables["sampled"].pivot(index="seed", columns="depth", values="k1_of_2")
    error = (sampled.mean() - two["relu"]).abs().max()
    yield Claim(
        name="Networks of finite width have this geometry on average",
        paper="structured in expectation (§3.3)",
        measured=(
            f"{spread(sampled[1], 3)} at depth 1 and {spread(sampled[DEPTH], 3)} at {DEPTH}, over "
            f"{SEEDS} ReLU networks of width {WIDTH:,}; largest gap to theory {error:.3f}"
        ),
        check="the mean is within 0.02 of the infinite network's at every depth",
        holds=error < 0.02,
    )


def figures(tables: Tables) -> Iterator[Plate]:
    with figure(6.5, 2.8) as fig:
        left, right = fig.subplots(1, 2)
        for (activation, marker), color in zip(MARKERS.items(), PALETTE, strict=False):
            rows = tables["similarities"].query(f"activation == {activation!r}")
            look = {"marker": marker, "markersize": 3, "color": color, "linewidth": 1}
            left.plot(rows["depth"], rows["k1_of_2"], label=activation, **look)
            right.plot(rows["k2_of_3"], rows["k1_over_k2_of_3"], **look)
        sampled = tables["sampled"].groupby("depth")["k1_of_2"].agg(["mean", "std"])
        left.errorbar(
            sampled.index, *sampled.T.to_numpy(), fmt="_k", linewidth=0.8, label="relu, sampled"
        )
        left.set(
            title="a  Two components", xlabel="hidden layers", ylabel="κ₁ / κ₂", ylim=(0, 0.52)
        )
        left.legend(loc="lower left", fontsize=8)
        right.annotate("input", (2 / 3, 0.5), xytext=(-28, 2), textcoords="offset points")
        right.set(title="b  Three components", xlabel="κ₂ / κ₃", ylabel="κ₁ / κ₂")
    yield Plate(
        "fig3",
        fig,
        "Fig. 3. Similarity of overlapping rows in the last layer of a random network, with κ₀ "
        f"at 0. Each marker is one more layer. Leaky ReLU has slope {LEAK}. Black bars are the "
        f"standard deviation over {SEEDS} networks of width {WIDTH:,}.",
    )


EXPERIMENT = Experiment(
    title="Depth and nonlinearity set the geometry",
    covers="Lippl & Stachenfeld, Fig. 3",
    jobs=lambda full: [
        Job(wide_networks),
        *(Job(sampled_network, {"seed": seed}) for seed in range(SEEDS)),
    ],
    claims=claims,
    figures=figures,
)
