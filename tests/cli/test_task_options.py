import io
import sys

import pytest

TABLE = ("--components", "a,b", "--target", "y")
TRAIN = "a,b,y\n" + "".join(f"{a},{b},{a + b}\n" for a in range(3) for b in range(3) if not a * b)
TEST = "Some title\nB;A;Y\n1;1;2,0\n1;2;3,0\n2;2;4,0\n"


def test_standard_input_and_a_test_file_saved_another_way(cli, tmp_path, monkeypatch):
    (tmp_path / "test.csv").write_text(TEST, encoding="utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TRAIN.encode())))
    flags = ("--test", tmp_path / "test.csv", "--geometry", "0,0.5,1", "--json")
    outcome = cli("audit", "-", *TABLE, *flags)
    assert outcome.json["forecast"]["r2"] == pytest.approx(1)
    assert outcome.err.count("took row 2") == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "name a table, or a built-in task"),
        (("--task", "xor", "t.csv"), "does not go with a table"),
        (("--task", "xor", "--header-row", 2), "does not go with --header-row"),
        (("t.csv", "--set", "items=3"), "--set changes a built-in task"),
        (("absent.csv", *TABLE), "cannot read absent.csv"),
    ],
)
def test_options_that_do_not_go_together(cli, flags, message):
    assert message in cli("audit", *flags).error
