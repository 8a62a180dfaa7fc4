"""Train networks on a task, and set the outcome beside the ceiling and the forecast."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, LimitError, require_choice
from conjunct._core.results import Result, with_columns
from conjunct._core.types import FloatArray, Progress, no_progress
from conjunct.analysis.additivity import Additivity, Responses
from conjunct.analysis.ceiling import Ceiling, ceiling
from conjunct.analysis.forecast import Forecast, forecast
from conjunct.analysis.scores import KEYS, best_classes, correlation, metric_of, score
from conjunct.analysis.spread import Spread
from conjunct.kernel.geometry import DEFAULT_GEOMETRY, GeometryLike
from conjunct.nets.checkpoints import Checkpoints
from conjunct.nets.convnet import train_convnet
from conjunct.nets.digits import Digits
from conjunct.nets.relu import train_relu
from conjunct.nets.runs import Loss, Runs, loss_for
from conjunct.nets.settings import DESCENT_ROWS, NAMED_NETS, ConvNet, ReluNet
from conjunct.tasks.task import Task

Status: TypeAlias = Literal["fitted", "unfitted", "diverged"]

MAX_RUNS = 1000
FITTED = 0.1
"""A run has fitted its training rows if its misfit is at most this."""
_DIVERGED = 1e3


@dataclass(frozen=True)
class Run:
    """One network's outcome.

    Attributes:
        misfit: Its last training loss, as a share of the best constant's.
        test: Its scores, as in a forecast. A ConvNet's are those of single images.
        agreement: The correlation of its test outputs with the forecast.
    """

    seed: int
    status: Status
    steps: int
    misfit: float
    test: Mapping[str, float]
    agreement: float | None


@dataclass(frozen=True, eq=False)
class Training(Result):
    """What some networks did on a task. Runs that diverged count only in ``runs``.

    Attributes:
        test: Each score's spread over the runs.
        additivity: The R² of the additivity analysis (C.2) on the runs' mean outputs.
        test_additivity: The same on the test rows alone, where it leaves ``test_freedom``
            residual degrees of freedom.
        agreement: The correlation of the runs' mean test outputs with the forecast. It is
            ``None`` if either is constant.
        geometry: That of the forecast, which also has the ``readout`` that matches the loss.
        networks: The outputs, and the networks' weights and history.
    """

    net: ReluNet | ConvNet
    loss: Loss
    test: Mapping[str, Spread]
    additivity: float | None
    test_additivity: float | None
    test_freedom: int | None
    agreement: float | None
    forecast: Forecast
    geometry: str
    readout: str
    ceiling: Ceiling | None
    runs: tuple[Run, ...]
    notes: tuple[str, ...]
    task: Task = field(repr=False)
    networks: Runs = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """The test rows, with the ``forecast`` and the runs' mean ``prediction``.

        Numbers also have the runs' ``sd``; two classes have the mean ``decision`` value and its
        ``sd``. A column of the table with one of these names gets ``input_`` before it.
        """
        task, sound = self.task, [run.status != "diverged" for run in self.runs]
        outputs = self.networks.test_outputs[sound].mean(axis=1)
        added = {"forecast": self.forecast.to_frame()["prediction"].to_numpy()}
        if len(outputs) and task.classes is not None:
            first = best_classes(task, outputs.mean(axis=0)).argmax(axis=1)
            added["prediction"] = np.array(task.classes, object)[first]
        if len(outputs) and outputs.shape[-1] == 1:
            added["prediction" if task.classes is None else "decision"] = outputs.mean(axis=0)[:, 0]
            added["sd"] = pd.DataFrame(outputs[..., 0]).std().to_numpy()
        return with_columns(task.test.frame, added)


def train(
    task: Task,
    net: str | ReluNet | ConvNet,
    *,
    runs: int = 5,
    seed: int = 0,
    record: bool = False,
    digits: Digits | None = None,
    checkpoints: Checkpoints | None = None,
    device: str = "cpu",
    progress: Progress = no_progress,
) -> Training:
    """Train networks from the seeds ``seed``, ``seed + 1``, ... and compare them with the theory.

    Args:
        task: A task with a target.
        net: ``"rich"``, ``"lazy"``, ``"convnet"``, or settings of your own.
        runs: How many networks to train.
        seed: The first run's seed.
        record: Keep a ReLU network's test outputs over time, in ``networks.history_outputs``.
        digits: A ConvNet's images, in place of the packaged ones.
        checkpoints: Where a ConvNet's runs are saved and resumed from.
        device: A PyTorch device.
        progress: Called with the steps taken and the most there can be.
    """
    if isinstance(net, str):
        require_choice("net", net, NAMED_NETS)
        net = NAMED_NETS[net]
    if not 1 <= runs <= MAX_RUNS or seed < 0:
        raise InputError(f"runs must be from 1 to {MAX_RUNS:,}, and the seed at least 0.")
    loss, seeds = loss_for(task, net.loss), range(seed, seed + runs)
    readout = "min-norm" if loss == "squared" else None
    expected = forecast(task, geometry=_matching_geometry(task, net), readout=readout)
    networks: Runs
    if isinstance(net, ReluNet):
        networks = train_relu(task, net, seeds, record=record, device=device, progress=progress)
    else:
        networks = train_convnet(
            task,
            net,
            seeds,
            digits=digits,
            checkpoints=checkpoints,
            device=device,
            progress=progress,
        )
    each = tuple(_run(task, networks, index, seeds[index], expected) for index in range(runs))
    notes = [*expected.notes, *_run_notes(task, net, each)]
    fit = agreement = None
    if any(sound := [run.status != "diverged" for run in each]):
        agreement = _agreement(task, networks.test_outputs[sound].mean(axis=(0, 1)), expected)
        try:
            additivity = Additivity(task)
            fit = additivity.fit(*mean_responses(task, networks, sound))
            notes += additivity.notes
        except LimitError as error:
            notes.append(f"the additivity is left out: {error}")
    return Training(
        net=net,
        loss=loss,
        test={key: Spread.of(run.test[key] for run in each) for key in KEYS[metric_of(task)]},
        additivity=fit.r2 if fit else None,
        test_additivity=fit.test_r2 if fit else None,
        test_freedom=fit.test_freedom if fit else None,
        agreement=agreement,
        forecast=expected,
        geometry=str(expected.geometry),
        readout=expected.fit.readout.name,
        ceiling=ceiling(task, seed=seed) if task.test.has_target.any() else None,
        runs=each,
        notes=tuple(notes),
        task=task,
        networks=networks,
    )


def mean_responses(
    task: Task, networks: Runs, chosen: Sequence[bool]
) -> tuple[Responses, Responses]:
    """Some runs' mean outputs on the training combinations, and on the test combinations."""
    return (
        Responses.of(task.train.codes, networks.train_outputs[list(chosen)].mean(axis=(0, 1))),
        Responses.of(task.test.codes, networks.test_outputs[list(chosen)].mean(axis=(0, 1))),
    )


def follows_tangent_kernel(task: Task, net: ReluNet | ConvNet) -> bool:
    """Whether theory ties this network to a kernel: it starts lazy, and trains by plain descent."""
    return isinstance(net, ReluNet) and net.is_lazy and net.optimizer_for(task) == "descent"


def _matching_geometry(task: Task, net: ReluNet | ConvNet) -> GeometryLike:
    if isinstance(net, ConvNet) or not follows_tangent_kernel(task, net):
        return DEFAULT_GEOMETRY
    similarity = net.tangent_similarities(task)
    return np.asarray((similarity - similarity[0]) / np.ptp(similarity))


def _run(task: Task, networks: Runs, index: int, seed: int, expected: Forecast) -> Run:
    outputs, misfit = networks.test_outputs[index], float(networks.misfit[index])
    keys, steps = KEYS[metric_of(task)], int(networks.steps[index])
    if not (misfit < _DIVERGED and np.isfinite(outputs).all()):
        return Run(seed, "diverged", steps, misfit, dict.fromkeys(keys, np.nan), None)
    draws = [score(task, draw) for draw in outputs]
    test = {key: Spread.of(getattr(draw, key) for draw in draws).mean for key in keys}
    agreement = _agreement(task, outputs.mean(axis=0), expected)
    return Run(seed, "fitted" if misfit <= FITTED else "unfitted", steps, misfit, test, agreement)


def _agreement(task: Task, outputs: FloatArray, expected: Forecast) -> float | None:
    # A forecast that ties on every row differs only by rounding, which must not be correlated.
    if np.ptp(expected.outputs) <= 1e-7 * np.ptp(task.encoded(task.train.y)):
        return None
    return correlation(outputs.ravel(), expected.outputs.ravel())


def _run_notes(task: Task, net: ReluNet | ConvNet, runs: Sequence[Run]) -> Iterator[str]:
    if isinstance(net, ReluNet) and net.optimizer is None and net.optimizer_for(task) == "adam":
        yield (
            f"with over {DESCENT_ROWS} training rows the optimizer is Adam, under which a network "
            "learns features from any initial scale. The papers use --optimizer descent."
        )
    if diverged := sum(run.status == "diverged" for run in runs):
        yield f"{diverged} of {len(runs)} runs diverged, and are not scored. Use a lower --rate."
    if unfitted := [run.misfit for run in runs if run.status == "unfitted"]:
        yield (
            f"{len(unfitted)} of {len(runs)} runs never fitted the training rows: their loss is up "
            f"to {max(unfitted):.0%} of a constant's. They are scored, but the theory is about "
            "networks that fit. Use more --steps."
        )
