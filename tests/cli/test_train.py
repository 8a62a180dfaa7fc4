import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from conjunct.analysis.forecast import forecast
from conjunct.analysis.train import train
from conjunct.nets.settings import ReluNet
from conjunct.tasks.builtin import load

ADDITION = ("train", "--task", "addition-extrapolation")


def test_lazy_networks_are_set_beside_their_own_kernel(cli, tmp_path):
    result = cli(
        *ADDITION, "--net", "lazy", "--runs", 8, "-o", tmp_path / "rows.csv", "--json"
    ).json
    assert list(result["test"]) == ["r2", "spearman", "slope", "offset"]
    similarity = float(result["geometry"].split(",")[1])
    assert result["forecast"]["slope"] == pytest.approx(similarity / (1 - similarity), abs=1e-5)
    assert result["test"]["slope"]["mean"] == pytest.approx(result["forecast"]["slope"], abs=0.04)
    slopes = [run["test"]["slope"] for run in result["runs"]]
    assert result["test"]["slope"]["sd"] == pytest.approx(np.std(slopes, ddof=1))
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert result["agreement"] == pytest.approx(rows["prediction"].corr(rows["forecast"]))
    assert min(result["agreement"], result["additivity"]) > 0.98


def test_rich_networks_beat_the_ceiling_and_a_tied_forecast_has_no_agreement(cli):
    arguments = ("train", "--task", "transitive-equivalence", "--net", "rich", "--runs", 1)
    result = cli(*arguments, "--json").json
    assert (result["test"]["accuracy"]["mean"], result["ceiling"]["value"]) == (1, 0.75)
    assert result["agreement"] is None
    assert result["test_additivity"] < 0.01
    assert "beat the ceiling" in cli(*arguments).out


@pytest.mark.parametrize(
    ("loss", "readout", "accuracy"),
    [("squared", "min-norm", 1), ("cross-entropy", "max-margin", 0)],
)
def test_the_forecast_follows_the_loss_as_the_networks_do(loss, readout, accuracy):
    task = load("cdm-3")
    result = train(task, ReluNet(loss=loss), runs=2)
    assert result.forecast.accuracy == accuracy
    assert result.test["accuracy"].mean == pytest.approx(accuracy, abs=0.1)
    same = forecast(task, geometry=result.geometry, readout=readout)
    np.testing.assert_allclose(result.forecast.outputs, same.outputs, atol=1e-3)


def test_a_run_that_diverges_or_never_fits_says_so(cli):
    diverged = cli(*ADDITION, "--net", "lazy", "--rate", 5, "--runs", 2, "--json")
    assert "2 of 2 runs diverged" in diverged.err
    assert diverged.json["test"]["r2"] == {"mean": None, "sd": None}
    stuck = cli(*ADDITION, "--net", "rich", "--steps", 10, "--runs", 2)
    assert "2 of 2 runs never fitted" in stuck.err
    assert "2 never fitted" in " ".join(stuck.out.split())


def test_a_symmetric_table_with_no_test_targets_gets_predictions(cli, tmp_path):
    rows = [f"{a},{b},{100 + 10 * (a + b)},mine" for a in range(5) for b in range(a) if a - b != 2]
    (tmp_path / "pairs.csv").write_text("\n".join(["a,b,effect,prediction", *rows]))
    table = [tmp_path / "pairs.csv", "--components", "a,b", "--symmetric", "a,b"]
    table += ["--target", "effect", "--unmeasured", "-o", tmp_path / "out.csv"]
    assert "no targets to score" in cli("train", *table, "--net", "rich", "--runs", 2).out
    out = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(out["prediction"], 100 + 10 * (out["a"] + out["b"]), atol=8)


def test_a_convnet_run_is_not_trained_twice(cli, tmp_path):
    arguments = ["train", "--task", "invariance", "--net", "convnet", "--steps", 150, "--runs", 1]
    arguments += ["--checkpoints", tmp_path / "runs", "--json"]
    first = cli(*arguments).json
    (saved,) = (tmp_path / "runs").iterdir()
    written = saved.stat().st_mtime_ns
    assert cli(*arguments).json == first
    assert saved.stat().st_mtime_ns == written
    assert first["runs"][0]["status"] == "fitted"


def test_networks_on_gb1_agree_with_the_forecast(cli, data):
    table = [data / "tables" / "gb1.csv", "--components", "site39,site40,site41,site54"]
    table += ["--target", "fitness", "--split", "three_vs_rest"]
    result = cli("train", *table, "--net", "lazy", "--runs", 1, "--steps", 1500, "--json").json
    assert result["forecast"]["spearman"] == pytest.approx(0.8362, abs=1e-4)
    assert result["agreement"] > 0.9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--net", "lazy", "--distance", 3], "--distance does not go with --net lazy"),
        (["--net", "convnet", "--width", 3], "--width does not go with --net convnet"),
        (["--net", "convnet", "--mnist", "nowhere"], "has no file train-images"),
        (["--net", "lazy", "--runs", 0], "runs must be from 1"),
        (["--net", "lazy", "--rate", "nan"], "rate must be a number above 0"),
    ],
)
def test_bad_options_get_one_line(cli, arguments, message):
    assert message in cli(*ADDITION, *arguments).error


def test_without_torch_training_names_the_extra_and_probing_still_works():
    script = (
        "import sys\n"
        "class Absent:\n"
        "    def find_spec(self, name, *rest):\n"
        "        if name == 'torch': raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, Absent())\n"
        "from conjunct.cli.app import run\n"
        "import conjunct.analysis.probe_geometry\n"
        "assert run('probe responses --task cdm-3 --response target'.split()) == 0\n"
        "sys.exit(run('train --task cdm-3 --net lazy'.split()))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 2
    assert "from the 'nets' extra" in done.stderr
