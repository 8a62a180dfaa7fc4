import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conjunct._core.errors import InputError
from conjunct._core.grouping import distinct
from conjunct.tasks.columns import as_items, find_column, natural_order
from conjunct.tasks.numbers import as_numbers


def numbers(cells, **attrs):
    frame = pd.DataFrame({"y": cells})
    frame.attrs = attrs
    return as_numbers(frame, "y")


def test_items_are_text_as_typed():
    cells = pd.Series([" a ", "NA", "007", 1, 1.0, True, 2.5, None, np.nan, -0.0], dtype=object)
    assert list(as_items(cells)) == ["a", "NA", "007", "1", "1", "True", "2.5", "", "", "0"]
    assert list(as_items(pd.Series([0.1, 2, None], dtype="float32"))) == ["0.1", "2", ""]
    assert list(as_items(pd.Series(["b", None, " b"], dtype="category"))) == ["b", "", "b"]


def test_natural_order():
    ordered = ("", "-4", "-1", "0.5", "2", "007", "10", "A1", "a2", "a10", "B")
    assert natural_order(sorted(ordered)) == ordered


def test_columns_are_found_whatever_their_case():
    frame = pd.DataFrame(columns=["Ligand ", "x", "X"])
    assert [find_column(frame, name) for name in ("ligand", "x", "X")] == ["Ligand ", "x", "X"]
    with pytest.raises(InputError, match=r"no column 'ligands'\. Did you mean 'Ligand '"):
        find_column(frame, "ligands")


@pytest.mark.parametrize(
    ("cells", "attrs", "expected"),
    [
        (["1", "-2.5", "+3e2", ".5", "−4", "5."], {}, [1, -2.5, 300, 0.5, -4, 5]),
        (["1", "", "NA", "n/a", "NaN", "None"], {}, [1, *[np.nan] * 5]),
        (["1,5", "1.234,5", "2"], {}, [1.5, 1234.5, 2]),
        (["1,234.5", "1,234", "1 000", "1'000"], {}, [1234.5, 1234, 1000, 1000]),
        (["0,123", "1,234"], {}, [0.123, 1.234]),
        (["1.234", "2.345"], {}, [1.234, 2.345]),
        (["1,234", "2,345"], {"delimiter": ";"}, [1.234, 2.345]),
        (["1.234", "2.5"], {"delimiter": ";"}, [1.234, 2.5]),
        (["1,234"], {"decimal": "."}, [1234]),
        (["1.234"], {"decimal": ","}, [1234]),
        (["12%", "7.5 %", ""], {}, [12, 7.5, np.nan]),
    ],
)
def test_numbers_however_they_are_spelt(cells, attrs, expected):
    np.testing.assert_array_equal(numbers(cells, **attrs), expected)


@pytest.mark.parametrize(
    ("cells", "attrs", "message"),
    [
        (["1,234", "12"], {}, "row 0.*1234 or 1.234.*--decimal"),
        (["12", "1.234"], {"delimiter": ";"}, "row 1.*--decimal"),
        (["1.5", "2.5", "3,5"], {}, "row 2: '3,5'"),
        (["1", "<0.1", "2"], {}, "row 1: '<0.1'"),
        (["10%", "0.2", "30%"], {}, "row 1: '0.2'"),
        (["1", "1e999"], {}, "row 1"),
        ([1.0, np.inf], {}, "row 1: 'inf'"),
    ],
)
def test_a_doubtful_number_is_never_guessed(cells, attrs, message):
    with pytest.raises(InputError, match=message):
        numbers(cells, **attrs)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_read_back_exactly(values):
    assert numbers([repr(value) for value in values]).tolist() == values


def test_distinct_rows_agree_with_numpy_past_64_bits():
    codes = np.random.default_rng(0).integers(1000, size=(50, 30)).repeat(2, axis=0)
    expected = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
    np.testing.assert_array_equal(distinct(codes)[1], expected)
