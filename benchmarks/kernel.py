"""The kernel engine against scikit-learn and L-BFGS."""

import numpy as np
import pandas as pd
from scipy import linalg, optimize, sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import conjunct as cj
from benchmarks.harness import DATA, RACE_HEADER, race
from benchmarks.tables import random_table
from conjunct._core.types import FloatArray, IntArray
from conjunct.analysis.landscape import valid_geometries
from conjunct.kernel.batch import predict_each
from conjunct.kernel.fast import TOLERANCE
from conjunct.kernel.learning import learn_geometry
from conjunct.kernel.readouts import Readout
from conjunct.kernel.training import TrainingSet

COMPONENTS = ["a", "b", "c", "d"]
ALPHA = 0.1


def largest_gap(first: FloatArray, second: FloatArray) -> float:
    return float(np.abs(first - second).max())


def shared(left: IntArray, right: IntArray, weights: list[int]) -> IntArray:
    """The weighted count of the components that each pair of rows shares."""
    count = np.zeros((len(left), len(right)), dtype=np.uint8)
    for c, weight in enumerate(weights):
        count += (left[:, c, None] == right[:, c]) * np.uint8(weight)
    return count


def ridge_data(n_rows: int, n_items: int) -> tuple[pd.DataFrame, FloatArray, pd.DataFrame]:
    """Training rows, their targets, and a fifth as many rows to predict."""
    table = random_table(n_rows + n_rows // 5, n_items)
    return table[COMPONENTS][:n_rows], table["y"].to_numpy()[:n_rows], table[COMPONENTS][n_rows:]


def our_ridge(train: pd.DataFrame, y: FloatArray, test: pd.DataFrame) -> FloatArray:
    # KernelRidge has no intercept, so no side of these races has one.
    return cj.KernelRegressor(alpha=ALPHA, intercept=False).fit(train, y).predict(test)


def dense_ridge() -> None:
    train, y, test = ridge_data(10_000, 20)

    def peer() -> FloatArray:
        similarity, known = cj.Geometry.ntk().by_overlap(4), train.to_numpy()
        model = KernelRidge(alpha=ALPHA, kernel="precomputed")
        model.fit(similarity[shared(known, known, [1] * 4)], y)
        return model.predict(similarity[shared(test.to_numpy(), known, [1] * 4)])

    job = "Ridge, 10,000 rows, against `KernelRidge`"
    race(
        job,
        lambda: our_ridge(train, y, test),
        peer,
        difference=largest_gap,
        tolerance=1e-6,
        aim=500,
    )


def sparse_ridge() -> None:
    train, y, test = ridge_data(100_000, 30)

    def peer() -> FloatArray:
        rows, columns, values, width = pd.concat([train, test]), [], [], 0
        for term, salience in cj.Geometry.ntk().saliences(COMPONENTS).items():
            if salience:
                keys = np.ravel_multi_index(tuple(rows[list(term)].to_numpy().T), (30,) * len(term))
                ids, known = pd.factorize(keys)
                columns.append(ids + width)
                values.append(salience**0.5)
                width += len(known)
        starts = np.arange(len(rows) + 1) * len(values)
        one_hot = sparse.csr_matrix(
            (np.tile(values, len(rows)), np.column_stack(columns).ravel(), starts)
        )
        model = Ridge(alpha=ALPHA, solver="sparse_cg", tol=TOLERANCE, fit_intercept=False)
        return model.fit(one_hot[: len(y)], y).predict(one_hot[len(y) :])

    job = "Ridge, 100,000 rows, against `Ridge(solver='sparse_cg')`"
    race(
        job, lambda: our_ridge(train, y, test), peer, difference=largest_gap, tolerance=1e-6, aim=5
    )


def cdm_map() -> None:
    tasks = [cj.tasks.load(f"cdm-{size}") for size in (1, 2, 3)]
    geometries = valid_geometries(3, 50)
    geometries = geometries[np.abs(np.diff(geometries, n=3)[:, 0]) > 1e-9]  # libsvm spins on it.

    def ours() -> FloatArray:
        readout = Readout("max-margin")
        outputs = [
            predict_each(TrainingSet.of(t), t.test.codes, geometries, readout) for t in tasks
        ]
        return np.hstack(outputs)[..., 0]

    def peer() -> FloatArray:
        outputs = []
        for task in tasks:
            within = shared(task.train.codes, task.train.codes, [1] * 3)
            across = shared(task.test.codes, task.train.codes, [1] * 3)
            model = SVC(C=1e10, kernel="precomputed")
            outputs.append(
                [
                    model.fit(g[within], task.train.y).decision_function(g[across])
                    for g in geometries
                ]
            )
        return np.hstack(outputs)

    job = f"The CDM map, {len(geometries):,} geometries × 3 tasks, against `SVC`"
    # SVC stops at its default tolerance, which is what the answers differ by.
    race(job, ours, peer, difference=largest_gap, tolerance=0.02, aim=40)


def learned_geometry() -> None:
    sites = ["site39", "site40", "site41", "site54"]
    task = cj.Task.from_frame(
        cj.read_table(DATA / "tables/gb1.csv"),
        components=sites,
        target="fitness",
        split="three_vs_rest",
    )
    codes, y = task.train.codes, task.train.y

    def peer() -> float:
        """The restricted likelihood, with its exact gradient, over the 15 log-variances."""
        masks = shared(codes, codes, [1, 2, 4, 8])
        contains = np.array([[mask & term == term for term in range(1, 16)] for mask in range(16)])

        def loss(logs: FloatArray) -> tuple[float, FloatArray]:
            factor = linalg.cho_factor((contains @ np.exp(logs))[masks], lower=True)
            inverse = linalg.cho_solve(factor, np.eye(len(y)))
            total = inverse.sum(axis=0)
            inverse -= np.outer(total, total / total.sum())
            dual = inverse @ y
            volume = 2 * np.log(factor[0].diagonal()).sum() + np.log(total.sum())
            by_mask = np.bincount(masks.ravel(), (inverse - np.outer(dual, dual)).ravel(), 16)
            return (volume + y @ dual) / 2, by_mask @ contains * np.exp(logs) / 2

        start = np.full(15, np.log(y.var() / 15))
        best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B")
        return float(-best.fun - (len(y) - 1) * np.log(2 * np.pi) / 2)

    race(
        "A learned geometry on GB1 `three_vs_rest`, against L-BFGS",
        lambda: learn_geometry(TrainingSet.of(task)).log_likelihood,
        peer,
        difference=lambda ours, theirs: abs(ours - theirs),
        tolerance=0.01,
        aim=10,
    )


if __name__ == "__main__":
    print(RACE_HEADER)
    for benchmark in (dense_ridge, sparse_ridge, cdm_map, learned_geometry):
        benchmark()
