"""Options that many commands take, and the means to share whole groups of them."""

import csv
import dataclasses
import functools
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from conjunct._core.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of every random step.")]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each field of a command's dataclass parameters as an option of its own."""
    parameters = inspect.signature(command).parameters.values()

    def flatten(parameter: inspect.Parameter) -> list[inspect.Parameter]:
        if not _is_group(parameter):
            return [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)]
        return [leaf for member in _members(parameter) for leaf in flatten(member)]

    def gather(parameter: inspect.Parameter, values: dict[str, Any]) -> Any:
        if not _is_group(parameter):
            return values[parameter.name]
        members = {member.name: gather(member, values) for member in _members(parameter)}
        return parameter.annotation(**members)

    @functools.wraps(command)
    def flat_command(**values: Any) -> None:
        command(**{parameter.name: gather(parameter, values) for parameter in parameters})

    flat = [leaf for parameter in parameters for leaf in flatten(parameter)]
    flat_command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    flat_command.__annotations__ = {leaf.name: leaf.annotation for leaf in flat}
    return flat_command


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)


def _members(group: inspect.Parameter) -> list[inspect.Parameter]:
    return list(inspect.signature(group.annotation).parameters.values())


def split_items(text: str) -> list[str]:
    """``a,"b,c",`` as ``["a", "b,c", ""]``."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return [cell.strip() for cell in cells]


def split_names(text: str | None) -> list[str]:
    """``"a, b"`` as ``["a", "b"]``. A name that holds a comma goes in double quotes."""
    return [name for name in split_items(text or "") if name]


def split_conjunction(flag: str, text: str) -> dict[str, str]:
    """``a=x,b=3,5-y`` as ``{"a": "x", "b": "3,5-y"}``: a comma parts only before a ``NAME=``."""
    pairs = split_pairs(flag, re.split(r",(?=[^,]*=)", text))
    if len(dict(pairs)) < len(pairs):
        raise InputError(f"{flag} takes one item of each component, but got {text!r}.")
    return dict(pairs)


def split_pairs(flag: str, texts: Sequence[str] | None) -> list[tuple[str, str]]:
    """The ``KEY=VALUE`` arguments of a repeatable flag."""
    pairs = []
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{flag} takes NAME=VALUE, but got {text!r}.")
        pairs.append((key.strip(), value.strip()))
    return pairs
