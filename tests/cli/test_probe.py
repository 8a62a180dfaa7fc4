import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from conjunct.tasks.builtin import load_table

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def recording(tmp_path):
    """Two sessions of a 9 × 9 design. The first's saliences are 0.4, 0.4 and 0.2."""
    labels = load_table("addition-extrapolation")[["item1", "item2"]]
    codes = labels.to_numpy() + 4
    parts = [np.eye(9)[codes[:, 0]], np.eye(9)[codes[:, 1]], np.eye(81) * 0.5**0.5]
    values = np.vstack([np.hstack(parts), np.random.default_rng(0).normal(size=(81, 99))])
    labels = pd.concat([labels.assign(session=s) for s in (1, 2)], ignore_index=True)
    labels.to_csv(tmp_path / "labels.csv", index=False)
    labels.join(pd.DataFrame(values).add_prefix("Cell ")).to_csv(tmp_path / "all.csv", index=False)
    np.savez(tmp_path / "layers.npz", other=values[:, :3], wanted=values.reshape(162, 9, 11))
    return tmp_path


def test_a_table_and_an_array_give_the_same_geometry_which_audit_takes(cli, recording):
    common = ["--components", "item2,item1", "--where", "session=1", "--json"]
    table = cli("probe", "geometry", recording / "all.csv", "--units", "cell*", *common).json
    saved, array = recording / "geometry.json", ["--activations", recording / "layers.npz"]
    array += ["--key", "wanted", "-o", saved]
    from_array = cli("probe", "geometry", recording / "labels.csv", *array, *common).json
    for result in (table, from_array):
        assert [term["salience"] for term in result["terms"]] == pytest.approx([0.4, 0.4, 0.2])
    audit = cli("audit", "--task", "addition-extrapolation", "--geometry", saved, "--json").json
    assert audit["forecast"]["slope"] == pytest.approx(0.4 / 0.6)


def test_what_is_clipped_is_said(cli, tmp_path):
    # The repeats differ by as much as the items do, and the means are exactly additive.
    rows = [f"{a},{b},{4 * a + s},{4 * b + s}" for a in (0, 1) for b in (0, 1) for s in (-1, 1)]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,u1,u2", *rows]))
    arguments = ["--components", "a,b", "--units", "u1,u2", "-o", tmp_path / "g.json"]
    outcome = cli("probe", "geometry", tmp_path / "t.csv", *arguments)
    assert "has 0 for a × b (-0.14)" in outcome.err
    terms = json.loads((tmp_path / "g.json").read_text())["terms"]
    assert sorted(term["salience"] for term in terms)[-2:] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["all.csv"], "exactly one of --units"),
        (["all.csv", "--units", "neuron*"], "matches 'neuron*'"),
        (["layers.npz"], "labels first"),
        (["labels.csv", "--activations", "layers.npz"], "Name one with --key"),
        (["labels.csv", "--activations", "all.csv"], "not a whole .npy"),
        (["all.csv", "--units", "cell*", "-o", "all.csv"], "is an input"),
    ],
)
def test_bad_input_gets_one_line(cli, recording, monkeypatch, arguments, message):
    monkeypatch.chdir(recording)
    assert message in cli("probe", "geometry", *arguments, "--components", "item1,item2").error


def test_macaque_it_codes_objects_more_than_positions(cli, data):
    path = data / "recordings" / "macaque_it.csv"
    arguments = ["--components", "object,position", "--units", "unit*"]
    terms = cli("probe", "geometry", path, *arguments, "--json").json["terms"]
    assert [t["similarity"] for t in terms] == pytest.approx([0.686, 0.121, 1], abs=5e-4)
    assert [t["uncorrected"] for t in terms] == pytest.approx([0.594, 0.104, 1], abs=5e-4)


def test_peoples_choices_are_probed_by_subject_with_no_target(cli, tmp_path):
    table = load_table("cdm-3")
    right = np.where(table.pop("target") > 0, "left", "right")
    by_context = np.where(table["context"] == 1, "left", "right")
    shortcut = np.where(table["split"] == "test", by_context, right)
    people = [table.assign(who="sound", key=right), table.assign(who="hasty", key=shortcut)]
    pd.concat(people).to_csv(tmp_path / "choices.csv", index=False)
    arguments = ["probe", "responses", tmp_path / "choices.csv", "--split", "split", "--by", "who"]
    arguments += ["--components", "context,feature1,feature2", "--response", "key"]
    subjects = cli(*arguments, "--json", "-o", tmp_path / "values.csv").json["subjects"]
    assert subjects["sound"]["orders"][1]["r2"] == pytest.approx(1)
    values = pd.read_csv(tmp_path / "values.csv").query("term == 'context'")
    size = values["coefficient"].abs().groupby(values["subject"]).mean()
    assert size["hasty"] > size["sound"] + 0.1
    assert "\n  mean " in cli(*arguments).out


def test_the_distilgpt2_example_finds_the_adjective_entering_the_nouns_code(capsys):
    example = runpy.run_path(str(EXAMPLES / "distilgpt2_phrases.py"))
    try:
        example["main"]()
    except OSError as error:
        pytest.skip(f"distilgpt2 cannot be loaded: {error}")
    rows = {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines()}
    assert rows["wte"][:3] == ["0.000", "1.000", "0.000"]
    assert float(rows["h.5"][0]) > 0.05
