import pandas as pd
import pytest
from oracles.graphs import PRESERVES
from oracles.treebanks import CHEF, CUTS, conllu

from conjunct.io.brackets import format_brackets


@pytest.fixture
def network(cli, tmp_path):
    trees = [*PRESERVES, ("far", "away")]
    (tmp_path / "a.ptb").write_text("\n".join(map(format_brackets, trees)))
    built = cli("graph", "build", tmp_path / "a.ptb", "-o", tmp_path / "a.ctn", "--json").json
    assert [built[key] for key in ("sentences", "words", "nodes", "edges")] == [7, 10, 20, 20]
    return tmp_path / "a.ctn"


def test_from_the_artificial_language_to_an_instrument(cli, tmp_path):
    corpus, network = tmp_path / "corpus.ptb", tmp_path / "corpus.ctn"
    assert cli("graph", "corpus", "-o", corpus).status == 0
    assert "131 words, 963 nodes, 1,664 edges" in cli("graph", "build", corpus, "-o", network).out
    candidates = "fertilizer,dehydrator,vinegar"
    answer = cli("graph", "infer", network, "Preserve pepper", "--candidates", candidates, "--json")
    assert [row["word"] for row in answer.json["ranking"]] == candidates.split(",")[::-1]


def test_infer_explains_and_draws(cli, network, tmp_path):
    question = ("graph", "infer", network, "preserve pepper", "--candidates", "vinegar,far")
    text = cli(*question, "--explain", "-o", tmp_path / "paths.svg").out
    assert "was seen" in text
    assert "3.050e-05" in text
    assert "unreachable" in text
    assert "100.0%  pepper → (ferment pepper) → ferment" in text
    assert "(ferment pepper)" in (tmp_path / "paths.svg").read_text(encoding="utf-8")
    assert "8.573e-05" in cli(*question, "--no-skip-edge").out
    assert ".png" in cli(*question, "-o", tmp_path / "paths.doc").error


def test_relate(cli, network):
    score = cli("graph", "relate", network, "vinegar", "cucumber", "--json").json["score"]
    assert score == pytest.approx(1 / 18)
    assert "unreachable" in cli("graph", "relate", network, "vinegar", "far").out


def test_evaluate_and_batch_read_a_table_as_a_spreadsheet_saves_it(cli, network, tmp_path):
    rows = ["Verb;Theme;Tool;Rating", "Preserve;pepper ;vinegar;6,5", "preserve;pepper;far;1,5"]
    ratings, scores = tmp_path / "ratings.csv", tmp_path / "scores.csv"
    ratings.write_bytes("\r\n".join([*rows, "preserve;okra;jar;4"]).encode("utf-16"))
    common = (network, ratings, "--phrase", "verb,theme", "-o", scores)

    evaluate = ("graph", "evaluate", *common, "--candidate", "tool", "--rating", "rating")
    result = cli(*evaluate, "--json").json
    assert (result["rows"], result["covered"]) == (3, 2)
    assert list(result["spearman"]) == ["ctn", "lon", "ppmi", "frequency"]
    assert result["spearman"]["ctn"] == pytest.approx({"value": 1, "low": 1, "high": 1})
    logs = pd.read_csv(scores)["ctn_log_score"].tolist()
    assert logs == pytest.approx([-10.397659, -float("inf"), float("nan")], nan_ok=True)
    assert "2 of 3 rows are covered" in cli(*evaluate).out

    assert "1 of 3 rows have no answer" in cli("graph", "batch", *common, "--top", 2).err
    assert pd.read_csv(scores)["rank"].fillna(0).tolist() == [1, 2, 1, 2, 0]


def test_holdout(cli, tmp_path):
    (tmp_path / "a.conllu").write_text(conllu(*[CHEF, CUTS, CHEF.replace("onion", "leek")] * 10))
    assert cli("graph", "holdout", tmp_path, "--json").json["covered"] == 20
    assert "20 of 40 held-out cases" in cli("graph", "holdout", tmp_path).out


def test_a_broken_tree_stops_the_build_unless_it_is_skipped(cli, network, tmp_path):
    before, trees = network.read_bytes(), tmp_path / "b.ptb"
    trees.write_text("(a b)\n(c d\n(e f)\n")
    assert "b.ptb, line 2: the bracket" in cli("graph", "build", trees, "-o", network).error
    assert network.read_bytes() == before
    outcome = cli("graph", "build", trees, "-o", network, "--skip-broken", "--json")
    assert (outcome.json["sentences"], outcome.json["skipped"]) == (2, 1)
    assert "line 2" in outcome.err


def test_bad_input_gets_one_line(cli, network, tmp_path):
    assert "is an input" in cli("graph", "build", tmp_path, "-o", tmp_path / "a.ptb").error
    assert "'content'" in cli("graph", "build", tmp_path, "-o", network, "--keep", "contnt").error
    assert "Did you mean 'pepper'" in cli("graph", "infer", network, "peper").error
    assert "not a saved network" in cli("graph", "infer", tmp_path / "a.ptb", "pepper").error
    assert "cannot read" in cli("graph", "infer", tmp_path / "none.ctn", "pepper").error


def test_the_shared_brackets(cli, data, tmp_path):
    built = cli("graph", "build", data / "treebanks/gum", "-o", tmp_path / "gum.ctn", "--json")
    assert built.json["sentences"] == 4636
    assert (
        len(cli("graph", "infer", tmp_path / "gum.ctn", "make decision", "--json").json["ranking"])
        == 10
    )


def test_the_shared_dependencies_and_ratings(cli, data, tmp_path):
    files, network = sorted(data.glob("treebanks/*.conllu.gz")), tmp_path / "all.ctn"
    built = cli("graph", "build", *files, "--keep", "content", "-o", network, "--json")
    assert built.json["sentences"] == 57_995
    for name, phrase, candidate, rows in (
        ("instruments", "SUBJECT,VERB,OBJECT", "INSTRUMENT", 200),
        ("objects", "SUBJECT,VERB", "OBJECT", 806),
    ):
        columns = ("--phrase", phrase, "--candidate", candidate, "--rating", "mean_rat")
        ratings = data / f"ratings/dtfit_{name}.tsv"
        result = cli("graph", "evaluate", network, ratings, *columns, "--json").json
        assert result["rows"] == result["covered"] + sum(result["left_out"].values()) == rows
        assert result["spearman"]["ctn"]["low"] > 0
