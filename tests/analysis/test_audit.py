import itertools

import numpy as np
import pandas as pd
import pytest
from oracles.plain_kernel import task_of
from scipy import stats

import conjunct as cj
from conjunct.analysis.findings import shortcuts
from conjunct.kernel import span

load = cj.tasks.load


def findings(result):
    return {finding.kind: finding for finding in result.findings}


def noisy_addition(noise, repeats=1):
    rng = np.random.default_rng(0)
    rows = rng.permutation(list(itertools.product(range(20), repeat=2))).repeat(repeats, axis=0)
    y = rng.standard_normal((2, 20))[[0, 1], rows].sum(axis=1) + noise * rng.standard_normal(
        len(rows)
    )
    return task_of(rows, y, 300 * repeats)


def test_a_third_of_the_fit_leaks_into_memory_in_extrapolation():
    result = cj.audit(load("addition-extrapolation"), geometry=[0, 0.4, 1])
    (leak,) = result.findings
    assert leak.kind == "memorization_leak"
    assert leak.evidence == pytest.approx({"share": 1 / 3, "score_without": 1})
    assert "memorizes" in result.verdict


@pytest.mark.parametrize(
    ("name", "terms"), [("cdm-1", []), ("cdm-2", []), ("cdm-3", [(("context",),)])]
)
def test_context_is_a_shortcut_in_cdm_3_alone(name, terms):
    result = cj.audit(load(name), geometry=[0, 0.2, 0.5, 1])
    assert [finding.terms for finding in result.findings if finding.kind == "shortcut"] == terms
    assert ("shortcut through context" in result.verdict) == bool(terms)
    assert bool(result.findings) == bool(terms)


def test_open_rows_that_the_forecast_gets_right_are_only_a_note():
    (finding,) = cj.audit(load("transitive-ordering")).findings
    assert (finding.kind, finding.severity) == ("undetermined", "note")
    assert finding.evidence == {"rows": 18, "rows_needed": 1, "order": 1}


def test_the_witness_of_multiplication_is_a_rectangle():
    witness = findings(cj.audit(load("multiplication")))["non_additive"].evidence["witness"]
    assert sorted(row.weight for row in witness) == [-1, -1, 1, 1]
    assert all(row.target == np.prod([int(i) for i in row.combination.values()]) for row in witness)


def test_new_items_are_named_as_the_cause():
    result = cj.audit(load("instruments-2"))
    assert findings(result)["new_item"].terms == (("theme",),)
    assert "pepper" in findings(result)["new_item"].evidence["items"]["theme"]
    assert "theme" in result.verdict


def test_a_test_of_memory_says_so():
    rows = [[0, 0], [0, 1], [1, 0]] * 2
    result = cj.audit(task_of(rows, [1.0, 2.0, 4.0] * 2, 3))
    assert findings(result)["seen"].evidence == {"rows": 3}
    assert result.verdict.startswith("Does not test generalization")


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_sound_split_raises_no_alarm(noise):
    result = cj.audit(noisy_addition(noise))
    assert result.verdict.startswith("Generalizes (")
    assert [finding.severity for finding in result.findings] == ["note"] * (noise > 0)


def test_replicates_tell_noise_from_interaction():
    result = cj.audit(noisy_addition(1.0, repeats=3))
    assert result.ceiling.noise_ceiling == pytest.approx(1 - 1 / result.task.test.y.var(), abs=0.05)
    assert not result.findings
    assert "noise" in result.verdict


def test_a_design_can_be_audited_before_it_is_run():
    task = load("cdm-3")
    blind = cj.Task.from_frame(task.train.frame, components=task.components, test=task.test.frame)
    content = cj.audit(blind, terms=[["feature1", "feature2"]]).to_dict()
    assert [(d["rows"], d["rows_needed"]) for d in content["determined"]] == [
        (18, 0),
        (0, 9),
        (0, 9),
    ]
    assert content["findings"][0]["terms"] == [["feature1", "feature2"]]
    assert (content["forecast"], content["ceiling"], content["additive"]) == (None, None, None)


@pytest.mark.parametrize("test_y", [[5.0], [5.0, 5.0], [np.nan, np.nan]])
def test_scores_that_are_undefined_are_null(test_y):
    rows = [[0, 0], [0, 1], [1, 0], [2, 0], [1, 1], [2, 1]][: 4 + len(test_y)]
    result = cj.audit(task_of(rows, [0.0, 1.0, 2.0, 3.0, *test_y], 4))
    assert result.to_dict()["forecast"] == dict.fromkeys(["r2", "spearman", "slope", "offset"])
    assert result.to_dict()["ceiling"]["value"] is None
    assert np.isfinite(result.to_frame()["prediction"]).all()


def test_scores_agree_with_scipy():
    forecast = cj.forecast(noisy_addition(0.5))
    y, predicted = forecast.task.test.y, forecast.outputs[:, 0]
    line = stats.linregress(y, predicted)
    assert (forecast.slope, forecast.offset) == pytest.approx((line.slope, line.intercept))
    assert forecast.spearman == pytest.approx(stats.spearmanr(y, predicted).statistic)


def test_a_class_that_training_lacks_is_never_the_answer():
    rows = [[0, 0], [1, 0], [0, 1], [1, 1], [0, 2], [1, 2]]
    result = cj.audit(task_of(rows, list("ababac"), 4))
    assert result.to_frame()["prediction"].tolist() == ["a", "b"]
    assert result.to_dict()["forecast"] == {"accuracy": 0.5, "min_margin": None}
    assert "class that training lacks" in result.verdict
    assert any("('c')" in note for note in result.notes)


def test_symmetric_pairs_are_trained_in_both_orders():
    rng = np.random.default_rng(0)
    rows = rng.permutation(list(itertools.combinations(range(9), 2)))
    y, train = rng.standard_normal(9)[rows].sum(axis=1), rows[:20]
    result = cj.audit(task_of(rows, y, 20, symmetric=["x0", "x1"]))
    by_hand = cj.KernelRegressor().fit(np.vstack([train, train[:, ::-1]]), np.tile(y[:20], 2))
    assert result.forecast.outputs[:, 0] == pytest.approx(by_hand.predict(rows[20:]))
    assert (result.additive, result.determined[0].rows, result.coverage.novel) == (True, 16, 16)
    flipped = task_of([[0, 1], [1, 2], [1, 0]], [1.0, 2.0, 3.0], 2, symmetric=["x0", "x1"])
    assert cj.audit(flipped).coverage.seen == 1


def test_the_users_model_is_placed_beside_the_forecast():
    task = load("addition-extrapolation")
    test = task.test.frame.assign(mine=task.test.y / 2, prediction="theirs")
    test.iloc[0, test.columns.get_loc("mine")] = np.nan
    task = cj.Task.from_frame(
        task.train.frame, components=task.components, target="target", test=test
    )
    result = cj.audit(task, geometry=[0, 0.4, 1], compare=["mine"])
    (model,), y = result.comparisons, task.test.y[1:]
    assert (model.rows, model.agreement) == (63, pytest.approx(1))
    assert model.score == pytest.approx(1 - np.mean(y**2) / 4 / y.var())
    assert model.errors["novel"].forecast == pytest.approx(np.mean(y**2) ** 0.5 / 3)
    assert set(result.to_frame()["input_prediction"]) == {"theirs"}


def test_a_model_of_classes_is_compared_by_its_answers():
    table = cj.tasks.load("cdm-3")
    frame = pd.concat([table.train.frame, table.test.frame]).assign(mine=1.0, odds=0.7)
    task = cj.Task.from_frame(frame, components=table.components, target="target", split="split")
    (model,) = cj.audit(task, compare=["mine"]).comparisons
    assert (model.score, model.forecast, model.agreement) == (0.5, 0, 0.5)
    with pytest.raises(cj.InputError, match="not one of the classes"):
        cj.audit(task, compare=["odds"])


def test_the_papers_groups_show_the_shortcut():
    def groups(name):
        table = cj.forecast(load(name), geometry=[0, 0.2, 0.5, 1]).groups(cj.tasks.cdm_group)
        return table.set_index("group")

    assert groups("cdm-2")["mean_magnitude"].idxmax() == "right conjunction"
    assert groups("cdm-3")["mean_magnitude"].idxmax() == "context only"
    assert groups("cdm-3")["coefficients"].to_dict() == {
        "context only": 2,
        "sensory features": 39,
        "right conjunction": 12,
        "wrong conjunction": 12,
        "memorization": 54,
    }


def test_a_part_that_is_too_costly_is_left_out_with_the_reason(monkeypatch):
    monkeypatch.setattr(span, "MAX_SIDE", 20)
    result = cj.audit(load("cdm-3"))
    assert [entry.order for entry in result.determined] == [1]
    assert "at most 20" in result.omitted["determined rows at order 2"]


def test_a_singular_geometry_that_cannot_interpolate_says_so():
    result = cj.audit(load("multiplication"), geometry=[0, 0.5, 1])
    assert any("least-squares" in note for note in result.notes)


def test_a_learned_geometry_may_find_nothing(cli):
    outcome = cli("audit", "--task", "multiplication", "--geometry", "learned")
    assert "100.0%" in outcome.out
    assert "the forecast is flat" in outcome.err


def test_a_pair_in_the_other_order_is_a_replicate():
    rng = np.random.default_rng(0)
    pairs = rng.permutation(list(itertools.combinations(range(12), 2))).repeat(2, axis=0)
    y = rng.standard_normal(12)[pairs].sum(axis=1) + rng.standard_normal(len(pairs))
    both_orders = np.where(np.arange(len(pairs))[:, None] % 2, pairs[:, ::-1], pairs)
    one, other = (
        cj.audit(task_of(rows, y, 90, symmetric=["x0", "x1"])) for rows in (pairs, both_orders)
    )
    assert one.ceiling.to_dict() == pytest.approx(other.ceiling.to_dict())
    assert one.verdict == other.verdict


def test_a_symmetric_task_averages_a_geometry_over_both_orders():
    task = task_of(
        [[0, 1], [1, 2], [2, 3], [0, 2], [2, 0]], [1.0, 2.0, 4.0, 0, 0], 3, symmetric=["x0", "x1"]
    )
    lopsided = cj.Geometry.from_saliences({"x0": 0.7, "x1": 0.1, ("x0", "x1"): 0.2})
    expected = cj.forecast(task, geometry=[0, 0.4, 1]).outputs
    assert cj.forecast(task, geometry=lopsided).outputs == pytest.approx(expected)


def test_seen_rows_do_not_flatter_the_verdict():
    rng = np.random.default_rng(0)
    rows, y = (
        rng.permutation(list(itertools.product(range(12), repeat=2))),
        rng.standard_normal(144),
    )
    order = np.r_[:120, 20:144]
    result = cj.audit(task_of(rows[order], y[order], 120))
    assert result.forecast.r2 > 0.6
    assert result.verdict.startswith("Does not generalize")


def test_a_component_with_no_effect_is_not_blamed_as_a_shortcut():
    raised = []
    for rng in map(np.random.default_rng, range(30)):
        rows = rng.permutation(list(itertools.product(range(10), repeat=2)))
        y = rng.standard_normal(10)[rows[:, 0]] + 0.5 * rng.standard_normal(100)
        raised += shortcuts(cj.forecast(task_of(rows, y, 80)))
    assert {finding.severity for finding in raised} == {"note"}


def test_replicates_that_disagree_on_a_class_are_noise():
    rows = np.repeat(list(itertools.product(range(4), repeat=2)), 3, axis=0)
    y = (rows[:, 0] > 1) ^ (np.arange(48) % 6 == 0)
    order = np.argsort((rows[:, 0] == rows[:, 1]), kind="stable")
    result = cj.audit(task_of(rows[order], y[order], 36))
    assert (result.ceiling.value, result.ceiling.noise_ceiling) == pytest.approx((10 / 12, 10 / 12))
    assert (result.findings, "noise" in result.verdict) == ((), True)


def test_the_verdict_blames_a_geometry_that_only_memorizes():
    assert "another scores 1.00" in cj.audit(load("subtraction"), geometry=[0, 0, 1]).verdict


@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_the_unit_of_the_target_changes_nothing_or_is_refused(unit):
    rows, y = [[0, 0], [0, 1], [1, 0], [2, 0], [1, 1], [2, 1]], np.array([0, 1, 2, 5, 3, 6])
    plain, scaled = (cj.audit(task_of(rows, y * factor, 4)) for factor in (1, unit))
    assert (scaled.verdict, scaled.forecast.r2) == (plain.verdict, pytest.approx(plain.forecast.r2))
    with pytest.raises(cj.InputError, match="Change its unit"):
        task_of(rows, y * unit**2, 4)
