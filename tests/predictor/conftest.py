"""Data that the tests of several statistics share."""

import numpy as np
import pytest

from predictor.validation import logistic


@pytest.fixture
def sample():
    random = np.random.default_rng(1)
    x = np.column_stack([random.poisson(2, 150), random.integers(1, 6, 150) * 100]).astype(float)
    return x, (random.random(150) < logistic.expit(x @ [0.6, 0.004] - 3)).astype(float)
