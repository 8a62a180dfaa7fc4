"""What the paper says of ConvNets, each against a check."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from conjunct.analysis.additivity import Additivity, Responses
from conjunct.papers.convnet.runs import EQUIVALENCE, FAR, NEAR
from conjunct.papers.experiment import Claim, Tables, listed, spread
from conjunct.papers.trained import CDM, SPLITS, kernel_values, load_named, mean_groups

_SMALL = "The small network trains for seconds on 4,000 images, and does not fit them exactly."


def claims(tables: Tables) -> Iterator[Claim]:
    additivity = pooled_additivity(tables["outputs"])
    yield from _addition(tables, additivity[additivity["task"].isin(SPLITS)])
    yield from _distance(tables["scores"])
    yield from _decisions(tables, additivity[additivity["task"].isin(CDM)])
    yield from _equivalence(tables["scores"])


def pooled_additivity(outputs: pd.DataFrame) -> pd.DataFrame:
    """For each task and distance, the additivity of outputs averaged over digit assignments."""
    rows = []
    for (name, distance), runs in outputs.groupby(["task", "distance"]):
        task, means = load_named(str(name)), runs.groupby(["split", "row"])["output"].mean()
        train = Responses.of(task.train.codes, np.array(means["train"])[:, None])
        test = Responses.of(task.test.codes, np.array(means["test"])[:, None])
        rows.append((name, distance, Additivity(task).fit(train, test).r2))
    return pd.DataFrame(rows, columns=["task", "distance", "additivity"])


def _runs(table: pd.DataFrame, task: str, distance: int) -> pd.DataFrame:
    return table[(table["task"] == task) & (table["distance"] == distance)]


def _addition(tables: Tables, additivity: pd.DataFrame) -> Iterator[Claim]:
    scores, pooled = tables["scores"], additivity["additivity"]
    least = additivity.sort_values("additivity").iloc[0]
    single = scores.loc[scores["task"].isin(SPLITS), "additivity"]
    yield Claim(
        name="ConvNets are additive on addition",
        paper="R² over 0.975 (Fig. 10b)",
        measured=f"{pooled.min():.3f} ({least['task']}, at {least['distance']}) to "
        f"{pooled.max():.3f}; run by run {spread(single, 3)}",
        check="over 0.975 for each split and distance, on outputs averaged over digit assignments",
        holds=pooled.min() > 0.975,
        why="Each assignment of digits adds errors of its own, which few runs cannot average out. "
        "On the asymmetric split, rich ReLU networks are not additive either (Fig. 9b).",
    )
    correlations = []
    for split in SPLITS:
        ours, theirs = (
            values.groupby(["component", "item"])["value"].mean()
            for values in (_runs(tables["values"], split, FAR), kernel_values(split))
        )
        correlations.append(ours.corr(theirs))
    yield Claim(
        name="Their inferred values follow the kernel model's",
        paper="extremely similar (Fig. 7a)",
        measured=f"correlations {listed(correlations, 3)} on the four splits",
        check=f"over 0.95 on each split, at distance {FAR}, against the default forecast",
        holds=min(correlations) > 0.95,
        why=_SMALL,
    )
    outer, inner = (_runs(scores, split, FAR) for split in ("extrapolation", "interpolation"))
    kept = [runs["slope"] / runs["train_slope"] for runs in (outer, inner)]
    yield Claim(
        name="They compress values, and more so on extrapolation than on interpolation",
        paper="a memorization leak (Fig. 7a)",
        measured=f"slopes {spread(outer['slope'])} and {spread(inner['slope'])}; "
        f"{spread(kept[0])} and {spread(kept[1])} of those on training combinations",
        check="both shares are under 1, and the first is over 0.05 below the second",
        holds=kept[0].mean() + 0.05 < kept[1].mean() < 1,
        why=_SMALL,
    )


def _distance(scores: pd.DataFrame) -> Iterator[Claim]:
    runs = scores[scores["task"] == "extrapolation"]
    similarity = runs.groupby("distance")["similarity"]
    yield Claim(
        name="Closer digits make the representation more conjunctive",
        paper="overlapping rows are less similar (Fig. 7b)",
        measured="; ".join(f"{spread(values, 3)} at {distance}" for distance, values in similarity),
        check=f"every run at distance {NEAR} is below every run at {FAR}",
        holds=similarity.max()[NEAR] < similarity.min()[FAR],
    )
    # Uncertain handwriting and a loose fit flatten training combinations as well, and are no leak.
    kept = runs.assign(kept=runs["slope"] / runs["train_slope"]).pivot_table(
        "kept", "seed", "distance"
    )
    gain = kept[FAR] - kept[NEAR]
    yield Claim(
        name="Closer digits compress values more",
        paper="Fig. 7c",
        measured=f"{spread(kept[NEAR])} of the training slope is kept at {NEAR}, and "
        f"{spread(kept[FAR])} at {FAR}; seed by seed the gain is {spread(gain, 3)}",
        check="the mean gain is over two standard errors above 0",
        holds=gain.mean() > 2 * gain.std() / np.sqrt(len(gain)),
        why="The effect is small beside the spread over assignments of digits.",
    )
    r2 = scores[scores["task"].isin(SPLITS)].pivot_table("r2", "task", "distance").loc[list(SPLITS)]
    yield Claim(
        name="Generalization on addition improves with distance",
        paper="generally (Fig. 10a)",
        measured=f"test R² {listed(r2[NEAR])} at {NEAR}, and {listed(r2[FAR])} at {FAR}",
        check="the mean is higher on at least three of the four splits",
        holds=bool((r2[FAR] > r2[NEAR]).sum() >= 3),
        why=_SMALL,
    )


def _decisions(tables: Tables, additivity: pd.DataFrame) -> Iterator[Claim]:
    scores, pooled = tables["scores"], additivity["additivity"]
    means = scores[scores["task"].isin(CDM)].pivot_table("accuracy", "distance", "task")
    yield Claim(
        name="ConvNets beat chance on CDM-1 and CDM-2, but not on CDM-3",
        paper="Fig. 7d",
        measured="; ".join(
            ", ".join(spread(_runs(scores, task, distance)["accuracy"]) for task in CDM)
            + f" at {distance}"
            for distance in (NEAR, FAR)
        ),
        check="at every distance, the means are over 0.6, over 0.6 and under 0.55",
        holds=means[list(CDM[:2])].to_numpy().min() > 0.6 and means[CDM[2]].max() < 0.55,
        why=_SMALL,
    )
    yield Claim(
        name="ConvNets are additive on CDM",
        paper="well explained (Fig. 11c)",
        measured=f"{pooled.min():.3f} to {pooled.max():.3f}, and on CDM-3's test rows run by run "
        + spread(scores.loc[scores["task"] == CDM[2], "test_additivity"]),
        check="over 0.975 for each task and distance, on outputs averaged over digit assignments",
        holds=pooled.min() > 0.975,
    )
    sizes = mean_groups(tables["groups"][tables["groups"]["task"] == CDM[2]])
    yield Claim(
        name="On CDM-3 they rest on context, helped by sensory features rather than memory",
        paper="Fig. 11e",
        measured=", ".join(f"{group} {size:.2f}" for group, size in sizes.items()),
        check="context only is the largest group, and sensory features outweigh memorization",
        holds=sizes.index[0] == "context only"
        and sizes["sensory features"] > sizes["memorization"],
        why="The small network takes up the shortcut and the right conjunction about equally, "
        "and so scores near chance rather than near 0.",
    )


def _equivalence(scores: pd.DataFrame) -> Iterator[Claim]:
    near, far = (_runs(scores, EQUIVALENCE, distance)["accuracy"] for distance in (NEAR, FAR))
    yield Claim(
        name="With digits in one place, ConvNets do not generalize on transitive equivalence",
        paper="not at all (Fig. 7e)",
        measured=spread(near),
        check="the mean is within 0.1 of chance",
        holds=abs(near.mean() - 0.5) <= 0.1,
        why="Not known. The small network is far narrower than the paper's, which may let it learn "
        "features even here; the paper's size was not trained to the end.",
    )
    yield Claim(
        name="With digits apart, they start to",
        paper="Fig. 7e",
        measured=f"{spread(far)} at {FAR}",
        check=f"the mean is over 0.1 above that at {NEAR}",
        holds=far.mean() > near.mean() + 0.1,
        why=_SMALL,
    )
