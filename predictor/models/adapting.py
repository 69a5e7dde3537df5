"""Adapting a bundled model to one project's faults."""

import math

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from predictor.models.estimators import Linear, logistic
from predictor.models.model import Model
from predictor.models.scaling import scale_within_table
from predictor.models.scoring import impute_missing
from predictor.tables.cells import Floats
from predictor.tables.table import Table

# How far a project's true weights lie from the bundled ones, as a standard deviation.
SPREAD = 0.12
METHOD_SPREAD = 0.03  # with more freedom, plans found no more faults
SCORE_MONTHS = 12  # the time span of every adapted model's scores
MIN_ROWS_PER_CLASS = 10  # faulty rows, and clean ones, for their share to mean something


def relative_values(table: Table, names: list[str]) -> Floats:
    """What a model with relative scaling sees of a measured table."""
    return scale_within_table(impute_missing(table.numbers[names], table.numbers["SLOC"]).to_numpy())


def can_adapt(faulty: NDArray[np.bool_]) -> bool:
    return MIN_ROWS_PER_CLASS <= int(faulty.sum()) <= len(faulty) - MIN_ROWS_PER_CLASS


def adapt_logistic(prior: Model, table: Table, faulty: NDArray[np.bool_], spread: float = SPREAD) -> Model:
    """Logistic regression that is drawn toward the weights of `prior`, not toward zero as scikit-learn's is.

    With few faults it keeps what other projects taught, and with many it follows this one.
    """
    return replace(
        prior, probability=True, bounded=True, estimator=_drawn_toward(prior, table, faulty.astype(float), spread)
    )


def adapt_poisson(prior: Model, table: Table, faults: Floats, spread: float = METHOD_SPREAD) -> Model:
    """The same for a Poisson regression, whose scores are expected numbers of faults."""
    return replace(prior, bounded=True, estimator=_drawn_toward(prior, table, faults, spread))


def rescale_to_score_months(model: Model, observed_months: float) -> Model:
    """Convert a model that was adapted to the faults of `observed_months` to one that predicts SCORE_MONTHS.

    An expected count grows in proportion to time. So do the odds of at least one fault, if rows with the same metrics
    have exponentially distributed fault rates. Either way only the intercept moves, and the order of rows is kept.
    """
    assert isinstance(model.estimator, Linear)
    intercept = model.estimator.intercept + math.log(SCORE_MONTHS / observed_months)
    return replace(
        model,
        estimator=replace(model.estimator, intercept=intercept),
        expected_within=None if model.probability else SCORE_MONTHS,
    )


def _drawn_toward(prior: Model, table: Table, outcomes: Floats, spread: float) -> Linear:
    assert isinstance(prior.estimator, Linear) and prior.scaling == "relative"
    return posterior_mode(relative_values(table, prior.feature_names), outcomes, prior.estimator, spread)


def posterior_mode(values: Floats, outcomes: Floats, prior: Linear, spread: float) -> Linear:
    """The likeliest logistic or Poisson regression, under a normal prior on each weight but the intercept."""
    from scipy.optimize import minimize  # slow to import, and many runs adapt no model

    x, is_count = np.column_stack([np.ones(len(outcomes)), values]), prior.link == "log"
    expected = np.array([prior.intercept if is_count else 0.0, *prior.weights])
    precision = np.array([0.0, *[spread**-2] * len(prior.weights)])  # how common faults are is this project's own

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        margins, shift = x @ weights, weights - expected
        means = np.exp(margins) if is_count else logistic(margins)
        losses = (means if is_count else np.logaddexp(0, margins)) - outcomes * margins
        return float(losses.sum() + precision @ shift**2 / 2), x.T @ (means - outcomes) + precision * shift

    def hessian(weights: Floats) -> Floats:
        variances = np.exp(x @ weights) if is_count else logistic(x @ weights) * logistic(-x @ weights)
        return np.asarray((x.T * variances) @ x + np.diag(precision))

    # A trust region, as plain Newton steps can overshoot. The default tolerance would show in the scores' digits.
    result = minimize(loss_and_gradient, expected, jac=True, hess=hessian, method="trust-exact", options={"gtol": 1e-9})
    intercept, *weights = result.x.tolist()
    return Linear(intercept, weights, prior.link)
