"""Calibrates a bundled model to one project's faults, using the bundled weights as a Bayesian prior."""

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

# The prior's standard deviation: how far a project's true weights are expected to lie from the bundled ones.
_PRIOR_SPREAD = 0.12
METHOD_SPREAD = 0.03  # with a wider prior, plans found no more faults
SCORE_MONTHS = 12  # an adapted model predicts the faults of this many months
MIN_ROWS_PER_CLASS = 10  # adapting needs this many faulty rows, and as many clean ones
_MAX_STEPS = 100  # of Newton's method, which needs about ten
_TOLERANCE = 1e-9  # of the gain that a step promises; one more step then leaves an error near the rounding error


def relative_values(table: Table, names: list[str]) -> Floats:
    """Returns the named metrics as a model with relative scaling sees them: imputed, logged and standardised."""
    return scale_within_table(impute_missing(table.numbers[names], table.numbers["SLOC"]).to_numpy())


def can_adapt(faulty: NDArray[np.bool_]) -> bool:
    """Returns whether there are enough faulty rows and enough clean ones to adapt a model."""
    return MIN_ROWS_PER_CLASS <= int(faulty.sum()) <= len(faulty) - MIN_ROWS_PER_CLASS


def adapt_logistic(prior: Model, table: Table, faulty: NDArray[np.bool_], spread: float = _PRIOR_SPREAD) -> Model:
    """Returns `prior` refitted to this project's faulty rows, as a logistic regression that gives probabilities.

    The weights are shrunk toward those of `prior`, not toward zero as in scikit-learn. With few faults the model keeps
    what it learned from other projects, and with many it follows this project. `spread` is the prior's standard
    deviation: a smaller one shrinks more.
    """
    return replace(
        prior, probability=True, bounded=True, estimator=_fit_with_prior(prior, table, faulty.astype(float), spread)
    )


def adapt_poisson(prior: Model, table: Table, faults: Floats, spread: float = METHOD_SPREAD) -> Model:
    """Returns `prior` refitted to this project's fault counts, as a Poisson regression shrunk toward its weights.

    `spread` is the prior's standard deviation: a smaller one shrinks more.
    """
    return replace(prior, bounded=True, estimator=_fit_with_prior(prior, table, faults, spread))


def rescale_to_score_months(model: Model, observed_months: float) -> Model:
    """Rescales a model adapted to the faults of `observed_months`, so that it predicts those of SCORE_MONTHS.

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


def _fit_with_prior(prior: Model, table: Table, outcomes: Floats, spread: float) -> Linear:
    assert isinstance(prior.estimator, Linear) and prior.scaling == "relative"
    return posterior_mode(relative_values(table, prior.feature_names), outcomes, prior.estimator, spread)


def posterior_mode(values: Floats, outcomes: Floats, prior: Linear, spread: float) -> Linear:
    """Returns the maximum a posteriori (MAP) fit of a logistic or Poisson regression.

    Each weight has a normal prior around its value in `prior`, with the standard deviation `spread`.
    """
    x, is_count = np.column_stack([np.ones(len(outcomes)), values]), prior.link == "log"
    expected = np.array([prior.intercept if is_count else 0.0, *prior.weights])
    precision = np.array([0.0, *[spread**-2] * len(prior.weights)])  # the intercept has no prior: fault rates differ

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        margins, shift = x @ weights, weights - expected
        means = np.exp(margins) if is_count else logistic(margins)
        losses = (means if is_count else np.logaddexp(0, margins)) - outcomes * margins
        return float(losses.sum() + precision @ shift**2 / 2), x.T @ (means - outcomes) + precision * shift

    def hessian(weights: Floats) -> Floats:
        variances = np.exp(x @ weights) if is_count else logistic(x @ weights) * logistic(-x @ weights)
        return np.asarray((x.T * variances) @ x + np.diag(precision))

    # Newton's method is written out, because importing scipy.optimize would take a quarter of a warm `rank`.
    weights = expected
    loss, gradient = loss_and_gradient(weights)
    for _ in range(_MAX_STEPS):
        step = np.linalg.lstsq(hessian(weights), gradient)[0]
        if gradient @ step < _TOLERANCE:
            weights = weights - step
            break
        with np.errstate(over="ignore", invalid="ignore"):
            while step.any() and not loss_and_gradient(weights - step)[0] <= loss:  # a whole step can overshoot
                step /= 2
        weights = weights - step
        loss, gradient = loss_and_gradient(weights)
    intercept, *others = weights.tolist()
    return Linear(intercept, others, prior.link)
