import pickle

import numpy as np
import pandas as pd
import pytest
from oracles.plain_kernel import random_rows
from sklearn.compose import ColumnTransformer
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import conjunct as cj
from conjunct.kernel import dense
from conjunct.kernel.fast import FastSystem


@parametrize_with_checks([cj.KernelRegressor(), cj.KernelClassifier()])
def test_scikit_learn_conventions(estimator, check):
    if "array_api" not in str(check):  # That check skips itself, for a feature not claimed here.
        check(estimator)


def test_a_search_over_a_pipeline_of_strings_finds_the_additive_geometry():
    task = cj.tasks.load("addition-extrapolation")
    frame = pd.concat([task.train.frame, task.test.frame]).astype({"item1": str, "item2": str})
    pick = ColumnTransformer([("items", "passthrough", ["item1", "item2"])]).set_output(
        transform="pandas"
    )
    grid = {"kernelregressor__geometry": [[0, 0.1, 1], "ntk:relu:4", cj.Geometry.of([0, 0.5, 1])]}
    search = GridSearchCV(
        make_pipeline(pick, cj.KernelRegressor()), grid, cv=cj.RandomSplit(test_fraction=0.3)
    )
    search = pickle.loads(pickle.dumps(search.fit(frame, frame["target"])))
    assert (search.best_index_, search.best_score_) == (2, pytest.approx(1))


def test_items_are_matched_by_their_text_and_a_missing_one_is_a_level():
    train = pd.DataFrame({"a": [1, 2, 1, 2], "b": ["x", "x", None, None]})
    model = cj.KernelRegressor().fit(train, [1.0, 2.0, 3.0, 4.0])
    assert model.predict(pd.DataFrame({"a": ["2", " 1"], "b": ["", "x"]})) == pytest.approx([4, 1])


def test_many_components_take_the_dense_path():
    rng = np.random.default_rng(0)
    train, test = random_rows(rng, 80, 40, 3), random_rows(rng, 20, 40, 4)
    y, similarity = rng.standard_normal(80), cj.Geometry.ntk().by_overlap(40)
    within, across = (similarity[(rows[:, None] == train).sum(axis=2)] for rows in (train, test))
    ridge = KernelRidge(alpha=1e-12, kernel="precomputed").fit(within, y)
    model = cj.KernelRegressor(intercept=False).fit(train, y)
    assert model.predict(test) == pytest.approx(ridge.predict(across))
    svm = SVC(C=1e6, kernel="precomputed", tol=1e-9).fit(within, y > 0)
    decision = cj.KernelClassifier().fit(train, y > 0).decision_function(test)
    assert decision == pytest.approx(svm.decision_function(across), abs=1e-5)
    with pytest.raises(cj.LimitError, match="too many"):
        model.coefficients()


@pytest.mark.parametrize(
    "salience", [[0, 1, 0, 0, 0, 0.5], [0.3, 1, 0.1, 0, 0, 0.5], [0, 1, 1, 1, 1, 1]]
)
def test_the_fast_path_agrees_where_small_terms_are_summed_in_pairs(salience):
    rng, geometry = np.random.default_rng(0), cj.Geometry.from_saliences(salience)
    rows = rng.integers([3, 4, 5, 6, 7], size=(1500, 5))
    y = rng.standard_normal(len(rows))
    fast, plain = (
        cj.KernelRegressor(geometry, alpha=0.1, intercept=not salience[0], solver=solver).fit(
            rows, y
        )
        for solver in ("fast", "dense")
    )
    kernel, training = plain.fit_.model.kernel, plain.fit_.model.rows
    system = FastSystem.of(kernel, training.codes, training.index, intercept=False)
    matrix = kernel.matrix(training.codes, training.codes) - kernel.memory * np.eye(len(training))
    assert system.apply(y[: len(training)]) == pytest.approx(matrix @ y[: len(training)])
    assert fast.predict(rows) == pytest.approx(plain.predict(rows), abs=1e-8)


def test_many_rows_of_classes_need_no_dense_matrix(monkeypatch):
    rng = np.random.default_rng(0)
    rows = np.unique(random_rows(rng, 1500, 3, 14), axis=0)
    y = (
        rng.standard_normal((3, 14))[[0, 1, 2], rows].sum(axis=1) + rng.standard_normal(len(rows))
        > 0
    )
    expected = cj.KernelClassifier(solver="dense").fit(rows, y).decision_function(rows)
    monkeypatch.setattr(dense, "MAX_ROWS", 100)
    assert cj.KernelClassifier().fit(rows, y).decision_function(rows) == pytest.approx(
        expected, abs=1e-8
    )
    with pytest.raises(cj.LimitError, match="Use fewer components or rows"):
        cj.KernelClassifier(solver="dense").fit(rows, y)
