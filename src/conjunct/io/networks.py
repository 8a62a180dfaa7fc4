"""The ``.ctn`` file: a network's counts as safetensors arrays, which are mapped and not loaded."""

import json
from dataclasses import asdict, fields
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np

from conjunct._core.errors import InputError
from conjunct._core.types import IntArray
from conjunct.corpora.options import CorpusOptions
from conjunct.corpora.tags import TAGS
from conjunct.corpora.vocabulary import DROPPED
from conjunct.graph.adjacency import Adjacency
from conjunct.graph.cooccurrence import Occurrences
from conjunct.graph.counts import Counts
from conjunct.graph.lexicon import Lexicon
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.phrases import Phrases
from conjunct.io.files import PathLike, atomic

FORMAT, VERSION = "conjunct-network", 1

_PARTS = {"phrases": Phrases, "ctn": Adjacency, "lon": Adjacency, "occurrences": Occurrences}
_TEXTS = ("words", "forms")
_LONGEST_HEADER = 2**20


def write_network(network: SemanticNetwork, path: PathLike) -> None:
    """Save a network, atomically. The same sentences give the same bytes, in whatever order."""
    counts, lexicon = network.counts, network.counts.lexicon
    arrays = {
        f"{part}.{field.name}": getattr(getattr(counts, part), field.name)
        for part, kind in _PARTS.items()
        for field in fields(kind)
    }
    for name, lines in (("words", lexicon.words), ("forms", lexicon.forms)):
        arrays[name] = np.frombuffer("\n".join([*lines, ""]).encode(), np.uint8)
    arrays |= {"tag_counts": lexicon.tag_counts, "form_words": lexicon.form_words}
    about = {
        "format": FORMAT,
        "version": VERSION,
        "sentences": counts.sentences,
        "skipped": counts.skipped,
        "options": asdict(lexicon.options),
    }
    with atomic(path) as scratch, scratch.open("wb") as file:
        _stream(arrays, json.dumps(about), file)


def _stream(arrays: dict[str, IntArray], about: str, file: IO[bytes]) -> None:
    """Write safetensors to an open file.

    The library's writers either copy every array, or rename a file over the path, even a device's.
    """
    header: dict[str, Any] = {"__metadata__": {"conjunct": about}}
    # Wider types go first, so that every array is aligned when it is mapped.
    names, start = sorted(arrays, key=lambda name: (name in _TEXTS, name)), 0
    for name in names:
        stop, dtype = start + arrays[name].nbytes, "U8" if name in _TEXTS else "I32"
        header[name] = {"dtype": dtype, "shape": arrays[name].shape, "data_offsets": [start, stop]}
        start = stop
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for name in names:
        file.write(np.ravel(arrays[name].astype(_dtype(name), copy=False)).data)


def _dtype(name: str) -> str:
    return "u1" if name in _TEXTS else "<i4"


def read_network(path: PathLike) -> SemanticNetwork:
    """Open a saved network. Its arrays stay on disk, shared by every process that opens it."""
    header, data = _map(Path(path))
    try:
        about = json.loads(header.pop("__metadata__")["conjunct"])
        is_newer = about["version"] > VERSION
    except (KeyError, TypeError, ValueError):
        raise _foreign(path) from None
    if is_newer:
        raise InputError(
            f"{path} is in version {about['version']} of the network format, and this conjunct "
            f"reads version {VERSION}. Upgrade conjunct, or build the network again."
        )
    try:
        if max(entry["data_offsets"][1] for entry in header.values()) > len(data):
            raise EOFError
        counts = _counts(about, {name: _array(name, entry, data) for name, entry in header.items()})
        _check(counts)
    except EOFError:
        raise _cut_short(path) from None
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged. Copy it again, or build it again.") from error
    return SemanticNetwork(counts)


def _foreign(path: PathLike) -> InputError:
    return InputError(f"{path} is not a saved network. Make one with: conjunct graph build")


def _cut_short(path: PathLike) -> InputError:
    return InputError(f"{path} is truncated. Copy it again, or build it again.")


def _map(path: Path) -> tuple[dict[str, Any], IntArray]:
    """A safetensors header and the bytes after it. The library's own reader would copy them."""
    if path.is_dir():
        raise _foreign(path)
    try:
        if path.stat().st_size <= 8:
            raise _cut_short(path)
        content = np.asarray(np.memmap(path, np.uint8, "r"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    if end > _LONGEST_HEADER or content[8] != ord("{"):
        raise _foreign(path)
    if end > len(content):
        raise _cut_short(path)
    try:
        return json.loads(content[8:end].tobytes()), content[end:]
    except (ValueError, RecursionError):
        raise _foreign(path) from None


def _array(name: str, entry: dict[str, Any], data: IntArray) -> IntArray:
    start, stop = entry["data_offsets"]
    values = data[start:stop].view(_dtype(name))
    return values.reshape(entry["shape"]) if name == "tag_counts" else values


def _counts(about: dict[str, Any], arrays: dict[str, IntArray]) -> Counts:
    words, forms = (arrays[name].tobytes().decode().split("\n")[:-1] for name in _TEXTS)
    options = CorpusOptions(**about["options"])
    lexicon = Lexicon(words, arrays["tag_counts"], forms, arrays["form_words"], options)
    parts = {
        part: kind(*(arrays[f"{part}.{field.name}"] for field in fields(kind)))
        for part, kind in _PARTS.items()
    }
    return Counts(int(about["sentences"]), int(about["skipped"]), lexicon, **parts)


def _check(counts: Counts) -> None:
    """Refuse arrays that would lead a compiled loop, which checks no bounds, astray."""
    lexicon, phrases, occurrences = counts.lexicon, counts.phrases, counts.occurrences
    n_words = len(lexicon.words)
    n_nodes = n_words + len(phrases)
    sound = (
        all(first < second for first, second in pairwise(lexicon.words))
        and lexicon.tag_counts.shape == (n_words, len(TAGS))
        and lexicon.counts.min() > 0
        and len(lexicon.form_words) == len(lexicon.forms)
        and _within(lexicon.form_words, DROPPED, n_words)
        and _rows(phrases.offsets, len(phrases), phrases.children, n_nodes, least=2)
        and _children_come_first(phrases, n_words)
        and _rows(occurrences.offsets, n_words, occurrences.sentences, counts.sentences, least=1)
        and all(
            _rows(graph.offsets, size, graph.neighbours, size, least=0)
            and len(graph.counts) == len(graph.neighbours)
            and graph.counts.min(initial=1) > 0
            for graph, size in ((counts.ctn, n_nodes), (counts.lon, n_words))
        )
    )
    if not sound:
        raise ValueError("the arrays disagree")


def _within(values: IntArray, low: int, stop: int) -> bool:
    return not len(values) or bool(low <= values.min() and values.max() < stop)


def _rows(offsets: IntArray, n_rows: int, entries: IntArray, stop: int, least: int) -> bool:
    """Whether these are compressed rows of at least ``least`` entries, each below ``stop``."""
    return (
        len(offsets) == n_rows + 1
        and _within(offsets, 0, len(entries) + 1)
        and _within(np.diff(offsets), least, len(entries) + 1)
        and _within(entries, 0, stop)
    )


def _children_come_first(phrases: Phrases, n_words: int) -> bool:
    """Whether descent by first children ends, as spelling out a phrase needs."""
    nodes = np.arange(n_words, n_words + len(phrases), dtype=np.int32)
    return bool((phrases.children[phrases.offsets[:-1]] < nodes).all())
