"""Stretches of UTF-8 text, numbered by content, so that Python sees each string only once."""

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.types import IntArray

_NEWLINE = ord("\n")


def distinct_spans(data: IntArray, starts: IntArray, stops: IntArray) -> tuple[IntArray, list[str]]:
    """Each span's position in a list of the distinct spans, and that list.

    ``data`` holds bytes, and no span may hold a line break.
    """
    codes, joined = _intern(data, starts.astype(np.int32), stops.astype(np.int32))
    return codes, joined.tobytes().decode().split("\n")[:-1]


@compiled
def _intern(data: IntArray, starts: IntArray, stops: IntArray) -> tuple[IntArray, IntArray]:
    """A hash table with linear probing. The distinct spans come back one a line."""
    mask = 1
    while mask < 2 * len(starts):
        mask = 2 * mask + 1
    table = np.zeros(mask + 1, np.int32)
    codes, bounds = np.empty(len(starts), np.int32), np.zeros(len(starts) + 1, np.int32)
    joined = np.empty(len(data) + len(starts), np.uint8)
    n_distinct = 0
    for span in range(len(starts)):
        start, length = starts[span], stops[span] - starts[span]
        digest = length
        for position in range(start, start + length):
            digest = (digest ^ data[position]) * 0x100000001B3
        slot = (digest ^ digest >> 29) & mask
        while table[slot]:
            known = bounds[table[slot] - 1]
            matched = 0 if bounds[table[slot]] - known == length + 1 else -1
            while 0 <= matched < length and joined[known + matched] == data[start + matched]:
                matched += 1
            if matched == length:
                break
            slot = (slot + 1) & mask
        else:
            end = bounds[n_distinct]
            for position in range(length):
                joined[end + position] = data[start + position]
            joined[end + length] = _NEWLINE
            n_distinct += 1
            table[slot], bounds[n_distinct] = n_distinct, end + length + 1
        codes[span] = table[slot] - 1
    return codes, joined[: bounds[n_distinct]]
