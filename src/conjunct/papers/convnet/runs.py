"""Train the ConvNets, one a job, and tabulate what the figures show."""

import hashlib
import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from conjunct.analysis.probe_layers import probe_layers
from conjunct.analysis.scores import number_scores
from conjunct.analysis.train import Training, train
from conjunct.io.checkpoints import CheckpointFolder
from conjunct.io.idx import read_mnist
from conjunct.nets._torch import torch
from conjunct.nets.convnet import ConvRuns
from conjunct.nets.digits import Digits
from conjunct.nets.settings import ConvNet
from conjunct.papers.trained import CDM, SEEDS, SPLITS, load_named, run_tables
from conjunct.sweep.jobs import Input, Job

EQUIVALENCE = "transitive-equivalence"
TASKS = (*CDM, EQUIVALENCE, *SPLITS)
NEAR, FAR = 0, 20

# Overlapping digits are learned more slowly, and their smaller images make steps cheaper.
_SMALL_STEPS = {NEAR: 1400, 8: 1000, FAR: 700}
_SMALL_SEEDS = SEEDS[:5]
_FULL_DISTANCES = (NEAR, 5, 10, 15, FAR)
_REPEATS = 10


def jobs(full: bool) -> Iterator[Job]:
    inputs = _mnist() if full else {}
    for task in TASKS:
        small = _SMALL_STEPS if task in ("extrapolation", EQUIVALENCE) else (NEAR, FAR)
        runs = itertools.product(*((_FULL_DISTANCES, SEEDS) if full else (small, _SMALL_SEEDS)))
        for distance, seed in runs:
            settings = {"task": task, "distance": distance, "seed": seed}
            yield Job(paper_run if full else small_run, settings, inputs)


def small_run(task: str, distance: int, seed: int) -> dict[str, pd.DataFrame]:
    """One network of the small size."""
    net = ConvNet(distance=distance, steps=_SMALL_STEPS[distance])
    return _tables(task, train(load_named(task), net, runs=1, seed=seed))


def paper_run(
    task: str, distance: int, seed: int, digits: Digits | None = None
) -> dict[str, pd.DataFrame]:
    """One network of the paper's size and budget. It takes hours, so it keeps a checkpoint."""
    samples, epochs = 30_000 if task in CDM else 20_000, 150 if task == EQUIVALENCE else 100
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "conjunct" / f"convnet-{task}-{distance}-{seed}"
    result = train(
        load_named(task),
        ConvNet.paper(samples=samples, epochs=epochs, distance=distance),
        runs=1,
        seed=seed,
        digits=digits,
        checkpoints=CheckpointFolder(folder),
        device=os.environ.get("CONJUNCT_DEVICE", "cpu"),
    )
    tables = _tables(task, result)
    shutil.rmtree(folder)
    return tables


def _mnist() -> dict[str, Input]:
    """Full MNIST, if the user has named its folder."""
    if not (folder := os.environ.get("CONJUNCT_MNIST")):
        return {}
    digits, digest = read_mnist(folder), hashlib.sha256()
    for part in (digits.train, digits.test):
        digest.update(part.images.tobytes() + part.labels.tobytes())
    return {"digits": Input(digits, digest.hexdigest())}


def _tables(name: str, result: Training) -> dict[str, pd.DataFrame]:
    task, networks = result.task, result.networks
    tables = {key: table.drop(columns="seed") for key, table in run_tables(result).items()}
    means = {
        split: outputs[0].mean(axis=0)[:, 0]
        for split, outputs in (("train", networks.train_outputs), ("test", networks.test_outputs))
    }
    tables["outputs"] = pd.concat(
        pd.DataFrame({"split": split, "row": range(len(outputs)), "output": outputs})
        for split, outputs in means.items()
    )
    if task.classes is None:
        tables["scores"]["train_slope"] = number_scores(task.train.y, means["train"]).slope
    if name == "extrapolation":
        tables["scores"]["similarity"] = _overlap_similarity(result)
    return tables


def _overlap_similarity(result: Training) -> float:
    """In the last convolutional layer, that of rows that share one item. Handwriting is noise."""
    task, networks = result.task, result.networks
    assert isinstance(networks, ConvRuns)
    (model,), (canvas,) = networks.models, networks.canvases
    codes = np.concatenate([task.train.codes, task.test.codes]).repeat(_REPEATS, axis=0)
    images = canvas.draw(canvas.pick(codes, np.random.default_rng(result.runs[0].seed)))
    batches = torch.split(torch.from_numpy(images).to(next(model.parameters()).device), 128)
    probes = probe_layers(model, list(batches), task.combinations(codes), ["convolutions"])
    return float(np.mean([term.similarity for term in probes.layers["convolutions"].terms[:2]]))
