"""Dependency trees as constituency trees: each head makes a phrase with its dependents."""

from collections.abc import Sequence

import numpy as np

from conjunct._core.types import BoolArray, IntArray
from conjunct.corpora.binarize import HEAD, OBJECT, OTHER, SUBJECT
from conjunct.corpora.parse import Parse, Tokens
from conjunct.corpora.tags import NOUN, VERB

# Universal Dependencies' names, then those of spaCy's English and German models.
_ROLES = {"obj": OBJECT, "dobj": OBJECT, "oa": OBJECT} | dict.fromkeys(
    ("nsubj", "csubj", "nsubjpass", "csubjpass", "sb"), SUBJECT
)


def dependency_parse(
    tokens: Tokens, heads: IntArray, relations: IntArray, names: Sequence[str]
) -> Parse:
    """The phrases of dependency trees, which need not be projective.

    Args:
        tokens: The words.
        heads: Shape (n_tokens,). The position of each token's head, or -1 for a root. The roots
            of one sentence are joined as siblings.
        relations: Shape (n_tokens,). Positions in ``names``.
        names: The distinct relations, such as ``nsubj:pass``.
    """
    n_sentences = int(tokens.sentences.max(initial=-1)) + 1
    phrases = n_sentences + 2 * np.arange(len(heads), dtype=np.int32)
    parents = np.full(n_sentences + 2 * len(heads), -1, np.int32)
    parents[phrases] = np.where(heads >= 0, phrases[heads], tokens.sentences)
    parents[phrases + 1] = phrases
    stems = [name.partition(":")[0] for name in names]
    roles = np.full(len(parents), HEAD, np.uint8)
    roles[phrases] = np.array([_ROLES.get(stem, OTHER) for stem in stems], np.uint8)[relations]
    return Parse(tokens, phrases + 1, parents, roles, _events(tokens, heads, relations, names))


def _events(tokens: Tokens, heads: IntArray, relations: IntArray, names: Sequence[str]) -> IntArray:
    """Each verb that has a noun for its object or its instrument, which follows English "with"."""

    def related(*wanted: str) -> BoolArray:
        return np.asarray(
            np.array([name in wanted for name in names], bool)[relations] & (heads >= 0)
        )

    def dependent(among: BoolArray) -> IntArray:
        """For each token, one of its dependents from among these, or -1."""
        found = np.full(len(heads), -1, np.int32)
        np.maximum.at(found, heads[among], np.flatnonzero(among).astype(np.int32))
        return found

    noun = tokens.tags == NOUN
    is_with = np.array([text in ("with", "With") for text in tokens.texts], bool)[tokens.forms]
    subjects = dependent(noun & related("nsubj"))
    objects = dependent(noun & related("obj", "dobj"))
    # "with" hangs from its noun in Universal Dependencies, and the noun from it in spaCy.
    marked = dependent(is_with & related("case")) >= 0
    obliques = dependent(noun & related("obl") & marked)
    prepositions = dependent(is_with & related("prep"))
    governed = dependent(noun & related("pobj"))
    instruments = np.where(prepositions >= 0, governed[prepositions], obliques)
    verbs = np.flatnonzero((tokens.tags == VERB) & ((objects >= 0) | (instruments >= 0)))
    columns = (tokens.sentences[verbs], subjects[verbs], verbs, objects[verbs], instruments[verbs])
    return np.column_stack(columns).astype(np.int32)
