"""How an audit grows: from a CSV file of four components to the whole result."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import conjunct as cj
from benchmarks.harness import GROWTH_HEADER, growth
from benchmarks.tables import random_table

SIZES = (10_000, 100_000, 1_000_000)


def audit_of(target: str, n_rows: int) -> Callable[[], object]:
    """Half of the grid is in the table, and a fifth of the table tests."""
    table = random_table(n_rows, int(np.ceil((2 * n_rows) ** 0.25)))
    table["high"] = table["y"] > 0
    table["split"] = np.where(np.arange(n_rows) % 5, "train", "test")
    folder = tempfile.TemporaryDirectory()
    cj.write_table(table, Path(folder.name) / "table.csv")

    def job() -> object:
        frame = cj.read_table(Path(folder.name) / "table.csv")
        task = cj.Task.from_frame(frame, components=list("abcd"), target=target, split="split")
        return cj.audit(task)

    return job


if __name__ == "__main__":
    print(GROWTH_HEADER)
    growth("Audit, numbers (rows)", partial(audit_of, "y"), SIZES)
    growth("Audit, two classes (rows)", partial(audit_of, "high"), SIZES)
