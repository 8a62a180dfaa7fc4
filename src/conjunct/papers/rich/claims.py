"""What the paper says of rich and lazy networks, each against a check."""

from collections.abc import Iterator

import pandas as pd

from conjunct.nets.settings import LAZY, RICH
from conjunct.papers.experiment import Claim, Tables, spread
from conjunct.papers.rich.runs import ALL_SPLITS, EQUIVALENCE
from conjunct.papers.trained import CDM, mean_groups


def claims(tables: Tables) -> Iterator[Claim]:
    scores = tables["scores"]
    fitted = scores["status"] == "fitted"
    yield Claim(
        name="Every network fits its training rows",
        paper="assumed throughout (§6)",
        measured=f"{fitted.sum()} of {len(scores)}",
        check="each run's loss ends under a tenth of a constant's",
        holds=bool(fitted.all()),
    )
    yield from _equivalence(scores[scores["task"] == EQUIVALENCE])
    yield from _addition(scores)
    yield from _decisions(scores, tables["groups"])


def _equivalence(scores: pd.DataFrame) -> Iterator[Claim]:
    rich, lazy = (scores[scores["scale"] == scale] for scale in (RICH, LAZY))
    squared, entropy = (
        lazy.loc[lazy["loss"] == loss, "accuracy"] for loss in ("squared", "cross-entropy")
    )
    yield Claim(
        name="Rich networks generalize on transitive equivalence",
        paper="accuracy 1 (Fig. 6a)",
        measured=spread(rich["accuracy"]),
        check="every run of either loss gets every test row right",
        holds=rich["accuracy"].min() == 1,
    )
    yield Claim(
        name="Lazy networks do not",
        paper="chance, 0.5 (Fig. 6a)",
        measured=spread(squared),
        check="the mean is within 0.1 of chance, with squared loss",
        holds=abs(squared.mean() - 0.5) <= 0.1,
    )
    yield Claim(
        name="Under cross-entropy, even lazy networks start to learn features",
        paper="eventually, from any scale (footnote 1)",
        measured=f"{spread(entropy)} at a loss of 0.001",
        check="the mean accuracy is over 0.05 above that with squared loss",
        holds=entropy.mean() > squared.mean() + 0.05,
    )
    yield Claim(
        name="Rich units each take one of XOR's four conjunctions",
        paper="Fig. 6b",
        measured=f"{spread(rich['on_diagonal'])} of the weight; lazy {spread(lazy['on_diagonal'])}",
        check="in every rich run, over 0.95 of the squared weight is within 10° of a diagonal",
        holds=rich["on_diagonal"].min() > 0.95,
    )
    yield Claim(
        name="Rich units weigh equivalent items equally",
        paper="exactly the same weights (Fig. 6c)",
        measured=f"{spread(rich['within_class'], 4)} of the variance is within a class; "
        f"lazy {spread(lazy['within_class'])}",
        check="under 0.01 in every rich run, and over 0.5 in every lazy one",
        holds=rich["within_class"].max() < 0.01 and lazy["within_class"].min() > 0.5,
    )


def _addition(scores: pd.DataFrame) -> Iterator[Claim]:
    rich, lazy = (
        {name: scores[(scores["task"] == name) & (scores["scale"] == scale)] for name in ALL_SPLITS}
        for scale in (RICH, LAZY)
    )
    comparisons = (
        ("extrapolation", "match", -0.1, 0.1, "within 0.1 of"),
        ("asymmetric", "do worse than", -float("inf"), -0.1, "over 0.1 below"),
        ("interpolation", "do better than", 0.01, float("inf"), "over 0.01 above"),
    )
    for split, verb, low, high, wording in comparisons:
        ours, theirs = rich[split]["r2"], lazy[split]["r2"]
        yield Claim(
            name=f"On {split} addition, rich networks {verb} lazy ones",
            paper="Fig. 9a",
            measured=f"test R² {spread(ours)} against {spread(theirs)}",
            check=f"the rich mean is {wording} the lazy one",
            holds=low < ours.mean() - theirs.mean() < high,
        )
    others = pd.concat(rich[name] for name in ALL_SPLITS if name != "asymmetric")["additivity"]
    asymmetric = rich["asymmetric"]["additivity"]
    yield Claim(
        name="Rich networks are additive on addition, but for the asymmetric split",
        paper="Fig. 9b",
        measured=f"{spread(others, 3)}; asymmetric {spread(asymmetric, 3)}",
        check="every asymmetric run is under 0.975, and every other run over",
        holds=asymmetric.max() < 0.975 < others.min(),
    )
    before = rich["extrapolation"]["by_overlap_before"]
    after_rich, after_lazy = (runs["extrapolation"]["by_overlap_after"] for runs in (rich, lazy))
    yield Claim(
        name="Only rich training changes the hidden similarities",
        paper="clustered by overlap at first, and after lazy training (Fig. 9c)",
        measured=f"overlap explains {spread(before)} at first, {spread(after_lazy)} lazy, "
        f"{spread(after_rich)} rich",
        check="over 0.9, over 0.9 and under 0.5 of the variance, in every run",
        holds=min(before.min(), after_lazy.min()) > 0.9 and after_rich.max() < 0.5,
    )
    ours, theirs = rich["interpolation"]["slope"], lazy["interpolation"]["slope"]
    yield Claim(
        name="Rich networks have no memorization leak on interpolation",
        paper="Fig. 9d",
        measured=f"slope {spread(ours)}; lazy {spread(theirs)}",
        check="the rich mean is within 0.02 of 1, and the lazy one under 0.95",
        holds=abs(ours.mean() - 1) <= 0.02 and theirs.mean() < 0.95,
    )


def _decisions(scores: pd.DataFrame, groups: pd.DataFrame) -> Iterator[Claim]:
    runs = [scores[scores["task"] == name] for name in CDM]
    yield Claim(
        name="Rich networks solve CDM-1 and CDM-2, and fail CDM-3",
        paper="accuracy 1, 1 and 0 (Fig. 11a)",
        measured=", ".join(spread(each["accuracy"]) for each in runs),
        check="exactly so in every run",
        holds=all((r["accuracy"] == a).all() for r, a in zip(runs, (1, 1, 0), strict=True)),
    )
    additivity = pd.concat(runs)["additivity"]
    yield Claim(
        name="Rich networks are additive on CDM",
        paper="perfectly (Fig. 11b)",
        measured=spread(additivity, 4),
        check="over 0.99 in every run",
        holds=additivity.min() > 0.99,
    )
    largest = [mean_groups(groups[groups["task"] == name]).index[0] for name in CDM]
    yield Claim(
        name="They fail CDM-3 through a context shortcut",
        paper="Fig. 11d",
        measured=f"the largest coefficients on CDM-1, 2, 3: {', '.join(largest)}",
        check="the right conjunction on CDM-1 and 2, and context only on CDM-3",
        holds=largest == ["right conjunction", "right conjunction", "context only"],
    )
