"""How sentences become words and trees."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from conjunct._core.errors import require_choice

Keep: TypeAlias = Literal["all", "content"]
Binarize: TypeAlias = Literal["head", "left", "right", "none"]


@dataclass(frozen=True, kw_only=True)
class CorpusOptions:
    """What is done to each sentence as it is read. A network keeps these for its queries.

    Attributes:
        lemmas: Use a word's lemma, where the input gives one.
        lowercase: Put words in lower case.
        punctuation: Keep punctuation.
        by_pos: Give each part of speech a node of its own: ``cut/VERB``, ``cut/NOUN``.
        keep: ``"content"`` keeps only nouns, names, verbs, adjectives and adverbs.
        binarize: How a node with more than two children is split. ``"head"`` joins the head to
            one child at a time, object first and subject last; ``"left"`` and ``"right"`` start
            from that end; ``"none"`` leaves the node wide.
    """

    lemmas: bool = True
    lowercase: bool = True
    punctuation: bool = False
    by_pos: bool = False
    keep: Keep = "all"
    binarize: Binarize = "head"

    def __post_init__(self) -> None:
        require_choice("keep", self.keep, get_args(Keep))
        require_choice("binarize", self.binarize, get_args(Binarize))


AS_GIVEN = CorpusOptions(lemmas=False, lowercase=False, punctuation=True, binarize="none")
