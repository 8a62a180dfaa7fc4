"""The experiments that train networks, on far smaller budgets than their own."""

import functools
import io

import pytest

from conjunct.nets import convnet
from conjunct.nets.settings import LAZY, RICH, ConvNet, Rnn, Transformer
from conjunct.papers import instruments_neural
from conjunct.papers.convnet import runs as convnet_runs
from conjunct.papers.registry import load_experiment
from conjunct.papers.rich import runs as rich_runs
from conjunct.sweep.jobs import execute, package_version
from conjunct.sweep.runner import gather_tables


def measure(name):
    """An experiment's tables, once its figures are known to draw from them."""
    experiment = load_experiment(name)
    jobs = list(experiment.jobs(False))
    outcomes = {job.key: execute(job, package_version()) for job in jobs}
    assert [outcome.error for outcome in outcomes.values() if outcome.error] == []
    tables = gather_tables(jobs, outcomes)
    for plate in experiment.figures(tables):
        plate.figure.savefig(io.BytesIO(), format="png", dpi=40)
    return tables


def verdicts(name, tables):
    return {claim.name: claim.holds for claim in load_experiment(name).claims(tables)}


def test_the_claims_on_rich_networks_hold_and_fail_with_the_labels_swapped(monkeypatch):
    monkeypatch.setattr(rich_runs, "SEEDS", range(1000, 1002))
    monkeypatch.setattr(rich_runs, "SCALES", (RICH, LAZY))
    tables = measure("rich")
    assert all(verdicts("rich", tables).values())
    swaps = {"scale": {RICH: LAZY, LAZY: RICH}, "task": {"cdm-2": "cdm-3", "cdm-3": "cdm-2"}}
    swapped = verdicts("rich", {name: table.replace(swaps) for name, table in tables.items()})
    assert [name for name, holds in swapped.items() if holds] == [
        "Every network fits its training rows",
        "On extrapolation addition, rich networks match lazy ones",
        "Rich networks are additive on CDM",
    ]


def test_untrained_convnets_do_not_bear_out_the_claims(monkeypatch):
    monkeypatch.setattr(convnet_runs, "_SMALL_SEEDS", [1000])
    monkeypatch.setattr(convnet_runs, "_SMALL_STEPS", {0: 1, 20: 1})
    monkeypatch.setattr(convnet_runs, "ConvNet", functools.partial(ConvNet, draws=2, samples=99))
    holds = verdicts("convnet", measure("convnet"))
    assert not holds["ConvNets are additive on addition"]
    assert not holds["Their inferred values follow the kernel model's"]
    assert not holds["ConvNets beat chance on CDM-1 and CDM-2, but not on CDM-3"]


def test_a_full_size_convnet_run_resumes_and_then_removes_its_checkpoint(monkeypatch, tmp_path):
    brief = functools.partial(ConvNet.paper, steps=3, batch=4, draws=1)
    monkeypatch.setattr(ConvNet, "paper", lambda samples, **rest: brief(samples=60, **rest))
    monkeypatch.setattr(convnet, "_SECONDS_A_CHECKPOINT", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    steps, train = [], convnet_runs.train

    def interrupt_once(done, total):
        steps.append(done)
        if steps == [1, 2]:
            raise KeyboardInterrupt

    monkeypatch.setattr(convnet_runs, "train", functools.partial(train, progress=interrupt_once))
    job = next(iter(load_experiment("convnet").jobs(True)))
    with pytest.raises(KeyboardInterrupt):
        execute(job, package_version())
    assert execute(job, package_version()).status == "done"
    assert steps == [1, 2, 3]
    assert list((tmp_path / "conjunct").iterdir()) == []


def test_barely_trained_language_models_do_not_bear_out_the_claims(monkeypatch):
    corpus = functools.partial(instruments_neural.artificial_corpus, blocks=0)
    monkeypatch.setattr(instruments_neural, "artificial_corpus", corpus)
    monkeypatch.setattr(instruments_neural, "SEEDS", [1000])
    monkeypatch.setitem(instruments_neural.NETS, "RNN", Rnn(epochs=1))
    monkeypatch.setitem(instruments_neural.NETS, "Transformer", Transformer(epochs=1))
    holds = verdicts("instruments-neural", measure("instruments-neural"))
    assert not holds["Both language models learn the instruments that they have seen"]
    assert not holds["The Transformer generalizes in Experiment 1"]
    assert holds["The RNN fails to generalize in Experiment 2"]
