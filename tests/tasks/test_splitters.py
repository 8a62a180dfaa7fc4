import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from conjunct._core.errors import InputError
from conjunct.tasks.splitters import BlockSplit, DistanceSplit, ItemSplit, RandomSplit

GRID = pd.DataFrame(list(itertools.product(range(10), range(10))) * 2, columns=["a", "b"])
DRAWN = [RandomSplit, BlockSplit, ItemSplit]


def held_out(splitter, frame=GRID):
    return set(map(tuple, frame[splitter.test_mask(frame)].to_numpy()))


@pytest.mark.parametrize("kind", DRAWN)
@pytest.mark.parametrize("seed", range(3))
def test_a_draw_keeps_replicates_together_whatever_the_row_order(kind, seed):
    splitter = kind(test_fraction=0.3, seed=seed)
    is_test = splitter.test_mask(GRID)
    assert list(is_test[:100]) == list(is_test[100:])
    assert is_test.mean() == pytest.approx(0.3, abs=0.05)
    assert held_out(splitter, GRID.sample(frac=1, random_state=0)) == held_out(splitter)
    assert held_out(kind(test_fraction=0.3, seed=9)) != held_out(splitter)


@pytest.mark.parametrize("kind", [*DRAWN, DistanceSplit])
def test_mirror_images_stay_together(kind):
    frame = GRID.iloc[1:]
    pairs = held_out(kind(symmetric=["a", "b"]), frame)
    assert pairs == {(b, a) for a, b in pairs}


@pytest.mark.parametrize("fraction", [0.05, 0.5, 0.99])
def test_a_drawn_block_is_a_block_and_every_item_trains(fraction):
    for train, test in BlockSplit(test_fraction=fraction).split(GRID):
        assert GRID.iloc[test].nunique().prod() * 2 == len(test)
        assert list(GRID.iloc[train].nunique()) == [10, 10]


def test_every_row_of_an_item_split_has_an_item_that_never_trains():
    for train, test in ItemSplit().split(GRID):
        known = GRID.iloc[test].isin(GRID.iloc[train].to_dict("list"))
        assert not known.all(axis="columns").any()


def test_named_items():
    hold = {"A": [1, 2], "b": "3"}
    assert held_out(BlockSplit(hold=hold)) == {(1, 3), (2, 3)}
    assert held_out(ItemSplit(hold=hold)) == {
        (a, b) for a, b in GRID.to_numpy() if a in (1, 2) or b == 3
    }


@pytest.mark.parametrize(("distance", "name"), [(1, "one"), (2, "two"), (3, "three")])
def test_distance_gives_the_published_gb1_splits(data, distance, name):
    frame = pd.read_csv(data / "tables" / "gb1.csv")
    splitter = DistanceSplit(components=frame.columns[:4], reference="VDGV", distance=distance)
    np.testing.assert_array_equal(splitter.test_mask(frame), frame[f"{name}_vs_rest"] == "test")


@pytest.mark.parametrize("kind", [*DRAWN, DistanceSplit])
@pytest.mark.parametrize("X", [GRID, GRID.to_numpy()], ids=["frame", "array"])
def test_splitters_are_cv_objects(kind, X):
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), Ridge())
    search = GridSearchCV(model, {"ridge__alpha": [1e-3, 1e3]}, cv=kind(n_splits=2))
    search.fit(X, GRID["a"] + GRID["b"])
    assert search.best_params_ == {"ridge__alpha": 1e-3}
    assert search.n_splits_ == (1 if kind is DistanceSplit else 2)


@pytest.mark.parametrize(
    ("splitter", "message"),
    [
        (RandomSplit(test_fraction=1), "between 0 and 1"),
        (BlockSplit(hold={"c": 1}), "not a component"),
        (ItemSplit(hold={"a": 11}), "no item '11'"),
        (ItemSplit(hold={"a": range(10)}), "no training rows"),
        (DistanceSplit(distance=2), "no test rows"),
        (DistanceSplit(reference=[1]), "one item for each"),
    ],
)
def test_bad_settings_are_explained(splitter, message):
    with pytest.raises(InputError, match=message):
        splitter.test_mask(GRID)
