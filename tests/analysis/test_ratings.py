from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from oracles.graphs import PRESERVES
from scipy import stats

from conjunct._core.errors import InputError
from conjunct.analysis.queries import answer_queries
from conjunct.analysis.ratings import evaluate_ratings
from conjunct.corpora.corpus import Corpus
from conjunct.corpora.language import INSTRUMENTS, PHRASES, artificial_corpus
from conjunct.graph.network import SemanticNetwork
from conjunct.graph.scoring import METHODS

COLUMNS = {"phrase": ["verb", "theme"], "candidate": "tool", "rating": "rating"}


@pytest.fixture(scope="module")
def small():
    return SemanticNetwork.from_corpus(Corpus.from_trees([*PRESERVES, ("far", "away")]))


def table(*rows):
    return pd.DataFrame(rows, columns=["verb", "theme", "tool", "rating"])


UNTIDY = table(
    (" preserve", "pepper ", "vinegar", "7"),
    ("preserve pepper", "", "dehydrator", "3"),
    ("preserve", "pepper", "away", "1"),
    ("preserve", "okra", "jar", "5"),
    ("preserve", "berry", "dehydrator", ""),
    ("preserve", "berry", "", "2"),
    ("preserve", "berry", "berry", "2"),
)


def test_correlations_intervals_and_pairs_agree_with_plain_versions():
    network = SemanticNetwork.from_corpus(artificial_corpus(blocks=3))
    rng = np.random.default_rng(0)
    ratings = table(
        *(
            (phrase.verb, phrase.theme, tool, rng.integers(4) + 2 * (tool == phrase.instrument))
            for phrase in PHRASES[::2]
            for tool in (phrase.instrument, *rng.choice(INSTRUMENTS, 2))
        )
    ).drop_duplicates(["verb", "theme", "tool"], ignore_index=True)
    result = evaluate_ratings(network, ratings, **COLUMNS)
    by_rater = evaluate_ratings(network, pd.concat([ratings] * 5), **COLUMNS)
    assert (by_rater.pairs, by_rater.pair_accuracy) == (result.pairs, result.pair_accuracy)
    assert vars(by_rater.spearman["ctn"]) == pytest.approx(vars(result.spearman["ctn"]))
    y, rows = ratings["rating"].to_numpy(), list(ratings.itertuples())
    pairs = [
        (a.Index, b.Index)
        for a, b in combinations(rows, 2)
        if (a.verb, a.theme) == (b.verb, b.theme) and a.rating != b.rating
    ]
    assert result.pairs == len(pairs)
    for method in METHODS:
        ranker = network.ranker(method)
        x = np.round([ranker.log_scores([r.verb, r.theme], [r.tool])[0] for r in rows], 10)
        assert result.to_frame()[f"{method}_log_score"].to_numpy() == pytest.approx(x)
        estimate = result.spearman[method]
        assert estimate.value == pytest.approx(stats.spearmanr(x, y).statistic)
        draws = rng.integers(len(x), size=(2000, len(x)))
        resampled = stats.pearsonr(*(stats.rankdata(v[draws], axis=1) for v in (x, y)), axis=1)
        interval = np.quantile(resampled.statistic, [0.025, 0.975])
        assert [estimate.low, estimate.high] == pytest.approx(interval, abs=0.025)
        agreement = [np.sign(x[a] - x[b]) * np.sign(y[a] - y[b]) for a, b in pairs]
        assert result.pair_accuracy[method] == pytest.approx((np.mean(agreement) + 1) / 2)
    assert result.ctn_lead["frequency"].low > 0


def test_every_row_is_accounted_for(small):
    result = evaluate_ratings(small, UNTIDY, **COLUMNS)
    assert (result.rows, result.covered, result.unreachable) == (7, 3, 1)
    assert result.left_out == dict.fromkeys(
        ["unknown word", "no rating", "blank", "candidate in the phrase"], 1
    )
    assert result.unknown_words == ("okra", "jar")
    assert result.spearman["ctn"].value == pytest.approx(1)
    assert (result.pairs, result.pair_accuracy["ctn"]) == (3, 1)
    assert result.to_frame()["theme_count"].tolist() == [2, 0, 2, 0, 1, 1, 1]


@pytest.mark.parametrize("rows", [[], [3], [0], [0, 0]])
def test_too_few_rows_give_no_correlation(small, rows):
    result = evaluate_ratings(small, UNTIDY.iloc[rows], **COLUMNS).to_dict()
    assert result["spearman"]["ctn"] == {"value": None, "low": None, "high": None}


def test_a_stray_word_among_the_ratings_is_an_error(small):
    with pytest.raises(InputError, match="'high'"):
        evaluate_ratings(small, table(("preserve", "pepper", "vinegar", "high")), **COLUMNS)


def test_a_batch_gives_what_single_queries_give(small):
    ranked = answer_queries(small, UNTIDY, phrase=["verb", "theme"], top=2)
    single = small.infer("preserve berry", top=2).to_frame()
    assert ranked.loc[4, "word"].tolist() == single["word"].tolist()
    assert ranked.loc[4, "score"].tolist() == single["score"].tolist()
    assert ranked.loc[3, ["left_out", "unknown", "word"]].tolist() == ["unknown word", "okra", ""]
    assert len(ranked) == 6 * 2 + 1

    scored = answer_queries(small, UNTIDY, phrase="theme", candidate="tool", method="lon")
    assert scored["score"][4] == pytest.approx(
        small.relate("berry", "dehydrator", method="lon").score
    )
    assert scored["score"].isna().tolist() == [False, True, False, True, False, True, True]


def test_the_users_columns_are_kept_where_ours_have_the_same_names(small):
    theirs = UNTIDY.assign(score="a", word="b", unknown="c", ctn_log_score="d")
    scored = answer_queries(small, theirs, phrase=["verb", "theme"], candidate="tool")
    ranked = answer_queries(small, theirs, phrase=["verb", "theme"])
    rated = evaluate_ratings(small, theirs, **COLUMNS).to_frame()
    kept = [scored["input_score"], ranked["input_word"], rated["input_unknown"]]
    assert [set(column) for column in (*kept, rated["input_ctn_log_score"])] == list(
        map(set, "abcd")
    )
