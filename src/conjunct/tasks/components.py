"""Turn a table's columns, or the letters of one column, into components."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from conjunct._core.errors import InputError, hint, quoted
from conjunct._core.grouping import distinct
from conjunct._core.types import IntArray
from conjunct.tasks.columns import (
    as_text,
    counted,
    encode,
    factorize,
    find_column,
    fold,
    locate,
    loosely,
    source_of,
)
from conjunct.tasks.division import SPLIT_WORDS
from conjunct.tasks.numbers import looks_numeric

_SAMPLE_ROWS = 20_000
_FEW_NUMBERS = 30
_MOST_COMPARED = 40


@dataclass(frozen=True)
class Components:
    """The components of one or more frames.

    Attributes:
        names: The columns that hold items.
        items: For each component, its items in natural order.
        codes: For each frame, shape (n_rows, n_components): each item's position in ``items``.
    """

    names: tuple[str, ...]
    items: tuple[tuple[str, ...], ...]
    codes: tuple[IntArray, ...]


def component_columns(frame: pd.DataFrame, components: Sequence[str] | None) -> tuple[str, ...]:
    """The frame's spelling of the components. With none named, an error that suggests some."""
    if components is None or len(components) == 0:
        example = _suggestion(frame.iloc[:: len(frame) // _SAMPLE_ROWS + 1])
        raise InputError(
            f"name the columns of {source_of(frame)} that hold items{example}. "
            f"Its columns are {quoted(frame.columns, 40)}."
        )
    asked = [components] if isinstance(components, str) else components
    names = tuple(find_column(frame, name) for name in asked)
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"the component {name!r} is named twice. Name each once.")
    return names


def read_components(
    frames: Sequence[pd.DataFrame], names: Sequence[str], shared: Sequence[str] = ()
) -> Components:
    """Code the items of the named columns. The ``shared`` ones get one list of items."""
    groups = [[name] for name in names if name not in shared] + ([list(shared)] if shared else [])
    codes = [np.empty((len(frame), len(names)), np.intp) for frame in frames]
    items: dict[str, tuple[str, ...]] = {}
    for group in groups:
        places = list(itertools.product(range(len(frames)), group))
        columns, found = encode(*(frames[part][name] for part, name in places))
        items |= dict.fromkeys(group, found)
        for (part, name), column in zip(places, columns, strict=True):
            codes[part][:, names.index(name)] = column
    return Components(tuple(names), tuple(items[name] for name in names), tuple(codes))


def find_component(names: Sequence[str], name: str) -> str:
    """A component as ``names`` spells it, or an error with the nearest one."""
    found = [name] if name in names else [known for known in names if fold(known) == fold(name)]
    if not found:
        raise InputError(f"{name!r} is not a component. {hint(name, names)}")
    return found[0]


def item_code(component: str, items: Sequence[str], value: object) -> int:
    """A value's position among a component's items, or an error with the nearest item."""
    item = as_text(value)
    if item not in items:
        raise InputError(f"{component!r} has no item {item!r}. {hint(item, items)}")
    return items.index(item)


def symmetric_pair(names: Sequence[str], symmetric: Sequence[str]) -> tuple[str, str]:
    """The two components whose order means nothing, as ``names`` spells them."""
    pair = [find_component(names, name) for name in symmetric]
    if len(pair) != 2 or pair[0] == pair[1]:
        raise InputError(f"--symmetric takes two different components, but got {quoted(pair)}.")
    return pair[0], pair[1]


def unpack_letters(
    frames: Sequence[pd.DataFrame], column: str
) -> tuple[list[pd.DataFrame], tuple[str, ...]]:
    """Add a column for each position that varies in a packed column, and return their names."""
    parts = [factorize(frame[column]) for frame in frames]
    lengths = [np.array([len(word) for word in words], int)[codes] for codes, words in parts]
    usual = int(np.bincount(np.concatenate(lengths)).argmax())
    for frame, length in zip(frames, lengths, strict=True):
        for row in np.flatnonzero(length != usual)[:1]:
            raise InputError(
                f"{locate(frame, row)}: {column!r} has {counted(length[row], 'letter')} here and "
                f"{usual} in most rows. --letters needs one length: align them, or use --where."
            )
    width = max(usual, 1)
    letters = [np.array(words, f"U{width}").view("U1").reshape(-1, width) for _, words in parts]
    first = next(block[0] for block in letters if len(block))
    varying = np.flatnonzero(np.any([(block != first).any(axis=0) for block in letters], axis=0))
    if not varying.size:
        raise InputError(f"no position of {column!r} varies, so --letters finds no components.")
    names = tuple(f"{column}_{position + 1}" for position in varying)
    unpacked = []
    for frame, (codes, _), block in zip(frames, parts, letters, strict=True):
        added = {n: pd.Categorical(block[:, p])[codes] for n, p in zip(names, varying, strict=True)}
        kept = frame.drop(columns=list(names), errors="ignore")
        unpacked.append(pd.concat([kept, pd.DataFrame(added, frame.index)], axis="columns"))
        unpacked[-1].attrs = frame.attrs
    return unpacked, names


def letter_position(component: str) -> int:
    """Where a component that ``unpack_letters`` made lies in the packed column, from 0."""
    return int(component.rpartition("_")[2]) - 1


def pack_letters(letters: pd.DataFrame, example: str) -> list[str]:
    """Undo ``unpack_letters``. The positions that never vary come from an example."""
    words = np.tile(np.array(list(example)), (len(letters), 1))
    words[:, [letter_position(name) for name in letters.columns]] = letters.to_numpy("U1")
    return list(words.view(f"U{len(example)}")[:, 0].tolist())


def component_notes(components: Components) -> Iterator[str]:
    """What is odd about the components, though not wrong."""
    codes = np.concatenate(components.codes)
    varied = {}
    for name, items, column in zip(components.names, components.items, codes.T, strict=True):
        n_items = np.count_nonzero(np.bincount(column))
        if n_items == 1:
            yield f"{name!r} never varies, so it tells no rows apart."
        elif n_items == len(column) > 2:
            yield f"{name!r} differs in every row, like an identifier: none of its items recurs."
        else:
            varied[name] = column
        if items[0] == "" and (blanks := np.count_nonzero(column == 0)):
            yield f"{name!r} is blank in {counted(blanks)}. The blank counts as an item of its own."
        yield from spelling_notes(name, items)
    yield from _repeat_notes(varied)


def spelling_notes(name: str, items: Sequence[str]) -> Iterator[str]:
    """A note if some items look like spellings of one."""
    spellings = defaultdict(list)
    for item in items:
        spellings[loosely(unicodedata.normalize("NFKC", item))].append(item)
    alike = [group for group in spellings.values() if len(group) > 1]
    if alike:
        more = f" (and {counted(len(alike) - 1, 'more such group')})" if len(alike) > 1 else ""
        yield (
            f"{name!r} has values that differ only in case or spelling, and are kept apart: "
            f"{quoted(alike[0], 4)}{more}."
        )


def _repeat_notes(columns: dict[str, IntArray]) -> Iterator[str]:
    first_with: dict[int, str] = {}
    for name, column in columns.items():
        original = first_with.setdefault(_partition(column), name)
        if original != name:
            yield f"{name!r} repeats {original!r}: their items match one to one. Drop one of them."


def _partition(codes: IntArray) -> int:
    """A hash that columns share when they group the rows in the same way."""
    return hash(pd.factorize(codes)[0].tobytes())


def _suggestion(frame: pd.DataFrame) -> str:
    """A flag that may name the components, to follow the words "that hold items"."""
    words, numbers, packed = {}, {}, []
    for name, column in frame.iloc[:, :_MOST_COMPARED].items():
        codes, items = factorize(column)
        filled = pd.Series([item for item in items if item], dtype=str)
        is_sparse = "" in items and np.mean(codes == items.index("")) > 0.5
        if len(filled) < 2 or is_sparse or filled.str.lower().isin(SPLIT_WORDS).any():
            continue
        is_text = looks_numeric(filled).sum() <= len(filled) / 2
        if len(items) > len(frame) / 2:
            if filled.str.isalpha().all() and filled.str.len().nunique() == 1:
                packed.append(name)
        elif is_text:
            words[str(name)] = codes
        elif len(items) <= _FEW_NUMBERS:
            numbers[str(name)] = codes
    if packed and len(words) < 2:
        return f', such as --letters "{packed[0]}"'
    likely = ",".join(_informative(words if len(words) > 1 else words | numbers))
    return f', such as --components "{likely}"' if likely else " with --components"


def _informative(columns: dict[str, IntArray]) -> Iterator[str]:
    """The columns that each tell apart some rows that those before them do not."""
    ids: IntArray | None = None
    for name, codes in columns.items():
        finer = codes if ids is None else distinct(np.stack([ids, codes], axis=1))[1]
        if ids is None or finer.max() > ids.max():
            ids = finer
            yield name
