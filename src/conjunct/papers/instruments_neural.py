"""Table 3's RNN and Transformer rows, word2vec, and whether each groups themes by category."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_similarity

from conjunct._core.types import FloatArray
from conjunct.analysis.instruments import score_instruments
from conjunct.corpora.language import AGENTS, CATEGORIES, PREPOSITION, artificial_corpus
from conjunct.nets.language_models import LanguageModel, train_language_model
from conjunct.nets.settings import Rnn, Transformer, Word2Vec
from conjunct.nets.word2vec import WordVectors, train_word2vec
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables, spread
from conjunct.papers.trained import SEEDS
from conjunct.report.style import BLUE, ORANGE, figure
from conjunct.sweep.jobs import Job

NETS: dict[str, Rnn | Transformer | Word2Vec] = {
    "Transformer": Transformer(),
    "RNN": Rnn(),
    "word2vec": Word2Vec(),
}
CONDITIONS = {
    "exp1_control": "Experiment 1, control",
    "exp1_experimental": "Experiment 1, experimental",
    "exp2_control": "Experiment 2, control",
    "exp2_experimental": "Experiment 2, experimental",
}
# The paper reports each model with "with" or without, whichever did better. That choice was made
# here on the tuning seeds.
PAPER = {("Transformer", True): (1.0, 1.0, 1.0, 0.43), ("RNN", False): (1.0, 0.40, 1.0, 0.06)}
_FEW_PHRASES = (
    "An experimental condition has 16 phrases, seeds vary widely, and the paper gives neither its "
    "spread nor its optimizer's settings."
)


def jobs(full: bool) -> Iterator[Job]:
    for model in NETS:
        for preposition in (True, False):
            aside = model == "Transformer" and not preposition  # Slow, and not in Table 3.
            for seed in SEEDS[:5] if aside and not full else SEEDS:
                yield Job(measure, {"model": model, "preposition": preposition, "seed": seed})


def measure(model: str, preposition: bool, seed: int) -> dict[str, object]:
    """Train one model on a corpus of its own, and score it on the 96 phrases."""
    corpus, net = artificial_corpus(seed=seed, preposition=preposition), NETS[model]
    trained: LanguageModel | WordVectors
    if isinstance(net, Word2Vec):
        trained = train_word2vec(corpus, net, seed=seed)
    else:
        trained = train_language_model(corpus, net, seed=seed)
        trained = trained.framed(AGENTS[:1], [PREPOSITION] if preposition else [])
    themes = trained.vectors([theme for category in CATEGORIES for theme in category.themes])
    return {"scores": [score_instruments(trained).to_dict() | {"grouped": _grouped(themes)}]}


def _grouped(themes: FloatArray) -> float:
    """The share of experimental themes whose nearest control theme is of their own category."""
    by_category = themes.reshape(len(CATEGORIES), 3, -1)
    cosines = cosine_similarity(by_category[:, 2], np.vstack(list(by_category[:, :2])))
    return float(np.mean(cosines.argmax(axis=1) // 2 == np.arange(len(CATEGORIES))))


def claims(tables: Tables) -> Iterator[Claim]:
    scores = tables["scores"]
    by_model = scores.groupby(["model", "preposition"])
    transformer, rnn = (by_model.get_group(key) for key in PAPER)
    controls = scores[scores["model"] != "word2vec"][["exp1_control", "exp2_control"]]
    yield Claim(
        name="Both language models learn the instruments that they have seen",
        paper="1.00 in both control conditions (Table 3)",
        measured=spread(controls),
        check="every run scores at least 0.9 in both, with 'with' and without",
        holds=controls.to_numpy().min() >= 0.9,
    )
    checks = (
        ("The Transformer generalizes in Experiment 1", transformer, 1, 1.0, 0.1),
        ("The Transformer only partly generalizes in Experiment 2", transformer, 2, 0.43, 0.2),
        ("The RNN only partly generalizes in Experiment 1", rnn, 1, 0.40, 0.2),
        ("The RNN fails to generalize in Experiment 2", rnn, 2, 0.06, 0.1),
    )
    for name, runs, experiment, paper, tolerance in checks:
        values = runs[f"exp{experiment}_experimental"]
        yield Claim(
            name=name,
            paper=f"{paper:.2f} (Table 3)",
            measured=spread(values),
            check=f"the mean is within {tolerance} of the paper's",
            holds=abs(values.mean() - paper) <= tolerance,
            why=_FEW_PHRASES,
        )
    pairs = [(transformer[c], rnn[c]) for c in ("exp1_experimental", "exp2_experimental")]
    yield Claim(
        name="The Transformer generalizes better than the RNN",
        paper="in both experiments (Table 3)",
        measured="; ".join(f"{spread(first)} against {spread(second)}" for first, second in pairs),
        check="its mean is over 0.1 higher in both experimental conditions",
        holds=all(first.mean() > second.mean() + 0.1 for first, second in pairs),
        why=_FEW_PHRASES,
    )
    grouped = scores.groupby("model")["grouped"]
    attends, recurs = grouped.get_group("Transformer"), grouped.get_group("RNN")
    yield Claim(
        name="The Transformer groups experimental themes with their category; the RNN does not",
        paper="the follow-up analysis",
        measured=f"{spread(attends)} against {spread(recurs)}, by nearest embedding",
        check="a mean of at least 0.9 against one of at most 0.25; chance is 0.06",
        holds=attends.mean() >= 0.9 and recurs.mean() <= 0.25,
    )
    if len(vectors := scores[scores["model"] == "word2vec"]):
        yield Claim(
            name="word2vec with element-wise products fails to generalize in Experiment 2",
            paper="it fails (Experiment 2; no number is given)",
            measured=f"{spread(vectors['exp2_experimental'])}, and only "
            f"{spread(vectors['exp2_control'])} on the control phrases",
            check="the mean is at most 0.15, with 'with' and without",
            holds=vectors.groupby("preposition")["exp2_experimental"].mean().max() <= 0.15,
        )


def figures(tables: Tables) -> Iterator[Plate]:
    scores: pd.DataFrame = tables["scores"]
    models = [model for model in NETS if model in set(scores["model"])]
    panels = CONDITIONS | {"grouped": "Themes grouped by category"}
    variants = ((True, "with 'with'", BLUE, "o", -0.2), (False, "without", ORANGE, "^", 0.2))
    with figure(7.2, 4.2) as fig:
        grid = fig.subplot_mosaic(
            [
                ["exp1_control", "exp1_experimental", "grouped"],
                ["exp2_control", "exp2_experimental", "."],
            ],
            sharey=True,
        )
        for position, (column, title) in enumerate(panels.items()):
            axes = grid[column]
            for place, model in enumerate(models):
                for preposition, label, color, marker, shift in variants:
                    runs = scores[
                        (scores["model"] == model) & (scores["preposition"] == preposition)
                    ]
                    x = place + shift + np.linspace(-0.13, 0.13, len(runs))
                    axes.plot(x, runs[column], marker, color=color, markersize=3, label=label)
                    if column in CONDITIONS and (model, preposition) in PAPER:
                        value = PAPER[model, preposition][position]
                        axes.plot(x[[0, -1]], [value] * 2, color="black", label="the paper")
            axes.set(title=title, xticks=range(len(models)))
            axes.set_xticklabels(models, fontsize=8)
        grid["exp1_control"].set_ylabel("share right")
        grid["exp2_control"].set_ylabel("share right")
        handles, labels = grid["exp1_control"].get_legend_handles_labels()
        by_label = dict(sorted(zip(labels, handles, strict=True), key=lambda pair: pair[0]))
        fig.legend(by_label.values(), by_label, loc="center", bbox_to_anchor=(0.84, 0.28))
    yield Plate(
        "table3-neural",
        fig,
        "Table 3's neural rows, a dot a seed, and the share of experimental themes whose nearest "
        "control theme, by embedding, is of their own category.",
    )


EXPERIMENT = Experiment(
    title="Language models on the artificial language",
    covers="Mao, Huebner & Willits, Table 3 (RNN, Transformer), word2vec and the follow-up",
    jobs=jobs,
    claims=claims,
    figures=figures,
    budgets=(
        "Ten seeds a model, as in the paper, but five for the Transformer without 'with'.",
        "Ten seeds for every model, with 'with' and without.",
    ),
)
