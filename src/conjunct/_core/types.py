"""Array and callback types."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]

Term: TypeAlias = tuple[str, ...]
"""A set of components by name, in the order of the task's components."""

Progress: TypeAlias = Callable[[int, int | None], None]
"""Called with the steps done so far and their total, where that is known."""


def no_progress(done: int, total: int | None) -> None:
    """The default progress callback, which reports nothing."""
