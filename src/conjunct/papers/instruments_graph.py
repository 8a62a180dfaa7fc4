"""Table 3's graphs: the Constituent Tree Network and the Linear Order Network."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from conjunct.analysis.instruments import score_instruments
from conjunct.corpora.language import artificial_corpus
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import Spreading
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables, spread
from conjunct.report.style import PALETTE, figure
from conjunct.sweep.jobs import Job

SEEDS = 10
CONDITIONS = ["exp1_control", "exp1_experimental", "exp2_control", "exp2_experimental"]
NO_SKIP = "CTN, no edge skipped"
PUBLISHED = {"CTN": (1.0, 1.0, 1.0, 1.0), "LON": (0.5, 0.51, 0.5, 0.0)}
# A coin tossed for 16 phrases has a deviation of 0.125: this is three errors of a mean of 10.
COIN_TOLERANCE = 0.12


def measure(preposition: bool, seed: int) -> dict[str, object]:
    """Each graph's accuracy in the four conditions, on one corpus."""
    network = SemanticNetwork.from_corpus(artificial_corpus(seed=seed, preposition=preposition))
    rankers = {
        "CTN": network.ranker("ctn"),
        NO_SKIP: network.ranker("ctn", Spreading(skip_edge=False)),
        "LON": network.ranker("lon"),
    }
    rows = [{"model": name, **score_instruments(r).to_dict()} for name, r in rankers.items()]
    return {"accuracy": rows}


def _runs(tables: Tables, model: str, preposition: bool) -> pd.DataFrame:
    runs = tables["accuracy"].query(f"model == {model!r} and preposition == {preposition}")
    return runs[CONDITIONS]


def _row(runs: pd.DataFrame) -> str:
    return ", ".join(spread(runs[condition]) for condition in CONDITIONS)


def claims(tables: Tables) -> Iterator[Claim]:
    ctn, lon = _runs(tables, "CTN", False), _runs(tables, "LON", False)
    yield Claim(
        name="The CTN is right in all four conditions",
        paper="1.00, 1.00, 1.00, 1.00",
        measured=f"{_row(ctn)} over {SEEDS} corpora without 'with'",
        check="every mean rounds to 1.00",
        holds=(ctn.mean() >= 0.995).all(),
    )
    gaps = np.abs(lon.mean().to_numpy() - PUBLISHED["LON"])
    yield Claim(
        name="The LON is right half the time, and never generalizes in Experiment 2",
        paper="0.50, 0.51, 0.50, 0.00",
        measured=f"{_row(lon)} without 'with'",
        check=f"the first three means within {COIN_TOLERANCE} and the last within 0.02",
        holds=(gaps[:3] <= COIN_TOLERANCE).all() and gaps[3] <= 0.02,
    )
    ctn_with, lon_with = _runs(tables, "CTN", True), _runs(tables, "LON", True)
    yield Claim(
        name="Constituent structure still wins with 'with' in the sentences",
        paper="the example sentences have 'with', though Table 3's LON row needs it gone",
        measured=f"CTN {_row(ctn_with)}; LON {_row(lon_with)}",
        check="the CTN's mean leads by over 0.25 in every condition",
        holds=(ctn_with.mean() - lon_with.mean() > 0.25).all(),
    )
    unskipped = [_runs(tables, NO_SKIP, word)[CONDITIONS[-1]] for word in (False, True)]
    yield Claim(
        name="The CTN's generalization in Experiment 2 needs the skipped edge",
        paper="not described; the authors' program skips it",
        measured=f"{spread(unskipped[0])} with none skipped; {spread(unskipped[1])} with 'with'",
        check="without 'with', the mean falls by over 0.25",
        holds=ctn[CONDITIONS[-1]].mean() - unskipped[0].mean() > 0.25,
    )


def figures(tables: Tables) -> Iterator[Plate]:
    places = np.arange(len(CONDITIONS))
    labels = [f"Exp. {n}\n{kind}" for n in (1, 2) for kind in ("control", "experim.")]
    with figure(6.5, 2.9) as fig:
        panels = fig.subplots(1, 2, sharey=True)
        for axes, preposition in zip(panels, (False, True), strict=True):
            for index, model in enumerate(("CTN", NO_SKIP, "LON")):
                runs, at = _runs(tables, model, preposition), places + 0.27 * (index - 1)
                bars = {"color": PALETTE[index], "label": model, "error_kw": {"linewidth": 0.8}}
                axes.bar(at, runs.mean(), 0.25, yerr=runs.std(), **bars)
                if model in PUBLISHED and not preposition:
                    axes.plot(at, PUBLISHED[model], "Dk", mfc="white", ms=4, clip_on=False)
            axes.set_xticks(places, labels)
            axes.set(title="With 'with'" if preposition else "Without 'with'", ylim=(0, 1.08))
        panels[0].set(ylabel="accuracy")
        fig.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    yield Plate(
        "table3-graphs",
        fig,
        f"Table 3, the graphs. Mean and standard deviation over {SEEDS} corpora. "
        "Diamonds are the published values.",
    )


EXPERIMENT = Experiment(
    title="Semantic networks infer unsaid instruments",
    covers="Mao, Huebner & Willits, Table 3: CTN and LON",
    jobs=lambda full: [
        Job(measure, {"preposition": preposition, "seed": seed})
        for preposition in (False, True)
        for seed in range(SEEDS)
    ],
    claims=claims,
    figures=figures,
)
