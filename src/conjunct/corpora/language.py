"""The artificial language of Mao, Huebner & Willits, in a lexicon of our own.

A sentence is an agent, a verb, a theme and sometimes an instrument. Each category of themes has
four verbs. Types 0 and 1 take no instrument, and only show which themes are alike. A type-2 verb
has one instrument. A type-3 verb has two, and the theme's category decides between them.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from conjunct.corpora.corpus import Corpus, Tree

Condition: TypeAlias = Literal["control", "experimental"]

AGENTS = ("john", "mary", "fatima")
PREPOSITION = "with"

# Siblings are on adjacent lines. The columns: category; two control themes and the experimental
# one; the verbs of types 0 to 3; the instruments of types 2 and 3.
_LEXICON = """
vegetable  cucumber potato pepper    dice    ferment  grow    preserve  fertilizer   vinegar
fruit      berry apple orange        dice    pick     spray   preserve  insecticide  dehydrator
poultry    chicken duck turkey       season  pluck    stuff   cook      breadcrumbs  oven
fish       salmon trout cod          season  fillet   catch   cook      net          skillet
car        sedan coupe minivan       steer   park     tow     repair    chain        wrench
boat       canoe kayak dinghy        steer   moor     propel  repair    paddle       epoxy
clothing   shirt blouse sweater      wear    fold     press   mend      iron         needle
footwear   boot sandal loafer        wear    unlace   shine   mend      wax          glue
timber     oak pine birch            stack   fell     smooth  cut       sandpaper    saw
metal      copper steel brass        stack   mine     weld    melt      torch        furnace
bread      baguette bagel brioche    taste   bake     spread  cut       butter       knife
cheese     cheddar gouda brie        taste   ripen    shred   melt      grater       microwave
furniture  table chair desk          sell    assemble paint   wipe      roller       sponge
flooring   carpet rug mat            sell    unroll   fasten  clean     tack         vacuum
pet        dog cat rabbit            feed    adopt    groom   wipe      comb         towel
livestock  horse cow goat            feed    herd     tether  clean     rope         hose
"""


@dataclass(frozen=True)
class Category:
    """Themes that go with the same verbs.

    Attributes:
        name: What the themes are. It is not a word of the language.
        themes: Two control themes, then the experimental one, which never takes an instrument.
        verbs: By type, 0 to 3.
        instruments: By type of verb; ``None`` for types 0 and 1.
    """

    name: str
    themes: tuple[str, ...]
    verbs: tuple[str, ...]
    instruments: tuple[str | None, ...]

    def condition(self, theme: str) -> Condition:
        """Whether a theme is seen with instruments (control) or never is (experimental)."""
        return "experimental" if theme == self.themes[-1] else "control"


@dataclass(frozen=True)
class Phrase:
    """A verb and a theme whose instrument a model is asked for.

    Attributes:
        experiment: 1 if the verb alone settles the instrument, 2 if the theme is needed too.
        runner_up: The verb's other instrument, where that must come second: in the experimental
            condition of Experiment 2.
    """

    verb: str
    theme: str
    experiment: int
    condition: Condition
    instrument: str
    runner_up: str | None


def _category(line: str) -> Category:
    name, *words = line.split()
    return Category(name, tuple(words[:3]), tuple(words[3:7]), (None, None, *words[7:]))


CATEGORIES = tuple(map(_category, _LEXICON.strip().splitlines()))
INSTRUMENTS = tuple(word for category in CATEGORIES for word in category.instruments if word)


def _phrase(category: Category, verb_type: int, theme: str) -> Phrase:
    verb, instrument = category.verbs[verb_type], category.instruments[verb_type]
    assert instrument is not None
    condition = category.condition(theme)
    sharing = [other for other in CATEGORIES if verb in other.verbs and other != category]
    contested = sharing and condition == "experimental"
    runner_up = sharing[0].instruments[verb_type] if contested else None
    return Phrase(verb, theme, verb_type - 1, condition, instrument, runner_up)


PHRASES = tuple(
    _phrase(category, verb_type, theme)
    for verb_type in (2, 3)
    for category in CATEGORIES
    for theme in category.themes
)


def artificial_corpus(*, seed: int = 0, preposition: bool = False, blocks: int = 400) -> Corpus:
    """All 576 sentences once, then blocks of the 64 category–verb pairs in random order.

    Args:
        seed: Decides the order within a block, and each sentence's agent and theme.
        preposition: Put "with" before each instrument.
        blocks: How many blocks follow. The paper's 400 make 26,176 sentences.
    """
    by_pair = [
        [
            _tree(agent, category, verb_type, theme, preposition)
            for agent in AGENTS
            for theme in category.themes
        ]
        for category in CATEGORIES
        for verb_type in range(len(category.verbs))
    ]
    rng = np.random.default_rng(seed)
    trees = [tree for choices in by_pair for tree in choices]
    for _ in range(blocks):
        pairs = rng.permutation(len(by_pair))
        choices = rng.integers(len(by_pair[0]), size=len(by_pair))
        trees += [by_pair[pair][choice] for pair, choice in zip(pairs, choices, strict=True)]
    return Corpus.from_trees(trees)


def _tree(agent: str, category: Category, verb_type: int, theme: str, preposition: bool) -> Tree:
    action = (category.verbs[verb_type], theme)
    instrument = category.instruments[verb_type]
    if instrument is None or category.condition(theme) == "experimental":
        return (agent, action)
    return (agent, (action, (PREPOSITION, instrument) if preposition else instrument))
