import json

import pytest

from conjunct._core.errors import import_extra
from conjunct.papers import reproduction
from conjunct.papers.experiment import Claim, Experiment
from conjunct.papers.registry import NAMES, load_experiment
from conjunct.sweep.jobs import Job


def test_claims_as_json(cli, tmp_path):
    claims = cli("reproduce", "margins", "-o", tmp_path, "--json").json["claims"]
    assert len(claims) == 3
    assert all(claim.keys() >= {"name", "paper", "measured", "holds"} for claim in claims)
    assert "default budget" in (tmp_path / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_every_experiment_has_distinct_jobs_in_both_budgets(name):
    for full in (False, True):
        keys = [job.key for job in load_experiment(name).jobs(full)]
        assert len(set(keys)) == len(keys) > 0


def test_what_fails_and_what_is_left_out_are_both_shown(cli, tmp_path, monkeypatch):
    def work(kind):
        if kind == "absent":
            import_extra("a_module_that_is_absent", "nets")
        return {"t": [{"x": 1 / len(kind)}]}

    def claims(tables):
        holds = tables["t"]["x"].min() > 1
        yield Claim(
            name="<b>", paper="2", measured="0.25", check="over 1", holds=holds, why="Luck."
        )

    def made_up(name):
        kinds = {"wrong": ["fine", "absent"], "absent": ["absent"], "broken": ["fine", ""]}[name]
        jobs = [Job(work, {"kind": kind}) for kind in kinds]
        return Experiment(
            title=name, covers="", jobs=lambda full: jobs, claims=claims, figures=lambda tables: []
        )

    monkeypatch.setattr(reproduction, "load_experiment", made_up)
    names = ("wrong", "absent", "broken")
    outcome = cli("reproduce", *names, "-o", tmp_path, "--full", "--json", "--workers", 1)
    result, page = json.loads(outcome.out), (tmp_path / "index.html").read_text(encoding="utf-8")
    assert outcome.status == 3
    assert [(claim["name"], claim["holds"]) for claim in result["claims"]] == [
        ("<b>", False),
        ("Every run finishes", False),
    ]
    assert list(result["left_out"]) == ["wrong", "absent"]
    for text in (
        "&lt;b&gt;",
        "does not hold",
        "Luck.",
        "ZeroDivisionError",
        ".[nets]",
        "full budget",
    ):
        assert text in page


def test_bad_usage(cli, tmp_path):
    assert "Did you mean 'margins'" in cli("reproduce", "margin", "-o", tmp_path).error
    (tmp_path / "file").touch()
    assert "as a folder" in cli("reproduce", "margins", "-o", tmp_path / "file").error
