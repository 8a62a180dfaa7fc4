"""The closed forms of the paper, and the reference values of the method."""

import numpy as np
import pytest
from sklearn.svm import SVC

import conjunct as cj
from conjunct.analysis.determination import determination

load = cj.tasks.load


@pytest.mark.parametrize(
    ("name", "train", "test", "ceiling", "determined"),
    [
        ("addition-extrapolation", 17, 64, 1, [(64, 0)]),
        ("addition-asymmetric", 17, 64, 1, [(64, 0)]),
        ("addition-interpolation", 32, 49, 1, [(49, 0)]),
        ("addition-dispersed", 18, 63, 1, [(63, 0)]),
        ("subtraction", 32, 49, 1, []),
        ("multiplication", 32, 49, 0, [(49, 0)]),
        ("transitive-equivalence", 36, 64, 0.75, [(64, 0)]),
        ("transitive-ordering", 12, 30, 1, [(12, 1)]),
        ("cross-list-ordering", 16, 40, 1, []),
        ("cdm-1", 70, 2, 1, [(2, 0), (0, 1)]),
        ("cdm-2", 64, 8, 1, [(8, 0), (0, 4)]),
        ("cdm-3", 54, 18, 1, [(18, 0), (0, 9)]),
        ("cdm-rule", 104, 40, 0.975, []),
        ("xor", 36, 64, 0.75, []),
        ("instruments-1", 32, 16, 1, []),
        ("instruments-2", 32, 16, 0.5, []),
        ("instruments-2-linked", 128, 16, 1, []),
    ],
)
def test_the_table_of_tasks(name, train, test, ceiling, determined):
    task = load(name)
    bound = cj.ceiling(task)
    assert (len(task.train), len(task.test)) == (train, test)
    assert (bound.value, bound.exact, bound.additive) == (
        pytest.approx(ceiling),
        True,
        ceiling == 1,
    )
    found = [determination(task, order=order + 1) for order in range(len(determined))]
    assert [(entry.rows, entry.rows_needed) for entry in found] == determined


@pytest.mark.parametrize("name", ["division", "exponentiation"])
def test_other_arithmetic_is_not_additive(name):
    assert cj.ceiling(load(name)).additive is False


@pytest.mark.parametrize("name", ["and", "or", "nor"])
def test_logic_is_additive_as_classes_but_not_as_numbers(name):
    task = load(name)
    options = {"components": task.components, "target": "target", "test": task.test.frame}
    assert cj.ceiling(task).additive
    assert not cj.ceiling(
        cj.Task.from_frame(task.train.frame, target_type="number", **options)
    ).additive


@pytest.mark.parametrize(
    ("name", "informative"), [("cdm-1", False), ("invariance", False), ("cdm-3", True)]
)
def test_a_ceiling_that_any_targets_reach_is_not_informative(name, informative):
    assert cj.ceiling(load(name)).informative is informative


@pytest.mark.parametrize("k", [0.1, 0.25, 0.4, 0.5])
@pytest.mark.parametrize("anchors", [[0], [-4, 4], [-2, 0, 2]])
def test_addition_is_compressed_as_the_theory_says(k, anchors):
    p = len(anchors)
    forecast = cj.forecast(load("addition-extrapolation", anchors=anchors), geometry=[0, k, 1])
    assert forecast.slope == pytest.approx(p * k / (1 + (p - 2) * k))


@pytest.mark.parametrize(("intercept", "offset"), [(True, -1.980952), (False, -0.860215)])
def test_asymmetric_addition(intercept, offset):
    forecast = cj.forecast(load("addition-asymmetric"), geometry=[0, 0.4, 1], intercept=intercept)
    assert (forecast.slope, forecast.offset) == pytest.approx((2 / 3, offset), abs=1e-6)


@pytest.mark.parametrize("k", [0.1, 0.4, 0.5])
@pytest.mark.parametrize("readout", ["min-norm", "max-margin"])
def test_the_margin_of_invariance(k, readout):
    forecast = cj.forecast(load("invariance"), geometry=[0, k, 1], readout=readout)
    assert forecast.min_margin == pytest.approx(k / (1 - k))


@pytest.mark.parametrize(("k", "with_intercept"), [(0.4, 0.428571), (0.2, -0.090909)])
def test_the_margin_of_partial_exposure(k, with_intercept):
    task, geometry = load("partial-exposure"), [0, k, 1]
    without = cj.forecast(task, geometry=geometry, intercept=False).min_margin
    assert without == pytest.approx(2 * k**2 / (1 - 2 * k**2))
    assert cj.forecast(task, geometry=geometry).min_margin == pytest.approx(
        with_intercept, abs=1e-6
    )


@pytest.mark.parametrize(
    ("geometry", "margins"),
    [("0,.2,.5,1", [0.805492, 0.625208, -0.188605]), ("0,.1,.4,1", [0.892606, 0.839895, 0.344828])],
)
def test_the_margins_of_cdm(geometry, margins):
    found = [cj.forecast(load(f"cdm-{size}"), geometry=geometry).min_margin for size in (1, 2, 3)]
    assert found == pytest.approx(margins, abs=1e-6)


def test_context_alone_is_right_in_training_and_wrong_in_test():
    task = load("cdm-3")
    right = [np.mean((rows.codes[:, 0] == 0) == (rows.y == 1)) for rows in (task.train, task.test)]
    assert right == pytest.approx([2 / 3, 0])


@pytest.mark.parametrize(
    ("readout", "solved"), [("max-margin", [1606, 1423, 827]), ("min-norm", [1606, 1428, 1007])]
)
def test_the_cdm_map(readout, solved):
    maps = [cj.landscape(load(f"cdm-{size}"), readout=readout) for size in (1, 2, 3)]
    linear = np.isclose(maps[0].similarities, [0, 1 / 3, 2 / 3, 1]).all(axis=1)
    assert (len(linear), linear.sum()) == (1728, 1)
    assert [np.sum(found.scores[~linear] == 1) for found in maps] == solved
    assert np.isnan(maps[0].scores[linear]).all() == (readout == "max-margin")


@pytest.mark.parametrize("readout", ["min-norm", "ridge", "max-margin", "logistic"])
def test_every_forecast_of_transitive_equivalence_is_a_tie(readout):
    forecast = cj.forecast(load("transitive-equivalence"), readout=readout)
    assert forecast.accuracy == 0.5
    assert forecast.to_frame()["tied"].all()


def test_linking_the_themes_solves_the_second_experiment_unless_bare_phrases_train():
    assert cj.forecast(load("instruments-2-linked"), readout="min-norm").accuracy == 1
    bare = load("instruments-2-linked", bare_phrases=True)
    assert cj.forecast(bare, readout="min-norm").to_frame()["tied"].all()


def test_max_margin_solves_the_linked_task_but_only_just():
    task = load("instruments-2-linked")
    forecast, kernel = cj.forecast(task), cj.Geometry.ntk().kernel(task.components)
    within, across = (
        kernel.matrix(rows.codes, task.train.codes) for rows in (task.train, task.test)
    )
    svm = SVC(C=1e4, kernel="precomputed", tol=1e-8)
    expected = [svm.fit(within, task.train.y == k).decision_function(across) for k in range(17)]
    assert forecast.outputs == pytest.approx(np.column_stack(expected), abs=1e-6)
    assert (forecast.accuracy, forecast.min_margin) == pytest.approx((1, 0.00132), abs=1e-5)


@pytest.mark.parametrize(
    ("split", "rows", "ceiling", "r2", "spearman"),
    [
        ("one_vs_rest", (28, 8705, 8306), 0.278, -0.2815, 0.2913),
        ("two_vs_rest", (424, 8309, 957), 0.801, 0.0452, 0.6692),
        ("three_vs_rest", (2990, 5743, 0), 0.973, 0.6564, 0.8362),
    ],
)
def test_gb1(cli, data, split, rows, ceiling, r2, spearman):
    options = f"--components site39,site40,site41,site54 --target fitness --split {split} --json"
    result = cli("audit", data / "tables/gb1.csv", *options.split()).json
    assert (result["train_rows"], result["test_rows"], result["coverage"]["new_item"]) == rows
    assert result["ceiling"]["value"] == pytest.approx(ceiling, abs=5e-4)
    assert result["forecast"]["r2"] == pytest.approx(r2, abs=5e-5)
    assert result["forecast"]["spearman"] == pytest.approx(spearman, abs=5e-5)
    if split == "three_vs_rest":
        assert result["ceiling"]["chance"] == pytest.approx(0.57, abs=0.005)
