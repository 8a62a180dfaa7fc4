import numpy as np
import pytest
from oracles.plain_kernel import all_terms, geometry_of, gram, random_rows, random_saliences
from scipy.special import erf

import conjunct as cj
from conjunct import Geometry


@pytest.mark.parametrize(
    ("layers", "nngp2", "ntk2", "nngp3", "ntk3"),
    [
        (1, [0.426422], [0.371068], [0.270680, 0.597237], [0.230271, 0.532391]),
        (2, [0.375639], [0.287678], [0.231408, 0.544187], [0.171232, 0.433782]),
        (8, [0.228423], [0.104484], [0.130642, 0.364587], [0.056860, 0.179085]),
    ],
)
def test_relu_networks_have_the_reference_similarities(layers, nngp2, ntk2, nngp3, ntk3):
    for make, inner in [
        (Geometry.nngp, nngp2),
        (Geometry.ntk, ntk2),
        (Geometry.nngp, nngp3),
        (Geometry.ntk, ntk3),
    ]:
        similarity = make("relu", layers).by_overlap(len(inner) + 1)
        assert similarity == pytest.approx([0, *inner, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("relu", lambda u: np.maximum(u, 0)),
        ("leaky-relu", lambda u: np.where(u > 0, u, 0.3 * u)),
        ("erf", erf),
        ("sine", np.sin),
    ],
)
@pytest.mark.parametrize("make", [Geometry.nngp, Geometry.ntk])
def test_closed_forms_agree_with_quadrature(make, name, function):
    closed = make(name, 3, negative_slope=0.3).by_overlap(3)
    assert closed == pytest.approx(make(function, 3).by_overlap(3), abs=1e-7)


def test_a_wide_layer_has_the_similarities_of_its_nngp():
    weights = np.random.default_rng(0).standard_normal((2, 2, 400_000)) / np.sqrt(2)
    base, half, other = (
        np.tanh(weights[a, 0] + weights[b, 1]) for a, b in [(0, 0), (0, 1), (1, 1)]
    )
    measured = (base @ half - base @ other) / (base @ base - base @ other)
    assert Geometry.nngp("tanh").by_overlap(2)[1] == pytest.approx(measured, abs=0.005)


@pytest.mark.parametrize("seed", range(8))
def test_the_matrix_sums_the_saliences_of_shared_terms_whatever_the_column_order(seed):
    rng = np.random.default_rng(seed)
    n = 1 + seed % 4
    salience, rows, order = random_saliences(rng, n), random_rows(rng, 12, n, 2), rng.permutation(n)
    kernel = geometry_of(salience).kernel([f"x{c}" for c in order])
    assert kernel.matrix(rows[:, order], rows[:, order]) == pytest.approx(
        gram(rows, rows, salience)
    )


def test_similarities_and_saliences_are_inverses():
    by_term = Geometry.from_similarities({"a": 0.5, "b": 0.2, ("b", "a"): 1})
    expected = {(): 0, ("a",): 0.5, ("b",): 0.2, ("a", "b"): 0.3}
    assert by_term.saliences(["a", "b"]) == pytest.approx(expected)
    assert Geometry.from_saliences(expected).similarities(["a", "b"])["a", "b"] == pytest.approx(1)
    assert Geometry.from_saliences([0, 0.2, 0.1, 0.1]).by_overlap(3) == pytest.approx(
        [0, 0.2, 0.5, 1]
    )
    assert len(Geometry.of("0,.2,.5,1").saliences("abc")) == len(all_terms(3))


def test_rounding_does_not_invalidate_a_linear_geometry():
    saliences = Geometry.from_similarities(np.arange(8) / 7).saliences("abcdefg")
    assert {len(term) for term, value in saliences.items() if value} == {1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"geometry": [0, 0.6, 1]}, "item1 × item2 has salience -0.2"),
        ({"geometry": [0, 1]}, "2 components need 3"),
        ({"geometry": "0,nan,1"}, "finite"),
        ({"geometry": "ntk:rleu:1"}, "Did you mean 'relu'"),
        ({"geometry": "ntk:relu:-1"}, "hidden layers"),
        ({"geometry": "wide"}, "is not a geometry"),
        ({"geometry": "nngp:sigmoid:50"}, "same representation"),
        ({"geometry": Geometry.from_saliences({"a": 1, "item2": 1})}, "matched by name"),
        ({"geometry": [-0.5, 0, 1], "intercept": False}, "only when there is an intercept"),
        ({"geometry": "learned", "alpha": 1}, "its own noise"),
        ({"readout": "max-margin"}, "is for classes"),
        ({"readout": "min-norm", "alpha": 1}, "penalty of ridge"),
        ({"readout": "ridge", "alpha": -1}, "positive number"),
    ],
)
def test_a_bad_choice_is_explained(options, message):
    with pytest.raises(cj.InputError, match=message):
        cj.forecast(cj.tasks.load("addition-extrapolation"), **options)


def test_an_intercept_makes_the_constant_term_irrelevant():
    task = cj.tasks.load("addition-asymmetric")
    shifted = cj.forecast(task, geometry=[-3, -2.6, -2]).outputs
    assert shifted == pytest.approx(cj.forecast(task, geometry=[0, 0.4, 1]).outputs)
