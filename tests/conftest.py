"""Fixtures that every test may use."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from conjunct.cli.app import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CONJUNCT_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of real data beside the checkout."""
    if not DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return DATA


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def error(self):
        """The one line that bad input must earn."""
        assert self.status == 2, self.out
        lines = [line for line in self.err.splitlines() if not line.startswith("Note: ")]
        assert len(lines) == 1, self.err
        assert lines[0].startswith("Error: ")
        return lines[0]


@pytest.fixture
def cli(capsys):
    """Run ``conjunct`` with these arguments, in this process."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
