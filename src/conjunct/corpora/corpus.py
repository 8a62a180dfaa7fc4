"""A corpus: sentences, each with its tokens and its tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

Tree: TypeAlias = "str | tuple[Tree, ...]"
"""A word, or an ordered tuple of trees."""


@dataclass(frozen=True)
class Sentence:
    """The words in the order they were said, and their tree: ``()`` if no word was kept."""

    tokens: tuple[str, ...]
    tree: Tree


class Corpus:
    """A stream of sentences that can be read any number of times."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._sentences = list(sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self._sentences)

    @classmethod
    def from_trees(cls, trees: Iterable[Tree]) -> "Corpus":
        """A corpus of nested tuples of words, taken as they are."""
        return cls(Sentence(_leaves(tree), tree) for tree in trees)


def _leaves(tree: Tree) -> tuple[str, ...]:
    return (tree,) if isinstance(tree, str) else tuple(w for child in tree for w in _leaves(child))
