"""The adapted weights are the mode of the posterior, written here from the laws of probability."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from predictor.models.adapting import posterior_mode
from predictor.models.estimators import Linear


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("is_count", [False, True])
def test_the_mode_is_found_even_from_a_prior_that_is_far_off(seed, is_count):
    chance = np.random.default_rng(seed)
    values, truth = chance.normal(size=(300, 3)), chance.normal(size=3) / 2
    margins = values @ truth - 2
    outcomes = chance.poisson(np.exp(margins)) if is_count else chance.binomial(1, special.expit(margins))
    weights = (chance.normal(size=3) * seed / 2).tolist()
    prior = Linear(-8.0, weights, "log") if is_count else Linear(-8.0, weights)

    def minus_log_posterior(all_weights):
        margins = all_weights[0] + values @ all_weights[1:]
        law = stats.poisson.logpmf(outcomes, np.exp(margins)) if is_count else None
        likelihood = law if is_count else special.log_expit(np.where(outcomes, margins, -margins))
        return -likelihood.sum() - stats.norm.logpdf(all_weights[1:], weights, 0.5).sum()

    expected = optimize.minimize(minus_log_posterior, np.zeros(4)).x
    found = posterior_mode(values, outcomes.astype(float), prior, 0.5)
    assert [found.intercept, *found.weights] == pytest.approx(expected, abs=1e-4)
