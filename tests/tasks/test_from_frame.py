import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest

from conjunct._core.errors import InputError, LimitError
from conjunct.tasks.task import Task

COLUMNS = {
    "a": [10, 10, 2, 2, -1, -1],
    "b": ["x", "y", "x", "y", "x", "y"],
    "y": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0],
    "set": ["train", "TRAINING", " Train", "Test", "train", "testing"],
}
DEFAULTS = {"components": ["a", "b"], "target": "y", "split": "set"}


def make(columns=None, **options):
    return Task.from_frame(pd.DataFrame(COLUMNS | (columns or {})), **DEFAULTS | options)


def combinations(task, rows):
    return [tuple(row) for row in task.combinations(rows.codes).to_numpy()]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "split",
    [
        {"split": "set"},
        {"split": "set", "test_value": "test"},
        {"split": np.array([0, 0, 0, 1, 0, 1], bool)},
    ],
)
def test_a_frame_becomes_a_task(kind, split):
    task = Task.from_frame(kind(COLUMNS), **DEFAULTS | split)
    assert task.items == (("-1", "2", "10"), ("x", "y"))
    assert combinations(task, task.test) == [("2", "y"), ("-1", "y")]
    assert (list(task.train.y), task.target_type, task.notes) == ([1, 2, 3, 5], "number", ())


def test_the_frame_is_not_changed():
    frame = pd.DataFrame({"w": ["AB", "AC", "DB"], 7: [1, None, 2]})
    before = frame.copy()
    Task.from_frame(frame, letters="w", target="7", unmeasured=True)
    pd.testing.assert_frame_equal(frame, before)


def test_rows_in_neither_set_are_counted_and_bring_no_items():
    task = make(
        {"set": ["val", None, "train", "train", "train", "test"], "y": [1, 2, 3, None, 5, None]}
    )
    assert task.left_out == {"validation": 1, "blank split": 1, "missing target": 1}
    assert task.items[0] == ("-1", "2")
    assert list(task.test.has_target) == [False]
    assert len(task.notes) == 4


@pytest.mark.parametrize(
    ("labels", "value", "train", "test"),
    [
        ([0, 0, 0, 0, 1, 1], 1, [1, 2, 3, 4], [5, 6]),
        ([True, False] * 3, "true", [2, 4, 6], [1, 3, 5]),
        (["1.0", "2.0", "3.0"] * 2, "3", [1, 2, 4, 5], [3, 6]),
        (["train", "val", "test"] * 2, "val", [1, 4], [2, 5]),
        (["train", "near", "far"] * 2, "far", [1, 4], [3, 6]),
    ],
)
def test_a_test_value_marks_the_test_rows(labels, value, train, test):
    task = make({"set": labels}, test_value=value)
    assert (list(task.train.y), list(task.test.y)) == (train, test)


def test_a_second_frame_tests_and_needs_no_target():
    task = make(split=None, test=pl.DataFrame({"B": ["z"], "A": [2.0]}))
    assert combinations(task, task.test) == [("2", "z")]
    assert (len(task.train), list(task.test.has_target)) == (6, [False])


def test_the_first_rows_train_with_no_target_at_all():
    task = make(split=None, target=None, train_rows=4)
    assert (len(task.train), len(task.test), task.target_type) == (4, 2, None)


@pytest.mark.parametrize(
    ("cells", "target_type", "classes", "train"),
    [
        (["1", "-1", "1.0", "1", "-1", "1"], None, ("-1", "1"), [1, 0, 1, 0]),
        ([0, 1, 0, 1, 0, 1], "number", None, [0, 1, 0, 0]),
        ([10, 9, 8, 8, 9, 10], "class", ("8", "9", "10"), [2, 1, 0, 1]),
        (["none", "b", "NA", "b", "b", "b"], None, ("b", "none"), [1, 0, 0]),
        (["EU", "NA", "NA", "EU", "", "EU"], "class", ("EU", "NA"), [0, 1, 1]),
        ([True, False] * 3, None, ("False", "True"), [1, 0, 1, 1]),
    ],
)
def test_the_kind_of_target(cells, target_type, classes, train):
    task = make({"y": cells}, target_type=target_type)
    assert (task.classes, list(task.train.y)) == (classes, train)


def test_unmeasured_is_the_grid_less_what_has_a_target():
    frame = pd.DataFrame({"a": list("pqrr"), "b": list("xyzz"), "y": [1, None, 3, None]})
    task = Task.from_frame(frame, components=["a", "b"], target="y", unmeasured=True)
    expected = sorted(set(itertools.product("pqr", "xyz")) - {("p", "x"), ("r", "z")})
    assert combinations(task, task.test) == expected


@pytest.mark.parametrize("target", ["y", None])
def test_unmeasured_works_with_no_measurements(target):
    task = make({"y": [None] * 6}, split=None, unmeasured=True, target=target)
    assert (len(task.train), len(task.test), task.target) == (0, 6, None)


def test_symmetric_components_share_items_and_a_pair_is_listed_once():
    frame = pd.DataFrame({"a": list("qpr"), "b": list("prs"), "y": [1, 2, 3]})
    task = Task.from_frame(
        frame, components=["a", "b"], target="y", unmeasured=True, symmetric=["A", "b"]
    )
    assert task.items == (tuple("pqrs"),) * 2
    assert combinations(task, task.test) == [("p", "s"), ("q", "r"), ("q", "s")]


def test_a_huge_grid_is_refused():
    frame = pd.DataFrame(dict.fromkeys("abcdefgh", range(300)))
    with pytest.raises(LimitError, match="--test"):
        Task.from_frame(frame, components=list("abcdefgh"), unmeasured=True)


def test_letters_that_vary_are_components():
    words = ["MAKé", "MCKé", "MAKG", "MCKG", "MDKG", "MDKé"]
    task = make({"w": words}, components=None, letters="w")
    assert task.components == ("w_2", "w_4")
    assert combinations(task, task.test) == [("C", "G"), ("D", "é")]


def test_unmeasured_letters_are_spelt_out():
    frame = pd.DataFrame({"w": ["MAKE", "MCKE", "MAKG"], "y": [1, 2, 3]})
    task = Task.from_frame(frame, letters="w", target="y", unmeasured=True)
    assert list(task.test.frame["w"]) == ["MCKG"]


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (list("pqrstu"), "like an identifier"),
        (list("pppppp"), "never varies"),
        (list("uvuvuv"), "repeats 'b'"),
        (["p", "", None, "p", "p", "p"], "blank in 2 rows"),
        (["wt", "WT", "wt", "p", "p", "p"], "kept apart: 'WT', 'wt'"),
    ],
)
def test_odd_components_get_a_note(cells, note):
    (found,) = make({"c": cells}, components=["a", "b", "c"]).notes
    assert note in found


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"components": None}, "--components \"b,a\". Its columns are 'a', 'b', 'y', 'set'"),
        ({}, {"components": ["a", "A"]}, "named twice"),
        ({}, {"components": ["a", "y"]}, "both a component and the target"),
        ({}, {"split": None}, "exactly one of"),
        ({}, {"train_rows": 2}, "exactly one of"),
        ({}, {"split": None, "train_rows": 6}, "both sides"),
        ({}, {"split": [0, 1]}, "6 booleans"),
        ({}, {"split": None, "unmeasured": True}, "leaves none to test"),
        ({}, {"symmetric": ["a", "y"]}, "not a component"),
        ({}, {"excluded_classes": ["1"]}, "holds classes"),
        ({"y": list("pqpqpq")}, {"excluded_classes": ["r"]}, "no class 'r'"),
        ({"set": [0, 1] * 3}, {}, "--test-value"),
        ({"set": [True, False] * 3}, {}, "--test-value"),
        ({"set": ["train"] * 5 + ["tset"]}, {}, "row 5: 'tset'"),
        ({"set": ["train"] * 6}, {}, "no test rows"),
        ({"y": [0, 1, 0, 1, "oops", 1]}, {}, "row 4: 'oops'.*--target-type class"),
        ({"y": [1.5, 2.5, *["ND"] * 4]}, {}, "row 2: 'ND'"),
        ({"y": [None] * 6}, {}, "no training row"),
        ({"w": ["AB"] * 5 + ["A"]}, {"components": None, "letters": "w"}, "row 5.*1 letter"),
    ],
)
def test_bad_input_is_explained(columns, options, message):
    with pytest.raises(InputError, match=message):
        make(columns, **options)


def test_free_text_is_out_of_scope():
    frame = pd.DataFrame({"a": list("pq") * 20, "y": [f"jump {n} times" for n in range(40)]})
    with pytest.raises(InputError, match="out of scope"):
        Task.from_frame(frame, components=["a"], target="y", train_rows=30)
