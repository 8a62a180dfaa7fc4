"""Each readout, on each path, against scikit-learn or plain least squares."""

import numpy as np
import pytest
from oracles.plain_kernel import (
    all_terms,
    geometry_of,
    gram,
    one_hot,
    random_rows,
    random_saliences,
)
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.svm import SVC

import conjunct as cj
from conjunct.kernel import fast

pytestmark = pytest.mark.parametrize("solver", ["fast", "dense"])
seeds = pytest.mark.parametrize("seed", range(6))


def problem(seed, memory=None):
    """Training rows with replicates, test rows with new items, and the features of both."""
    rng = np.random.default_rng(seed)
    n = 2 + seed % 3
    train, test = random_rows(rng, 60, n, 8 - n), random_rows(rng, 30, n, 9 - n)
    salience = random_saliences(rng, n, memory)

    def features(rows):
        return np.hstack([salience[t] ** 0.5 * one_hot(rows, [t], train) for t in all_terms(n)])

    return rng, train, test, salience, features


def labels_of(rng, rows, n_classes):
    """Random classes on which replicates agree."""
    _, group = np.unique(rows, axis=0, return_inverse=True)
    return rng.permutation(np.arange(len(rows)) % n_classes)[group]


@seeds
def test_ridge_is_kernel_ridge(seed, solver):
    rng, train, test, salience, _ = problem(seed)
    y = rng.standard_normal(len(train))
    ours = cj.KernelRegressor(geometry_of(salience), alpha=0.3, intercept=False, solver=solver)
    theirs = KernelRidge(alpha=0.3, kernel="precomputed").fit(gram(train, train, salience), y)
    expected = theirs.predict(gram(test, train, salience))
    assert ours.fit(train, y).predict(test) == pytest.approx(expected, abs=1e-8)


@seeds
def test_ridge_leaves_the_intercept_unpenalised(seed, solver):
    rng, train, test, salience, features = problem(seed)
    y = 1000 + rng.standard_normal(len(train))
    ours = cj.KernelRegressor(geometry_of(salience), alpha=0.3, solver=solver).fit(train, y)
    expected = Ridge(alpha=0.3).fit(features(train), y).predict(features(test))
    assert ours.predict(test) == pytest.approx(expected, abs=1e-8)


@seeds
@pytest.mark.parametrize("memory", [None, 0.0])
@pytest.mark.parametrize("intercept", [True, False])
def test_min_norm_is_the_pseudoinverse_even_when_singular(
    seed, memory, intercept, solver, monkeypatch
):
    monkeypatch.setattr(fast, "_DENSE_SINGULAR_ROWS", 0)
    monkeypatch.setattr(fast, "_DENSE_RESCUE_ROWS", 0)
    rng, train, test, salience, features = problem(seed, memory)
    y = rng.standard_normal(len(train))
    ours = cj.KernelRegressor(geometry_of(salience), intercept=intercept, solver=solver)
    centre, mean = features(train).mean(axis=0) * intercept, y.mean() * intercept
    weights = np.linalg.pinv(features(train) - centre, rcond=1e-10) @ (y - mean)
    expected = (features(test) - centre) @ weights + mean
    assert ours.fit(train, y).predict(test) == pytest.approx(expected, abs=1e-7)


@seeds
@pytest.mark.parametrize("n_classes", [2, 3])
def test_max_margin_is_a_hard_svm(seed, n_classes, solver):
    rng, train, test, salience, _ = problem(seed)
    y = labels_of(rng, train, n_classes)
    ours = cj.KernelClassifier(geometry_of(salience), solver=solver).fit(train, y)
    decision = ours.decision_function(test).reshape(len(test), -1)
    for column, label in zip(decision.T, [1] if n_classes == 2 else range(3), strict=True):
        svm = SVC(C=1e4, kernel="precomputed", tol=1e-6).fit(
            gram(train, train, salience), y == label
        )
        assert column == pytest.approx(svm.decision_function(gram(test, train, salience)), abs=1e-4)


@seeds
@pytest.mark.parametrize("memory", [0.0, 1e-7])
def test_max_margin_needs_no_full_term_where_the_rest_separates(seed, memory, solver):
    rng, train, test, salience, features = problem(seed, memory)
    values = features(train) @ rng.standard_normal(features(train).shape[1])
    y = values > np.median(values)
    ours = cj.KernelClassifier(geometry_of(salience), solver=solver).fit(train, y)
    svm = SVC(C=1e4, kernel="linear", tol=1e-5).fit(features(train), y)
    assert ours.decision_function(test) == pytest.approx(
        svm.decision_function(features(test)), abs=1e-3
    )
    assert ((2 * y - 1) * ours.decision_function(train)).min() == pytest.approx(1, abs=1e-7)


@seeds
@pytest.mark.parametrize("intercept", [True, False])
def test_logistic_is_logistic_regression(seed, intercept, solver):
    rng, train, test, salience, features = problem(seed)
    y = rng.random(len(train)) < 0.4
    ours = cj.KernelClassifier(
        geometry_of(salience), alpha=0.05, intercept=intercept, solver=solver
    )
    theirs = LogisticRegression(C=20, fit_intercept=intercept, solver="newton-cholesky", tol=1e-12)
    expected = theirs.fit(features(train), y).predict_proba(features(test))
    assert ours.fit(train, y).predict_proba(test) == pytest.approx(expected, abs=1e-7)


def test_rows_that_cannot_be_separated_are_reported(solver):
    xor = cj.KernelClassifier([0, 0.5, 1], solver=solver)
    with pytest.raises(cj.FitError, match="no function with this geometry separates"):
        xor.fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


def test_max_margin_names_the_replicates_that_disagree(solver):
    rows, y = [["a", "x"], ["a", "x"], ["b", "x"], ["b", "y"]], [0, 1, 0, 1]
    with pytest.raises(cj.FitError, match="x0='a', x1='x'"):
        cj.KernelClassifier(readout="max-margin", solver=solver).fit(rows, y)
    assert cj.KernelClassifier(solver=solver).fit(rows, y).readout_ == "logistic"


@seeds
def test_each_prediction_is_the_sum_of_its_conjunctions(seed, solver):
    rng, train, test, salience, _ = problem(seed)
    model = cj.KernelRegressor(geometry_of(salience), solver=solver)
    table = model.fit(train, rng.standard_normal(len(train))).coefficients()
    value = dict(
        zip(zip(table["term"], table["items"], strict=True), table["coefficient"], strict=True)
    )
    summed = [
        sum(
            value.get((tuple(f"x{c}" for c in t), tuple(str(row[c]) for c in t)), 0)
            for t in salience
        )
        for row in test
    ]
    assert summed == pytest.approx(model.predict(test))
    assert list(model.explain(test).groupby("row")["coefficient"].sum()) == pytest.approx(summed)


@pytest.mark.parametrize("memory", [1e-2, 1e-6])
def test_a_nearly_additive_kernel_on_many_rows_gives_the_additive_fit(memory, solver):
    rng = np.random.default_rng(0)
    rows = np.unique(random_rows(rng, 1500, 2, 150), axis=0)
    y, new = rng.standard_normal(len(rows)), random_rows(rng, 50, 2, 150)
    ours = cj.KernelRegressor(cj.Geometry.from_saliences([0, 1, memory]), solver=solver).fit(
        rows, y
    )
    design, wanted = (one_hot(some, [(0,), (1,)], rows) for some in (rows, new))
    unseen = ~(new[:, None] == rows).all(axis=2).any(axis=1)
    theirs = Ridge(alpha=memory) if memory > 1e-4 else LinearRegression()
    expected = theirs.fit(design, y).predict(wanted)
    assert ours.predict(new)[unseen] == pytest.approx(expected[unseen], abs=1e-4)
