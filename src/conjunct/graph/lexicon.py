"""A network's words, and how what a user types finds them."""

import difflib
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from conjunct._core.errors import InputError, require_choice
from conjunct._core.types import IntArray
from conjunct.corpora.options import CorpusOptions
from conjunct.corpora.parse import is_punctuation
from conjunct.corpora.tags import TAGS, UNTAGGED
from conjunct.corpora.vocabulary import DROPPED, spelling

# Words may hold spaces. No run of more parts than this is tried as one word.
_LONGEST_RUN = 4
_CLITIC = re.compile(r"(.+?)(n['’]t|['’](?:s|m|d|re|ve|ll))", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The words, which are a network's first nodes.

    Attributes:
        words: In sorted order.
        tag_counts: Shape (n_words, n_tags). How often each word had each of ``TAGS``.
        forms: In sorted order, the forms that the options changed or left out, such as "made".
        form_words: Shape (n_forms,). The word that each became, or ``DROPPED``.
        options: What was done to the corpus, and so is done to queries.
    """

    words: Sequence[str]
    tag_counts: IntArray
    forms: Sequence[str]
    form_words: IntArray
    options: CorpusOptions

    @cached_property
    def counts(self) -> IntArray:
        """Shape (n_words,). How often each word occurred."""
        return np.asarray(self.tag_counts.sum(axis=1))

    def with_pos(self, pos: str) -> IntArray:
        """The words whose commonest part of speech is this one."""
        require_choice("part of speech", pos.upper(), TAGS[1:])
        commonest = self.tag_counts.argmax(axis=1)
        if (commonest == UNTAGGED).all():
            raise InputError("this network was built from trees with no parts of speech.")
        return np.flatnonzero(commonest == TAGS.index(pos.upper()))

    def find(self, text: str, pos: str | None = None) -> int | None:
        """The word that some text stands for: itself, or else its lemma. ``_`` may be a space.

        Where each part of speech has its own node, ``cut/NOUN`` names one, and ``cut`` is the one
        in ``pos`` or else the commonest.
        """
        stem, _, tag = text.strip().rpartition("/")
        named = self.options.by_pos and stem and tag.upper() in TAGS
        tags = [tag.upper()] if named else TAGS
        for variant in self._variants(stem if named else text):
            for name in (variant, self.lemma(variant)):
                if found := self._nodes(name, tags):
                    wanted = f"/{pos}".upper()
                    return max(
                        found, key=lambda w: (self.words[w].endswith(wanted), self.counts[w])
                    )
        return None

    def require(self, text: str, pos: str | None = None) -> int:
        """The word that some text stands for, or an error that suggests one."""
        word = self.find(text, pos)
        if word is not None:
            return word
        if self._is_left_out(text):
            raise InputError(f"{text!r} was left out of the network by its build options.")
        typed = self._variants(text)[0]
        names = [self._stem(word) for word in np.argsort(-self.counts, kind="stable").tolist()]
        near = difflib.get_close_matches(typed, names, n=3, cutoff=0.7)
        suggestion = " or ".join(map(repr, dict.fromkeys(near)))
        raise InputError(
            f"{text!r} is an unknown word: the corpus never has it."
            + (f" Did you mean {suggestion}?" if near else "")
        )

    def split(self, phrase: str) -> tuple[list[str], list[str]]:
        """The words of a typed phrase, and those that the build options leave out of it.

        A word that is nearly always left out, such as "can", stays if it ends the phrase and the
        network has it: there it is likelier to be the rare noun.
        """
        parts, kept, left_out = phrase.split(), list[str](), list[str]()
        while parts:
            runs = (" ".join(parts[:n]) for n in range(min(len(parts), _LONGEST_RUN), 0, -1))
            text = next((run for run in runs if self.find(run) is not None), parts[0])
            del parts[: text.count(" ") + 1]
            if self.find(text) is None and (pieces := _pieces(text)):
                parts[:0] = pieces
            else:
                stays = self.find(text) is not None and all(map(is_punctuation, parts))
                (left_out if self._is_left_out(text) and not stays else kept).append(text)
        return (kept, left_out) if kept else (left_out, [])

    def lemma(self, name: str) -> str:
        """The word that a form most often became in the corpus, which may be itself."""
        form = _position(self.forms, name)
        if form is None or self.form_words[form] == DROPPED:
            return name
        return self._stem(int(self.form_words[form]))

    def _variants(self, text: str) -> list[str]:
        spellings = (text, text.replace("_", " "))
        return [spelling(each, lowercase=self.options.lowercase) for each in spellings]

    def _stem(self, word: int) -> str:
        return self.words[word].rpartition("/")[0] if self.options.by_pos else self.words[word]

    def _nodes(self, name: str, tags: Sequence[str]) -> list[int]:
        names = [f"{name}/{tag}" for tag in tags] if self.options.by_pos else [name]
        return [word for each in names if (word := _position(self.words, each)) is not None]

    def _is_left_out(self, text: str) -> bool:
        form = _position(self.forms, self._variants(text)[0])
        if form is not None:
            return bool(self.form_words[form] == DROPPED)
        return not self.options.punctuation and is_punctuation(text) and self.find(text) is None


def _position(names: Sequence[str], name: str) -> int | None:
    position = bisect_left(names, name)
    return position if position < len(names) and names[position] == name else None


def _pieces(text: str) -> list[str]:
    """``"pepper."`` as ``["pepper", "."]`` and ``"bell_pepper"`` as two words; else nothing."""
    if "_" in text.strip("_"):
        return text.replace("_", " ").split()
    if contraction := _CLITIC.fullmatch(text):  # As English treebanks split them.
        return list(contraction.groups())
    if len(text) > 1 and is_punctuation(text[-1]):
        return [text[:-1], text[-1]]
    return [text[0], text[1:]] if len(text) > 1 and is_punctuation(text[0]) else []
