"""Train the ReLU networks, and tabulate what the figures show."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from conjunct._core.types import FloatArray
from conjunct.analysis.scores import main_score
from conjunct.analysis.train import Training, train
from conjunct.nets.relu import ReluRuns
from conjunct.nets.runs import Loss
from conjunct.nets.settings import LAZY, RICH, ReluNet
from conjunct.papers.trained import CDM, SEEDS, SPLITS, load_named, run_tables
from conjunct.sweep.jobs import Job
from conjunct.tasks.task import Task

SCALES = (RICH, 1e-4, 1e-2, 0.1, LAZY)
ALL_SPLITS = (*SPLITS, "dispersed-1", "dispersed-2")
EQUIVALENCE = "transitive-equivalence"
OVERLAPS = ("distinct", "overlapping", "identical")

_ADDITION_RATE = 0.03
_ON_DIAGONAL = np.radians(10)


def jobs(full: bool) -> Iterator[Job]:
    for loss in ("cross-entropy", "squared"):
        for scale in (LAZY, RICH):
            yield Job(equivalence, {"task": EQUIVALENCE, "scale": scale, "loss": loss})
    for task in CDM:
        yield Job(decisions, {"task": task, "scale": RICH, "loss": "cross-entropy"})
    for task in ALL_SPLITS:
        for scale in SCALES if task in SPLITS else (RICH, LAZY):
            yield Job(addition, {"task": task, "scale": scale, "loss": "squared"})


def equivalence(task: str, scale: float, loss: Loss) -> dict[str, pd.DataFrame]:
    """Fig. 6: accuracy over time, and the hidden weights of equivalent items."""
    tolerance = 1e-3 if loss == "cross-entropy" else None
    result, runs = _train(task, ReluNet(scale=scale, loss=loss, tolerance=tolerance))
    assert runs.history_outputs is not None
    index = pd.MultiIndex.from_product([runs.history_steps, SEEDS], names=["step", "seed"])
    accuracy = main_score(result.task, runs.history_outputs).ravel()
    # Shape (component, run, class, item, unit): the task lists class A's items and then B's.
    weights = np.array([runs.hidden_weights(name) for name in result.task.components])
    weights = weights.reshape(2, len(SEEDS), 2, -1, weights.shape[-1])
    contrast = weights[:, :, 0].mean(axis=2) - weights[:, :, 1].mean(axis=2)
    within = weights.var(axis=3).mean(axis=2).sum(axis=(0, 2))
    tables = run_tables(result)
    tables["scores"]["within_class"] = within / weights.var(axis=(2, 3)).sum(axis=(0, 2))
    tables["scores"]["on_diagonal"] = _on_diagonal(contrast)
    first = {
        "contrast1": contrast[0, 0],
        "contrast2": contrast[1, 0],
        "readout": runs.final.readout[0, :, 0].numpy(),
        "A2": weights[0, 0, 0, 1],
        "A3": weights[0, 0, 0, 2],
        "B2": weights[0, 0, 1, 1],
    }
    history = pd.DataFrame({"accuracy": accuracy}, index).reset_index()
    return tables | {"history": history, "units": pd.DataFrame(first)}


def addition(task: str, scale: float, loss: Loss) -> dict[str, pd.DataFrame]:
    """Fig. 9: generalization, additivity, inferred values and hidden similarities."""
    net = ReluNet(scale=scale, loss=loss, standardize=False)
    stable = 1 / net.tangent_similarities(load_named(task))[-1]
    result, runs = _train(task, replace(net, rate=min(_ADDITION_RATE, stable)))
    tables = run_tables(result)
    if task == "extrapolation" and scale in (RICH, LAZY):
        shown = []
        for stage in ("before", "after"):
            shares, first = _similarities(result.task, runs, trained=stage == "after")
            tables["scores"][f"by_overlap_{stage}"] = shares
            shown.append(first.assign(stage=stage))
        tables["similarities"] = pd.concat(shown)
    return tables


def decisions(task: str, scale: float, loss: Loss) -> dict[str, pd.DataFrame]:
    """Fig. 11: accuracy, additivity and the groups of coefficients."""
    return run_tables(_train(task, ReluNet(scale=scale, loss=loss))[0])


def _train(task: str, net: ReluNet) -> tuple[Training, ReluRuns]:
    result = train(load_named(task), net, runs=len(SEEDS), seed=SEEDS[0], record=True)
    assert isinstance(result.networks, ReluRuns)
    return result, result.networks


def _on_diagonal(contrast: FloatArray) -> FloatArray:
    """Each run's share of squared weight in units that point at one of XOR's four conjunctions."""
    angle = np.arctan2(np.abs(contrast[1]), np.abs(contrast[0]))
    size = (contrast**2).sum(axis=0)
    return np.asarray(
        (size * (np.abs(angle - np.pi / 4) < _ON_DIAGONAL)).sum(axis=1) / size.sum(axis=1)
    )


def _similarities(task: Task, runs: ReluRuns, *, trained: bool) -> tuple[FloatArray, pd.DataFrame]:
    """Each run's share of the similarities' variance that overlap explains; the first's values."""
    codes = np.concatenate([task.train.codes, task.test.codes])
    left, right = np.triu_indices(len(codes))
    overlap = np.array(OVERLAPS)[(codes[left] == codes[right]).sum(axis=1)]
    pairs = pd.DataFrame(runs.hidden_similarities(codes, trained=trained)[:, left, right].T)
    shares = pairs.groupby(overlap).transform("mean").var() / pairs.var()
    first = pairs[0] / pairs[0][left == right].mean()
    return shares.to_numpy(), pd.DataFrame({"overlap": overlap, "similarity": first})
