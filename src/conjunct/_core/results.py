"""Results are frozen dataclasses that convert to JSON and to DataFrames."""

import dataclasses
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    """The base of every result. Fields declared with ``repr=False`` stay out of the JSON."""

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """The result as a table."""

    def to_dict(self) -> dict[str, Any]:
        """The result as plain Python values, with ``None`` for numbers that are not finite."""
        return _plain_fields(self)

    def to_json(self) -> str:
        """The result as one strict JSON object."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)


def with_columns(frame: "pd.DataFrame", added: Mapping[str, Any]) -> "pd.DataFrame":
    """Add columns to the user's. One of theirs with the same name gets ``input_`` before it."""
    for name in added:
        free = name
        while free in frame.columns:
            free = f"input_{free}"
        frame = frame.rename(columns={name: free})
    return frame.assign(**added)


def plain(value: Any) -> Any:
    """Turn dataclasses, arrays and tuples, at any depth, into values that JSON can hold."""
    if isinstance(value, Result):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return _plain_fields(value)
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _plain_fields(record: Any) -> dict[str, Any]:
    fields = dataclasses.fields(record)
    return {field.name: plain(getattr(record, field.name)) for field in fields if field.repr}
