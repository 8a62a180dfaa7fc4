"""Everything that a network knows about its corpus, and how it is counted.

Words are numbered in sorted order and phrases by height and then by their children, so that
nothing depends on the order of the sentences.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from conjunct._core.compile import compiled
from conjunct._core.errors import InputError, LimitError
from conjunct._core.types import IntArray
from conjunct.corpora.batch import Batch, offsets
from conjunct.corpora.options import CorpusOptions
from conjunct.corpora.tags import TAGS
from conjunct.corpora.vocabulary import DROPPED
from conjunct.graph.adjacency import Adjacency
from conjunct.graph.cooccurrence import Occurrences
from conjunct.graph.lexicon import Lexicon
from conjunct.graph.phrases import Phrases

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_NESTING = 100_000
"""Equal subtrees are merged one level at a time."""


@dataclass(frozen=True, eq=False)
class Counts:
    """A corpus as integer counts, enough for the CTN and every baseline."""

    sentences: int
    skipped: int
    lexicon: Lexicon
    phrases: Phrases
    ctn: Adjacency
    lon: Adjacency
    occurrences: Occurrences


def count_batch(batch: Batch, options: CorpusOptions) -> Counts:
    """Count sentences that were read with these options."""
    if not len(batch.tokens):
        cause = f" The first broken one: {batch.skipped[0]}" if batch.skipped else ""
        raise InputError(f"the corpus has no sentence with a word to keep.{cause}")
    lexicon, numbers = _lexicon(batch, options)
    n_words, tokens, lengths = len(lexicon.words), numbers[batch.tokens], batch.lengths
    phrases, times_seen, roots = _merge_subtrees(batch.steps, numbers, n_words)
    occurrences = _occurrences(tokens, lengths[lengths > 0], roots)
    lon = _join_neighbours(tokens, lengths, n_words)
    ctn = _join_children(phrases, times_seen, n_words)
    return Counts(len(batch), len(batch.skipped), lexicon, phrases, ctn, lon, occurrences)


def _frozen(array: IntArray) -> IntArray:
    """An array as a saved network maps it, so that one compiled loop serves both."""
    array = np.ascontiguousarray(array, np.int32)
    array.flags.writeable = False
    return array


def _lexicon(batch: Batch, options: CorpusOptions) -> tuple[Lexicon, IntArray]:
    """The lexicon, and the word that each of the vocabulary's strings is."""
    strings = list(batch.vocabulary.strings)
    counts = np.bincount(batch.tokens, minlength=len(strings))
    used = sorted(np.flatnonzero(counts).tolist(), key=strings.__getitem__)
    numbers = np.full(len(strings) + 1, DROPPED, np.int32)
    numbers[used] = np.arange(len(used))
    cells = numbers[batch.tokens].astype(np.int64) * len(TAGS) + batch.tags
    tag_counts = np.bincount(cells, minlength=len(used) * len(TAGS)).reshape(-1, len(TAGS))
    aliases = batch.vocabulary.aliases(counts)
    forms = sorted(aliases, key=strings.__getitem__)
    lexicon = Lexicon(
        words=[strings[word] for word in used],
        tag_counts=_frozen(tag_counts),
        forms=[strings[form] for form in forms],
        form_words=_frozen(numbers[[aliases[form] for form in forms]]),
        options=options,
    )
    return lexicon, numbers


def _merge_subtrees(
    steps: IntArray, numbers: IntArray, n_words: int
) -> tuple[Phrases, IntArray, IntArray]:
    """The distinct phrases, how often each was seen, and each sentence's root node."""
    starts, children, heights, roots = _unstack(steps, numbers, n_words)
    if heights.max(initial=0) > MAX_NESTING:
        raise LimitError(
            f"a sentence nests {heights.max():,} levels deep, and the limit is {MAX_NESTING:,}. "
            "Cut it into sentences, or keep wide nodes whole with --binarize none."
        )
    nodes = np.arange(n_words + len(heights), dtype=np.int32)
    n_nodes = n_words
    merged, widths, times_seen = ([np.empty(0, np.int32)] for _ in range(3))
    for group in _alike(heights, np.diff(starts)):
        width = starts[group[0] + 1] - starts[group[0]]
        rows = nodes[children[starts[group, None] + np.arange(width, dtype=np.int32)]]
        ranks = _rank_rows(rows)
        times_seen.append(np.bincount(ranks).astype(np.int32))
        examples = np.empty(len(times_seen[-1]), np.intp)
        examples[ranks] = np.arange(len(ranks))
        merged.append(rows[examples].ravel())
        widths.append(np.full(len(examples), width, np.int32))
        nodes[n_words + group] = n_nodes + ranks
        n_nodes += len(examples)
    phrases = Phrases(_frozen(offsets(np.concatenate(widths))), _frozen(np.concatenate(merged)))
    return phrases, np.concatenate(times_seen), nodes[roots]


@compiled
def _unstack(
    steps: IntArray, numbers: IntArray, n_words: int
) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Give every phrase as it occurs a node: its children's offsets, children, height; roots."""
    n_phrases = np.count_nonzero(steps < 0)
    starts, heights = np.zeros(n_phrases + 1, np.int32), np.ones(n_phrases, np.int32)
    children, stack = np.empty(len(steps), np.int32), np.empty(len(steps), np.int32)
    top = phrase = 0
    for step in steps:
        if step >= 0:
            stack[top] = numbers[step]
        else:
            top += step
            for position in range(-step):
                child = children[starts[phrase] + position] = stack[top + position]
                if child >= n_words:
                    heights[phrase] = max(heights[phrase], heights[child - n_words] + 1)
            starts[phrase + 1] = starts[phrase] - step
            stack[top] = n_words + phrase
            phrase += 1
        top += 1
    return starts, children, heights, stack[:top].copy()


def _alike(heights: IntArray, widths: IntArray) -> list[IntArray]:
    """The phrases in groups of one height and width, lowest first."""
    shapes = heights.astype(np.int64) * (widths.max(initial=0) + 1) + widths
    # A stable sort of 16-bit numbers takes linear time.
    shapes = shapes.astype(np.min_scalar_type(shapes.max(initial=0)))
    order = np.argsort(shapes, kind="stable").astype(np.int32)
    ordered = shapes[order]
    bounds = [0, *(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist(), len(order)]
    return [order[start:stop] for start, stop in pairwise(bounds) if stop > start]


def _rank_rows(rows: IntArray) -> IntArray:
    """Each row's position among the distinct rows in sorted order."""
    if len(rows) == 1:
        return np.zeros(1, np.intp)
    ranks = rows[:, 0]
    for column in rows.T[1:]:
        ranks = np.unique(ranks.astype(np.int64) << 32 | column, return_inverse=True)[1]
    return ranks


def _occurrences(tokens: IntArray, lengths: IntArray, roots: IntArray) -> Occurrences:
    # Sentences go in the order of their roots: those that tie there hold the same words.
    numbers = np.empty(len(roots), np.int32)
    numbers[np.argsort(roots)] = np.arange(len(roots))
    keys = tokens.astype(np.int64) << 32 | np.repeat(numbers, lengths)
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return Occurrences(_frozen(offsets(np.bincount(keys >> 32))), _frozen(keys & 0xFFFFFFFF))


def _join_neighbours(tokens: IntArray, lengths: IntArray, n_words: int) -> Adjacency:
    """The Linear Order Network. A pair's two orders are added; a repeated word joins itself."""
    from scipy.sparse import csr_array

    follows = np.ones(len(tokens) + 1, bool)
    follows[offsets(lengths)] = False
    first, second = tokens[follows[1:]], tokens[follows[:-1]]
    apart = first != second
    cells = (np.append(first, second[apart]), np.append(second, first[apart]))
    ones = np.ones(len(cells[0]), np.int32)
    return _adjacency(csr_array((ones, cells), shape=(n_words, n_words)))


def _join_children(phrases: Phrases, times_seen: IntArray, n_words: int) -> Adjacency:
    """The Constituent Tree Network. A repeated child counts each time."""
    from scipy.sparse import csr_array

    counts = np.repeat(times_seen, np.diff(phrases.offsets))
    rows = np.append(np.zeros(n_words, np.int32), phrases.offsets)
    down = csr_array((counts, phrases.children.copy(), rows), shape=(len(rows) - 1,) * 2)
    down.sum_duplicates()
    return _adjacency(down + down.T.tocsr())


def _adjacency(matrix: "csr_array[np.int32]") -> Adjacency:
    matrix.sum_duplicates()
    return Adjacency(_frozen(matrix.indptr), _frozen(matrix.indices), _frozen(matrix.data))
