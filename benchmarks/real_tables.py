"""What the intervals and the suggestions are worth on real tables. Nothing here is timed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import conjunct as cj
from benchmarks.harness import DATA

SITES = ["site39", "site40", "site41", "site54"]
SEEDS = range(30)


def tasks() -> Iterator[tuple[str, cj.Task]]:
    gb1 = cj.read_table(DATA / "tables/gb1.csv")
    for split in ("one_vs_rest", "two_vs_rest", "three_vs_rest"):
        yield (
            f"GB1 `{split}`",
            cj.Task.from_frame(gb1, components=SITES, target="fitness", split=split),
        )
    for name, file, components, target in [
        ("GB1", "gb1.csv", SITES, "fitness"),
        (
            "Reaction yields",
            "buchwald_hartwig.csv",
            ["base", "ligand", "aryl_halide", "additive"],
            "yield",
        ),
        ("Maize", "maize.txt", ["gen", "env"], "yield"),
    ]:
        frame = cj.read_table(DATA / "tables" / file)
        _, test = next(cj.RandomSplit(test_fraction=0.5).split(frame[components]))
        split = np.isin(np.arange(len(frame)), test)
        yield (
            f"{name}, random half",
            cj.Task.from_frame(frame, components=components, target=target, split=split),
        )


def intervals() -> None:
    print("| split | R², default | R², learned | 95% intervals hold |\n|---|---|---|---|")
    for name, task in tasks():
        default, learned = cj.forecast(task), cj.forecast(task, geometry="learned")
        print(f"| {name} | {default.r2:.3f} | {learned.r2:.3f} | {learned.interval_coverage:.1%} |")


def search(seeds: range = SEEDS) -> None:
    """Measure 288 variants at random, then 96 more: at random, or as ``suggest`` says."""
    frame = cj.read_table(DATA / "tables/gb1_full.csv.zip")[["Variants", "Fitness"]]
    whole = cj.Task.from_frame(frame, letters="Variants", target="Fitness", train_rows=1)
    rows = whole.test  # All but the wild type, which a random draw should not be handed.
    names = whole.combinations(rows.codes).sum(axis=1)
    fitness, top = dict(zip(names, rows.y, strict=True)), np.quantile(rows.y, 0.99)
    found: dict[str, list[np.ndarray]] = {"random": [], "ntk:relu:1": [], "learned": []}
    for seed in seeds:
        first, rest = np.split(np.random.default_rng(seed).permutation(len(rows)), [288])
        task = replace(whole, train=rows.take(first), test=rows.take(rest))
        found["random"].append(rows.y[rest[:96]])
        for geometry in list(found)[1:]:
            picks = cj.suggest(task, "max", budget=96, geometry=geometry, seed=seed).combinations
            found[geometry].append(np.array([fitness["".join(pick.values())] for pick in picks]))
    print("| 96 picks | best fitness | mean fitness | in the top 1% | best beats random's |")
    print("|---|---|---|---|---|")
    for name, batches in found.items():
        values = np.array(batches)
        columns = (values.max(axis=1), values.mean(axis=1), (values >= top).sum(axis=1))
        cells = " | ".join(f"{column.mean():.2f} ± {column.std(ddof=1):.2f}" for column in columns)
        wins = np.sum(values.max(axis=1) > np.max(found["random"], axis=1))
        print(f"| {name} | {cells} | {wins} of {len(seeds)} |")


if __name__ == "__main__":
    intervals()
    print()
    search()
