"""A job is one call of a function. Its key says whether that call has been made before."""

import hashlib
import json
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any, Literal, TypeAlias

import pandas as pd
from threadpoolctl import threadpool_limits

from conjunct._core.errors import ConjunctError, MissingExtraError
from conjunct._core.results import plain

Status: TypeAlias = Literal["done", "failed", "missing extra"]

# Thread limits and PyTorch's generator belong to the process, so its jobs take turns.
_ONE_AT_A_TIME = threading.Lock()


@cache
def package_version() -> str:
    """The installed version of conjunct."""
    return version("conjunct")


@dataclass(frozen=True)
class Input:
    """A value that travels to the worker with its job, and the digest of its content."""

    value: Any
    digest: str


@dataclass(frozen=True, eq=False)
class Job:
    """One call, ``function(**settings, **inputs)``.

    Attributes:
        function: Defined at the top of a module. It returns tables by name, each a DataFrame or
            a list of records, of numbers, text and booleans. Its arguments must settle them.
        settings: Arguments that JSON can hold. They become the first columns of its tables.
        inputs: Larger arguments, which count towards the key by their content.
        labels: More first columns, which are no arguments and no part of the key.
    """

    function: Callable[..., Mapping[str, Any]]
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Input] = field(default_factory=dict)
    labels: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that the result depends on."""
        return {
            "function": f"{self.function.__module__}.{self.function.__qualname__}",
            "settings": plain(self.settings),
            "inputs": {name: given.digest for name, given in self.inputs.items()},
            "conjunct": package_version(),
        }

    @cached_property
    def key(self) -> str:
        """A digest of ``identity``."""
        return hashlib.sha256(json.dumps(self.identity, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Outcome:
    """How a job ended.

    Attributes:
        tables: By name and then by column, as plain values. It is what gets saved, so a run that
            is read back equals a fresh one. Numbers that are not finite are ``None``.
    """

    status: Status
    tables: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    error: str = ""
    seconds: float = 0.0


def execute(job: Job, expected_version: str) -> Outcome:
    """Run a job on one thread, so that its sums do not depend on the machine's cores."""
    if package_version() != expected_version:
        problem = f"the worker has conjunct {package_version()}, not {expected_version}."
        return Outcome("failed", error=problem)
    inputs = {name: given.value for name, given in job.inputs.items()}
    with _ONE_AT_A_TIME, threadpool_limits(1):
        start = time.perf_counter()
        try:
            returned = job.function(**job.settings, **inputs)
            tables = {name: plain(pd.DataFrame(t).to_dict("list")) for name, t in returned.items()}
            json.dumps(tables)  # What cannot be saved fails this run, not the whole sweep.
        except MissingExtraError as error:
            return Outcome("missing extra", error=str(error))
        except Exception as error:
            return failure(error)
        return Outcome("done", tables, seconds=time.perf_counter() - start)


def failure(error: BaseException) -> Outcome:
    """The outcome of a job that raised an error, told in one line."""
    kind = "" if isinstance(error, ConjunctError) else f"{type(error).__name__}: "
    return Outcome("failed", error=kind + " ".join(str(error).split()))
