"""Parts of speech: the Universal Dependencies set, by position."""

# The first stands for a word that came with no tag.
TAGS = (
    "_", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
UNTAGGED, AUX, NOUN, PROPN, PUNCT, VERB = map(
    TAGS.index, ("_", "AUX", "NOUN", "PROPN", "PUNCT", "VERB")
)
CONTENT = tuple(map(TAGS.index, ("ADJ", "ADV", "NOUN", "PROPN", "VERB")))

_OTHER_NAMES = {
    "ADJ": "JJ JJR JJS AFX A",
    "ADP": "IN RP P",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC CONJ",
    "DET": "DT PDT WDT D",
    "INTJ": "UH",
    "NOUN": "NN NNS N",
    "NUM": "CD",
    "PART": "TO POS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' \" HYPH NFP -LRB- -RRB- -LSB- -RSB- -LCB- -RCB-",
    "SYM": "$ #",
    "VERB": "VB VBD VBG VBN VBP VBZ V",
    "X": "FW LS GW ADD XX",
}
_POSITIONS = {
    name: position
    for position, tag in enumerate(TAGS)
    for name in (tag, *_OTHER_NAMES.get(tag, "").split())
}


def tag_position(name: str) -> int:
    """Where a universal or Penn tag falls in ``TAGS``. Any other counts as no tag."""
    return _POSITIONS.get(name.strip().upper(), UNTAGGED)
