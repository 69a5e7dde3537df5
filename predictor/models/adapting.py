"""Adapting a bundled model to one project's faults."""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from predictor.models.estimators import Linear, logistic
from predictor.models.model import Model
from predictor.models.scoring import filled, signed_log, standardised
from predictor.tables.cells import Floats
from predictor.tables.table import Table

# How far a project's true weights lie from the bundled ones, as a standard deviation.
SPREAD = 0.12
FEWEST_OF_A_KIND = 10  # faulty rows, and clean ones, for their share to mean something


def relative_values(table: Table, names: list[str]) -> Floats:
    """What a model with relative scaling sees of a measured table."""
    return standardised(signed_log(filled(table.numbers[names], table.numbers["SLOC"]).to_numpy()))


def can_adapt(faulty: NDArray[np.bool_]) -> bool:
    return FEWEST_OF_A_KIND <= int(faulty.sum()) <= len(faulty) - FEWEST_OF_A_KIND


def adapted(prior: Model, table: Table, faulty: NDArray[np.bool_], spread: float = SPREAD) -> Model:
    """Logistic regression that is drawn toward the weights of `prior`, not toward zero as scikit-learn's is.

    With few faults it keeps what other projects taught, and with many it follows this one.
    """
    assert isinstance(prior.estimator, Linear) and prior.scaling == "relative"
    x = np.column_stack([np.ones(len(faulty)), relative_values(table, prior.feature_names)])
    expected = np.array([0.0, *prior.estimator.weights])
    precision = np.array([0.0, *[spread**-2] * len(prior.features)])  # the share of faulty rows is this project's own
    intercept, *weights = _posterior_mode(x, faulty, expected, precision).tolist()
    return replace(prior, probability=True, estimator=Linear(intercept, weights))


def _posterior_mode(x: Floats, faulty: NDArray[np.bool_], expected: Floats, precision: Floats) -> Floats:
    """The likeliest weights of a logistic regression, under a normal prior on each."""
    from scipy.optimize import minimize  # slow to import, and many runs adapt no model

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits, shift = x @ weights, weights - expected
        loss = np.logaddexp(0, np.where(faulty, -logits, logits)).sum() + precision @ shift**2 / 2
        return float(loss), x.T @ (logistic(logits) - faulty) + precision * shift

    def hessian(weights: Floats) -> Floats:
        chance = logistic(x @ weights)
        return (x.T * (chance * (1 - chance))) @ x + np.diag(precision)

    # A trust region, as plain Newton steps can overshoot. The default tolerance would show in the scores' digits.
    result = minimize(loss_and_gradient, expected, jac=True, hess=hessian, method="trust-exact", options={"gtol": 1e-9})
    return np.asarray(result.x)
