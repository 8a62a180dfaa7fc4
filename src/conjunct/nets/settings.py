"""How each network is built and trained. Nothing here needs PyTorch."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np

from conjunct._core.errors import InputError, require_choice
from conjunct._core.types import FloatArray
from conjunct.nets.runs import Examples, Loss, require_positive
from conjunct.tasks.task import Task

Optimizer: TypeAlias = Literal["descent", "adam"]

RICH, LAZY = 1e-6, 1.0
DESCENT_ROWS = 300
"""Past this many training rows, full-batch descent is too slow to be the default."""


@dataclass(frozen=True, kw_only=True)
class ReluNet:
    """A network with one hidden layer of ReLU units, on one-hot items.

    Attributes:
        scale: Weights start with standard deviation ``scale * sqrt(2 / fan_in)``, and biases
            at 0. At 1 the network is lazy, and at 1e-6 it is rich.
        width: The number of hidden units.
        loss: By default squared for numbers and cross-entropy for classes.
        optimizer: Full-batch ``"descent"``, or ``"adam"`` on batches of 64. By default
            descent for up to 300 training rows.
        rate: The learning rate. Descent picks a stable one by default, and Adam takes 0.003.
        steps: The most steps to take: by default 20,000 of descent or 6,000 of Adam.
        tolerance: A run stops at this training loss: by default 1e-4 if it is squared. For
            cross-entropy it is 1e-3, or 0.03 at a scale of 0.5 and over: that loss drives the
            outputs up without end, until even a lazy network starts to learn features.
        standardize: Whether to train on numbers with mean 0 and variance 1.
    """

    scale: float = LAZY
    width: int = 1000
    loss: Loss | None = None
    optimizer: Optimizer | None = None
    rate: float | None = None
    steps: int | None = None
    tolerance: float | None = None
    standardize: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "width", "rate", "steps", "tolerance")
        if not 1e-12 <= self.scale <= 1e3:
            raise InputError(f"scale must be from 1e-12 to 1000, but got {self.scale}.")
        if self.optimizer is not None:
            require_choice("optimizer", self.optimizer, get_args(Optimizer))

    @property
    def is_lazy(self) -> bool:
        """Whether the weights start large enough for the tangent kernel to describe training."""
        return self.scale >= 0.5

    def optimizer_for(self, task: Task) -> Optimizer:
        """The optimizer asked for, or else the default for a task of this size."""
        return self.optimizer or ("descent" if len(task.train) <= DESCENT_ROWS else "adam")

    def tolerance_for(self, examples: Examples) -> float:
        """The tolerance asked for, or else the default: never over 5% of a constant's loss."""
        usual = 1e-4 if examples.loss == "squared" else 0.03 if self.is_lazy else 1e-3
        return self.tolerance or min(usual, 0.05 * examples.baseline)

    def tangent_similarities(self, task: Task) -> FloatArray:
        """The expected tangent kernel at the start, for rows that share 0, 1, ... components.

        It is the inner product of two rows' gradients, summed over the readout weights, the
        hidden weights with their biases, and the output's bias.
        """
        n_components = len(task.components)
        shared = np.arange(n_components + 1)
        angle = np.arccos(shared / n_components)
        variance = self.scale**2 * 2 * n_components / sum(map(len, task.items))
        both_active = (np.pi - angle) / (2 * np.pi)
        product = variance * (np.sin(angle) / (2 * np.pi) + both_active * np.cos(angle))
        return np.asarray(self.width * product + 2 * self.scale**2 * (shared + 1) * both_active + 1)


@dataclass(frozen=True, kw_only=True)
class ConvNet:
    """A convolutional network on handwritten digits. The defaults are the small size.

    Attributes:
        distance: How far each component's digit lies to the right of the last, in MNIST's
            pixels. A digit is 28 wide.
        shrink: Images are this many times smaller on each side than MNIST's.
        convolutions: Each layer's filters, kernel size and stride. Max pooling follows them.
        dense: The units of each dense layer.
        loss: By default squared for numbers and cross-entropy for classes.
        rate: Adam's highest learning rate, reached after a warm-up and then decayed to 0.
        steps: The number of steps.
        batch: The number of images in a step.
        samples: The number of training images composed, from which batches are drawn.
        draws: The number of images that each row is tested with.
    """

    distance: int = 20
    shrink: int = 2
    convolutions: tuple[tuple[int, int, int], ...] = ((16, 5, 2), (32, 3, 1))
    dense: tuple[int, ...] = (128, 256)
    loss: Loss | None = None
    rate: float = 2e-3
    steps: int = 1000
    batch: int = 64
    samples: int = 50_000
    draws: int = 40

    def __post_init__(self) -> None:
        require_positive(self, "shrink", "rate", "steps", "batch", "samples", "draws")
        if not 0 <= self.distance <= 280:
            raise InputError(f"distance must be from 0 to 280 pixels, but got {self.distance}.")

    @classmethod
    def paper(cls, *, samples: int = 20_000, epochs: int = 100, **changes: Any) -> Self:
        """The size in Lippl and Stachenfeld's Appendix C.1."""
        layers = ((32, 5, 1), (32, 5, 1), (64, 5, 1), (64, 5, 1))
        size = cls(shrink=1, convolutions=layers, dense=(512, 1024), rate=3e-4, draws=100)
        budget: dict[str, Any] = {"samples": samples, "steps": samples * epochs // size.batch}
        return replace(size, **budget | changes)


NAMED_NETS: dict[str, ReluNet | ConvNet] = {
    "rich": ReluNet(scale=RICH),
    "lazy": ReluNet(scale=LAZY),
    "convnet": ConvNet(),
}


@dataclass(frozen=True, kw_only=True)
class Rnn:
    """A simple recurrent network of tanh units, trained with Adagrad to predict the next word.

    Attributes:
        one_hot: Feed words straight to the recurrent layer, with no layer of embeddings between.
    """

    width: int = 64
    one_hot: bool = False
    rate: float = 0.06
    batch: int = 64
    epochs: int = 4

    def __post_init__(self) -> None:
        require_positive(self, "width", "rate", "batch", "epochs")


@dataclass(frozen=True, kw_only=True)
class Transformer:
    """One GPT-2 block with one head and tied embeddings, trained with Adam at a decaying rate.

    Attributes:
        spread: The standard deviation of the initial weights.
    """

    width: int = 32
    feed_forward: int = 128
    spread: float = 0.003
    dropout: float = 0.1
    rate: float = 0.01
    batch: int = 128
    epochs: int = 15

    def __post_init__(self) -> None:
        require_positive(self, "width", "feed_forward", "spread", "rate", "batch", "epochs")
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be at least 0 and under 1, but got {self.dropout}.")


@dataclass(frozen=True, kw_only=True)
class Word2Vec:
    """Skip-gram word vectors."""

    width: int = 32
    window: int = 4
    epochs: int = 2

    def __post_init__(self) -> None:
        require_positive(self, "width", "window", "epochs")
