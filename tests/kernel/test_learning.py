import itertools

import numpy as np
import pytest
from oracles.plain_kernel import gram, random_rows, task_of
from scipy import optimize, stats

import conjunct as cj
from conjunct.kernel.learning import learn_geometry
from conjunct.kernel.training import TrainingSet


def sample(rng, rows, salience, noise):
    """Targets whose conjunctions have normal coefficients of these variances."""
    y = noise**0.5 * rng.standard_normal(len(rows))
    for term, variance in salience.items():
        _, group = np.unique(rows[:, list(term)], axis=0, return_inverse=True)
        y += variance**0.5 * rng.standard_normal(len(rows))[group]
    return y


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("intercept", [True, False])
def test_the_optimum_is_that_of_the_plain_likelihood_of_every_replicate(seed, intercept):
    rng, terms = np.random.default_rng(seed), [(0,), (1,), (0, 1)]
    rows = random_rows(rng, 70, 2, 6)
    y = sample(rng, rows, {(0,): 1.0, (0, 1): 0.5}, 0.2)
    contrasts = np.linalg.svd(np.ones((1, 70)))[2][1:] if intercept else np.eye(70)

    def log_likelihood(values):
        covariance = gram(rows, rows, dict(zip(terms, values, strict=False))) + values[3] * np.eye(
            70
        )
        density = stats.multivariate_normal(cov=contrasts @ covariance @ contrasts.T)
        return density.logpdf(contrasts @ y)

    best = optimize.minimize(
        lambda v: -log_likelihood(v), np.ones(4) / 2, bounds=[(1e-4, None)] * 4
    )
    model = cj.KernelRegressor("learned", intercept=intercept).fit(rows, y)
    ours = [*list(model.geometry_.saliences(["x0", "x1"]).values())[1:], model.alpha_]
    assert log_likelihood(ours) == pytest.approx(-best.fun, abs=0.02)


def test_it_finds_the_planted_interaction_and_its_intervals_cover():
    rng = np.random.default_rng(0)
    rows = rng.permutation(list(itertools.product(range(14), repeat=3)))
    y = sample(rng, rows, {(0,): 1.0, (1, 2): 2.0}, 0.25)
    forecast = cj.forecast(task_of(rows, y, 1600), geometry="learned")
    salience = forecast.geometry.saliences(forecast.task.components)
    assert salience["x1", "x2"] == pytest.approx(2, rel=0.25)
    assert max(salience["x0", "x1"], salience["x0", "x2"]) < 0.02
    assert forecast.fit.readout.alpha == pytest.approx(0.25, rel=0.15)
    assert forecast.interval_coverage == pytest.approx(0.95, abs=0.02)


def test_standard_deviations_are_those_of_a_process_with_a_vague_constant():
    rng = np.random.default_rng(1)
    rows, new = random_rows(rng, 50, 2, 6), random_rows(rng, 10, 2, 7)
    model = cj.KernelRegressor("learned").fit(rows, sample(rng, rows, {(0,): 1, (0, 1): 1}, 0.3))
    named = model.geometry_.saliences(["x0", "x1"])
    salience = {tuple(int(name[1]) for name in term): v for term, v in named.items()} | {(): 1e4}
    inverse = np.linalg.inv(gram(rows, rows, salience) + model.alpha_ * np.eye(50))
    across = gram(new, rows, salience)
    variance = np.diag(gram(new, new, salience) - across @ inverse @ across.T) + model.alpha_
    assert model.predict(new, return_std=True)[1] == pytest.approx(variance**0.5, rel=1e-3)


def test_noiseless_addition_is_learned_exactly():
    forecast = cj.forecast(cj.tasks.load("addition-interpolation"), geometry="learned")
    assert forecast.slope == pytest.approx(1, abs=1e-4)


def test_mirror_images_are_not_counted_as_measurements():
    rng = np.random.default_rng(0)
    rows = rng.permutation(list(itertools.combinations(range(40), 2)))
    y = rng.standard_normal(40)[rows].sum(axis=1) + 0.5 * rng.standard_normal(len(rows))
    forecast = cj.forecast(task_of(rows, y, 300, symmetric=["x0", "x1"]), geometry="learned")
    salience = forecast.geometry.saliences(["x0", "x1"])
    assert salience[("x0",)] == salience[("x1",)]
    squares = np.linalg.lstsq(np.eye(40)[rows[:300]].sum(axis=1), y[:300])[1]
    assert forecast.fit.readout.alpha == pytest.approx(squares[0] / (300 - 40), rel=0.02)
    assert forecast.interval_coverage == pytest.approx(0.95, abs=0.05)


@pytest.mark.parametrize("n_components", [8, 24])
def test_many_components_share_a_salience_by_order(n_components):
    rng = np.random.default_rng(0)
    rows = random_rows(rng, 400, n_components, 4)
    y = sample(rng, rows, {(c,): 1.0 for c in range(n_components)}, 0.1)
    task = task_of(rows, y, 300)
    assert learn_geometry(TrainingSet.of(task)).noise < 0.2
    assert cj.forecast(task, geometry="learned").r2 > 0.95


def test_a_very_wide_table_does_not_overflow():
    rows = random_rows(np.random.default_rng(0), 40, 1100, 3)
    y = (rows == 0).sum(axis=1)
    assert np.corrcoef(cj.KernelRegressor("learned").fit(rows, y).predict(rows), y)[0, 1] > 0.9


def test_a_constant_target_is_refused():
    with pytest.raises(cj.FitError, match="constant target"):
        cj.KernelRegressor("learned").fit([[0, 0], [0, 1], [1, 0]], [0.1, 0.1, 0.1])
