"""Read CoNLL-U, a whole block of lines at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from conjunct._core.types import BoolArray, IntArray
from conjunct.corpora.dependencies import dependency_parse
from conjunct.corpora.parse import Parse, Tokens
from conjunct.corpora.tags import UNTAGGED, tag_position
from conjunct.io.spans import distinct_spans

_ID, _FORM, _LEMMA, _UPOS, _XPOS, _FEATS, _HEAD, _DEPREL = range(8)
_COLUMNS = 10
_NOT_A_NUMBER, _NOT_A_WORD = -1, -2


def parse_conllu(pieces: Iterable[bytes]) -> Iterator[Parse]:
    """Parse UTF-8 text that arrives in pieces of any size.

    Multiword tokens give way to their words, and empty nodes are left out.
    """
    pending, line = b"", 1
    for piece in pieces:
        pending += piece
        end = _after_last_sentence(pending)
        if end:
            yield _parse(_Block(pending[:end], line))
            line += pending.count(b"\n", 0, end)
            pending = pending[end:]
    if pending.strip():
        yield _parse(_Block(pending + b"\n", line))


def _after_last_sentence(text: bytes) -> int:
    end = text.rfind(b"\n")
    while end > 0:
        start = text.rfind(b"\n", 0, end)
        if not text[start + 1 : end].strip():
            return end + 1
        end = start
    return 0


class _Block:
    """The lines that hold tokens, with the first fault found in each sentence.

    Attributes:
        lines: Each token line's position among all the block's lines.
        sentences: A number that the lines of one sentence share.
    """

    def __init__(self, text: bytes, first_line: int) -> None:
        self._first_line = first_line
        self._faults: dict[int, str] = {}
        self._data = np.frombuffer(text, np.uint8)
        stops = np.flatnonzero(self._data == ord("\n"))
        self._starts = np.concatenate([[0], stops[:-1] + 1])
        self._tabs = np.flatnonzero(self._data == ord("\t"))
        self._first_tab = np.searchsorted(self._tabs, self._starts)
        columns = np.diff(self._first_tab, append=len(self._tabs)) + 1

        initials = self._data[self._starts]
        blank, comment = self._starts == stops, initials == ord("#")
        untidy = ~blank & ~comment & ((columns != _COLUMNS) | (initials <= ord(" ")))
        for line in np.flatnonzero(untidy).tolist():
            content = text[self._starts[line] : stops[line]].rstrip()
            blank[line], comment[line] = not content, content.lstrip().startswith(b"#")
            columns[line] = content.count(b"\t") + 1
        self.lines = np.flatnonzero(~blank & ~comment)
        self.sentences = np.cumsum(blank)[self.lines]
        self.reject(
            columns[self.lines] != _COLUMNS, "this line lacks CoNLL-U's 10 tab-separated columns"
        )

    @property
    def broken(self) -> tuple[str, ...]:
        """The faults, in the order of the file."""
        return tuple(self._faults[sentence] for sentence in sorted(self._faults))

    @property
    def positions(self) -> IntArray:
        """For each token, how many come before it in its sentence."""
        return np.arange(len(self.lines)) - np.searchsorted(self.sentences, self.sentences)

    def columns(self, *columns: int) -> tuple[IntArray, list[str]]:
        """The cells of these columns, shape (n_columns, n_tokens), as positions in their texts."""
        tabs = self._first_tab[self.lines] + np.array(columns)[:, None]
        starts = self._starts[self.lines] if columns == (_ID,) else self._tabs[tabs - 1] + 1
        codes, texts = distinct_spans(self._data, starts.ravel(), self._tabs[tabs].ravel())
        return codes.reshape(tabs.shape), texts

    def numbers(self, column: int) -> IntArray:
        """A column of whole numbers."""
        (codes,), texts = self.columns(column)
        numbers = np.array([_number(text.strip()) for text in texts], np.int64)
        return np.asarray(numbers[codes])

    def keep(self, tokens: BoolArray) -> None:
        """Forget every other token."""
        self.lines, self.sentences = self.lines[tokens], self.sentences[tokens]

    def reject(self, faulty: BoolArray, fault: str) -> BoolArray:
        """Forget the sentences that hold these tokens, and say which tokens remain."""
        sentences, first = np.unique(self.sentences[faulty], return_index=True)
        for sentence, line in zip(sentences, self.lines[faulty][first], strict=True):
            self._faults[sentence] = f"line {self._first_line + line}: {fault}."
        sound = ~np.isin(self.sentences, sentences)
        self.keep(sound)
        return sound


def _number(text: str) -> int:
    if text.isdecimal() and len(text) < 10:
        return int(text)
    is_range_or_decimal = text.replace(".", "-").replace("-", "", 1).isdecimal()
    return _NOT_A_WORD if is_range_or_decimal and not text.isdecimal() else _NOT_A_NUMBER


def _parse(block: _Block) -> Parse:
    heads = _checked_heads(block)
    (forms, lemmas), texts = block.columns(_FORM, _LEMMA)
    missing = np.array([text.strip() in ("_", "") for text in texts], bool)
    (universal, specific), names = block.columns(_UPOS, _XPOS)
    positions = np.array([tag_position(name) for name in names], np.uint8)
    tokens = Tokens(
        texts,
        forms,
        lemmas=np.where(missing[lemmas], forms, lemmas),
        tags=positions[np.where(positions[universal] == UNTAGGED, specific, universal)],
        sentences=np.cumsum(block.positions == 0) - 1,
    )
    (relations,), names = block.columns(_DEPREL)
    parse = dependency_parse(tokens, heads, relations, [name.strip().lower() for name in names])
    return replace(parse, broken=block.broken)


def _checked_heads(block: _Block) -> IntArray:
    """Keep the words of the sound sentences, and give the position of each one's head."""
    ids = block.numbers(_ID)
    block.keep(ids != _NOT_A_WORD)
    block.reject(
        ids[ids != _NOT_A_WORD] != block.positions + 1,
        "this word's ID is out of sequence. IDs run from 1, and a blank line ends a sentence",
    )
    heads = block.numbers(_HEAD)
    outside = (heads < 0) | (heads > np.bincount(block.sentences)[block.sentences])
    heads = heads[block.reject(outside, "HEAD is neither 0 nor the ID of a word in the sentence")]
    rootless = _rootless(_absolute(heads, block.positions))
    heads = heads[block.reject(rootless, "the heads above this word run in a circle")]
    return _absolute(heads, block.positions)


def _absolute(heads: IntArray, positions: IntArray) -> IntArray:
    return np.where(heads > 0, np.arange(len(heads)) - positions + heads - 1, -1)


def _rootless(heads: IntArray) -> BoolArray:
    """Which tokens never reach a root. Each round doubles the number of heads climbed."""
    above = np.append(heads, -1)
    for _ in range(len(heads).bit_length()):
        if above.max() < 0:
            break
        above = above[above]
    return above[:-1] >= 0
