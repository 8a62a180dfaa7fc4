"""Tell labels from words in bracketed trees, and read Penn labels as tags and roles."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from conjunct._core.errors import InputError
from conjunct._core.types import BoolArray, IntArray
from conjunct.corpora.binarize import HEAD, OBJECT, OTHER, SUBJECT
from conjunct.corpora.parse import Parse, Tokens
from conjunct.corpora.tags import AUX, NOUN, PROPN, UNTAGGED, VERB, tag_position
from conjunct.io.brackets import Forest, scan_brackets, unescape

_ANY, _VP, _NP, _ADJUNCT_NP, _SUBJECT, _TRACE = range(6)
_MEANING = np.dtype([("tag", np.uint8), ("kind", np.uint8)])
_ADJUNCTS = {"ADV", "DIR", "EXT", "LOC", "MNR", "TMP", "VOC"}
_CAPITALS = re.compile(r"[^a-z\x80-\U0010ffff]+(?:[-=\[#^].*)?")
# So many brackets do not all have the shape of labelled ones by chance.
_ENOUGH_TO_DOUBT = 30


def parse_brackets(pieces: Iterable[bytes], *, labelled: bool | None) -> Iterator[Parse]:
    """Parse bracketed UTF-8 text. With ``labelled=None``, the first trees decide that."""
    for forest in scan_brackets(pieces):
        openers = _openers(forest)
        if labelled is None and forest.texts:
            labelled = _is_labelled(forest, openers)
        yield _labelled_parse(forest, openers) if labelled else _plain_parse(forest)


def _openers(forest: Forest) -> IntArray:
    """The brackets whose first child is an atom, which is then the next node."""
    follows = forest.parents[1:] == np.arange(len(forest.parents) - 1)
    return np.flatnonzero(follows & (forest.atoms[1:] >= 0))


def _is_labelled(forest: Forest, openers: IntArray) -> bool:
    """Whether brackets open with labels: ``(NN pepper)`` does, ``(preserve pepper)`` does not."""
    size = len(forest.parents)
    inner = (forest.atoms < 0) & (forest.parents >= 0)
    atoms = np.bincount(forest.parents[forest.atoms >= 0], minlength=size)
    # Only a root that wraps other brackets may go without a label.
    needs_label = inner | (atoms > 0)
    if np.count_nonzero(needs_label[openers]) < 0.99 * np.count_nonzero(needs_label):
        return False
    first = [forest.texts[atom] for atom in forest.atoms[openers[:_ENOUGH_TO_DOUBT] + 1].tolist()]
    familiar = any(tag_position(text) or text in ("ROOT", "TOP", "S", "NP", "VP") for text in first)
    if familiar and all(map(_CAPITALS.fullmatch, first)):
        return True
    counts = np.bincount(forest.atoms[openers + 1])
    used = np.flatnonzero(counts)
    uses = dict(
        zip(map(forest.texts.__getitem__, used.tolist()), counts[used].tolist(), strict=True)
    )
    capitals = sum(uses[text] for text in filter(_CAPITALS.fullmatch, uses))
    brackets = np.bincount(forest.parents[inner], minlength=size)[openers]
    # Words may be in capitals too, as in (A1 (V1 T1)), but then no bracket branches under one.
    if capitals > 0.9 * len(openers) and (familiar or (brackets > 1).any()):
        return True
    if (atoms[openers] != np.where(brackets, 1, 2)).any() or not (brackets > 1).any():
        return False
    if capitals > 0.5 * len(openers) or {"np", "vp"} & uses.keys():
        return True
    if len(openers) > _ENOUGH_TO_DOUBT:
        raise InputError(
            f"{max(uses, key=uses.__getitem__)!r} could be a label or a word. "
            "Say which with --format penn or --format plain."
        )
    return False


def _plain_parse(forest: Forest) -> Parse:
    leaves = np.flatnonzero(forest.atoms >= 0)
    roles = np.full(len(forest.parents), OTHER, np.uint8)
    return _parse(forest, leaves, np.full(len(leaves), UNTAGGED, np.uint8), roles)


def _labelled_parse(forest: Forest, openers: IntArray) -> Parse:
    parents, size = forest.parents, len(forest.parents)
    labels = forest.atoms[openers + 1]
    distinct = np.flatnonzero(np.bincount(labels))
    meanings = np.zeros(len(forest.texts), _MEANING)
    meanings[distinct] = [_meaning(forest.texts[label]) for label in distinct.tolist()]
    # One entry more than there are nodes, for the parent -1 to find.
    tags, kinds = np.zeros(size + 1, np.uint8), np.zeros(size + 1, np.uint8)
    tags[openers], kinds[openers] = meanings["tag"][labels], meanings["kind"][labels]

    above_vp = np.zeros(size + 1, bool)
    above_vp[parents[kinds[:-1] == _VP]] = True
    verbs = np.flatnonzero(tags == VERB)
    tags[verbs[above_vp[parents[verbs]] & (parents[verbs] >= 0)]] = AUX

    is_word = forest.atoms >= 0
    is_word[openers + 1] = False
    leaves = np.flatnonzero(is_word)
    leaves = leaves[kinds[parents[leaves]] != _TRACE]
    return _parse(forest, leaves, tags[parents[leaves]], _roles(parents, tags[:-1], kinds))


@lru_cache(maxsize=4096)
def _meaning(label: str) -> tuple[int, int]:
    """A label's part of speech and its kind of phrase. ``NP-SBJ-1`` has function tags."""
    if label.startswith("-"):
        return tag_position(label), _TRACE if label.upper() == "-NONE-" else _ANY
    stem, *functions = re.split("[-=]", label.upper())
    if "SBJ" in functions:
        return tag_position(stem), _SUBJECT
    if stem == "NP":
        return UNTAGGED, _ADJUNCT_NP if _ADJUNCTS.intersection(functions) else _NP
    return tag_position(stem), _VP if stem == "VP" else _ANY


def _roles(parents: IntArray, tags: IntArray, kinds: IntArray) -> IntArray:
    """A noun phrase's head is its last noun; any other's is its first verb or verb phrase.

    The object is the last noun phrase that is in a verb phrase or follows a verb.
    """

    def last_siblings(among: BoolArray) -> IntArray:
        nodes = np.flatnonzero(among)
        last = np.full(len(kinds), -1)
        np.maximum.at(last, parents[nodes], nodes)
        return last[last >= 0]

    around, kinds_of_nodes = kinds[parents], kinds[:-1]
    in_np = (around == _NP) | (around == _ADJUNCT_NP) | (around == _SUBJECT)
    verbs = np.flatnonzero(tags == VERB)
    first_verb = np.full(len(kinds), len(kinds))
    np.minimum.at(first_verb, parents[verbs], verbs)
    governed = (around == _VP) | (first_verb[parents] < np.arange(len(parents)))

    roles = np.full(len(parents), OTHER, np.uint8)
    roles[last_siblings((kinds_of_nodes == _NP) & governed & ~in_np)] = OBJECT
    roles[kinds_of_nodes == _SUBJECT] = SUBJECT
    roles[((tags == VERB) | (tags == AUX) | (kinds_of_nodes == _VP)) & ~in_np] = HEAD
    roles[last_siblings(((tags == NOUN) | (tags == PROPN)) & in_np)] = HEAD
    return roles


def _parse(forest: Forest, leaves: IntArray, tags: IntArray, roles: IntArray) -> Parse:
    sentences = np.searchsorted(np.flatnonzero(forest.parents < 0), leaves) - 1
    forms = forest.atoms[leaves]
    tokens = Tokens(unescape(forest.texts), forms, forms, tags, sentences)
    return Parse(tokens, leaves, forest.parents, roles, broken=forest.broken)
