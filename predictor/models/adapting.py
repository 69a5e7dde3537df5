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

_MOST_STEPS = 200
_SETTLED = 1e-9  # a step that gains less than this in log likelihood is the last, as each doubles the correct digits


def relative_values(table: Table, names: list[str]) -> Floats:
    """What a model with relative scaling sees of a measured table."""
    return standardised(signed_log(filled(table.numbers[names], table.numbers["SLOC"]).to_numpy()))


def can_adapt(faulty: NDArray[np.bool_]) -> bool:
    return FEWEST_OF_A_KIND <= int(faulty.sum()) <= len(faulty) - FEWEST_OF_A_KIND


def adapted(prior: Model, table: Table, faulty: NDArray[np.bool_], spread: float = SPREAD) -> Model:
    """Logistic regression that is drawn toward the weights of `prior`, not toward zero as scikit-learn's is.

    With few faults it keeps what other projects taught, and with many it follows this one.
    """
    return replace(prior, probability=True, estimator=_drawn_toward(prior, table, faulty.astype(float), spread))


def adapted_to_counts(prior: Model, table: Table, faults: Floats, spread: float = SPREAD) -> Model:
    """The same for a Poisson regression, whose scores are expected numbers of faults."""
    return replace(prior, estimator=_drawn_toward(prior, table, faults, spread))


def _drawn_toward(prior: Model, table: Table, outcomes: Floats, spread: float) -> Linear:
    assert isinstance(prior.estimator, Linear) and prior.scaling == "relative"
    return posterior_mode(relative_values(table, prior.feature_names), outcomes, prior.estimator, spread)


def posterior_mode(values: Floats, outcomes: Floats, prior: Linear, spread: float) -> Linear:
    """The likeliest logistic or Poisson regression, under a normal prior on each weight but the intercept."""
    x, is_count = np.column_stack([np.ones(len(outcomes)), values]), prior.link == "log"
    expected = np.array([prior.intercept if is_count else 0.0, *prior.weights])
    precision = np.array([0.0, *[spread**-2] * len(prior.weights)])  # how common faults are is this project's own

    def loss(weights: Floats) -> float:
        margins = x @ weights
        with np.errstate(over="ignore"):
            losses = (np.exp(margins) if is_count else np.logaddexp(0, margins)) - outcomes * margins
        return float(losses.sum() + precision @ (weights - expected) ** 2 / 2)

    # Newton's method. SciPy's would take longer to import than a ranking from the cache takes to make.
    weights = expected
    for _ in range(_MOST_STEPS):
        margins = x @ weights
        means = np.exp(margins) if is_count else logistic(margins)
        variances = means if is_count else means * logistic(-margins)
        gradient = x.T @ (means - outcomes) + precision * (weights - expected)
        step = np.linalg.solve((x.T * variances) @ x + np.diag(precision), gradient)
        if gradient @ step < _SETTLED:
            weights = weights - step
            break
        before = loss(weights)
        while loss(weights - step) > before:  # a whole step can overshoot
            step = step / 2
        weights = weights - step
    intercept, *others = weights.tolist()
    return Linear(intercept, others, prior.link)
