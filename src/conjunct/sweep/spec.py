"""A sweep's TOML file: check its keys, and multiply out its lists."""

import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from conjunct._core.errors import InputError, LimitError, hint
from conjunct.io.encoding import open_text
from conjunct.io.files import PathLike

VERSION = 1
MAX_RUNS = 100_000

Entry: TypeAlias = dict[str, Any]

_NUMBER = (int, float)
_ITEM = (str, int, float, bool)
READ_KEYS = {
    **dict.fromkeys(("sheet", "encoding", "delimiter", "decimal"), (str,)),
    "header_row": (int,),
    "columns": (list,),
    "where": (dict,),
}
FRAME_KEYS = {
    **dict.fromkeys(("letters", "target", "target_type", "split"), (str,)),
    **dict.fromkeys(("components", "symmetric", "excluded_classes"), (list,)),
    "test_value": _ITEM,
    "train_rows": (int,),
}
SCHEME_KEYS = {"scheme": (str,), "test_fraction": _NUMBER}
_TABLE_KEYS = dict.fromkeys(("file", "test", "name"), (str,)) | READ_KEYS | FRAME_KEYS | SCHEME_KEYS
_BUILT_IN_KEYS = {"task": (str,), "set": (dict,), "name": (str,)}
_KERNEL_KEYS = {"geometry": (str,), "readout": (str,), "alpha": _NUMBER, "intercept": (bool,)}
_NET_KEYS = {
    **dict.fromkeys(("net", "loss", "optimizer"), (str,)),
    **dict.fromkeys(("steps", "width", "distance"), (int,)),
    **dict.fromkeys(("rate", "scale"), _NUMBER),
}
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list of names in quotes",
    dict: "a table such as { name = 1 }",
}


@dataclass(frozen=True)
class Spec:
    """The three axes of a sweep. No list of alternatives is left in an entry."""

    tasks: tuple[Entry, ...]
    models: tuple[Entry, ...]
    seeds: Sequence[int]


def read_spec(path: PathLike) -> Spec:
    """Read a sweep's file. Every error names the file and the entry."""
    with open_text(path) as text:
        source = text.stream.read()
    try:
        return _spec(tomllib.loads(source))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{text.name} is not TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"{text.name}: {error}") from None


def _spec(content: Entry) -> Spec:
    known = ("version", "seeds", "tasks", "models")
    if content.get("version", VERSION) != VERSION:
        raise InputError(f"this release reads version {VERSION}, not {content['version']!r}.")
    for key in content.keys() - set(known):
        raise InputError(f"there is no key {key!r}. {hint(key, known)}")
    tasks = [
        point
        for place, entry in _entries(content, "tasks", [], shorthand="task")
        for point in _points(place, entry, _BUILT_IN_KEYS if "task" in entry else _TABLE_KEYS)
    ]
    models = [
        point
        for place, entry in _entries(content, "models", [{}], shorthand="geometry")
        for point in _points(place, entry, _NET_KEYS if "net" in entry else _KERNEL_KEYS)
    ]
    if not all("task" in entry or "file" in entry for entry in tasks):
        raise InputError('each [[tasks]] needs task = "NAME", or file = "PATH" for a table.')
    seeds = _seeds(content.get("seeds", 1))
    _check_size(len(tasks) * len(models) * len(seeds))
    return Spec(tuple(tasks), tuple(models), seeds)


def _entries(
    content: Entry, key: str, default: list[Entry], shorthand: str
) -> Iterator[tuple[str, Entry]]:
    entries = content.get(key, default)
    if not isinstance(entries, list) or not entries:
        raise InputError(f"list at least one of the {key}, each under [[{key}]].")
    for number, entry in enumerate(entries, start=1):
        yield f"[[{key}]] number {number}", entry if isinstance(entry, dict) else {shorthand: entry}


def _seeds(value: object) -> Sequence[int]:
    if type(value) is int and value > 0:
        _check_size(value)
        return range(value)
    if isinstance(value, list) and value and all(type(s) is int and s >= 0 for s in value):
        return list(dict.fromkeys(value))
    raise InputError(f"seeds takes a count, or a list such as [0, 1, 2], but got {value!r}.")


def _points(place: str, entry: Entry, keys: Mapping[str, tuple[type, ...]]) -> list[Entry]:
    """Every way to pick one value from each of an entry's lists."""
    axes = {}
    for key, value in entry.items():
        name = key.replace("-", "_")
        if name not in keys:
            raise InputError(f"{place} has no key {key!r}. {hint(name, keys)}")
        axes[name] = _alternatives(name, value, keys[name])
        if not axes[name] or not all(_is_of(option, keys[name]) for option in axes[name]):
            kind = _KINDS[keys[name][-1] if keys[name] is _NUMBER else keys[name][0]]
            raise InputError(f"{place}: {key} takes {kind}, but got {value!r}.")
    return _product(axes)


def _alternatives(name: str, value: Any, types: tuple[type, ...]) -> list[Any]:
    if name == "set" and isinstance(value, dict):
        return _product({key: v if isinstance(v, list) else [v] for key, v in value.items()})
    if name == "geometry":
        options = value if isinstance(value, list) and not _is_numbers(value) else [value]
        return [",".join(map(str, option)) if _is_numbers(option) else option for option in options]
    return value if isinstance(value, list) and list not in types else [value]


def _is_numbers(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(type(v) in _NUMBER for v in value)


def _is_of(value: object, types: tuple[type, ...]) -> bool:
    names = value if isinstance(value, list) else []
    return type(value) in types and all(isinstance(name, str) for name in names)


def _product(axes: Mapping[str, list[Any]]) -> list[Entry]:
    _check_size(math.prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _check_size(runs: int) -> None:
    if runs > MAX_RUNS:
        raise LimitError(f"a sweep has at most {MAX_RUNS:,} runs. Divide it among several files.")
