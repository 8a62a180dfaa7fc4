"""The one-hidden-layer ReLU network. Every tensor's first axis is the run."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from conjunct._core.errors import LimitError
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.nets._torch import as_tensor, find_device, row_losses, to_numpy, torch
from conjunct.nets.runs import Examples, Runs
from conjunct.nets.settings import ReluNet
from conjunct.tasks.task import Task

_STEPS = {"descent": 20_000, "adam": 6_000}
_WORST_ROW = 0.5  # Under log 2, so that no run stops with a training row in the wrong class.
_DESCENT_RATE = {"squared": 0.1, "cross-entropy": 1.0}
_ADAM_RATE, _ADAM_BATCH = 3e-3, 64
_STEPS_A_CHECK = {"descent": 25, "adam": 500}
_MAX_CELLS = 2**28
_CHUNK_CELLS = 2**22

# Takes one step, given which runs are still training.
Stepper: TypeAlias = Callable[[torch.Tensor], None]


class Weights(NamedTuple):
    """The weights of every run.

    Attributes:
        hidden: Shape (n_runs, n_items + 1, width): a row for each item of each component in
            turn, and last the biases.
        readout: Shape (n_runs, width, n_outputs).
        bias: Shape (n_runs, 1, n_outputs).
    """

    hidden: torch.Tensor
    readout: torch.Tensor
    bias: torch.Tensor

    def activations(self, inputs: torch.Tensor) -> torch.Tensor:
        """The hidden layer, shape (n_runs, n_rows, width)."""
        one_hot = inputs.new_zeros((*inputs.shape[:-1], self.hidden.shape[1]), dtype=torch.float32)
        one_hot.scatter_(-1, inputs, 1.0)
        return torch.bmm(one_hot.expand(len(self.hidden), -1, -1), self.hidden).relu_()

    def outputs(self, inputs: torch.Tensor) -> torch.Tensor:
        """The outputs, shape (n_runs, n_rows, n_outputs), with no gradient and little memory."""
        n_runs, n_inputs, width = self.hidden.shape
        chunks = torch.split(inputs, max(1, _CHUNK_CELLS // (n_runs * max(width, n_inputs))))
        return torch.cat([self.activations(c) @ self.readout + self.bias for c in chunks], dim=1)


@dataclass(frozen=True, eq=False)
class ReluRuns(Runs):
    """Trained ReLU networks, and how they got there.

    Attributes:
        history_steps: Shape (n_records,). The steps at which the next two were recorded.
        history_losses: Shape (n_records, n_runs). The training loss.
        history_outputs: Shape (n_records, n_runs, n_test_rows, n_outputs), if asked for.
    """

    task: Task
    initial: Weights
    final: Weights
    history_steps: IntArray
    history_losses: FloatArray
    history_outputs: FloatArray | None

    def hidden_weights(self, component: str) -> FloatArray:
        """The trained weights from one component's items, shape (n_runs, n_items, width)."""
        position = self.task.components.index(component)
        start, stop = _offsets(self.task)[position : position + 2]
        return to_numpy(self.final.hidden[:, start:stop])

    def hidden_similarities(self, codes: IntArray, *, trained: bool = True) -> FloatArray:
        """Inner products of rows' hidden activations, shape (n_runs, n_rows, n_rows)."""
        weights = self.final if trained else self.initial
        hidden = weights.activations(_inputs(self.task, codes, weights.hidden.device)).double()
        return to_numpy(hidden @ hidden.mT)


def train_relu(
    task: Task,
    net: ReluNet,
    seeds: Sequence[int],
    *,
    record: bool = False,
    device: str = "cpu",
    progress: Progress = no_progress,
) -> ReluRuns:
    """Train one network a seed, all as one batch. Each stops when it has fitted or diverged.

    With ``record``, the test outputs are kept at every check of the training loss.
    """
    place = find_device(device)
    examples = Examples.of(task, net.loss, standardize=net.standardize)
    optimizer = net.optimizer_for(task)
    _check_size(task, net, len(seeds), len(examples.codes) if optimizer == "descent" else 0)
    inputs, test = _inputs(task, examples.codes, place), _inputs(task, task.test.codes, place)
    targets = as_tensor(examples.targets, place)
    generators = [np.random.default_rng(seed) for seed in seeds]
    initial = _initial_weights(task, net, targets.shape[1], generators, place)
    weights = Weights(*(tensor.clone() for tensor in initial))
    limit = net.steps or _STEPS[optimizer]
    if optimizer == "descent":
        step = _descent(weights, inputs, targets, examples, net, task)
    else:
        step = _adam(weights, inputs, targets, examples.loss, net, limit, generators)

    steps = np.zeros(len(seeds), np.int64)
    checks, losses, outputs = [], [], []
    for done, until in itertools.pairwise([*range(0, limit, _STEPS_A_CHECK[optimizer]), limit, 0]):
        by_row = row_losses(weights.outputs(inputs), targets, examples.loss)
        loss = by_row.mean(1)
        checks.append(done)
        losses.append(to_numpy(loss))
        if record:
            outputs.append(to_numpy(weights.outputs(test)))
        progress(done, limit)
        fitted = (loss <= net.tolerance_for(examples)) & (by_row.amax(1) < _WORST_ROW)
        active = loss.isfinite() & ~fitted
        if done == limit or not active.any():
            break
        for _ in range(done, until):
            step(active)
        steps[active.cpu().numpy()] = until

    def final(codes: IntArray) -> FloatArray:
        return examples.restore(to_numpy(weights.outputs(_inputs(task, codes, place))))[:, None]

    return ReluRuns(
        final(task.test.codes),
        final(task.train.codes),
        examples.misfit(losses[-1]),
        steps,
        task,
        initial,
        weights,
        np.array(checks),
        np.array(losses),
        examples.restore(np.array(outputs)) if record else None,
    )


def _offsets(task: Task) -> IntArray:
    return np.cumsum([0, *map(len, task.items)])


def _inputs(task: Task, codes: IntArray, device: torch.device) -> torch.Tensor:
    """The input units that each row turns on: one a component, and the bias."""
    with_bias = np.column_stack([codes, np.zeros(len(codes), np.int64)])
    return torch.tensor(with_bias + _offsets(task), device=device)


def _check_size(task: Task, net: ReluNet, n_runs: int, batch_rows: int) -> None:
    cells = n_runs * net.width * max(batch_rows, 4 * int(_offsets(task)[-1]))
    if cells > _MAX_CELLS:
        raise LimitError(
            f"{n_runs:,} runs of {net.width:,} units would hold {cells:,} numbers at once, and the "
            f"limit is {_MAX_CELLS:,}. Use fewer runs or units, or the Adam optimizer."
        )


def _initial_weights(
    task: Task,
    net: ReluNet,
    n_outputs: int,
    generators: Sequence[np.random.Generator],
    device: torch.device,
) -> Weights:
    def draw(fan_in: int, fan_out: int) -> torch.Tensor:
        spread = net.scale * np.sqrt(2 / fan_in)
        values = np.array([rng.normal(0, spread, (fan_in, fan_out)) for rng in generators])
        return as_tensor(values, device)

    hidden = torch.nn.functional.pad(draw(int(_offsets(task)[-1]), net.width), (0, 0, 0, 1))
    readout = draw(net.width, n_outputs)
    return Weights(hidden, readout, readout.new_zeros(len(generators), 1, n_outputs))


def _gradients(
    weights: Weights, inputs: torch.Tensor, targets: torch.Tensor, loss: str
) -> tuple[torch.Tensor, Sequence[torch.Tensor]]:
    """Each run's loss on a batch, and its gradient with respect to each tensor of weights."""
    tracked = Weights(*(tensor.detach().requires_grad_() for tensor in weights))
    outputs = tracked.activations(inputs) @ tracked.readout + tracked.bias
    losses = row_losses(outputs, targets, loss).mean(1)
    return losses.detach(), torch.autograd.grad(losses.sum(), tracked)


def _descent(
    weights: Weights,
    inputs: torch.Tensor,
    targets: torch.Tensor,
    examples: Examples,
    net: ReluNet,
    task: Task,
) -> Stepper:
    # The kernel's diagonal bounds the curvature, so its inverse is a stable rate. The curvature
    # of cross-entropy also falls with the loss, which lets the rate rise.
    diagonal = float(net.tangent_similarities(task)[-1])
    loss, entropy = examples.loss, examples.entropy

    def step(active: torch.Tensor) -> None:
        losses, gradients = _gradients(weights, inputs, targets, loss)
        whole = (losses + entropy).clamp(1e-9, 0.25)
        flatness = torch.ones_like(losses) if loss == "squared" else 1 / whole
        rates = net.rate or (flatness / diagonal).clamp(max=_DESCENT_RATE[loss])
        for tensor, gradient in zip(weights, gradients, strict=True):
            tensor.addcmul_((active * rates)[:, None, None], gradient, value=-1)

    return step


def _adam(
    weights: Weights,
    inputs: torch.Tensor,
    targets: torch.Tensor,
    loss: str,
    net: ReluNet,
    limit: int,
    generators: Sequence[np.random.Generator],
) -> Stepper:
    optimizer = torch.optim.Adam(weights, lr=net.rate or _ADAM_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, limit)
    batches = _batches(len(inputs), generators, inputs.device)

    def step(active: torch.Tensor) -> None:
        rows = next(batches)
        _, gradients = _gradients(weights, inputs[rows], targets[rows], loss)
        finished = [tensor[~active] for tensor in weights]
        for tensor, gradient in zip(weights, gradients, strict=True):
            tensor.grad = gradient.contiguous()
        optimizer.step()
        schedule.step()
        for tensor, kept in zip(weights, finished, strict=True):
            tensor[~active] = kept

    return step


def _batches(
    n_rows: int, generators: Sequence[np.random.Generator], device: torch.device
) -> Iterator[torch.Tensor]:
    """Endless batches of row numbers, shape (n_runs, batch), each run in an order of its own."""
    while True:
        orders = np.array([rng.permutation(n_rows) for rng in generators])
        yield from torch.tensor(orders, device=device).tensor_split(-(-n_rows // _ADAM_BATCH), 1)
