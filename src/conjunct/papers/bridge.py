"""The second paper's experiments as tables, under the first paper's theory."""

from collections.abc import Iterator

import numpy as np

from conjunct.analysis.ceiling import ceiling
from conjunct.analysis.forecast import Forecast, forecast
from conjunct.analysis.instruments import strictly_ranked
from conjunct.analysis.scores import class_values
from conjunct.corpora.language import PHRASES
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables
from conjunct.papers.taxonomy import ceiling_bars
from conjunct.report.style import figure
from conjunct.sweep.jobs import Job
from conjunct.tasks.builtin import load

# Each case: a built-in task, whether the bare test phrases train as "none", and the readout.
CASES = {
    "Experiment 1": ("instruments-1", False, "min-norm"),
    "Experiment 2": ("instruments-2", False, "min-norm"),
    "2, linked": ("instruments-2-linked", False, "min-norm"),
    "2, linked, max-margin": ("instruments-2-linked", False, "max-margin"),
    "2, linked, bare phrases": ("instruments-2-linked", True, "min-norm"),
}
NEITHER = "in neither: worked out here"
ROUNDING = 1e-8


def measure(name: str, bare_phrases: bool, readout: str) -> dict[str, object]:
    """The ceiling, and the forecast at the default geometry."""
    task = load(name, **({"bare_phrases": True} if bare_phrases else {}))
    bound, result = ceiling(task), forecast(task, readout=readout)
    row = {
        "additive": bound.additive,
        "ceiling": bound.value,
        "forecast": result.accuracy,
        "lead": result.min_margin,
        "strictly_ranked": _share_right(result),
    }
    return {"tasks": [row]}


def _share_right(result: Forecast) -> float:
    """The share of test phrases that the forecast gets right by Table 3's rule."""
    task = result.task
    phrases = {(phrase.verb, phrase.theme): phrase for phrase in PHRASES}
    pairs = task.combinations(task.test.codes).itertuples(index=False, name=None)
    right = [
        strictly_ranked(phrases[pair], task.classes or (), values)
        for pair, values in zip(pairs, class_values(task, result.outputs), strict=True)
    ]
    return float(np.mean(right))


def claims(tables: Tables) -> Iterator[Claim]:
    first, second, linked, margin, bare = tables["tasks"].to_dict("records")
    yield Claim(
        name="Experiment 1 is additive, and a kernel model solves it",
        paper=NEITHER,
        measured=f"ceiling {first['ceiling']:.2f}, forecast {first['forecast']:.2f}",
        check="additive, with every instrument strictly first",
        holds=first["additive"] and first["strictly_ranked"] == 1,
    )
    yield Claim(
        name="Experiment 2 is not additive, since every test theme is a new item",
        paper=NEITHER,
        measured=f"ceiling {second['ceiling']:.2f}, forecast {second['forecast']:.2f}",
        check="not additive, with a ceiling of 0.5",
        holds=second["additive"] is False and abs(second["ceiling"] - 0.5) < ROUNDING,
    )
    yield Claim(
        name="With the verbs that take no instrument, min-norm does what the CTN does",
        paper=NEITHER,
        measured=(
            f"ceiling {linked['ceiling']:.2f}; {linked['strictly_ranked']:.2f} with the second "
            "rank included"
        ),
        check="additive, with both instruments strictly in order for every phrase",
        holds=linked["additive"] and linked["strictly_ranked"] == 1,
    )
    yield Claim(
        name="Max-margin gains almost nothing from those links",
        paper=NEITHER,
        measured=(
            f"accuracy {margin['forecast']:.2f}, but by a lead of {margin['lead']:.4f} against "
            f"min-norm's {linked['lead']:.4f}"
        ),
        check="the right instrument's least lead is under a tenth of min-norm's",
        holds=margin["lead"] < linked["lead"] / 10,
    )
    yield Claim(
        name="Min-norm loses them once the bare test phrases train, as for a language model",
        paper=NEITHER,
        measured=f"accuracy {bare['forecast']:.4f}, with a lead of {abs(bare['lead']):.4f}",
        check="the instruments tie, so that no phrase is strictly right",
        holds=abs(bare["lead"]) < ROUNDING and bare["strictly_ranked"] == 0,
    )


def figures(tables: Tables) -> Iterator[Plate]:
    with figure(5.5, 2.2) as fig:
        axes = fig.subplots()
        ceiling_bars(axes, tables["tasks"])
        axes.set(xlabel="test accuracy")
        fig.legend(loc="outside lower center", ncols=3, fontsize=8)
    yield Plate(
        "bridge",
        fig,
        "Verb and theme → instrument. Linked tables also train on the verbs that take no "
        "instrument. The readout is min-norm unless it is named.",
    )


EXPERIMENT = Experiment(
    title="Where the papers meet",
    covers="Mao, Huebner & Willits's experiments under Lippl & Stachenfeld's theory",
    jobs=lambda full: [
        Job(
            measure, {"name": name, "bare_phrases": bare, "readout": readout}, labels={"task": case}
        )
        for case, (name, bare, readout) in CASES.items()
    ],
    claims=claims,
    figures=figures,
)
