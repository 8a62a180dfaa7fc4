"""The words of a corpus, numbered as they are met."""

import unicodedata
from collections.abc import Iterable
from itertools import filterfalse

import numpy as np

from conjunct._core.types import IntArray

DROPPED = -1
"""In place of a word's number: the token is left out."""

# A form that is left out this many times for each time it is kept counts as a function word.
_OVERWHELMINGLY = 100


def spelling(text: str, *, lowercase: bool) -> str:
    """The one way that a word is written: composed accents, and single spaces within it only."""
    plain = text.isascii() and text.isalnum()
    word = text if plain else unicodedata.normalize("NFC", " ".join(text.split()))
    return word.lower() if lowercase else word


class Numbering(dict[str, int]):
    """Gives each string the next number when it is first looked up."""

    def __missing__(self, text: str) -> int:
        number = self[text] = len(self)
        return number

    def numbers(self, texts: Iterable[str]) -> IntArray:
        """The number of each text."""
        return np.fromiter(map(self.__getitem__, texts), np.int32)


class Vocabulary:
    """The strings met so far in one pass over a corpus, and the words that each form became."""

    def __init__(self, *, lowercase: bool) -> None:
        self.strings = Numbering()
        self._lowercase = lowercase
        self._by_text: dict[str, int] = {}
        self._changes = [np.empty((2, 0), np.int64)]

    def numbers(self, texts: list[str]) -> IntArray:
        """The number of each text's spelling; ``DROPPED`` for a blank one."""
        known, strings, lowercase = self._by_text, self.strings, self._lowercase
        for text in filterfalse(known.__contains__, texts):
            word = spelling(text, lowercase=lowercase)
            known[text] = strings.setdefault(word, len(strings)) if word else DROPPED
        return np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))

    def record(self, forms: IntArray, words: IntArray) -> None:
        """Count the tokens whose form became another word, or was dropped."""
        changed = (forms != words) & (forms != DROPPED)
        keys = forms[changed].astype(np.int64) << 32 | (words[changed] + 1)
        self._changes.append(np.array(np.unique(keys, return_counts=True)))

    def aliases(self, counts: IntArray) -> dict[int, int]:
        """The word that each form most often became, or ``DROPPED`` for one that is left out.

        A form is absent if it is more often a word itself, which ``counts`` says of each string.
        """
        keys, times = np.hstack(self._changes)
        keys, which = np.unique(keys, return_inverse=True)
        times, forms, words = np.bincount(which, times), keys >> 32, (keys & 0xFFFFFFFF) - 1
        usual = times > counts[forms] * np.where(words == DROPPED, _OVERWHELMINGLY, 1)
        strings = [*self.strings, ""]
        changes = zip(*(column[usual].tolist() for column in (times, forms, words)), strict=True)
        ranked = sorted(changes, key=lambda change: (change[0], strings[change[2]]))
        return {form: word for _, form, word in ranked}
