import json
import os
from pathlib import Path

import pytest

from conjunct._core.errors import InputError, import_extra
from conjunct.sweep import jobs as jobs_module
from conjunct.sweep.jobs import Input, Job, Outcome, execute
from conjunct.sweep.runner import gather_tables, run_jobs
from conjunct.sweep.store import Store, read_run

FIXTURE = Path(__file__).parents[1] / "fixtures" / "run-v1.json"


def test_a_run_that_fails_or_kills_its_process_takes_no_other_with_it(tmp_path):
    def work(n):
        if n == 1:
            os._exit(9)
        if n == 3:
            import_extra("a_module_that_is_absent", "nets")
        return {"t": [{"inverse": 1 / n}], "u": [{"x": float("inf")}, {"x": n}]}

    jobs = [Job(work, {"n": n}, labels={"kind": "a"}) for n in range(5)]
    outcomes, reused = run_jobs(jobs, tmp_path, workers=2)
    ends = [outcomes[job.key] for job in jobs]
    assert [end.status for end in ends] == ["failed", "failed", "done", "missing extra", "done"]
    assert ends[0].error == "ZeroDivisionError: division by zero"
    assert "process died" in ends[1].error
    assert not reused
    assert [Store(tmp_path).load(job) for job in jobs] == ends
    tables = gather_tables(jobs, outcomes)
    assert tables["t"].to_dict("list") == {"kind": ["a"] * 2, "n": [2, 4], "inverse": [0.5, 0.25]}
    assert list(tables["u"]["x"].isna()) == [True, False] * 2


def test_a_failed_or_damaged_run_is_done_again_and_a_finished_one_is_not(tmp_path):
    def work(n):
        return {"t": [{"x": n}]}

    jobs, store = [Job(work, {"n": n}) for n in range(3)], Store(tmp_path)
    store.save(jobs[0], Outcome("done", {"t": {"x": [-1]}}))
    store.save(jobs[1], Outcome("failed", error="out of luck"))
    (store.folder / f"{jobs[2].key}.json").write_text('{"format": "conj')
    outcomes, reused = run_jobs(jobs, tmp_path, workers=1)
    assert reused == {jobs[0].key}
    assert list(gather_tables(jobs, outcomes)["t"]["x"]) == [-1, 1, 2]


def test_the_key_follows_settings_content_and_version_alone(monkeypatch):
    def key(function=max, settings=None, digest="d", value=0, **labels):
        return Job(function, settings or {"a": 1, "b": 2}, {"x": Input(value, digest)}, labels).key

    first = key()
    assert first == key(settings={"b": 2, "a": 1}, value=1, label="other")
    assert len({first, key(min), key(settings={"a": 2, "b": 2}), key(digest="e")}) == 4
    monkeypatch.setattr(jobs_module, "package_version", lambda: "99")
    assert key() != first


def test_a_worker_of_another_version_refuses_the_job():
    assert "not 99" in execute(Job(dict), "99").error


def test_version_1_of_the_format_opens():
    run = read_run(FIXTURE)
    assert run.status == "done"
    assert run.tables["scores"]["slope"] == pytest.approx([2 / 3])


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": "conjunct-run", "version": 2}))
    with pytest.raises(InputError, match="Upgrade conjunct"):
        read_run(tmp_path / "run.json")
