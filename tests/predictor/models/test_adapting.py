"""The adapted weights are the mode of the posterior, written here from the laws of probability."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from predictor.models.adapting import adapt_logistic, adapt_poisson, posterior_mode, rescale_to_score_months
from predictor.models.estimators import Linear
from predictor.models.model import load_model
from predictor.tables.table import measured_table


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


@pytest.mark.parametrize("months", [3, 6, 12, 24])
@pytest.mark.parametrize("is_count", [False, True])
def test_scores_are_for_twelve_months_whatever_span_was_observed(months, is_count):
    """Rows have 0.5 faults a year on average, so 1 in 3 has a fault within a year if their rates are exponential."""
    chance, prior = np.random.default_rng(0), load_model("method-code" if is_count else "code")
    table = measured_table(pd.DataFrame(1.0, range(20_000), prior.feature_names), "made up")
    faults = chance.poisson(chance.exponential(0.5, 20_000) * months / 12)
    model = adapt_poisson(prior, table, faults) if is_count else adapt_logistic(prior, table, faults > 0)
    scores = rescale_to_score_months(model, months).estimator.scores(np.zeros((1, len(prior.features))))
    assert scores[0] == pytest.approx(0.5 if is_count else 1 / 3, rel=0.06)
