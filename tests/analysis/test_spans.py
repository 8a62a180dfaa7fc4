"""Coverage, ceilings, determination and the geometry map, against plain versions."""

import itertools

import numpy as np
import pytest
from oracles.plain_kernel import all_terms, one_hot, random_rows, task_of
from scipy import optimize

import conjunct as cj
from conjunct.analysis import designs
from conjunct.analysis.coverage import KINDS, coverage
from conjunct.analysis.determination import determination
from conjunct.kernel import separability, span

seeds = pytest.mark.parametrize("seed", range(12))
rank = np.linalg.matrix_rank


def random_split(seed, n_test=40):
    rng = np.random.default_rng(seed)
    n, n_train = 2 + seed % 3, rng.integers(4, 40)
    rows = random_rows(rng, n_train + n_test, n, 7 - n)
    return rng, rows, n_train, one_hot(rows[n_train:], all_terms(n), rows[:n_train])


def fewest_errors(design, labels):
    """Try every set of rows to give up, the smallest first."""
    classes = np.eye(labels.max() + 1)
    leads = [
        np.array(
            [
                np.outer(classes[label] - rival, row).ravel()
                for rival in np.delete(classes, label, 0)
            ]
        )
        for row, label in zip(design, labels, strict=True)
    ]
    for errors in range(len(labels)):
        for kept in itertools.combinations(leads, len(labels) - errors):
            a = -np.vstack(kept)
            if optimize.linprog(
                np.zeros(a.shape[1]), a, -np.ones(len(a)), bounds=(None, None)
            ).success:
                return errors
    raise AssertionError


@seeds
def test_coverage(seed):
    rng, rows, n_train, _ = random_split(seed)
    train = rows[:n_train].tolist()
    expected = [
        "seen"
        if row in train
        else "novel"
        if (rows[:n_train] == row).any(axis=0).all()
        else "new_item"
        for row in rows[n_train:].tolist()
    ]
    found = coverage(task_of(rows, rng.random(len(rows)), n_train))
    assert [KINDS[kind] for kind in found.kinds] == expected


@seeds
@pytest.mark.parametrize("max_side", [span.MAX_SIDE, 0])
def test_the_ceiling_of_numbers_is_least_squares_on_the_test_rows(seed, max_side, monkeypatch):
    monkeypatch.setattr(span, "MAX_SIDE", max_side)
    rng, rows, n_train, design = random_split(seed)
    y = rng.standard_normal(len(rows))
    ceiling, y = cj.ceiling(task_of(rows, y, n_train)), y[n_train:]
    residual = y - design @ np.linalg.pinv(design, rcond=1e-10) @ y
    assert ceiling.value == pytest.approx(1 - residual.var() / y.var())
    assert ceiling.informative == (rank(design) < len(y))
    if ceiling.witness:
        chosen = [row.row - n_train for row in ceiling.witness]
        weights = np.array([row.weight for row in ceiling.witness])
        assert weights @ design[chosen] == pytest.approx(0, abs=1e-6)
        assert abs(weights @ [row.target for row in ceiling.witness]) > 1e-3


@seeds
@pytest.mark.parametrize("max_side", [span.MAX_SIDE, 0])
def test_a_ceiling_of_classes_is_informative_unless_the_rows_are_independent(
    seed, max_side, monkeypatch
):
    monkeypatch.setattr(span, "MAX_SIDE", max_side)
    _, rows, n_train, design = random_split(seed, 8)
    task = task_of(rows, rows[:, 0] % 2, n_train)
    assert cj.ceiling(task).informative == (rank(design) < 8)


def test_chance_is_the_mean_ceiling_over_shuffles():
    rng, rows, n_train, design = random_split(0)
    y = rng.exponential(size=len(rows))
    shuffled = np.array([rng.permutation(y[n_train:]) for _ in range(4000)]).T
    fitted = design @ np.linalg.pinv(design, rcond=1e-10) @ shuffled
    expected = fitted.var(axis=0).mean() / y[n_train:].var()
    assert cj.ceiling(task_of(rows, y, n_train)).chance == pytest.approx(expected, abs=0.01)


@seeds
def test_the_ceiling_of_classes_is_the_best_over_all_subsets(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    grid = np.array(list(itertools.product(range(1, 4), repeat=2)))
    rows = np.vstack([[[0, 1], [0, 2], [0, 3], [1, 0], [2, 0], [3, 0]], grid, grid[: seed % 2]])
    labels = rng.permutation(np.arange(len(rows)) % (2 + seed // 8))
    design = one_hot(rows[6:], all_terms(2), rows[:6])
    best = 1 - fewest_errors(design, labels[6:]) / len(design)
    task = task_of(rows, labels, 6, target_type="class")
    ceiling = cj.ceiling(task)
    assert (ceiling.value, ceiling.exact, ceiling.additive) == (
        pytest.approx(best),
        True,
        best == 1,
    )
    if best < 1:
        chosen = [row.row - 6 for row in ceiling.witness]
        assert fewest_errors(design[chosen], labels[6:][chosen]) == 1
    monkeypatch.setattr(separability, "_BLOCK_CONSTRAINTS", 4)
    in_blocks = cj.ceiling(task)
    assert in_blocks.value >= best - 1e-12
    assert in_blocks.additive == (best == 1)
    assert not in_blocks.exact or in_blocks.value == pytest.approx(best)


def test_a_large_task_of_classes_gets_an_upper_bound_that_says_so():
    ceiling = cj.ceiling(cj.tasks.load("transitive-equivalence", items=16))
    assert 0.75 <= ceiling.value < 1
    assert (ceiling.additive, len(ceiling.witness)) == (False, 4)
    assert ceiling.exact or "cut short" in ceiling.reason


def test_terms_that_cannot_be_listed_leave_the_ceiling_unknown(monkeypatch):
    monkeypatch.setattr(designs, "_MAX_TERMS", 4)
    ceiling = cj.ceiling(cj.tasks.load("cdm-rule"))
    assert (ceiling.value, ceiling.exact, ceiling.additive) == (1, False, None)


@seeds
@pytest.mark.parametrize("order", [1, 2])
def test_determination_is_a_matter_of_rank(seed, order):
    rng, rows, n_train, _ = random_split(seed, 15)
    y = rng.standard_normal(len(rows))
    design = one_hot(rows, all_terms(rows.shape[1], order), rows)
    train, y_train = design[:n_train], y[:n_train]
    found = determination(task_of(rows, y, n_train), order=order)
    expected = [rank(np.vstack([train, row])) == rank(train) for row in design[n_train:]]
    assert found.is_determined.tolist() == expected
    assert found.rows_needed == rank(design) - rank(train)
    residual = y_train - train @ np.linalg.pinv(train, rcond=1e-10) @ y_train
    assert found.train_r2 == pytest.approx(1 - residual.var() / y_train.var())


def test_the_right_terms_determine_cdm():
    found = determination(
        cj.tasks.load("cdm-3"), terms=[["context", "feature1"], ["feature2", "context"]]
    )
    assert (found.rows, found.rows_needed, found.train_r2) == (18, 0, 1)


@pytest.mark.parametrize(
    ("readout", "intercept"),
    [
        ("min-norm", True),
        ("ridge", False),
        ("max-margin", True),
        ("max-margin", False),
        ("logistic", True),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_each_point_of_a_landscape_is_a_forecast(seed, readout, intercept):
    rng, rows, n_train, _ = random_split(seed)
    labels = rng.integers(2 + seed % 2, size=(5,) * rows.shape[1])[tuple(rows.T)]
    numbers = readout in ("min-norm", "ridge")
    y = labels + rng.random(len(rows)) * numbers
    task = task_of(rows, y, n_train, target_type="number" if numbers else "class")
    options = {"readout": readout, "intercept": intercept}
    found = cj.landscape(task, resolution=3, **options)
    for similarity, score in zip(found.similarities, found.scores, strict=True):
        if np.isnan(score):
            with pytest.raises(cj.FitError):
                cj.forecast(task, geometry=similarity, **options)
        else:
            assert score == pytest.approx(cj.forecast(task, geometry=similarity, **options).value)
