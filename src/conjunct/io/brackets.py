"""Find the trees in bracketed text, and write trees as brackets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import IntArray
from conjunct.corpora.corpus import Tree
from conjunct.io.spans import distinct_spans

MAX_TREE_BYTES = 2**23
"""A bracket that is still open after this much text counts as never closed."""

_OPEN, _CLOSE, _SPACE, _NEWLINE = b"() \n"
_COMMENT_MARKS = tuple(b"#;*%<")
_SOUND, _UNCLOSED, _UNOPENED, _OUTSIDE = range(4)
_FAULTS = {
    _UNCLOSED: "the bracket opened here is never closed",
    _UNOPENED: "a bracket closes here that was never opened",
    _OUTSIDE: "there is text outside any bracket",
}
_NEW_ROOT = re.compile(rb"\n\((?:ROOT|TOP)\s")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPE = re.compile("-[LRlr][RSCrsc][Bb]-")


@dataclass(frozen=True, eq=False)
class Forest:
    """Brackets and the atoms in them, in the order written. An atom is a label or a word.

    Attributes:
        parents: Shape (n_nodes,). The bracket around each node; -1 for a root.
        atoms: Shape (n_nodes,). Positions in ``texts``; -1 for a bracket.
        texts: The distinct atoms.
        broken: What is wrong with each tree that could not be read, and on which line.
    """

    parents: IntArray
    atoms: IntArray
    texts: list[str]
    broken: tuple[str, ...]


def scan_brackets(pieces: Iterable[bytes]) -> Iterator[Forest]:
    """The trees of UTF-8 text that arrives in pieces of any size."""
    pending, line = b"", 1
    for piece in pieces:
        if pending:
            end = pending.rfind(b"\n(") + 1 or (len(pending) > MAX_TREE_BYTES) * len(pending)
            forest, end = _scan(pending[:end], line, final=False)
            yield forest
            line += pending.count(b"\n", 0, end)
            pending = pending[end:]
        pending += piece
    yield _scan(pending, line, final=True)[0]


def _scan(text: bytes, line: int, *, final: bool) -> tuple[Forest, int]:
    """The trees in some text, and where a last one starts that more text may yet close."""
    data = np.frombuffer(text, np.uint8).copy()
    # Without these stops, a missing bracket and a spare one far below it would cancel out.
    stops = np.array([*(match.start() for match in _NEW_ROOT.finditer(text)), len(text)])
    broken, position, counted = [], 0, 0
    while True:
        fault, start, where, reached = _first_fault(data, position, stops)
        may_close = fault == _UNCLOSED and reached == len(text) and not final
        if fault == _SOUND or (may_close and reached - where < MAX_TREE_BYTES):
            break
        line, counted = line + text.count(b"\n", counted, where), where
        broken.append(f"line {line}: {_FAULTS[fault]}.")
        position = text.find(b"\n(", where) + 1 or len(text)
        data[start:position] = _SPACE
    parents, nodes, starts, ends = _nodes(data[:where])
    atoms = np.full(len(parents), -1, np.int32)
    atoms[nodes], texts = distinct_spans(data, starts, ends)
    return Forest(parents, atoms, texts, tuple(broken)), where


@compiled
def _first_fault(data: IntArray, position: int, stops: IntArray) -> tuple[int, int, int, int]:
    """Check the brackets from a position on, blanking comment lines. None may span a stop.

    Returns the fault, where the damaged text starts, where the fault is, and how far was read.
    """
    depth, root, start, stop = 0, position, position, 0
    while position < len(data):
        while stops[stop] <= position:
            stop += 1
        byte = data[position]
        begins_line = position == 0 or data[position - 1] == _NEWLINE
        if byte == _OPEN:
            root, start, depth = position, position if begins_line else start, 1
            while depth and position + 1 < stops[stop]:
                position += 1
                depth += int(data[position] == _OPEN) - int(data[position] == _CLOSE)
            if depth:
                return _UNCLOSED, root, root, position + 1
        elif begins_line and byte in _COMMENT_MARKS:
            while position < len(data) and data[position] != _NEWLINE:
                data[position] = _SPACE
                position += 1
        elif byte == _CLOSE:
            return _UNOPENED, start, position, position
        elif byte > _SPACE:
            return _OUTSIDE, position if begins_line else start, position, position
        position += 1
    return _SOUND, len(data), len(data), len(data)


@compiled
def _nodes(data: IntArray) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Each node's parent, then each atom's node, start and stop. The brackets must balance."""
    parents, nodes = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
    starts, stops = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
    n_nodes = n_atoms = position = 0
    inside = -1
    while position < len(data):
        byte = data[position]
        position += 1
        if byte == _CLOSE:
            inside = parents[inside]
        elif byte == _OPEN:
            parents[n_nodes], inside = inside, n_nodes
            n_nodes += 1
        elif byte > _SPACE:
            parents[n_nodes], nodes[n_atoms], starts[n_atoms] = inside, n_nodes, position - 1
            while data[position] > _SPACE and data[position] != _OPEN and data[position] != _CLOSE:
                position += 1
            stops[n_atoms] = position
            n_nodes += 1
            n_atoms += 1
    return parents[:n_nodes], nodes[:n_atoms], starts[:n_atoms], stops[:n_atoms]


def unescape(atoms: list[str]) -> list[str]:
    """Words as they were before a treebank hid their brackets, slashes and stars."""
    text = _ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], "\n".join([*atoms, ""]))
    return text.replace("\\/", "/").replace("\\*", "*").split("\n")[:-1]


def format_brackets(tree: Tree) -> str:
    """A tree as unlabelled brackets on one line."""
    parts: list[str] = []
    pending: list[Tree | None] = [(tree,) if isinstance(tree, str) else tree]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            parts.append("(")
            pending += [None, *reversed(node)]
        else:
            parts.append(")" if node is None else node.replace("(", "-LRB-").replace(")", "-RRB-"))
    return " ".join(parts).replace("( ", "(").replace(" )", ")")
