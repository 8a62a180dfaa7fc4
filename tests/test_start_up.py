"""What a fresh process loads, and where it can run."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import conjunct
from conjunct.cli.app import COMMANDS

HEAVY = {"torch", "numba", "matplotlib", "sklearn", "pandas", "scipy"}


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    )


def loaded_by(code):
    return set(python(f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)").stderr.split())


def test_importing_and_asking_for_help_load_nothing_heavy():
    helps = [["--help"], *([name, "--help"] for name in COMMANDS)]
    code = f"import conjunct.cli.app as app\nassert not any(map(app.run, {helps}))"
    assert not loaded_by(code) & HEAVY


def test_a_small_audit_loads_only_what_it_needs():
    code = "import conjunct.cli.app as app\nassert not app.run(['audit', '--task', 'cdm-1'])"
    assert loaded_by(code) & HEAVY == {"pandas", "scipy"}


@pytest.mark.parametrize("writable", [True, False])
def test_compiled_code_is_cached_where_it_can_be_and_works_where_it_cannot(tmp_path, writable):
    copy = tmp_path / "conjunct"
    shutil.copytree(
        Path(conjunct.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    if not writable:  # A file in a folder's place stops even root, whom permissions do not.
        for blocked in (copy / "kernel" / "__pycache__", tmp_path / "home"):
            blocked.touch()
    home = str(tmp_path / "home")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "HOME": home, "XDG_CACHE_HOME": home}
    environment.pop("NUMBA_CACHE_DIR", None)
    rows = [[0, 0], [0, 1], [1, 0]]
    fit = f"cj.KernelRegressor(solver='fast').fit({rows}, [1, 2, 3]).predict([[1, 0]])[0]"
    done = python(f"import conjunct as cj; print({fit})", env=environment)
    assert float(done.stdout) == pytest.approx(3)
    assert bool(list(tmp_path.rglob("*.nbi"))) == writable


def test_ctrl_c_stops_cleanly_and_writes_nothing(tmp_path):
    os.mkfifo(tmp_path / "table.csv")
    options = ["--components", "a,b", "--target", "y", "--train-rows", "1", "-o", "out.csv"]
    command = [sys.executable, "-m", "conjunct", "audit", "table.csv", *options]
    # A shell's background jobs ignore the signal, and their children would inherit that.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, previous)
    with (tmp_path / "table.csv").open("w"):  # This waits until the command is reading.
        process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors.strip()) == (130, "")
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
