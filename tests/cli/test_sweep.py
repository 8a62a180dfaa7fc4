import contextlib
import random
import socket

import dask
import pandas as pd
import pytest

from conjunct._core.errors import ConjunctError
from conjunct.sweep.spec import read_spec


@pytest.fixture
def sweep(cli, tmp_path):
    def call(text, *flags):
        (tmp_path / "grid.toml").write_text(text)
        return cli("sweep", tmp_path / "grid.toml", "-o", tmp_path / "out", *flags)

    return call


def test_a_failed_run_is_a_row_and_exit_status_3(sweep, tmp_path):
    outcome = sweep('tasks = ["cdm-1", "invariance"]\nmodels = [[0, 0.2, 1]]', "--workers", 1)
    assert outcome.status == 3
    assert "Failed: 1" in outcome.out
    table = pd.read_csv(tmp_path / "out" / "results.csv")
    assert list(table["status"]) == ["failed", "done"]
    assert "3 components need 4" in table["error"][0]
    assert table["min_margin"][1] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tasks = [", "is not TOML"),
        ("", "at least one of the tasks"),
        ('version = 2\ntasks = ["xor"]', "reads version 1"),
        ('task = ["xor"]', "Did you mean 'tasks'"),
        ('tasks = ["xorr"]', "Did you mean 'xor'"),
        ('tasks = ["xor", "xor"]', "Give each a name"),
        ('tasks = [{ target = "y" }]', "needs task"),
        ('tasks = [{ file = "absent.csv" }]', "cannot read"),
        ('tasks = [{ file = "t.csv", components = "a,b" }]', "components takes a list"),
        ('tasks = ["xor"]\nseeds = -1', "seeds takes a count"),
        ('tasks = ["xor"]\nseeds = 1000000000', "at most 100,000 runs"),
        ('tasks = ["xor"]\nmodels = [{ alfa = 1 }]', "Did you mean 'alpha'"),
        ('tasks = ["xor"]\nmodels = [{ alpha = "1" }]', "alpha takes a number"),
        ('tasks = ["xor"]\nmodels = ["round"]', "is not a geometry"),
        ('tasks = ["xor"]\nmodels = [{ net = "rich", distance = 1 }]', "does not go with"),
    ],
)
def test_a_bad_grid_is_refused_before_any_run(sweep, tmp_path, text, message):
    assert message in sweep(text).error
    assert not (tmp_path / "out").exists()


def test_a_scheduler_that_does_not_answer(sweep):
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": 0.2}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "cannot reach" in sweep('tasks = ["xor"]', "--scheduler", address).error


def test_any_toml_gives_a_grid_or_our_own_error(tmp_path):
    rng = random.Random(0)
    values = ["1", "-1", '"xor"', "true", "[]", "[1, 0.5]", '[["a"]]', "{ a = [] }", "1979-05-27"]
    keys = ["task", "set", "file", "components", "where", "geometry", "net", "alpha"]

    def entry():
        pairs = ", ".join(f"{key} = {rng.choice(values)}" for key in rng.sample(keys, 2))
        return rng.choice([f"[{{ {pairs} }}]", f"[{rng.choice(values)}]", rng.choice(values)])

    for _ in range(500):
        lines = [f"{key} = {entry()}" for key in ("tasks", "models", "seeds")]
        (tmp_path / "grid.toml").write_text("\n".join(lines[: rng.randint(1, 3)]))
        with contextlib.suppress(ConjunctError):
            spec = read_spec(tmp_path / "grid.toml")
            assert spec.tasks
            assert spec.models
