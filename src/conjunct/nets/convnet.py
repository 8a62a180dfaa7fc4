"""The convolutional network, which sees each item as a handwritten digit."""

import hashlib
import math
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from conjunct._core.errors import LimitError
from conjunct._core.types import FloatArray, IntArray, Progress, no_progress
from conjunct.nets._torch import as_tensor, find_device, row_losses, seeded, to_numpy, torch
from conjunct.nets.checkpoints import Checkpoint, Checkpoints
from conjunct.nets.digits import Canvas, Digits, assign_digits, packaged_digits
from conjunct.nets.runs import Examples, Runs
from conjunct.nets.settings import ConvNet
from conjunct.tasks.task import Task

_SECONDS_A_CHECKPOINT = 60
_WARM_UP = 0.05
_CHUNK = 128
_MAX_IMAGES = 2_000_000


@dataclass(frozen=True, eq=False)
class ConvRuns(Runs):
    """Trained ConvNets. Their outputs are for images never seen in training.

    Attributes:
        models: Each run's network, whose layers are ``convolutions``, ``dense`` and ``readout``.
        canvases: Each run's source of test images, with its own assignment of digits to items.
    """

    models: tuple[torch.nn.Module, ...]
    canvases: tuple[Canvas, ...]


def train_convnet(
    task: Task,
    net: ConvNet,
    seeds: Sequence[int],
    *,
    digits: Digits | None = None,
    checkpoints: Checkpoints | None = None,
    device: str = "cpu",
    progress: Progress = no_progress,
) -> ConvRuns:
    """Train one network a seed, each with its own assignment of digits to items.

    With ``checkpoints``, a run is saved every minute and when it ends, and
    starts from where it was last saved. On a CPU, it ends as it would have without the break.
    """
    place = find_device(device)
    examples = Examples.of(task, net.loss, standardize=True)
    _check_size(task, net)
    digits = digits or packaged_digits()
    runs = [_Run(task, examples, net, digits, seed, place) for seed in seeds]
    for run in runs:
        for _ in run.train(checkpoints):
            progress(sum(each.step for each in runs), len(runs) * net.steps)
    return ConvRuns(
        examples.restore(np.array([run.outputs(task.test.codes) for run in runs])),
        examples.restore(np.array([run.outputs(task.train.codes) for run in runs])),
        examples.misfit(np.array([run.training_loss() for run in runs])),
        np.array([run.step for run in runs]),
        tuple(run.model for run in runs),
        tuple(run.test_canvas for run in runs),
    )


def build_convnet(net: ConvNet, shape: tuple[int, int, int], n_outputs: int) -> torch.nn.Module:
    """The layers for images of shape (channels, height, width), with He's initial weights."""
    nn = torch.nn
    convolutions, size = nn.Sequential(), shape[0]
    for filters, kernel, stride in net.convolutions:
        convolutions += nn.Sequential(
            nn.Conv2d(size, filters, kernel, stride, kernel // 2), nn.ReLU()
        )
        size = filters
    convolutions += nn.Sequential(nn.MaxPool2d(2), nn.Flatten())
    dense, size = nn.Sequential(), convolutions(torch.zeros(1, *shape)).shape[1]
    for units in net.dense:
        dense += nn.Sequential(nn.Linear(size, units), nn.ReLU())
        size = units
    readout = nn.Linear(size, n_outputs)
    model = nn.Sequential(OrderedDict(convolutions=convolutions, dense=dense, readout=readout))
    for name, parameter in model.named_parameters():
        (nn.init.zeros_ if name.endswith("bias") else nn.init.kaiming_normal_)(parameter)
    return model


def _check_size(task: Task, net: ConvNet) -> None:
    images = (len(task.train) + len(task.test)) * net.draws
    if images > _MAX_IMAGES:
        raise LimitError(
            f"testing the ConvNet on this table takes {images:,} images, and the limit is "
            f"{_MAX_IMAGES:,}. Use fewer rows, or a ReLU network."
        )


class _Run:
    """One network, its images and its optimizer."""

    def __init__(
        self,
        task: Task,
        examples: Examples,
        net: ConvNet,
        digits: Digits,
        seed: int,
        device: torch.device,
    ) -> None:
        self.examples, self.net, self.seed, self.device = examples, net, seed, device
        self.rng = np.random.default_rng(seed)
        assignment = assign_digits(task, self.rng)
        self.canvas, self.test_canvas = (
            Canvas(images, assignment, distance=net.distance, shrink=net.shrink)
            for images in (digits.train, digits.test)
        )
        self.rows = self.rng.permutation(max(net.samples, len(examples.codes))) % len(
            examples.codes
        )
        self.picks = self.canvas.pick(examples.codes[self.rows], self.rng)
        with seeded(seed, device):
            self.model = build_convnet(net, self.canvas.shape, examples.targets.shape[1])
        self.model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimizer = torch.optim.Adam(self.model.parameters(), fused=True)
        self.step = 0
        digest = hashlib.sha256(repr((replace(net, draws=1), seed, self.canvas.shape)).encode())
        for array in (examples.targets, self.picks, digits.train.images, digits.train.labels):
            digest.update(array.tobytes())
        self.key = digest.hexdigest()[:20]

    def train(self, checkpoints: Checkpoints | None) -> Iterator[None]:
        """Take the steps that are left, pausing after each."""
        if checkpoints is not None and (saved := checkpoints.load(self.key)):
            self._restore(saved)
        last_saved, finite = time.monotonic(), True
        while finite and self.step < self.net.steps:
            finite = self._advance()
            due = time.monotonic() - last_saved >= _SECONDS_A_CHECKPOINT
            if checkpoints is not None and (due or self.step == self.net.steps):
                checkpoints.save(self.key, self._checkpoint())
                last_saved = time.monotonic()
            yield

    def outputs(self, codes: IntArray) -> FloatArray:
        """Shape (n_draws, n_rows, n_outputs), on test images."""
        picks = self.test_canvas.pick(np.tile(codes, (self.net.draws, 1)), self.rng)
        outputs = to_numpy(self._predict(self.test_canvas, picks))
        return outputs.reshape(self.net.draws, len(codes), self.examples.targets.shape[1])

    def training_loss(self) -> float:
        """The mean loss on the first thousand training images."""
        samples = np.arange(min(1000, len(self.rows)))
        return float(self._loss(self._predict(self.canvas, self.picks[samples]), samples))

    def _advance(self) -> bool:
        """Take a step, and say whether its loss was finite."""
        # The batch and the rate depend on the step alone, so a checkpoint needs no random state.
        rng = np.random.default_rng([self.seed, 1, self.step])
        samples = rng.integers(len(self.rows), size=self.net.batch)
        part = (self.step + 0.5) / self.net.steps
        self.optimizer.param_groups[0]["lr"] = self.net.rate * min(
            part / _WARM_UP, (1 - part) / (1 - _WARM_UP)
        )
        loss = self._loss(self._forward(self.canvas, self.picks[samples]), samples)
        self.optimizer.zero_grad()
        torch.autograd.backward(loss)
        self.optimizer.step()
        self.step += 1
        return math.isfinite(loss.item())

    def _forward(self, canvas: Canvas, picks: IntArray) -> torch.Tensor:
        images = torch.from_numpy(canvas.draw(picks))
        outputs: torch.Tensor = self.model(
            images.to(self.device, memory_format=torch.channels_last)
        )
        return outputs

    def _predict(self, canvas: Canvas, picks: IntArray) -> torch.Tensor:
        with torch.no_grad():
            chunks = np.array_split(picks, len(picks) // _CHUNK + 1)
            return torch.cat([self._forward(canvas, chunk) for chunk in chunks])

    def _loss(self, outputs: torch.Tensor, samples: IntArray) -> torch.Tensor:
        targets = as_tensor(self.examples.targets[self.rows[samples]], self.device)
        return row_losses(outputs, targets, self.examples.loss).mean()

    def _checkpoint(self) -> Checkpoint:
        arrays = {}
        for name, parameter in self.model.named_parameters():
            for part, tensor in {"value": parameter, **self.optimizer.state[parameter]}.items():
                arrays[f"{name}/{part}"] = to_numpy(tensor)
        return Checkpoint(self.step, arrays)

    def _restore(self, checkpoint: Checkpoint) -> None:
        for name, parameter in self.model.named_parameters():
            saved = {
                part: torch.tensor(checkpoint.arrays[f"{name}/{part}"], device=self.device)
                for part in ("value", "step", "exp_avg", "exp_avg_sq")
            }
            parameter.data.copy_(saved.pop("value"))
            # Fused Adam needs its moments laid out in memory as their parameter is.
            self.optimizer.state[parameter] = {"step": saved.pop("step")} | {
                part: torch.empty_like(parameter).copy_(moment) for part, moment in saved.items()
            }
        self.step = checkpoint.step
