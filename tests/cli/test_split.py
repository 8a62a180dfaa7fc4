import pandas as pd
import pytest

WORDS = [f"M{a}{b}" for a in "ACD" for b in "ACD"]


@pytest.fixture
def split(cli, tmp_path):
    table = tmp_path / "in.csv"
    table.write_text("id;word;y\n" + "".join(f"00{n};{w};-{n},5\n" for n, w in enumerate(WORDS)))

    def call(*flags, output="out.csv"):
        return cli("split", table, "--letters", "word", *flags, "-o", tmp_path / output)

    return call


@pytest.mark.parametrize(
    ("flags", "test"),
    [
        ("--scheme distance --reference MCC --distance 1", ["MAA", "MAD", "MDA", "MDD"]),
        ("--scheme distance --reference C,C --distance 1", ["MAA", "MAD", "MDA", "MDD"]),
        ("--scheme distance", ["MCC", "MCD", "MDC", "MDD"]),
        ("--scheme block --hold word_2=A --hold word_2=C --hold word_3=D", ["MAD", "MCD"]),
        ("--scheme item --hold word_3=A", ["MAA", "MCA", "MDA"]),
    ],
)
def test_the_table_comes_back_with_a_split(split, tmp_path, flags, test):
    assert split(*flags.split()).status == 0
    frame = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert list(frame.iloc[1, :3]) == ["001", "MAC", "-1,5"]
    assert list(frame) == ["id", "word", "y", "split"]
    assert list(frame["word"][frame["split"] == "test"]) == test


def test_a_random_split_says_what_it_did(split):
    assert "6 rows train and 3 test" in split("--scheme", "random", "--test-fraction", 0.3).out


@pytest.mark.parametrize(
    ("flags", "output", "message"),
    [
        ("--scheme random", "in.csv", "inputs are never changed"),
        ("--scheme random --hold word_2=A", "out.csv", "block or item"),
        ("--scheme item --distance 1", "out.csv", "--scheme distance"),
        ("--scheme item --hold word_2=Z", "out.csv", "no item 'Z'"),
        ("--scheme item --hold word_2=A --test-fraction 0.5", "out.csv", "leave out"),
    ],
)
def test_bad_usage_writes_nothing(split, tmp_path, flags, output, message):
    assert message in split(*flags.split(), output=output).error
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
