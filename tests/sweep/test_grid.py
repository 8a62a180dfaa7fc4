import itertools
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import LocalCluster

from conjunct.analysis.train import train
from conjunct.io.geometries import write_geometry
from conjunct.kernel.geometry import Geometry
from conjunct.sweep.grid import run_sweep
from conjunct.tasks.builtin import load

LONG = """
seeds = 15
[[tasks]]
file = "table.csv"
components = ["a", "b"]
target = "y"
scheme = ["random", "block"]
[[models]]
geometry = ["ntk:relu:1", [0, 0.4, 1]]
"""


def write_grid(folder, text=LONG):
    frame = pd.DataFrame(list(itertools.product(range(20), repeat=2)), columns=["a", "b"])
    frame["y"] = frame["a"] + np.random.default_rng(0).normal(size=len(frame))
    frame.to_csv(folder / "table.csv", index=False)
    (folder / "grid.toml").write_text(text)
    return folder / "grid.toml"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """The table of the long grid, from one worker."""
    folder = tmp_path_factory.mktemp("undisturbed")
    result = run_sweep(write_grid(folder), folder, workers=1)
    assert (result.runs, result.failed, result.table["r2"].nunique()) == (60, 0, 60)
    return (folder / "results.csv").read_bytes()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGINT"])
def test_a_sweep_stopped_midway_resumes_to_the_same_table(tmp_path, undisturbed, signal):
    grid, out = write_grid(tmp_path), tmp_path / "out"
    # The sweep signals itself, so that the moment does not depend on the machine's speed.
    script = f"""
import os, signal, sys, psutil
from conjunct.sweep.grid import run_sweep
def progress(done, total):
    if done == 20:
        print(*(child.pid for child in psutil.Process().children()), flush=True)
        os.kill(os.getpid(), signal.{signal})
signal.signal(signal.SIGINT, signal.default_int_handler)
run_sweep(sys.argv[1], sys.argv[2], workers=2, progress=progress)
"""
    command = [sys.executable, "-c", script, grid, out]
    stopped = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert stopped.returncode != 0
    assert not (out / "results.csv").exists()
    children = [int(pid) for pid in stopped.stdout.split()]
    assert len(children) >= 2, stopped.stderr
    wait_for(lambda: all(map(has_ended, children)))
    assert run_sweep(grid, out, workers=2).reused == 20
    assert (out / "results.csv").read_bytes() == undisturbed


def test_dask_with_a_worker_killed_midway_gives_the_local_table(tmp_path, undisturbed):
    grid, loopback = write_grid(tmp_path), "127.0.0.1"
    with LocalCluster(n_workers=0, host=loopback, dashboard_address=f"{loopback}:0") as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--nthreads=1", "--no-dashboard", f"--host={loopback}"]
        command += [f"--dashboard-address={loopback}:0", f"--local-directory={tmp_path}"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        busy = []

        def progress(done, total):
            (tmp_path / "table.csv").unlink(missing_ok=True)  # No worker can read it now.
            if done == 1:
                busy.extend(len(w.processing) for w in list(cluster.scheduler.workers.values()))
                workers[0].kill()

        try:
            cluster.wait_for_workers(2, timeout=120)
            run_sweep(grid, tmp_path, scheduler=cluster.scheduler_address, progress=progress)
            assert workers[0].poll() is not None
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert len(busy) == 2
    assert min(busy) > 0
    assert (tmp_path / "results.csv").read_bytes() == undisturbed


def test_a_rerun_does_only_what_has_changed(tmp_path):
    grid = write_grid(
        tmp_path,
        """
        tasks = [
            "addition-extrapolation",
            { file = "table.csv", components = ["a", "b"], target = "y", scheme = "block" },
        ]
        models = ["0,0.25,1", "nngp:relu:1"]
        """,
    )
    first = run_sweep(grid, tmp_path, workers=1)
    assert first.table["slope"][0] == pytest.approx(1 / 3)
    assert (first.reused, run_sweep(grid, tmp_path).reused) == (0, 4)
    table = pd.read_csv(tmp_path / "table.csv")
    table.assign(y=-table["y"]).to_csv(tmp_path / "table.csv")
    assert run_sweep(grid, tmp_path, workers=1).reused == 2


def test_networks_settings_and_geometry_files(tmp_path):
    write_geometry(Geometry.of([0, 0.4, 1]), tmp_path / "g.json", ["item1", "item2"])
    grid = write_grid(
        tmp_path,
        """
        seeds = [3]
        tasks = [{ task = "addition-extrapolation", set = { anchors = ["0", "-4,4"] } }]
        models = ["g.json", { net = "lazy" }]
        """,
    )
    table = run_sweep(grid, tmp_path, workers=1).to_frame()
    assert list(table["model"]) == ["kernel", "lazy"] * 2
    assert list(table["set_anchors"]) == ["0", "0", "-4,4", "-4,4"]
    assert list(table["slope"][::2]) == pytest.approx([2 / 3, 0.8])
    alone = train(load("addition-extrapolation"), "lazy", runs=1, seed=3)
    assert table["slope"][1] == pytest.approx(alone.test["slope"].mean, abs=1e-4)
