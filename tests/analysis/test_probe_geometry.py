import itertools

import numpy as np
import pandas as pd
import pytest
import torch

from conjunct._core.errors import InputError
from conjunct.analysis.probe_geometry import probe_geometry
from conjunct.analysis.probe_layers import probe_layers
from conjunct.kernel.geometry import Geometry
from conjunct.nets.activations import read_layers

PLANTED = {("a",): 0.5, ("b",): 0.2, ("a", "b"): 0.3}


def planted(rng, *, saliences=PLANTED, items=6, units=300, repeats=(4, 12), noise=3.0):
    """Each conjunction adds a random pattern whose variance is its term's salience."""
    names = sorted({name for term in saliences for name in term})
    grid = pd.DataFrame(itertools.product(range(items), repeat=len(names)), columns=names)
    means = np.zeros((len(grid), units))
    for term, salience in saliences.items():
        conjunction = grid.groupby(list(term)).ngroup()
        means += rng.normal(0, salience**0.5, (len(grid), units))[conjunction]
    rows = np.repeat(grid.index, rng.integers(repeats[0], repeats[1] + 1, len(grid)))
    return means[rows] + rng.normal(0, noise, (len(rows), units)), grid.iloc[rows]


def by_pairs(values, labels):
    """Similarities from every pair of combinations, with products of different repeats only."""
    groups = {key: values[rows] for key, rows in labels.groupby(list(labels)).indices.items()}

    def square(repeats):
        return np.nanmean([x * y for x, y in itertools.permutations(repeats, 2)], axis=0)

    distances = {}
    for (one, x), (other, y) in itertools.combinations(groups.items(), 2):
        shared = tuple(name for name, i, j in zip(labels, one, other, strict=True) if i == j)
        distance = square(x) + square(y) - 2 * np.nanmean(x, axis=0) * np.nanmean(y, axis=0)
        distances.setdefault(shared, []).append(distance)
    return {term: 1 - np.mean(d) / np.mean(distances[()]) for term, d in distances.items() if term}


def saliences(probe):
    return {term.components: term.salience for term in probe.terms}


def test_similarities_are_those_of_the_definition_on_ragged_data():
    rng = np.random.default_rng(0)
    three = {("a",): 0.4, ("b", "c"): 0.4, ("a", "b", "c"): 0.2}
    values, labels = planted(rng, saliences=three, items=3, units=5, repeats=(4, 6), noise=1)
    values[::7, 2] = np.nan
    kept = ((labels["a"] > 0) | (labels["b"] != labels["c"])).to_numpy()
    probe = probe_geometry(values[kept] + 1e4, labels[kept])
    found = {term.components: term.similarity for term in probe.terms[:-1]}
    assert found == pytest.approx(by_pairs(values[kept], labels[kept]))


def test_a_planted_geometry_is_recovered_under_noise_nine_times_the_signal():
    rng = np.random.default_rng(1)
    values, labels = planted(rng, units=2000)
    values[rng.random(values.shape) < 0.1] = np.nan
    kept = (labels["a"] != labels["b"]).to_numpy()
    probe = probe_geometry(values[kept], labels[kept])
    assert saliences(probe) == pytest.approx(PLANTED, abs=0.04)
    assert probe.terms[0].uncorrected < 0.3
    assert probe.structure > 0.95


def test_intervals_cover_the_planted_saliences_without_being_vacuous():
    rng = np.random.default_rng(2)
    probes = [probe_geometry(*planted(rng, units=100, noise=1.5)) for _ in range(60)]
    terms = [term for probe in probes for term in probe.terms]
    assert np.mean([t.salience_low < PLANTED[t.components] < t.salience_high for t in terms]) > 0.93
    errors = [term.salience - PLANTED[term.components] for term in terms]
    assert np.mean([t.salience_high - t.salience for t in terms]) < 3.5 * np.std(errors)


def test_the_order_of_rows_changes_nothing():
    rng = np.random.default_rng(3)
    values, labels = planted(rng, units=20, repeats=(1, 5), noise=1)
    order = rng.permutation(len(values))
    shuffled = probe_geometry(values[order], labels.iloc[order])
    assert shuffled.to_dict() == probe_geometry(values, labels).to_dict()


def test_structure_is_whole_for_one_hots_and_low_for_items_on_a_line():
    labels = pd.DataFrame(itertools.product(range(8), repeat=2), columns=["a", "b"])
    one_hots = probe_geometry(pd.get_dummies(labels.astype(str)), labels)
    assert one_hots.structure == pytest.approx(1)
    assert list(saliences(one_hots).values()) == pytest.approx([0.5, 0.5, 0])
    assert one_hots.clipped == ()
    assert probe_geometry(labels.to_numpy(), labels).structure < 0.2


def test_a_negative_salience_is_clipped_and_the_rest_rescaled():
    values, labels = planted(np.random.default_rng(4), saliences={("a",): 1, ("b",): 1}, noise=0.1)
    # A shift that all combinations share is not independent noise, so too much is taken off.
    values += labels.groupby(["a", "b"]).cumcount().to_numpy()[:, None] % 2 * 2.0
    probe = probe_geometry(values, labels)
    a, b, both = saliences(probe).values()
    assert both < 0
    assert probe.clipped == (("a", "b"),)
    expected = {(): 0, ("a",): a / (a + b), ("b",): b / (a + b), ("a", "b"): 0}
    assert probe.geometry.saliences(["a", "b"]) == pytest.approx(expected)


def test_a_term_that_no_pair_shares_exactly_is_left_to_the_larger_one():
    labels = pd.DataFrame({"species": list("abcdef"), "family": list("xxyyzz")})
    probe = probe_geometry(pd.get_dummies(labels), labels)
    np.testing.assert_allclose(list(saliences(probe).values()), [np.nan, 0.5, 0.5])
    assert any("exactly 'species'" in note for note in probe.notes)


@pytest.mark.parametrize(
    ("values", "b", "message"),
    [
        (np.eye(3), "pqpq", "4 rows of labels"),
        (np.eye(4), "pppp", "no two rows differ in all"),
        (np.ones((4, 2)), "pqpq", "no geometry to measure"),
        (np.full((4, 2), np.inf), "pqpq", "finite"),
        (np.full((4, 2), "x"), "pqpq", "real numbers"),
    ],
)
def test_what_cannot_be_measured_is_refused(values, b, message):
    with pytest.raises(InputError, match=message):
        probe_geometry(values, {"a": list("xxyy"), "b": list(b)})


def test_a_random_relu_layer_has_the_geometry_of_its_kernel():
    labels = pd.DataFrame(itertools.product("abcd", repeat=3), columns=["x", "y", "z"])
    inputs = torch.tensor(pd.get_dummies(labels).to_numpy("float32"))
    torch.manual_seed(0)
    layers = [torch.nn.Linear(12, 8000, bias=False), torch.nn.ReLU(inplace=True)]
    model = torch.nn.Sequential(*layers, torch.nn.Dropout(0.9))
    torch.nn.init.normal_(model[0].weight)
    probes = probe_layers(model, list(inputs.split(10)), labels, ["0", "2"])
    assert saliences(probes.layers["0"])["x", "y"] == pytest.approx(0, abs=1e-6)
    expected = Geometry.nngp().saliences(["x", "y", "z"])
    assert {(): 0} | saliences(probes.layers["2"]) == pytest.approx(expected, abs=0.015)
    assert probes.to_frame()["layer"].tolist() == ["0"] * 7 + ["2"] * 7
    assert all(layer.training and not layer._forward_hooks for layer in model.modules())


def test_a_layer_that_is_unknown_or_runs_twice_is_refused():
    shared = torch.nn.ReLU()
    model, inputs = torch.nn.Sequential(shared, shared), torch.ones(2, 2)
    with pytest.raises(InputError, match="no layer 'hidden'"):
        read_layers(model, inputs, ["hidden"])
    with pytest.raises(InputError, match="ran 2 times"):
        read_layers(model, inputs, ["0"])


def test_a_combinations_distance_from_itself_is_no_structure():
    labels = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=["a", "b"])
    assert (
        probe_geometry(np.random.default_rng(0).standard_normal((16, 200)), labels).structure < 0.1
    )
