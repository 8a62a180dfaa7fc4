"""Delimited text: find the delimiter, and cut the lines into cells."""

import csv
import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from conjunct._core.errors import InputError
from conjunct.io.encoding import TextFile
from conjunct.io.tables.grid import Grid, gather

# The comma is last, and so loses ties, because it is also a decimal mark.
_DELIMITERS = "\t;|,"
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_LINES = 200
_END = "\udfff"  # Half of a surrogate pair, which no decoded text holds.


def read_delimited(text: TextFile, delimiter: str | None) -> tuple[Grid, str]:
    """The cells of a text, and the delimiter that parted them."""
    head = list(itertools.islice(text.stream, _SAMPLE_LINES))
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        head[0], delimiter = "\n", delimiter or declared[1]
    delimiter = _checked(delimiter) if delimiter else _sniff(head)
    notes = list(text.notes)
    lines: Iterable[str] = itertools.chain(head, text.stream)
    if delimiter == " ":
        lines = _hashes_among_spaces(lines)
    grid = gather(_records(lines, delimiter, text.name, notes), text.name)
    return dataclasses.replace(grid, notes=tuple(notes)), delimiter


def _hashes_among_spaces(lines: Iterable[str]) -> Iterator[str]:
    """Make a comment one cell, unless it is a header as ``numpy.savetxt`` writes one."""
    at_top = True
    for line, following in itertools.pairwise(itertools.chain(lines, [""])):
        if not line.startswith("# "):
            at_top &= not line.strip()
            yield line
        elif (
            at_top
            and _widths([line[2:]], " ") == _widths([following], " ")
            and re.search(r"(^|\s)[-+.]?\d", following)
        ):
            yield line[2:]
        else:
            yield '"' + line.strip().replace('"', '""') + '"\n'


def _checked(delimiter: str) -> str:
    delimiter = _NAMED.get(delimiter.lower(), delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter takes one character, tab or space, but got {delimiter!r}.")
    return delimiter


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _records(
    lines: Iterable[str], delimiter: str, name: str, notes: list[str]
) -> Iterator[list[str]]:
    """Each row's cells. A quote left open would swallow the rest of the file, end mark and all."""
    reader = _reader(itertools.chain(lines, [_END]), delimiter)
    row, line, spills = 0, 0, []
    try:
        for cells in reader:
            if cells and _END in cells[-1]:
                break
            row, line = row + 1, line + 1
            if reader.line_num != line:  # type: ignore[attr-defined]
                line = reader.line_num  # type: ignore[attr-defined]
                if any("\n" in c and c.count(delimiter) >= max(len(cells) - 1, 1) for c in cells):
                    spills.append(row)
            yield cells
    except csv.Error:
        cells = []
    if [cell.strip() for cell in cells] != [_END] or reader.line_num != line + 1:  # type: ignore[attr-defined]
        raise InputError(
            f"{name}, row {row + 1}: a quote opens here and is never closed, or a cell has over "
            f'{csv.field_size_limit():,} characters. Write a quote inside quotes as "".'
        )
    if spills:
        notes.append(
            f"{name}, row {spills[0]}: a quoted cell runs over several lines that look like rows. "
            "Check for a stray quote."
        )


def _sniff(lines: list[str]) -> str:
    """The delimiter that parts the longest run of lines, and then parts them most evenly."""
    lines = [line for line in lines if line.strip()]
    widths = {delimiter: _widths(lines, delimiter) for delimiter in _DELIMITERS + " "}
    best = max(_DELIMITERS, key=lambda d: (_longest_run(widths[d]), _evenness(widths[d])))
    parted = sum(width > 1 for width in widths[best])
    spaced = widths[" "]
    if 2 * parted < len(widths[best]) and spaced and spaced[0] > 1 and _evenness(spaced) >= 0.8:
        return " "
    return best if parted else ","


def _widths(lines: list[str], delimiter: str) -> list[int]:
    try:
        return [len(cells) for cells in _reader(lines, delimiter)]
    except csv.Error:
        return []


def _longest_run(widths: list[int]) -> float:
    """The longest run of rows with several cells, as a share of all the rows."""
    runs = itertools.groupby(widths, key=lambda width: width > 1)
    return max((len(list(run)) / len(widths) for parted, run in runs if parted), default=0)


def _evenness(widths: list[int]) -> float:
    """The share of rows that have the commonest number of cells, of those above one."""
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0
