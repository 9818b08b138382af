"""The noise, the problems' constants, SGD and the statistics, each against its definition."""

import numpy as np
import pytest
from scipy import stats

from boundcalc.simulation import statistics
from boundcalc.simulation.noise import Mixture, SubWeibull
from boundcalc.simulation.problems import LeastSquares, Wells
from boundcalc.simulation.sgd import SGD
from boundcalc.simulation.vector_arrays import empty

length = lambda vectors: np.linalg.norm(vectors, axis=-1)  # noqa: E731
WELLS, SQUARES = Wells(1.7, 3, samples=2), LeastSquares(1.7, 0.4, 3, samples=2)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("tail", [0.5, 1, 2.5])
def test_noise_meets_the_definition_with_equality(tail, random):
    noise, draws = SubWeibull(tail, 3), empty(50, 400, 4)
    noise.draw(random, draws)
    # E exp(X) is 2 exactly if X is exponential with mean 1/2.
    exponents = (length(draws).ravel() / 3) ** (1 / tail)
    assert stats.kstest(exponents, stats.expon(scale=0.5).cdf).pvalue > 0.01
    assert np.abs(np.sign(draws).mean(axis=(0, 1))).max() < 0.03
    assert length(draws).max() < noise.longest


def test_each_source_of_a_mixture_has_its_squared_error(random):
    oracle, draws = Mixture((0.25, 0.75), (0, 3), variance=2), empty(4000, 2, 1, 2)
    oracle.draw(random, draws)
    gradient = np.array([[3.0, 4.0]])
    for error, expected in zip(oracle.errors(gradient, draws), (2, 77), strict=True):
        np.testing.assert_allclose(length(error) ** 2, expected)
    np.testing.assert_allclose(oracle.estimate(gradient, draws).mean(0), gradient, atol=0.25)


@pytest.mark.parametrize("problem", [WELLS, SQUARES], ids=["wells", "squares"])
def test_constants_hold_for_every_sample_and_are_attained(problem, random):
    risk, origin = problem.empirical(random, 3000), np.zeros((3000, 3))
    u, nudge = random.normal(0.5, 0.3, (3000, 3)), 1e-6 * random.normal(size=(3000, 3))
    change = risk.value(u + nudge) - risk.value(u - nudge)
    np.testing.assert_allclose(change, 2 * (risk.gradient(u) * nudge).sum(-1), atol=1e-14)
    curvature = length(risk.gradient(u + nudge) - risk.gradient(u)) / length(nudge)
    assert 0.9 * problem.smoothness < curvature.max() <= problem.smoothness
    least = risk.value(risk.minimiser())
    assert (risk.value(u) >= least).all()
    assert (risk.value(origin) - least).max() == pytest.approx(problem.initial_gap)
    assert length(risk.gradient(origin)).max() == pytest.approx(problem.initial_gradient)
    np.testing.assert_allclose(risk.value(u[0]).mean(), problem.population().value(u[0]), 0.03)


def test_wells_are_not_convex_and_have_bounded_gradients(random):
    risk, line = WELLS.empirical(random, 500), np.linspace(-2, 0, 3)[:, None, None] * np.ones(3)
    far, middle, near = risk.value(line)
    assert (middle > (far + near) / 2).all()
    points = np.linspace(-1, 2, 601)[:, None, None] * np.ones((500, 3))
    assert length(risk.gradient(points)).max() == pytest.approx(WELLS.largest_gradient, 1e-3)


def test_least_squares_is_the_mean_loss_of_its_examples(random):
    corners = np.array(np.meshgrid(*[[-1, 1]] * 3)).reshape(3, -1).T
    examples, u = (0.5 + 0.25 * corners) / 3**0.5, random.normal(size=3)
    population = SQUARES.population()
    losses = (SQUARES.curvatures * (u - examples) ** 2).sum(-1) / 2
    assert population.value(u) == pytest.approx(losses.mean())
    assert population.value(population.minimiser()) == pytest.approx(SQUARES.least_risk)
    at_optimum = length(SQUARES.curvatures * (population.minimiser() - examples))
    np.testing.assert_allclose(at_optimum, SQUARES.gradient_at_optimum)
    assert 2 * 0.4 * (losses.mean() - SQUARES.least_risk) <= length(population.gradient(u)) ** 2


@pytest.mark.parametrize("clip", [None, 0.3])
def test_sgd_is_the_plain_recursion_across_segments(clip, random):
    algorithm = SGD(WELLS, SubWeibull(1, 1), lambda done: 0.2 / (done + 1), clip)
    point, step = np.zeros((5, 3)), 0
    for segment in algorithm.run(random, 5, [4, 11], length=3):
        assert segment.done == step
        for noise, iterate in zip(segment.draws, segment.iterates[1:], strict=True):
            step += 1
            gradient = segment.risk.gradient(point) + noise
            shrink = np.minimum(1, (clip or np.inf) / length(gradient))[:, None]
            point = point - 0.2 / step * shrink * gradient
            np.testing.assert_allclose(iterate, point, atol=1e-14)
    assert step == 11


def test_the_interval_of_a_quantile(random):
    ranks = np.arange(1.0, 1001)
    low, high = stats.binom.ppf([0.025, 0.975], 1000, 0.95)
    assert statistics.quantile(random.permutation(ranks), 0.05) == (950, low, high + 1)
    assert statistics.quantile(ranks[:20], 0.05).high == np.inf
    estimates = [statistics.quantile(random.random(200), 0.1) for _ in range(1000)]
    assert 0.94 < np.mean([low <= 0.9 <= high for _, low, high in estimates]) < 0.99
