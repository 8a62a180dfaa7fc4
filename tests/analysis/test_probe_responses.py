import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from conjunct._core.errors import InputError
from conjunct.analysis.forecast import forecast
from conjunct.analysis.probe_responses import probe_responses
from conjunct.tasks.builtin import load, load_table
from conjunct.tasks.task import Task


def kernel_responses(task, geometry):
    outputs = forecast(task, geometry=geometry, readout="min-norm").outputs
    return np.concatenate([task.encoded(task.train.y), outputs])[:, 0]


def seen_conjunctions(task, order):
    """Appendix C.2's features, written out: training rows first."""
    rows = task.combinations(np.concatenate([task.train.codes, task.test.codes]))
    columns = {}
    for size in range(order + 1):
        for term in itertools.combinations(task.components, size):
            conjunctions = [tuple(row) for row in rows[list(term)].to_numpy()]
            for items in set(conjunctions[: len(task.train)]):
                columns[term, items] = [conjunction == items for conjunction in conjunctions]
    return list(columns), np.array(list(columns.values()), float).T


def test_each_order_fits_as_a_plain_regression_does():
    task = load("cdm-rule")
    responses = np.random.default_rng(0).normal(size=144)
    probe, n = probe_responses(task, responses), len(task.train)
    assert [fit.order for fit in probe.orders] == [1, 2, 3]
    for fit in probe.orders:
        _, x = seen_conjunctions(task, fit.order)
        for rows, r2 in ((slice(None), fit.r2), (slice(n, None), fit.test_r2)):
            plain = LinearRegression().fit(x[rows], responses[rows])
            assert r2 == pytest.approx(plain.score(x[rows], responses[rows]))
        assert fit.test_freedom == 40 - np.linalg.matrix_rank(x[n:])
    names, x = seen_conjunctions(task, 3)
    least = dict(zip(names, np.linalg.pinv(x) @ (responses - responses.mean()), strict=True))
    least[(), ()] += responses.mean()
    found = {(term, items): value for term, items, _, value in probe.values.to_numpy()}
    assert found == pytest.approx(least, abs=1e-6)


def test_inferred_values_are_compressed_as_the_theory_says():
    task = load("addition-extrapolation")
    probe = probe_responses(task, kernel_responses(task, [0, 0.4, 1]))
    values = probe.values.query("order == 1")
    assert probe.additivity == pytest.approx(1)
    expected = values["items"].str[0].astype(float) * 0.4 / 0.6
    np.testing.assert_allclose(values["coefficient"], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("task", "geometry"),
    [
        (load("addition-asymmetric"), [0, 0.13, 1]),
        (load("addition-interpolation"), [0, 0.45, 1]),
        (load("cdm-3", decision1="3,1,4,1,5,9", decision2="2,7,1,8,2,8"), [0, 0.2, 0.5, 1]),
    ],
)
def test_the_geometry_behind_a_kernel_models_responses_is_found(task, geometry):
    best = probe_responses(task, kernel_responses(task, geometry)).geometry
    assert best.r2 == pytest.approx(1, abs=1e-4)
    assert best.identified
    assert best.similarities == pytest.approx(geometry, abs=2e-3)


def test_one_number_cannot_identify_two_similarities():
    task = load("cdm-3")  # By symmetry, a kernel model gives every test row the same margin.
    best = probe_responses(task, kernel_responses(task, [0, 0.2, 0.5, 1])).geometry
    assert best.r2 == pytest.approx(1, abs=1e-4)
    assert not best.identified


def test_right_answers_to_transitive_equivalence_are_not_additive_and_name_no_geometry():
    probe = probe_responses(load("transitive-equivalence"), "target")
    assert probe.orders[-1].test_r2 == pytest.approx(0, abs=1e-9)
    assert not probe.geometry.identified


def test_subjects_are_analysed_apart_with_replicates_averaged():
    task, table = load("addition-extrapolation"), load_table("addition-extrapolation")
    is_test = table["split"] == "test"
    frames = [table[~is_test].assign(subject="", answer=np.nan)]
    for subject, similarity in (("s1", 0.2), ("s2", 0.4)):
        answers = forecast(task, geometry=[0, similarity, 1]).outputs[:, 0]
        slips = np.random.default_rng(0).normal(size=64)
        frames += [
            table[is_test].assign(subject=subject, answer=answers + s * slips) for s in (-1, 1)
        ]
    frames.append(table[is_test].assign(subject="asleep", answer=np.nan))
    roles = {"components": ["item1", "item2"], "target": "target", "split": "split"}
    probe = probe_responses(Task.from_frame(pd.concat(frames), **roles), "answer", by="subject")
    found = {name: own.geometry.similarities[1] for name, own in probe.subjects.items()}
    assert found == pytest.approx({"s1": 0.2, "s2": 0.4}, abs=1e-3)
    assert probe.group["similarity_1"].mean == pytest.approx(0.3, abs=1e-3)
    assert probe.group["similarity_1"].sd == pytest.approx(0.02**0.5, abs=1e-3)
    assert probe.group["additivity"].mean == pytest.approx(1)
    assert any("'asleep'" in note for note in probe.notes)


def test_choices_among_many_classes_have_a_value_for_each_class():
    probe = probe_responses(load("instruments-1"), "target")
    verbs = probe.values[probe.values["term"] == ("verb",)]
    best = verbs.loc[verbs.groupby("items")["coefficient"].idxmax()]
    table = load_table("instruments-1")
    expected = dict(zip(table["verb"], table["target"], strict=True))
    assert dict(zip(best["items"].str[0], best["class"], strict=True)) == expected


def test_a_layer_with_many_units_is_probed_as_a_whole():
    task = load("addition-interpolation")
    first, second = (np.concatenate([task.train.codes, task.test.codes]) - 4).T
    units = np.column_stack([first + second, first * second])
    probe, tested = probe_responses(task, units), units[len(task.train) :].var(axis=0)
    assert probe.orders[-1].test_r2 == pytest.approx(tested[0] / tested.sum())
    assert set(probe.values["output"]) == {0, 1}


def test_responses_of_the_wrong_length_or_none_at_all_are_refused():
    task = load("invariance")
    with pytest.raises(InputError, match="2 training rows and then of its 2 test rows"):
        probe_responses(task, np.ones(3))
    with pytest.raises(InputError, match="no test row has a response"):
        probe_responses(task, np.array([1, 2, np.nan, np.nan]))


def test_a_response_column_is_found_in_either_file_whatever_its_case():
    task = load("addition-extrapolation")
    train, test = (
        task.train.frame.assign(Answer=task.train.y),
        task.test.frame.assign(answer=task.test.y / 2),
    )
    probe = probe_responses(Task.from_frame(train, components=task.components, test=test), "answer")
    assert (probe.train_combinations, probe.geometry.similarities[1]) == (
        17,
        pytest.approx(1 / 3, abs=1e-3),
    )
