import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles.plain_kernel import all_terms, gram, one_hot, random_rows, task_of

import conjunct as cj
from conjunct.kernel import selection

load, rank = cj.tasks.load, np.linalg.matrix_rank


def picked(suggestion):
    return pd.DataFrame(suggestion.combinations).to_numpy(int)


@pytest.mark.parametrize(
    ("name", "order", "count"), [("transitive-ordering", 1, 1), ("cdm-3", 2, 9), ("cdm-3", 1, 0)]
)
def test_the_fewest_rows_that_determine_a_built_in_task(name, order, count):
    result = cj.suggest(load(name), "determine", order=order)
    assert (len(result.combinations), result.undetermined["after"]) == (count, 0)
    assert bool(result.give_aways) == (count == 9)


@pytest.mark.parametrize("seed", range(8))
def test_the_picks_complete_the_span_with_none_to_spare(seed, monkeypatch):
    monkeypatch.setattr(selection, "_CHUNK", 7)
    rng, order = np.random.default_rng(seed), 1 + seed % 2
    rows = random_rows(rng, 70, 3, 5)
    picks = picked(cj.suggest(task_of(rows, rng.random(70), 8), "determine", order=order))
    before, after, whole = (
        rank(one_hot(some, all_terms(3, order), rows))
        for some in (rows[:8], [*rows[:8], *picks], rows)
    )
    assert (after, len(picks)) == (whole, whole - before)


def test_protected_conjunctions_stay_out():
    task = load("cdm-3")
    all_kept = cj.suggest(task, "determine", order=2, protect=[("feature1", "feature2")])
    assert (all_kept.combinations, all_kept.undetermined["after"]) == ((), 18)
    assert "protected" in all_kept.notes[0]
    one_kept = cj.suggest(task, "determine", order=2, protect=[{"feature1": 4, "feature2": 1}])
    assert [4, 1] not in picked(one_kept)[:, 1:].tolist()
    assert (len(one_kept.combinations), one_kept.undetermined["after"]) == (8, 2)


def test_each_pick_to_learn_is_the_most_uncertain_given_those_before():
    rng = np.random.default_rng(0)
    rows = rng.permutation(list(itertools.product(range(4), repeat=3)))
    salience = {term: [1e6, 0.2, 0.1, 0.1][len(term)] for term in all_terms(3)}
    result = cj.suggest(
        task_of(rows, rng.random(64), 9), "learn", geometry=[0, 0.2, 0.5, 1], alpha=0.1
    )
    known = rows[:9]
    for pick in picked(result):
        across = gram([pick, *rows[9:]], known, salience)
        inverse = np.linalg.inv(gram(known, known, salience) + 0.1 * np.eye(len(known)))
        explained = np.sum(across @ inverse * across, axis=1)
        assert explained[0] == pytest.approx(explained.min(), abs=1e-3)
        known = np.vstack([known, pick])


def test_a_first_plate_uses_every_item_once():
    plan = pd.DataFrame({"a": list("pqrstu"), "b": list("uvwxyz")})
    task = cj.Task.from_frame(plan, components=["a", "b"], unmeasured=True)
    assert cj.suggest(task, "learn", budget=6).to_frame().nunique().tolist() == [6, 6]
    assert len(cj.suggest(task, "determine").combinations) == 11
    with pytest.raises(cj.InputError, match="needs measurements"):
        cj.suggest(task, "max")


@pytest.mark.parametrize(("goal", "sign"), [("max", 1), ("min", -1)])
def test_extremes_are_found_without_looking(goal, sign):
    rng = np.random.default_rng(0)
    rows = rng.permutation(list(itertools.product(range(10), repeat=3)))
    values = rng.standard_normal((3, 10))
    task = task_of(rows, values[[0, 1, 2], rows].sum(axis=1), 150)
    result = cj.suggest(task, goal)
    assert (sign * values[[0, 1, 2], picked(result)].sum(axis=1)).min() > np.quantile(
        sign * task.test.y, 0.9
    )
    hidden = replace(task, test=replace(task.test, y=np.full(len(task.test), np.nan)))
    assert cj.suggest(hidden, goal).combinations == result.combinations


def test_a_pair_and_its_mirror_image_are_one_candidate():
    rows = list(itertools.permutations(range(4), 2))
    task = task_of(rows, np.arange(12.0), 2, symmetric=["x0", "x1"])
    result = cj.suggest(task, "learn", budget=50)
    assert sorted(map(sorted, picked(result).tolist())) == [[0, 3], [1, 2], [1, 3], [2, 3]]
    assert "only 4 combinations" in result.notes[0]


def test_a_small_budget_goes_to_the_pick_that_determines_the_most():
    train = [[0, b] for b in range(6)]
    test = [[a, 0] for a in range(1, 9)] + [[5, b] for b in range(1, 6)]
    result = cj.suggest(task_of(train + test, np.arange(19.0), 6), "determine", budget=1)
    assert (picked(result)[0, 0], result.undetermined) == (5, {"before": 13, "after": 7})
    ample = cj.suggest(load("cdm-3"), "determine", order=2, budget=50)
    assert (len(ample.combinations), ample.undetermined["after"]) == (9, 0)


@pytest.mark.parametrize(("low", "high", "third"), [(0, 1, 0.5), ("active", "inactive", "toxic")])
def test_a_test_target_does_not_decide_the_kind_of_target(low, high, third):
    rows = np.random.default_rng(0).permutation(list(itertools.product(range(5), repeat=2)))
    y = [high if a > b else low for a, b in rows]
    one, other = (cj.suggest(task_of(rows, [*y[:-1], last], 12), "max") for last in (low, third))
    assert one.to_dict() == other.to_dict()
    assert any("seeks the class 'inactive'" in note for note in one.notes) == (low == "active")


def test_picks_from_letters_are_spelt_out_and_give_nothing_away():
    table = pd.DataFrame({"seq": ["MAAK", "MCAK", "MADK"], "y": [1.0, 2.0, 3.0]})
    result = cj.suggest(
        cj.Task.from_frame(table, letters="seq", target="y", unmeasured=True), "max", budget=1
    )
    assert (result.to_frame()["seq"].tolist(), result.notes) == (["MCDK"], ())
