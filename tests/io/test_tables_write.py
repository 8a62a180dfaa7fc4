import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conjunct._core.errors import InputError
from conjunct.io.tables.read import read_table
from conjunct.io.tables.write import write_table
from conjunct.tasks.numbers import as_numbers

ITEMS = st.text("=+-@'\",;|\t\n #a1é.", max_size=5).map(str.strip)


@given(
    items=st.lists(st.tuples(ITEMS, ITEMS), min_size=1, max_size=8),
    name=st.sampled_from(["t.csv", "t.tsv", "t.csv.gz", "t.parquet"]),
)
def test_a_table_that_we_wrote_reads_back_with_the_same_items(tmp_path_factory, items, name):
    path = tmp_path_factory.mktemp("written") / name
    frame = pd.DataFrame(items, columns=["=left", "b; c"])
    frame["y"] = np.random.default_rng(0).normal(size=len(frame))
    write_table(frame, path)
    table = read_table(path)
    assert table.iloc[:, :2].to_dict("list") == frame.iloc[:, :2].to_dict("list")
    assert as_numbers(table, "y").tolist() == frame["y"].tolist()


def test_text_cannot_become_a_formula_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", " @SUM(A1)", "-a+b", "+cmd|x", "-1.5", "-2e-3", "+", "-", "'=x"]
    write_table(pl.DataFrame({"=name": cells, "y": [-0.5] * 8 + [None]}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open() as file:
        text, numbers = zip(*csv.reader(file), strict=True)
    assert text[:5] == ("'=name", "'=1+1", "'@SUM(A1)", "'-a+b", "'+cmd|x")
    assert text[5:] == ("-1.5", "-2e-3", "+", "-", "''=x")
    assert numbers == ("y", *["-0.5"] * 8, "")


def test_a_format_that_is_not_written_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match=r"\.csv"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())
