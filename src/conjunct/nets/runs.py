"""What networks that train on a task have in common: their examples, and their outcome."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, get_args

import numpy as np
import pandas as pd
from scipy.special import entr

from conjunct._core.errors import InputError, require_choice
from conjunct._core.types import FloatArray, IntArray
from conjunct.tasks.task import Task

Loss: TypeAlias = Literal["squared", "cross-entropy"]


@dataclass(frozen=True, eq=False)
class Runs:
    """Networks trained alike from different seeds.

    Attributes:
        test_outputs: Shape (n_runs, n_draws, n_test_rows, n_outputs), laid out as
            ``Task.encoded``. A draw shows each row once: with new images, if it has any.
        train_outputs: The same for the training rows.
        misfit: Shape (n_runs,). The last training loss as a share of the best constant's:
            0 for a perfect fit, about 1 if nothing was learned, NaN if the run diverged.
        steps: Shape (n_runs,). How many steps each run took.
    """

    test_outputs: FloatArray
    train_outputs: FloatArray
    misfit: FloatArray
    steps: IntArray


@dataclass(frozen=True, eq=False)
class Examples:
    """A task's training rows as a network meets them.

    Attributes:
        codes: Shape (n_rows, n_components), mirror images included.
        targets: Shape (n_rows, n_outputs). Replicates all carry their mean, which leaves the
            gradient as it was and lets the loss reach 0.
        loss: The loss to train with.
        shift: What was subtracted from the targets.
        scale: What they were then divided by.
    """

    codes: IntArray
    targets: FloatArray
    loss: Loss
    shift: float
    scale: float

    @classmethod
    def of(cls, task: Task, loss: Loss | None, *, standardize: bool) -> Self:
        """The examples of a task. With ``standardize``, numbers get mean 0 and variance 1."""
        if task.target is None or not len(task.train):
            raise InputError("a network needs training rows with targets. Name one with --target.")
        rows = task.mirrored(task.train)
        shift, scale = 0.0, 1.0
        if standardize and task.classes is None:
            shift, scale = float(rows.y.mean()), float(rows.y.std()) or 1.0
        targets = pd.DataFrame((task.encoded(rows.y) - shift) / scale)
        means = targets.groupby(list(rows.codes.T)).transform("mean").to_numpy(float)
        return cls(rows.codes, means, loss_for(task, loss), shift, scale)

    def restore(self, outputs: FloatArray) -> FloatArray:
        """A network's outputs in the units of the task."""
        return outputs.astype(np.float64) * self.scale + self.shift

    @property
    def entropy(self) -> float:
        """The part of the loss that replicates' disagreement accounts for, and that is left out."""
        return 0.0 if self.loss == "squared" else float(_entropy(self.targets).mean(axis=0).sum())

    @property
    def baseline(self) -> float:
        """The loss of the best constant, or 1 if that is perfect."""
        if self.loss == "squared":
            loss = float(self.targets.var(axis=0, dtype=float).sum())
        else:
            loss = float(_entropy(self.targets.mean(axis=0)).sum()) - self.entropy
        return loss if loss > 1e-12 else 1.0

    def misfit(self, losses: FloatArray) -> FloatArray:
        """Training losses as shares of the baseline; NaN where they are not finite."""
        return np.where(np.isfinite(losses), losses, np.nan) / self.baseline


def loss_for(task: Task, loss: Loss | None) -> Loss:
    """The loss asked for; by default squared for numbers and cross-entropy for classes."""
    if loss is None:
        return "squared" if task.classes is None else "cross-entropy"
    require_choice("loss", loss, get_args(Loss))
    if loss == "cross-entropy" and task.classes is None:
        raise InputError(f"cross-entropy needs classes, but {task.target!r} holds numbers.")
    return loss


def require_positive(settings: object, *names: str) -> None:
    """Refuse a setting that is given and is not a finite number above 0."""
    for name in names:
        value = getattr(settings, name)
        if value is not None and not 0 < value < np.inf:
            raise InputError(f"{name} must be a number above 0, but got {value}.")


def _entropy(targets: FloatArray) -> FloatArray:
    return np.asarray(entr((1 + targets) / 2) + entr((1 - targets) / 2))
