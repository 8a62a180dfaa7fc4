import pandas as pd
import pytest

import conjunct as cj

TABLE = ["--components", "item1,item2", "--target", "target", "--split", "split"]


@pytest.fixture
def addition(cli, tmp_path):
    assert (
        cli("tasks", "addition-extrapolation", "--set", "items=5", "-o", tmp_path / "a.csv").status
        == 0
    )
    return tmp_path / "a.csv"


@pytest.mark.parametrize("name", cj.tasks.catalogue()["name"])
def test_every_built_in_task_is_listed_and_can_be_written(cli, name):
    task = cj.tasks.load(name)
    assert name in cli("tasks").out
    assert len(cli("tasks", name).out.splitlines()) == 1 + len(task.train) + len(task.test)


def test_a_written_task_audits_as_the_built_in_one_does(cli, addition):
    built_in = cli("audit", "--task", "addition-extrapolation", "--set", "items=5", "--json").json
    from_file = cli("audit", addition, *TABLE, "--json").json
    assert from_file | {"task": built_in["task"]} == built_in
    assert (from_file["train_rows"], from_file["test_rows"], from_file["additive"]) == (9, 16, True)


def test_the_rows_the_coefficients_and_one_explanation_agree(cli, addition, tmp_path):
    files = ["-o", tmp_path / "rows.csv", "--coefficients", tmp_path / "c.csv"]
    outcome = cli(
        "audit", addition, *TABLE, "--geometry", "0,.4,1", "--explain", "1", "--json", *files
    )
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert list(rows) == ["item1", "item2", "target", "split", "coverage", "prediction"]
    assert list(rows["prediction"]) == pytest.approx(list(rows["target"] * 2 / 3))
    total = sum(part["coefficient"] for part in outcome.json["explanation"])
    assert total == pytest.approx(rows["prediction"][0])
    coefficients = pd.read_csv(tmp_path / "c.csv", index_col="conjunction")["coefficient"]
    assert coefficients["item1=2"] == pytest.approx(4 / 3)


def test_the_summary_leads_with_the_verdict(cli):
    lines = cli(
        "audit", "--task", "cdm-3", "--explain", "context=1,feature1=4,feature2=1"
    ).out.splitlines()
    assert lines[0].startswith("Does not generalize")
    assert lines[-1].split() == ["=", "prediction", "0.3707"]


def test_a_learned_geometry_can_be_saved_and_used_again(cli, addition, tmp_path):
    saved = tmp_path / "g.json"
    first = cli(
        "audit", addition, *TABLE, "--geometry", "learned", "--save-geometry", saved, "--json"
    ).json
    again = cli(
        "audit", addition, *TABLE, "--geometry", saved, "--alpha", first["model"]["alpha"], "--json"
    ).json
    assert again["forecast"] == pytest.approx(first["forecast"], abs=1e-6)


def test_suggestions_are_printed_written_and_warned_of(cli, tmp_path):
    options = ["--task", "cdm-3", "--goal", "determine", "--order", "2", "-o", tmp_path / "s.csv"]
    outcome = cli("suggest", *options, "--json")
    assert (
        pd.read_csv(tmp_path / "s.csv", dtype=str).to_dict("records")
        == outcome.json["combinations"]
    )
    assert "--protect feature1,feature2" in outcome.err
    assert (
        "Measure 8 combinations"
        in cli("suggest", *options, "--protect", "feature1=4,feature2=1").out
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit --task cdm3", "Did you mean 'cdm-3'"),
        ("audit --task cdm-3 --set feature=8", "Did you mean 'features'"),
        ("audit --task cdm-3 --set features=many", "whole number"),
        ("audit --task cdm-3 --set features=4", "held_out must be from 1 to 2"),
        ("audit --task and --set items=99999", "at most 5,000,000 rows"),
        ("audit --task subtraction --set anchors=9", "from -4 to 4"),
        ("audit --task cdm-1 --geometry 0,.5,.6,1", "context × feature1 has salience"),
        ("audit --task cdm-1 --geometry none.json", "cannot read none.json"),
        ("audit --task cdm-1 --readout svm", "--readout"),
        ("audit --task cdm-1 --explain 3", "the task has 2"),
        ("audit --task cdm-1 --explain context=1", "no item for 'feature1'"),
        ("audit --task cdm-1 --term contxt", "Did you mean 'context'"),
        ("audit --task cdm-1 --compare mine", "no column 'mine'"),
        ("audit --task cdm-1 --report out.csv", "two outputs"),
        ("audit --task cdm-1 --report missing/r.html", "no folder"),
        ("audit --task xor --geometry 0,.5,1", "separates"),
        ("audit --tsak xor", "No such option"),
        ("suggest --task cdm-1", "--goal"),
        ("suggest --task cdm-1 --goal determine --geometry wide", "is not a geometry"),
        ("suggest --task cdm-1 --goal learn --protect context=1,context=2", "one item of each"),
        ("suggest --task cdm-1 --goal determine --order 4", "from 1 to 3"),
        ("suggest --task cdm-1 --goal learn --budget 0", "at least 1"),
        ("suggest --task instruments-1 --goal max", "needs a number"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli(*arguments.split(), "-o", "out.csv").error
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(cli, addition):
    before = addition.read_bytes()
    assert "is an input" in cli("audit", addition, *TABLE, "-o", addition).error
    assert addition.read_bytes() == before


def test_items_and_columns_with_commas_can_be_named(cli, tmp_path):
    rows = 'a,"b,c",y\n"3,5-x",p,1\n"3,5-x",q,2\nz,p,4\nz,q,5\n'
    (tmp_path / "t.csv").write_text(rows)
    options = ["--components", 'a,"b,c"', "--target", "y", "--train-rows", "3"]
    outcome = cli(
        "suggest", tmp_path / "t.csv", *options, "--goal", "learn", "--protect", "a=3,5-x", "--json"
    )
    assert outcome.json["combinations"] == [{"a": "z", "b,c": "q"}]


def test_the_explanation_is_of_the_class_that_is_predicted(cli, tmp_path):
    task = ["--task", "instruments-2-linked", "--set", "bare_phrases=true", "--readout", "min-norm"]
    last = cli("audit", *task, "--explain", "5", "-o", tmp_path / "o.csv").out.splitlines()[-1]
    assert f"value of {pd.read_csv(tmp_path / 'o.csv')['prediction'][4]}" in last
