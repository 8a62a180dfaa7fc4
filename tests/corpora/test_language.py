from collections import Counter

from conjunct.corpora.language import CATEGORIES, INSTRUMENTS, PHRASES, artificial_corpus


def test_the_corpus_is_every_sentence_then_blocks_of_every_category_and_verb():
    sentences = [sentence.tokens for sentence in artificial_corpus()]
    assert len(sentences) == 26_176
    assert len(set(sentences[:576])) == len(set(sentences)) == 576
    assert len({word for sentence in sentences for word in sentence}) == 131
    category = {theme: each.name for each in CATEGORIES for theme in each.themes}
    for start in range(576, len(sentences), 64):
        assert len({(s[1], category[s[2]]) for s in sentences[start : start + 64]}) == 64


def test_trees_have_the_stated_shapes():
    plain, with_preposition = (
        {sentence.tree for sentence in artificial_corpus(preposition=choice, blocks=0)}
        for choice in (False, True)
    )
    assert ("mary", ("preserve", "pepper")) in plain & with_preposition
    assert ("mary", (("preserve", "cucumber"), "vinegar")) in plain
    assert ("mary", (("preserve", "berry"), ("with", "dehydrator"))) in with_preposition


def test_only_control_phrases_are_seen_with_an_instrument():
    seen = {s.tokens[1:] for s in artificial_corpus(blocks=0) if len(s.tokens) == 4}
    assert seen == {(p.verb, p.theme, p.instrument) for p in PHRASES if p.condition == "control"}
    assert len(set(INSTRUMENTS)) == 32
    assert Counter((p.experiment, p.condition, bool(p.runner_up)) for p in PHRASES) == {
        (1, "control", False): 32,
        (1, "experimental", False): 16,
        (2, "control", False): 32,
        (2, "experimental", True): 16,
    }


def test_verbs_are_shared_as_the_design_says():
    def sharing(verb_type):
        verbs = [category.verbs[verb_type] for category in CATEGORIES]
        return sorted({tuple(n for n, v in enumerate(verbs) if v == verb) for verb in verbs})

    siblings = [(n, n + 1) for n in range(0, 16, 2)]
    assert sharing(0) == siblings
    assert sharing(1) == sharing(2) == [(n,) for n in range(16)]
    assert sharing(3) == [*siblings[:4], (8, 10), (9, 11), (12, 14), (13, 15)]


def test_the_seed_decides_the_blocks():
    first, again, other = (list(artificial_corpus(seed=seed, blocks=2)) for seed in (1, 1, 2))
    assert first == again != other
