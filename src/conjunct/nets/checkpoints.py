"""What a long run saves, so that it can go on after being stopped."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from conjunct._core.types import FloatArray


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A run after ``step`` steps: its weights and its optimizer's state, by name."""

    step: int
    arrays: Mapping[str, FloatArray]


class Checkpoints(Protocol):
    """Keeps each run's latest checkpoint, under a digest of all that decides the run."""

    def load(self, key: str) -> Checkpoint | None:
        """The run's latest checkpoint, if it has one."""
        ...

    def save(self, key: str, checkpoint: Checkpoint) -> None:
        """Replace the run's checkpoint."""
        ...
