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
_STEPS = 2000
_CLOSE_ENOUGH = 1e-9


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
    expected = np.array([0, *prior.estimator.weights])
    pull = np.diag([0, *[spread**-2] * len(prior.features)])  # the share of faulty rows is this project's own
    # Böhning's bound on the curvature makes every step an improvement, where Newton's method can overshoot.
    step = np.linalg.inv(x.T @ x / 4 + pull)
    weights = expected.astype(float)
    for _ in range(_STEPS):
        change = step @ (x.T @ (faulty - logistic(x @ weights)) - pull @ (weights - expected))
        weights += change
        if np.abs(change).max() < _CLOSE_ENOUGH:
            break
    return replace(prior, probability=True, estimator=Linear(float(weights[0]), weights[1:].tolist()))
